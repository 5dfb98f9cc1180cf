"""Combining rows of count tables."""

from trees.chaid.kernels.compiler import Floats2, Ints, OutFloats2, entry, inlined
from trees.chaid.tables import MEAN, SPREAD, SQUARES, WEIGHT


@inlined
def add_moments(
    totals: OutFloats2, into: int, weight: float, squares: float, mean: float, spread: float
) -> None:
    """Add some rows of a scale target, by Chan's formula. Equal means add no spread at all."""
    if weight > 0:
        before, gap = totals[into, WEIGHT], mean - totals[into, MEAN]
        step = gap * (weight / (before + weight))
        totals[into, WEIGHT] = before + weight
        totals[into, SQUARES] += squares
        totals[into, MEAN] += step
        totals[into, SPREAD] += spread + before * step * gap


@inlined
def add_row(totals: OutFloats2, into: int, rows: Floats2, row: int, is_scale: bool) -> None:
    if is_scale:
        add_moments(totals, into, rows[row, WEIGHT], rows[row, SQUARES], rows[row, MEAN], rows[row, SPREAD])
    else:
        for column in range(totals.shape[1]):
            totals[into, column] += rows[row, column]


@entry
def add_grouped(rows: Floats2, groups: Ints, is_scale: bool, totals: OutFloats2) -> None:
    """Add each row to its group's row of `totals`; a negative group takes none."""
    for row in range(len(rows)):
        if groups[row] >= 0:
            add_row(totals, groups[row], rows, row, is_scale)
