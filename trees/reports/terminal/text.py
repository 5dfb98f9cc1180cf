"""A result as text for a terminal."""

from collections.abc import Iterator

from wcwidth import ljust, rjust, width

from trees.analysis.labelling import labelled
from trees.analysis.result import Result
from trees.base.wording import printable
from trees.reports import assessment_tables, origins, stability, timing, trust, verdict, wording
from trees.reports.cards import card, held_out_note
from trees.reports.findings import findings
from trees.reports.gains_tables import percentile_table
from trees.reports.profits import cutoff_summary, profit_table, profits_note
from trees.reports.pruning import pruning_note, pruning_table
from trees.reports.tables import ReportTable
from trees.tree.nodes import Node, Tree

_MAX_TABLE_ROWS = 20


def result_text(result: Result) -> str:
    result = labelled(result)
    sections = [[each.text for each in findings(result)], list(_verdict_lines(result))]
    if result.is_first_look:  # which must be known before anything is read from it
        sections.reverse()
    for name, grown in origins.named_trees(result):
        heading = [f"{name} of {grown.tree.target.display_name} ({origins.extent(result, grown)})"]
        if order := origins.order(grown.tree):
            heading.append(f"Order of predictors: {', '.join(order)}")
        sections.append([*heading, "", *_tree_lines(result, grown.tree, sampled=name != origins.FULL)])
    sections.append([wording.missing_note(result.tree, result.settings)])
    sections.append([held_out_note(result.settings), origins.sample_note(result)])
    sections += _assessment_sections(result)
    if result.tree.policy:
        sections.append(profit_lines(result))
    sections.append(list(_time_lines(result)))
    sections += [[title, *(f"  {line}" for line in lines)] for title, lines in origins.omissions(result)]
    return "\n\n".join("\n".join(map(printable, lines)).strip("\n") for lines in sections if any(lines))


def profit_lines(result: Result) -> list[str]:
    """Of a labelled result that has profits."""
    return [cutoff_summary(result), profits_note(result), "", *table_lines(profit_table(result))]


def _verdict_lines(result: Result) -> Iterator[str]:
    said = verdict.verdict(result)
    yield f"{said.headline}."
    yield from filter(None, (said.explanation, wording.weighting_note(result.settings)))
    for figure in said.figures:
        yield f"  {figure.label:<18}{figure.value} ({figure.note})"
    for note in filter(None, (trust.advice_note(result), *said.cautions)):
        yield f"{note.title} {note.text}"


def _tree_lines(result: Result, tree: Tree, *, sampled: bool) -> Iterator[str]:
    focus = result.focus
    marks: dict[int | None, str] = {}
    if result.comparison and result.full and result.sampled:
        for _, pair in result.comparison.root.walk():
            is_close = verdict.has_close_cuts(pair, result.full.tree, result.sampled.tree)
            marks[pair.sampled if sampled else pair.full] = pair.status + " with close cuts" * is_close

    def lines(node: Node, twig: str, indent: str) -> Iterator[str]:
        shown = card(tree, node, result.settings, focus, sampled=sampled)
        # The whole list, since a terminal has nothing to unfold.
        branch = shown.get("wholeBranch", shown["branch"])
        label = f"{shown['predictor']}: {branch}" if node.condition else branch
        figures = f"{wording.counted(node.summary.n, 'row')} ({shown['share']}), {' '.join(shown['outcome'])}"
        if interval := shown.get("interval"):
            figures += f" (95% interval {interval})"
        if prediction := shown.get("prediction"):
            figures += f", predicts {prediction}"
        if held := shown.get("test"):
            figures += f"  |  test {held['size']}, {' '.join(held['outcome']).strip()}"
            figures += "  [does not hold up]" if shown["weak"] else ""
        yield f"{twig}{label}  —  {figures}"
        if split := shown.get("split"):
            tags = ", ".join(filter(None, (marks.get(node.id), split["basis"], split.get("recurs"))))
            test = ", ".join(filter(None, split["test"]))
            yield f"{indent}│  split by {split['predictor']}: {test}{f'  [{tags}]' if tags else ''}"
        elif not node.condition:
            yield f"Not split: {shown['stop']}."
        for child in node.children:
            last = child is node.children[-1]
            yield from lines(child, indent + ("└─ " if last else "├─ "), indent + ("   " if last else "│  "))

    return lines(tree.root, "", "")


def _assessment_sections(result: Result) -> Iterator[list[str]]:
    focus, target = result.focus, result.tree.target
    yield [
        *table_lines(assessment_tables.fit_table(result, focus)),
        f"  {assessment_tables.validation_note(result.settings)}",
    ]
    for table in assessment_tables.classification_tables(result):
        yield table_lines(table, "Classification: ")
    subject = target.display_name if focus is None else target.labels[focus]
    for name, grown in origins.named_trees(result):
        yield table_lines(percentile_table(name, grown, focus), f"Gains for {subject}: ")
    for table in filter(
        None, (assessment_tables.cost_table(result), assessment_tables.importance_table(result))
    ):
        yield table_lines(table)
    if result.stability:
        yield [stability.TITLE, f"  {stability.summary(result)}", f"  {stability.NOTE}"]
        yield from (table_lines(table, "Stability: ") for table in stability.tables(result))
    if sizes := pruning_table(result):
        yield [*table_lines(sizes), f"  {pruning_note(result)} Pick a size with --complexity."]


def table_lines(table: ReportTable, prefix: str = "", most: int = _MAX_TABLE_ROWS) -> list[str]:
    """A group's heading stands over its first column. A long table keeps its first rows and its last."""
    columns = [(group, i, name) for group in table.groups for i, name in enumerate(group.columns)]
    rows = [[cell.text for cell in row] for row in table.rows]
    if len(rows) > most + 2:
        rows[most:-1] = [[f"({len(rows) - most - 1} more)", *[""] * (len(columns) - 1)]]
    headings = [["" if i else group.heading for group, i, _ in columns]] if table.has_headings else []
    rows = [list(map(printable, row)) for row in (*headings, [name for _, _, name in columns], *rows)]
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    lines = [prefix + table.title]
    for row in rows:
        line = ""
        for text, room, (group, _, _) in zip(row, widths, columns, strict=True):
            line += f"  {(ljust if group.words else rjust)(text, room)}"
        lines.append(line.rstrip())
    return lines


def _time_lines(result: Result) -> Iterator[str]:
    yield "Times"
    for name, grown in origins.named_trees(result):
        total, grow = (wording.duration(grown.seconds[stage]) for stage in ("total", "grow"))
        yield f"  {name:<14}{total} in total" + (f", {grow} without sampling" if name != origins.FULL else "")
    notes = (timing.time_saved, timing.verified_time_note, timing.shared_time_note)
    yield from (f"  {text}" for note in notes if (text := note(result)))
