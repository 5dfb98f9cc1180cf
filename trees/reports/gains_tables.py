"""A tree's gains by node and by percentile, training beside test."""

from collections.abc import Callable
from functools import partial

from trees.analysis.result import Grown
from trees.reports import rule_words, wording
from trees.reports.assessment_tables import TEST, assessments
from trees.reports.tables import ALL_ROWS, Cell, Group, ReportTable, figure, words
from trees.tree.gains import Gain, Gains, NodeGain
from trees.tree.nodes import Tree

_RULE_WIDTH = 80


def percentile_table(title: str, grown: Grown, focus: int | None, test: str = TEST) -> ReportTable:
    """Cumulative, from the most promising rows down."""
    sets = {name: Gains(one, focus).by_percentile() for name, one in assessments(grown, test)}
    response, worded = response_column(grown.tree)
    rows = [
        [
            words(wording.percent(gains[0].share, 0)),
            *(c for g in gains for c in (figure(g.gain, wording.percent), *_rates(g, worded))),
        ]
        for gains in zip(*sets.values(), strict=True)
    ]
    groups = [Group(name, ["Gain", response, "Lift"]) for name in sets]
    return ReportTable(title, [Group("", ["Top rows"], words=True), *groups], rows)


def node_table(
    title: str, grown: Grown, focus: int | None, rows_heading: str = "Rows", part: slice = ALL_ROWS
) -> ReportTable:
    """The leaves, best first by their training rows."""
    tree = grown.tree
    response, worded = response_column(tree)
    columns = [rows_heading, response, "Lift", "Cum. rows", "Cum. gain"]
    groups = [Group("", ["Node", "Rule"], words=True), Group("Training", columns)]
    tested = grown.test and Gains(grown.test, focus)
    is_k_fold = not (tested and tested.places)
    if grown.test:
        groups.append(Group("Test", [f"Predicted {response.lower()}"] if is_k_fold else columns))
        groups.append(Group("", ["Holds up"]))

    def cells(gain: NodeGain | None) -> list[Cell]:
        if gain is None:
            return [figure(0, wording.count), *[figure(None, str)] * (len(columns) - 1)]
        so_far = (figure(share, wording.percent) for share in (gain.cumulative.share, gain.cumulative.gain))
        return [figure(gain.own.n, wording.count), *_rates(gain.own, worded), *so_far]

    rows = []
    for gain in Gains(grown.training, focus).by_node[part]:
        assert gain.node is not None
        node = tree.nodes[gain.node]
        row = [words(str(node.id)), words(rule_words.rule(tree, node, _RULE_WIDTH), node.id), *cells(gain)]
        if node.test:
            held = node.test.summary
            if tested and not is_k_fold:
                row += cells(tested.by_node[tested.places[node.id]] if node.id in tested.places else None)
            elif held.n:
                row.append(figure(held.response(focus), worded))
            else:
                row.append(figure(None, worded))
            row.append(Cell(wording.holding(node), kind="number" if node.test.holds_up else "weak"))
        rows.append(row)
    return ReportTable(title, groups, rows)


def response_column(tree: Tree) -> tuple[str, Callable[[float], str]]:
    if tree.target.level == "scale":
        return "Mean", partial(wording.number, unit=tree.root.summary.sd)
    return "Rate", wording.percent


def _rates(gain: Gain, worded: Callable[[float], str]) -> list[Cell]:
    return [figure(gain.response, worded), figure(gain.lift, "{:z,.2f}".format)]
