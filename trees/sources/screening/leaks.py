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

    def left_over(node: Node) -> float:
        goes_on = node.split and node.split.predictor == predictor
        return sum(map(left_over, node.children)) if goes_on else node.summary.spread

    bar = _OF_A_SCALE if tree.target.level == "scale" else _OF_CLASSES
    return tree.predictors[predictor].name if 1 - left_over(root) / root.summary.spread >= bar else None
