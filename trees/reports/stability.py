"""How firm a tree is, in words and tables. All of it needs a result with `stability`."""

from trees.analysis.result import Result
from trees.reports import rule_words, wording
from trees.reports.gains_tables import response_column
from trees.reports.tables import Cell, Group, ReportTable, figure, words
from trees.reports.trust import TRUSTED_SHARE, replacements
from trees.tree.assessment import importance

TITLE = "How firm is this tree?"
NOTE = (
    "In each resample every split is decided again, with the splits above it as they are. A predictor is a "
    "close second where it is nearly as strong as the winner. Segments were chosen on these rows, so the "
    "extreme ones look a little better than they are."
)
_RULE_WIDTH = 60
# A predictor is hidden if it is often a close second, and has far less importance than its rival.
_OFTEN, _FAR_LESS = 0.5, 0.1
_MOST_HIDDEN = 3


def headline(result: Result) -> str:
    assert result.stability
    found = [node.recurrence for node in result.tree.nodes if node.recurrence]
    resamples = wording.counted(result.stability.n_resamples, "resample")
    if not found:
        return f"The tree has no split to test in its {resamples}."
    n_alike = sum(each.predictor >= TRUSTED_SHARE for each in found)
    n_same = sum(each.split >= TRUSTED_SHARE for each in found)
    return (
        f"In {_share(TRUSTED_SHARE)} or more of {resamples}, the predictor recurs in "
        f"{wording.count(n_alike)} of {wording.counted(len(found), 'split')}, "
        f"and the groups too in {wording.count(n_same) if n_same else 'none'}."
    )


def summary(result: Result) -> str:
    """The headline, the first split, and the predictors that a rival hides."""
    assert result.stability
    tree, names = result.tree, result.tree.display_names
    said = [headline(result)]
    if tree.root.split and (first := tree.root.recurrence):
        name = tree.predictors[tree.root.split.predictor].display_name
        said.append(
            f"The first split is by {name} in {_share(first.predictor)} of the resamples, "
            f"and into the same groups in {_share(first.split)}."
        )
    in_tree = importance(tree)
    hidden = sorted(
        (
            (in_tree.get(each.behind, 0), f"{names[each.predictor]} (behind {names[each.behind]})")
            for each in result.stability.predictors
            if each.behind
            and each.close >= _OFTEN
            and in_tree.get(each.predictor, 0) < _FAR_LESS * in_tree.get(each.behind, 0)
        ),
        key=lambda each: -each[0],
    )
    if hidden:
        shown = wording.listed([text for _, text in hidden[:_MOST_HIDDEN]])
        said.append(f"Often a close second, but little used: {shown}.")
    return " ".join(said)


def tables(result: Result) -> list[ReportTable]:
    return [table for table in (_splits(result), _predictors(result), _segments(result)) if table.rows]


def _splits(result: Result) -> ReportTable:
    tree = result.tree
    rows = [
        [
            words(str(node.id)),
            words(rule_words.rule(tree, node, _RULE_WIDTH), node.id),
            words(tree.predictors[node.split.predictor].display_name),
            words(replacements(tree, node.recurrence) or "–"),
            figure(node.recurrence.predictor, _share),
            _bar(node.recurrence.split),
        ]
        for node in tree.nodes
        if node.split and node.recurrence
    ]
    groups = [
        Group("", ["Node", "Rule", "Split by", "Replaced by"], words=True),
        Group("", ["Same predictor", "Recurs"]),
    ]
    return ReportTable("Splits", groups, rows)


def _predictors(result: Result) -> ReportTable:
    assert result.stability
    names, in_tree = result.tree.display_names, importance(result.tree)
    rows = [
        [
            words(names[each.predictor]),
            figure(in_tree.get(each.predictor, 0), wording.percent),
            figure(each.importance, wording.percent)._replace(kind="bar"),
            figure(each.used, _share),
            figure(each.close, _share),
            words(names[each.behind] if each.behind else "–"),
        ]
        for each in result.stability.predictors
    ]
    groups = [
        Group("", ["Predictor"], words=True),
        Group("Importance", ["This tree", "Resamples"]),
        Group("Share of resamples", ["Used", "Close second"]),
        Group("", ["Mostly behind"], words=True),
    ]
    return ReportTable("Predictors", groups, rows)


def _segments(result: Result) -> ReportTable:
    tree, focus = result.tree, result.focus
    heading, worded = response_column(tree)
    leaves = [leaf for leaf in tree.leaves if leaf.bounds]
    rows = [
        [
            words(str(leaf.id)),
            words(leaf.name or rule_words.rule(tree, leaf, _RULE_WIDTH), leaf.id),
            figure(leaf.summary.n, wording.count),
            *(figure(each, worded) for each in (leaf.summary.response(focus), *leaf.bounds[focus or 0])),
        ]
        for leaf in sorted(leaves, key=lambda leaf: -leaf.summary.response(focus))
    ]
    groups = [
        Group("", ["Node", "Segment"], words=True),
        Group("", [wording.rows_heading(result.settings), heading]),
        Group("95% interval", ["From", "To"]),
    ]
    return ReportTable("Segments", groups, rows)


def _share(share: float) -> str:
    return wording.percent(share, 0)


def _bar(share: float) -> Cell:
    return figure(share, _share)._replace(kind="bar")
