"""Whether one tree predicts the same rows better than another by more than chance."""

import math

import numpy as np
from numpy.typing import NDArray

from trees.tree.crossing import Crossed
from trees.tree.nodes import Tree
from trees.tree.summary import MEAN, NOISE, PAYLOAD, SPREAD, SQUARES, WEIGHT


def paired_p(first: Tree, second: Tree, crossed: Crossed) -> float:
    """Two-sided, for the mean difference in each row's loss. With unit costs it is McNemar's test."""
    i, j, cells = crossed
    sizes = cells[:, WEIGHT]
    if first.target.level == "scale":
        a, b = (np.array([leaf.summary.mean for leaf in tree.leaves]) for tree in (first, second))
        a, b = a[i], b[j]
        apart = np.where(np.abs(b - a) > NOISE * np.abs(a), b - a, 0)
        # (y - a)² - (y - b)² is linear in y, so a cell's mean and spread give its sum and its squares.
        gaps = apart * (2 * cells[:, MEAN] - a - b)
        total, squares = sizes @ gaps, sizes @ gaps**2 + 4 * apart**2 @ cells[:, SPREAD]
    else:
        gaps, counts = _costs(first)[i] - _costs(second)[j], cells[:, PAYLOAD:]
        total, squares = (counts * gaps).sum(), (counts * gaps**2).sum()
    if squares <= 0:
        return 1.0
    efficiency = sizes.sum() / cells[:, SQUARES].sum()  # Kish's, for survey weights
    return math.erfc(abs(total) * math.sqrt(efficiency / squares / 2))


def _costs(tree: Tree) -> NDArray[np.float64]:
    """Of a row, by [leaf, actual class]."""
    costs = np.array(tree.costs) if tree.costs else 1 - np.eye(tree.target.n_codes)
    return costs[[tree.predicted_class(leaf) for leaf in tree.leaves]]
