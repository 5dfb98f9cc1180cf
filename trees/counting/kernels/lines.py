"""Laying out a level's rows in the order of one predictor's values."""

from typing import NamedTuple

import numpy as np

from trees.counting.kernels.compiler import (
    Floats,
    Ids,
    Ints,
    OutFloats,
    OutIds,
    OutInts,
    entry,
    inlined,
)
from trees.counting.kernels.rows import BLOCK

# A key is a node and a class in one number, so that a row out of order costs one read from memory.
_CLASS_BITS = 9
_CLASS = (1 << _CLASS_BITS) - 1


class Seats(NamedTuple):
    """Where the rows are. Each has the seat of its own number, and a later one for each further node."""

    keys: Ids  # negative for an empty seat
    weights: Floats  # empty if all are 1
    amounts: Floats  # of a scale target: the weight times the distance from the node's mean
    further: Ids  # the row's next seat, or -1; empty if no row has two


class Lines(NamedTuple):
    """One predictor's known rows, node by node, and within a node from the lowest value up."""

    starts: Ints
    stops: Ints
    values: Floats
    classes: Ids
    weights: Floats  # as in Seats
    amounts: Floats


@entry
def seat_rows(rows: Ints, classes: Ids, node: int, n_used: int, keys: OutIds, further: OutIds) -> int:
    """Seats one node's rows, given the number of seats in use, and gives the new number.

    A row that already has a seat takes the next free one.
    """
    for i in range(len(rows)):
        seat = row = rows[i]
        if keys[row] >= 0:
            seat, n_used = n_used, n_used + 1
            further[seat], further[row] = further[row], seat
        keys[seat] = node << _CLASS_BITS | classes[i]
    return n_used


@entry
def line_up(
    seats: Seats,
    rows: Ids,
    numbers: Floats,
    stops: OutInts,
    values: OutFloats,
    classes: OutIds,
    weights: OutFloats,
    amounts: OutFloats,
) -> None:
    """Deals the rows, which rise by `numbers`, to their nodes' lines. `stops` begin as the lines' starts."""
    keys, further, ahead = seats.keys, seats.further, np.empty(BLOCK, np.int32)
    for low in range(0, len(rows), BLOCK):
        n_here = min(BLOCK, len(rows) - low)
        for i in range(n_here):  # a loop of its own lets these reads overlap
            ahead[i] = keys[np.uint32(rows[low + i])]
        for i in range(n_here):
            key, seat = ahead[i], rows[low + i]
            while key >= 0:
                node = np.uint32(key >> _CLASS_BITS)
                at = np.uint64(stops[node])
                stops[node] += 1
                values[at], classes[at] = numbers[low + i], key & _CLASS
                if len(weights):
                    weights[at] = seats.weights[np.uint32(seat)]
                if len(amounts):
                    amounts[at] = seats.amounts[np.uint32(seat)]
                if len(further) == 0 or further[seat] < 0:
                    break
                seat = further[seat]
                key = keys[seat]


@inlined
def midpoint(below: float, above: float) -> float:
    """A threshold between two neighbouring values, which rounding must not turn into the upper one."""
    middle = below / 2 + above / 2
    return middle if below <= middle < above else below
