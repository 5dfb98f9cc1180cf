"""Telling that one predictor all but gives the target away, as one that was recorded after the event does."""

from trees.tree.nodes import Node, Tree

# The share of the target's variation, by the Gini index or the variance, that one predictor accounts for.
_OF_CLASSES, _OF_A_SCALE = 0.85, 0.95


def giveaway(tree: Tree) -> str | None:
    """The name of the root's predictor, if it does. The tree has already found the strongest."""
    root = tree.root
    if not root.split or not root.summary.spread:
        return None
    predictor = root.split.predictor
    explained = 1 - _left_over(root, predictor) / root.summary.spread
    bar = _OF_A_SCALE if tree.target.level == "scale" else _OF_CLASSES
    return tree.predictors[predictor].name if explained >= bar else None


def _left_over(node: Node, predictor: int) -> float:
    if node.split and node.split.predictor == predictor:
        return sum(_left_over(child, predictor) for child in node.children)
    return node.summary.spread
