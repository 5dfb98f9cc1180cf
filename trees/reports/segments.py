"""A tree's leaves as segments: a table of them, and the names that users give them."""

from trees.analysis.result import Result
from trees.reports import rule_words, wording
from trees.reports.gains_tables import response_column
from trees.reports.tables import ALL_ROWS, Group, ReportTable, figure, words
from trees.tree.gains import Gains
from trees.tree.nodes import Node, Tree


def segments_table(result: Result, part: slice = ALL_ROWS) -> ReportTable:
    """The leaves of the tree to use, best first. An index of 100 is the rate or mean of all rows."""
    grown, focus = result.grown, result.focus
    tree = grown.tree
    response, worded = response_column(tree)
    rows = []
    for node_id, own, _ in Gains(grown.training, focus).by_node[part]:
        assert node_id is not None
        node = tree.nodes[node_id]
        rows.append(
            [
                words(str(node.id)),
                words(node.name),
                words(rule_words.rule(tree, node), node.id),
                figure(own.n, wording.count),
                figure(own.share, wording.percent),
                figure(own.response, worded),
                figure(None if own.lift is None else 100 * own.lift, "{:z,.0f}".format),
            ]
        )
    figures = Group("", [wording.rows_heading(result.settings), "Share", response, "Index"])
    return ReportTable("Segments", [Group("", ["Node", "Name", "Rule"], words=True), figures], rows)


def carried_names(old: Tree, new: Tree) -> dict[int, str]:
    """The old tree's names, by the ids of the new tree's nodes that have the same rules."""
    names = {rule_key(old, node): node.name for node in old.nodes if node.name}
    if not names:
        return {}
    return {node.id: name for node in new.nodes if (name := names.get(rule_key(new, node)))}


def rule_key(tree: Tree, node: Node) -> frozenset[tuple[str, str]]:
    """The same for the same conditions, in whatever order they were made."""
    return frozenset(
        (tree.predictors[c.predictor].name, rule_words.branch(tree.predictors[c.predictor], c, exact=True))
        for c in rule_words.narrowest(node.path)
    )
