"""The sections that only some results have: what the segments earn, and who is in them."""

from trees.analysis.result import Result
from trees.exports.sections import COLOURS, Category, Chart, Section, Series, charted, segment_label, size_of
from trees.reports import wording
from trees.reports.findings import subject
from trees.reports.profiles import PROFILE_NOTE, SIGNS, SMALL, HeatBlock, heat_map, profile_table
from trees.reports.profits import cutoff_summary, money, profit_sets, profit_table, profits_note
from trees.reports.tables import Cell, figure
from trees.tree.profiles import SMALL_BASE, Base
from trees.tree.profits import SELECT, decisions

_MOST_STACKED = len(COLOURS)
_MARKS = (
    f"{SIGNS[1]} and {SIGNS[-1]}: above or below the other rows by more than chance. Bases are unweighted, "
    f"and {SMALL} marks an effective base under {SMALL_BASE}."
)


def profit_section(result: Result) -> Section | None:
    if not (sets := profit_sets(result)):
        return None
    tree, training = result.tree, next(iter(sets.values()))
    decided = decisions(tree)
    positions, left_out = charted(len(training.steps))
    steps = [training.steps[i] for i in positions]
    categories = [
        Category(
            segment_label(result, tree.nodes[step.node]),
            size_of(result, tree.nodes[step.node]),
            is_muted=decided[step.node] != SELECT,
        )
        for step in steps
    ]
    own = Series("Profit", [figure(step.own and step.own.profit, money) for step in steps])
    note = f"{profits_note(result)} Grey segments are not selected. {left_out}".strip()
    charts = [Chart("Profit by segment", [own], categories, note)] if len(steps) > 1 else []
    earned, rates = [], []
    for name, profits in sets.items():
        so_far = [step.cumulative for step in profits.steps if step.cumulative.n]
        shares = [each.share for each in so_far]
        earned.append(
            Series(name, [figure(x, money) for x in (0, *(e.profit for e in so_far))], [0, *shares])
        )
        rates.append(Series(name, [figure(each.rate, wording.percent) for each in so_far], shares))
    for title, lines in (("Cumulative profit", earned), (f"The {subject(result)} among the selected", rates)):
        ends = [min(0, *_known(lines)), max(0, *_known(lines))]
        cells = [Cell("", end) for end in ends]
        cutoff = Series("Cut-off", cells, [training.selected.share] * 2, is_muted=True)
        charts.append(Chart(title, [*lines, cutoff]))
    headline, _, rest = cutoff_summary(result).partition(". ")
    return Section(
        "Profit", f"{rest} {profits_note(result)}".strip(), [profit_table(result)], charts, headline
    )


def _known(lines: list[Series]) -> list[float]:
    return [value or 0 for line in lines for value in line.values]


def profile_section(result: Result) -> Section | None:
    if not result.saved_profile:
        return None
    shown = heat_map(result)
    labels = [segment_label(result, result.tree.nodes[segment.node]) for segment in shown.segments]
    # The mean of a date is no length, so it has no bar.
    dates = [column.variable.kind == "date" for column in result.saved_profile.columns]
    charts = [
        _profile_chart(block, labels)
        for block, is_date in zip(shown.blocks, dates, strict=True)
        if block.rows and len(labels) > 1 and not (is_date and block.is_mean)
    ]
    note = " ".join([PROFILE_NOTE, *shown.notes])
    return Section("Profiles", note, [profile_table(result)], charts, runs_across=True)


def _profile_chart(block: HeatBlock, labels: list[str]) -> Chart:
    def base(each: Base) -> str:
        return wording.counted(each.rows, "row") + SMALL * each.is_small

    positions, left_out = charted(len(labels))
    categories = [Category("All rows", base(block.base), is_muted=True)]
    categories += [Category(labels[i], base(block.bases[i])) for i in positions]
    series = [
        Series(
            row.label,
            [row.overall, *(Cell(row.cells[i].text, row.cells[i].value) for i in positions)],
            marks=["", *(row.cells[i].sign for i in positions)],
        )
        for row in block.rows
    ]
    if len(series) > _MOST_STACKED:
        series = _with_others(series)
    title = f"Who they are: {'mean ' * block.is_mean}{block.title}"
    return Chart(title, series, categories, f"{_MARKS} {left_out}".strip(), is_stacked=not block.is_mean)


def _with_others(series: list[Series]) -> list[Series]:
    """The commonest categories in their own order, and the rest as one."""
    by_size = sorted(range(len(series)), key=lambda i: -(series[i].values[0] or 0))
    kept, rest = sorted(by_size[: _MOST_STACKED - 1]), by_size[_MOST_STACKED - 1 :]
    sums = [
        None if None in shares else sum(filter(None, shares))
        for shares in zip(*(series[i].values for i in rest), strict=True)
    ]
    others = Series(f"{len(rest)} others", [figure(each, wording.percent) for each in sums])
    return [*(series[i] for i in kept), others]
