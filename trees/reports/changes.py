"""What an edit did to a tree, in words."""

from trees.base.settings import Edit
from trees.reports import rule_words, wording
from trees.tree.nodes import Node, Tree

_WIDTH, _ALL_WIDTH = 40, 160  # of a branch, and of all of a split's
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
