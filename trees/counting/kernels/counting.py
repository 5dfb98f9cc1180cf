"""Counting every predictor's table for a level of nodes, in one pass over the rows.

Adding to a counter in memory is the slow step. Neighbouring predictors are therefore *bundled*: a row adds
to one cell of their joint table, which is summed into their own tables at the end. A table with more cells
than there are rows is not worth summing, so the rows go straight into it.
"""

from typing import NamedTuple

import numpy as np

from trees.counting.kernels.compiler import (
    Floats,
    Ints,
    Ints2,
    OutFloats2,
    OutFloats3,
    OutIds,
    entry,
    kernel,
    lean,
)
from trees.counting.kernels.pooling import add_row
from trees.counting.kernels.rows import BLOCK, N_CODES, Router, append_slots, route_block
from trees.tree.summary import MEAN, PAYLOAD, SPREAD, SQUARES, WEIGHT

# Rows that go through one bundle before the next, whose table then displaces it from the cache.
_STRETCH = 16 * BLOCK


class Measures(NamedTuple):
    """What the rows add to a table, besides 1. An array is empty where it does not apply."""

    weights: Floats
    squares: Floats  # not simply weight squared, for a row that stands for several
    values: Floats  # of a scale target
    variances: Floats  # of a scale target, within a row that stands for several

    @property
    def width(self) -> int:
        """The numbers that a row adds: 1; or its weight and squares; or those and a scale target's two."""
        return 4 if len(self.values) else 2 if len(self.weights) else 1


@kernel
def fill_moments(measures: Measures, start: int, moments: OutFloats2) -> None:
    """What each row from `start` adds: weight, squares, and a scale target's mean and spread."""
    for i in range(len(moments)):
        weight = measures.weights[start + i] if len(measures.weights) else 1.0
        moments[i, WEIGHT] = weight
        moments[i, SQUARES] = measures.squares[start + i] if len(measures.weights) else 1.0
        if len(measures.values):
            moments[i, MEAN] = measures.values[start + i]
            moments[i, SPREAD] = weight * measures.variances[start + i] if len(measures.variances) else 0.0


@kernel
def add_rows(cells: OutIds, moments: OutFloats2, joint: OutFloats2) -> None:
    flat, added = joint.reshape(joint.size), moments.reshape(moments.size)
    if joint.shape[1] == 1:
        for i in range(len(cells)):
            flat[np.uint32(cells[i])] += 1.0
    elif joint.shape[1] == 2:
        for i in range(len(cells)):
            at = 2 * np.int64(np.uint32(cells[i]))
            weight, squares = flat[at] + added[2 * i], flat[at + 1] + added[2 * i + 1]
            flat[at], flat[at + 1] = weight, squares
    else:
        for i in range(len(cells)):
            add_row(joint, np.uint32(cells[i]), moments, i, True)  # type: ignore[arg-type]


@kernel
def _unbundle(joint: OutFloats2, n_classes: int, offsets: Ints, tables: OutFloats3) -> None:
    """Sum one bundle's joint table, from its last predictor to its first, into theirs."""
    n_keys, width = len(tables) * (n_classes + 1), joint.shape[1]
    n_inner, total = 1, np.empty((1, width))
    for predictor in range(len(offsets) - 1):
        n_inner *= offsets[predictor + 1] - offsets[predictor]
    for key in range(n_keys):
        node, target = divmod(key, n_classes + 1)
        if target == n_classes:
            continue
        part, n_cells = joint[key * n_inner : (key + 1) * n_inner], n_inner
        for predictor in range(len(offsets) - 2, -1, -1):
            n_slots = offsets[predictor + 1] - offsets[predictor]
            n_cells //= n_slots
            table = tables[node, offsets[predictor] : offsets[predictor + 1]]
            for cell in range(n_cells):
                total[:] = 0
                for slot in range(n_slots):
                    row = cell * n_slots + slot
                    add_row(total, 0, part, row, width == 4)
                    if width == 4:
                        add_row(table, slot, part, row, True)
                    else:
                        table[slot, PAYLOAD + target] += part[row, WEIGHT]
                        table[slot, SQUARES] += part[row, width - 1]
                for moment in range(width):
                    part[cell, moment] = total[0, moment]
    for node in range(len(tables) if width < 4 else 0):
        for slot in range(offsets[0], offsets[-1]):
            for column in range(PAYLOAD, tables.shape[2]):
                tables[node, slot, WEIGHT] += tables[node, slot, column]


@lean
def _add_straight(cells: OutIds, moments: OutFloats2, first: int, n_slots: int, tables: OutFloats3) -> None:
    """Add rows to the classes' table of one predictor, whose slots start at `first`."""
    n_classes, is_weighted = tables.shape[2] - PAYLOAD, moments.shape[1] > 1
    for i in range(len(cells)):
        key = cells[i] // n_slots
        node, target, slot = key // (n_classes + 1), key % (n_classes + 1), first + cells[i] % n_slots
        if node < len(tables) and target < n_classes:
            weight = moments[i, WEIGHT] if is_weighted else 1.0
            tables[node, slot, WEIGHT] += weight
            tables[node, slot, SQUARES] += moments[i, SQUARES] if is_weighted else 1.0
            tables[node, slot, PAYLOAD + target] += weight


@entry
def count_tables(
    columns: Ints2,
    offsets: Ints,
    bundles: Ints,
    router: Router,
    measures: Measures,
    width: int,
    start: int,
    stop: int,
    tables: OutFloats3,
) -> None:
    """Add the rows from `start` to `stop` to `tables`, which must be all zeros.

    `columns` lists the predictors and then the target's classes, MISSING for a row that takes no part.
    `bundles` gives the first predictor of each bundle, and the end of the last.
    """
    target = len(columns) - 1
    n_classes = columns[target, N_CODES]
    starts = np.zeros(len(bundles), np.int64)
    for bundle in range(len(bundles) - 1):
        size = (router.n_nodes + 1) * (n_classes + 1)
        for predictor in range(bundles[bundle], bundles[bundle + 1]):
            size *= columns[predictor, N_CODES] + 1
        is_alone = bundles[bundle + 1] == bundles[bundle] + 1
        is_sparse = is_alone and width < 4 and size > max(_STRETCH, stop - start)
        starts[bundle + 1] = starts[bundle] + (0 if is_sparse else size)
    joint = np.zeros((starts[-1], width))
    # In sorted data each addition waits for the one before, and whole numbers are the quickest to add.
    whole = np.zeros(starts[-1] if width == 1 else 0, np.int64)
    keys, moments = np.empty(_STRETCH, np.int32), np.empty((_STRETCH, width))
    one, other = np.empty(BLOCK, np.int32), np.empty(BLOCK, np.int32)

    for first in range(start, stop, _STRETCH):
        n_rows = min(_STRETCH, stop - first)
        for low in range(0, n_rows, BLOCK):
            n = min(BLOCK, n_rows - low)
            route_block(router, first + low, one[:n])
            append_slots(one, columns, target, first + low, keys[low : low + n])
        if width > 1:
            fill_moments(measures, first, moments[:n_rows])
        for bundle in range(len(bundles) - 1):
            for low in range(0, n_rows, BLOCK):
                n = min(BLOCK, n_rows - low)
                cells = keys[low : low + n]
                for predictor in range(bundles[bundle], bundles[bundle + 1]):
                    # Two buffers take turns, since a loop that writes what it reads is not vectorised.
                    append_slots(cells, columns, predictor, first + low, one[:n])
                    cells, one, other = one[:n], other, one
                if starts[bundle] == starts[bundle + 1]:
                    at, end = offsets[bundles[bundle]], offsets[bundles[bundle + 1]]
                    _add_straight(cells, moments[low : low + n], at, end - at, tables)
                elif width == 1:
                    counts = whole[starts[bundle] :]
                    for i in range(n):
                        counts[np.uint32(cells[i])] += 1
                else:
                    add_rows(cells, moments[low : low + n], joint[starts[bundle] : starts[bundle + 1]])

    for cell in range(len(whole)):
        joint[cell, 0] = whole[cell]

    for bundle in range(len(bundles) - 1):
        if starts[bundle] < starts[bundle + 1]:
            bounds = offsets[bundles[bundle] : bundles[bundle + 1] + 1]
            _unbundle(joint[starts[bundle] : starts[bundle + 1]], n_classes, bounds, tables)


@entry
def sum_fourth_powers(
    classes: Ints2, router: Router, measures: Measures, means: Floats, start: int, stop: int
) -> float:
    """Of a scale target's distances from its node's mean. `classes` is a `columns` of that column alone."""
    places, keys = np.empty(BLOCK, np.int32), np.empty(BLOCK, np.int32)
    total = 0.0
    for low in range(start, stop, BLOCK):
        n = min(BLOCK, stop - low)
        route_block(router, low, places[:n])
        append_slots(places, classes, len(classes) - 1, low, keys[:n])
        for i in range(n):
            if keys[i] % 2 == 0 and places[i] < router.n_nodes:
                weight = measures.weights[low + i] if len(measures.weights) else 1.0
                total += weight * (measures.values[low + i] - means[places[i]]) ** 4
    return total
