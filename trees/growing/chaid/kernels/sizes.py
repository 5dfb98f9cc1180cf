"""Kish's effective sizes, at which groups are tested. Without weights they are simply the sizes."""

from trees.counting.kernels.compiler import Ints, OutFloats2, inlined
from trees.tree.summary import SQUARES, WEIGHT


@inlined
def shrinkage(table: OutFloats2, group: int) -> float:
    """From a group's weighted size to its effective size."""
    weight, squares = table[group, WEIGHT], table[group, SQUARES]
    return 1.0 if weight == squares else float(weight / squares)


@inlined
def effective_size(table: OutFloats2, members: Ints) -> float:
    size = 0.0
    for group in members:
        size += table[group, WEIGHT] * shrinkage(table, group)
    return size
