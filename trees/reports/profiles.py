"""A profile as a heat map, and as a plain table. Pass a `labelled` result that has one."""

import math
from typing import NamedTuple

from trees.analysis.result import Result
from trees.base.variable import value_label
from trees.reports import rule_words, wording
from trees.reports.tables import ALL_ROWS, Cell, Group, ReportTable, figure, words
from trees.tree.gains import Gains
from trees.tree.profiles import ALPHA, SMALL_BASE, Base, Measure, ProfiledColumn

SIGNS = {1: "▲", 0: "", -1: "▼"}
SMALL = "*"
PROFILE_NOTE = (
    "Shares and means are of the rows that have a value. An index of 100 is the figure of all rows. "
    f"{SIGNS[1]} and {SIGNS[-1]} mark a segment above or below the other rows by more than chance "
    f"({ALPHA:.0%} for the whole profile, at the effective base). Bases are unweighted, and {SMALL} marks "
    f"an effective base under {SMALL_BASE}: read those figures with care. The target and the columns that "
    "the tree splits on differ by design."
)
_RULE_WIDTH = 60
_DEEPEST = 2.0  # the ratio to all rows, either way, at which a cell has its full colour


class Heading(NamedTuple):
    """One segment, over its figures."""

    node: int
    name: str  # the user's, or else such as `Node 4`
    rule: str


class Heat(NamedTuple):
    """One segment's share or mean."""

    text: str
    value: float | None
    indexed: float | None  # the index
    mark: int  # as `Measure.mark`
    heat: float  # from -1, far below all rows, to 1
    is_small: bool

    @property
    def sign(self) -> str:
        return SIGNS[self.mark]


class HeatRow(NamedTuple):
    label: str  # the category, or `Mean`
    overall: Cell
    cells: list[Heat]


class HeatBlock(NamedTuple):
    """One column of the data."""

    title: str
    is_mean: bool
    rows: list[HeatRow]
    base: Base
    bases: list[Base]


class HeatMap(NamedTuple):
    """The segments run across, best first as in the table of segments."""

    segments: list[Heading]
    blocks: list[HeatBlock]
    notes: tuple[str, ...]


def heat_map(result: Result, part: slice = ALL_ROWS) -> HeatMap:
    grown, profile, tree = result.grown, result.saved_profile, result.tree
    assert profile
    leaves = [tree.nodes[gain.node or 0] for gain in Gains(grown.training, result.focus).by_node[part]]
    place = {node: position for position, node in enumerate(profile.nodes)}
    order = [place[leaf.id] for leaf in leaves]
    headings = [
        Heading(n.id, n.name or f"Node {n.id}", rule_words.rule(tree, n, _RULE_WIDTH)) for n in leaves
    ]
    blocks = [
        HeatBlock(
            column.variable.display_name,
            column.variable.level == "scale",
            [_row(column, measure, order) for measure in column.measures],
            column.base,
            [column.bases[position] for position in order],
        )
        for column in profile.columns
    ]
    return HeatMap(headings, blocks, profile.notes)


def _row(column: ProfiledColumn, measure: Measure, order: list[int]) -> HeatRow:
    unit = max(abs(value or 0) for value in measure.values)

    def worded(value: float) -> str:
        if measure.code is not None:
            return wording.percent(value)
        is_date = column.variable.kind == "date"
        return value_label(math.floor(value), "date") if is_date else wording.number(value, unit)

    def cell(position: int) -> Heat:
        value, index, mark = (
            measure.values[position],
            column.index_of(measure, position),
            measure.mark(position),
        )
        ratio = _DEEPEST**mark if index is None else min(max(index / 100, 1 / _DEEPEST), _DEEPEST)
        heat = math.log(ratio, _DEEPEST)
        return Heat(figure(value, worded).text, value, index, mark, heat, column.bases[position].is_small)

    label = column.category(measure)
    return HeatRow(
        "Mean" if label is None else label, figure(measure.overall, worded), list(map(cell, order))
    )


def profile_table(result: Result) -> ReportTable:
    """The heat map without its colours: each figure has its index in brackets."""

    def cell(each: Heat) -> Cell:
        index = "" if each.indexed is None else f" ({each.indexed:z,.0f})"
        return Cell(f"{each.text}{index} {each.sign}".rstrip(), each.value)

    def base(each: Base) -> Cell:
        return Cell(wording.count(each.rows) + SMALL * each.is_small, each.rows)

    shown, rows = heat_map(result), []
    for block in shown.blocks:
        rows += [[words(block.title), words(r.label), r.overall, *map(cell, r.cells)] for r in block.rows]
        rows.append([words(block.title), words("Base"), base(block.base), *map(base, block.bases)])
    segments = Group("", ["All rows", *(segment.name for segment in shown.segments)])
    return ReportTable("Profiles", [Group("", ["Column", "Category"], words=True), segments], rows)
