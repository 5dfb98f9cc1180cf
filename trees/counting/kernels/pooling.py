"""Combining rows of count tables."""

from trees.counting.kernels.compiler import Floats2, Ints, OutFloats2, entry, inlined
from trees.tree.summary import MEAN, SPREAD, SQUARES, WEIGHT


@inlined
def add_row(totals: OutFloats2, into: int, rows: Floats2, row: int, is_scale: bool) -> None:
    """A scale target's rows combine by Chan's formula, under which equal means add no spread at all."""
    if not is_scale:
        for column in range(totals.shape[1]):
            totals[into, column] += rows[row, column]
    elif rows[row, WEIGHT] > 0:
        weight, before = rows[row, WEIGHT], totals[into, WEIGHT]
        gap = rows[row, MEAN] - totals[into, MEAN]
        step = gap * (weight / (before + weight))
        totals[into, WEIGHT] = before + weight
        totals[into, SQUARES] += rows[row, SQUARES]
        totals[into, MEAN] += step
        totals[into, SPREAD] += rows[row, SPREAD] + before * step * gap


@entry
def add_grouped(rows: Floats2, groups: Ints, is_scale: bool, totals: OutFloats2) -> None:
    """Add each row to its group's row of `totals`; a negative group takes none."""
    for row in range(len(rows)):
        if groups[row] >= 0:
            add_row(totals, groups[row], rows, row, is_scale)
