"""An edit in words: what was asked for, and what it did to the tree."""

from trees.analysis.labelling import labelled_tree
from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.base.settings import Edit
from trees.base.variable import MISSING, value_label
from trees.reports import rule_words, wording
from trees.tree.nodes import Node, Tree

_WIDTH, _ALL_WIDTH = 40, 160  # of a branch, and of all of a split's
_EDIT_WIDTH = 80  # of a rule or a group, in an edit's description
_BELOW = {
    "keep": "The splits below were kept.",
    "regrow": "The branches were grown afresh.",
    "leaves": "The branches were left as leaves.",
}


def change_in_words(edit: Edit, before: Tree, after: Tree) -> str:
    if edit.action == "costs":
        pairs = zip(before.leaves, after.leaves, strict=True)
        n_changed = sum(before.prediction(old) != after.prediction(new) for old, new in pairs)
        return f"Leaves that now predict another class: {n_changed:,} of {len(after.leaves):,}."
    old, new = (_split(tree, tree.nodes[edit.node]) for tree in (before, after))
    has_below = any(child.split for child in before.nodes[edit.node].children)
    n_old, n_new = len(before.leaves), len(after.leaves)
    sentences = (
        old != new and f"Was {old}. Now {new}.",
        edit.action == "split"
        and edit.below
        and (has_below or edit.below == "regrow")
        and _BELOW[edit.below],
        f"Leaves: {n_new:,}, as before." if n_old == n_new else f"Leaves: from {n_old:,} to {n_new:,}.",
    )
    return " ".join(each for each in sentences if each)


def _split(tree: Tree, node: Node) -> str:
    if not node.split:
        return "a leaf"
    predictor = tree.predictors[node.split.predictor]
    branches = [f"[{rule_words.branch(predictor, child.path[-1], _WIDTH)}]" for child in node.children]
    return f"{predictor.display_name} {wording.shortened(branches, _ALL_WIDTH)}"


def shown_label(label: str | None) -> str:
    return "(missing)" if label is None else label


def edit_in_words(edit: Edit, result: Result, node: Node) -> str:
    tree = labelled_tree(result.tree, result.settings)
    if edit.action == "costs":
        return _costs_in_words(edit, dict(zip(result.tree.target.labels, tree.target.labels, strict=True)))
    place = rule_words.rule(tree, node, _EDIT_WIDTH) if node.path else "the root"
    for old, new in zip(result.tree.predictors, tree.predictors, strict=True):
        if old.name == edit.predictor and edit.groups:
            labels: dict[str | None, str] = dict(zip(old.labels, new.labels, strict=True))
            groups = [[labels.get(value, value) for value in group] for group in edit.groups]
            edit = edit.model_copy(update={"groups": groups})
    return f"{_describe(edit, tree, node)}, at {place}"


def _costs_in_words(edit: Edit, classes: dict[str, str]) -> str:
    costs = [
        f"{cost.cost:g} for predicting {classes.get(cost.predicted)} for {classes.get(cost.actual)}"
        for cost in edit.costs or ()
    ]
    return f"Set the costs to {wording.shortened(costs, 2 * _EDIT_WIDTH) or '1 for every mistake'}"


def _describe(edit: Edit, tree: Tree, node: Node) -> str:
    if edit.action == "grow" and edit.levels:
        return f"Grew {wording.counted(edit.levels, 'level')}"
    if edit.action != "split":
        return "Pruned" if edit.action == "prune" else "Grown on"
    predictor = next((each for each in tree.predictors if each.name == edit.predictor), None)
    if predictor is None:
        raise InputError(f"The run has no predictor {edit.predictor!r}.", "predictor")
    name = predictor.display_name
    if edit.groups is not None:
        groups = (wording.shortened(list(map(shown_label, group)), _EDIT_WIDTH) for group in edit.groups)
        return f"Regrouped {name} as {' | '.join(groups)}"
    if edit.cuts is None:
        return f"Split on {name}"
    points = wording.listed([value_label(cut, predictor.kind) for cut in edit.cuts]) or "no point"
    if not any(MISSING in child.path[-1].codes for child in node.children):
        return f"Cut {name} at {points}"
    joins = (
        "apart"
        if edit.missing is None or edit.missing > len(edit.cuts)
        else f"in interval {edit.missing + 1}"
    )
    return f"Cut {name} at {points}, with missing {joins}"
