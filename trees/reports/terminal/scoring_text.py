"""What scoring found, as text for a terminal."""

from collections.abc import Iterator

from trees.base.wording import printable
from trees.growing.settings import Settings
from trees.reports.scores import labelled_scores, scored_weighting, unknown_classes
from trees.reports.tables import Group, ReportTable, figure, words
from trees.reports.terminal.text import table_lines
from trees.reports.wording import count, counted, number, percent, rows_heading
from trees.scoring.moves import moves
from trees.scoring.scored import Scored
from trees.tree.assessment import Assessment
from trees.tree.gains import Gains


def scoring_text(scored: Scored, settings: Settings) -> str:
    """`settings` are those of the tree's run."""
    unknown, scored = unknown_classes(scored), labelled_scores(scored, settings)
    notes = (f"Scored {counted(scored.n_rows, 'row')}.", scored_weighting(settings))
    sections = [list(filter(None, notes))]
    if names := list(dict.fromkeys([*scored.unseen, *scored.missing])):
        rows = [
            [words(name), *(figure(counts.get(name, 0), count) for counts in (scored.unseen, scored.missing))]
            for name in names
        ]
        groups = [Group("", ["Column"], words=True), Group("", ["Unseen", "Missing"])]
        sections.append(table_lines(ReportTable("Unseen and missing values", groups, rows), most=len(rows)))
    rows = [
        [words(str(leaf)), figure(scored.sizes[leaf], count), figure(now, percent), figure(then, percent)]
        for leaf, (then, now) in scored.shares.items()
    ]
    groups = [Group("", ["Node"], words=True), Group("", [rows_heading(settings), "Share", "In training"])]
    sections.append(table_lines(ReportTable(f"Shift in node sizes: PSI {scored.psi:.3f}", groups, rows)))
    if moved := moves(scored, scored.focus).moved:
        sections.append([f"Nodes whose share or outcome has really moved: {', '.join(map(str, moved))}."])
    if scored.assessment:
        sections.append(list(_judged(scored.assessment, scored.focus)))
    elif unknown:
        sections.append([unknown])
    return "\n\n".join("\n".join(map(printable, lines)) for lines in sections)


def _judged(assessment: Assessment, focus: int | None) -> Iterator[str]:
    target, gains = assessment.tree.target, Gains(assessment, focus)
    yield f"Against {target.display_name}, in {counted(assessment.n, 'row')}"
    if focus is None:
        yield f"  RMSE {number(assessment.rmse)}"
        if assessment.r_squared is not None:
            yield f"  R² {assessment.r_squared:z.3f}"
    else:
        yield f"  Accuracy {percent(assessment.accuracy)}"
        if gains.separation:
            yield f"  AUC for {target.labels[focus]} {gains.separation[0]:.3f}"
    rows = [
        [words(percent(gain.share, 0)), figure(gain.gain, percent), figure(gain.lift, "{:z,.2f}".format)]
        for gain in gains.by_percentile()
    ]
    groups = [Group("", ["Top rows"], words=True), Group("", ["Gain", "Lift"])]
    yield ""
    subject = target.display_name if focus is None else target.labels[focus]
    yield from table_lines(ReportTable(f"Gains for {subject}", groups, rows))
