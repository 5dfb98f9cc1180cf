"""The two passes of a sampling design: counting a cube's cells, and drawing rows from them."""

from typing import Annotated

import numba
import numpy as np

from trees.counting.kernels.compiler import Floats, Ids, Ints, Ints2, OutFloats2, OutInts, entry, kernel
from trees.counting.kernels.counting import Measures, add_rows, fill_moments
from trees.counting.kernels.rows import (
    ADDRESS,
    BLOCK,
    N_CODES,
    WIDTH,
    Router,
    append_slots,
    narrow_codes,
    route_block,
    wide_codes,
)

Random = Annotated[np.random.Generator, numba.types.NumPyRandomGeneratorType("NumPyRandomGeneratorType")]

# A row with a larger frequency has its share drawn in one step, rather than case by case.
_MAX_ONE_BY_ONE = 1000


@entry
def cell_keys(
    columns: Ints2, strides: Ints2, starts: Ints2, router: Router, start: int, keys: OutInts
) -> None:
    """Each row's key: its branch's start, plus its slot in each column times `strides[column, branch]`."""
    branches = np.empty(BLOCK, np.int32)
    for low in range(0, len(keys), BLOCK):
        out = keys[low : low + BLOCK]
        n = len(out)
        route_block(router, start + low, branches[:n])
        for i in range(n):
            out[i] = starts[0, np.uint32(branches[i])]
        for column in range(len(columns)):
            stride, n_codes = strides[column], columns[column, N_CODES]
            if columns[column, WIDTH] == 1:
                narrow = narrow_codes(columns[column, ADDRESS], start + low, n)
                for i in range(n):
                    out[i] += min(np.int64(narrow[i]), n_codes) * stride[np.uint32(branches[i])]
            else:
                wide = wide_codes(columns[column, ADDRESS], start + low, n)
                for i in range(n):
                    out[i] += min(np.int64(wide[i]), n_codes) * stride[np.uint32(branches[i])]


@entry
def count_cells(
    columns: Ints2,
    branches: Ints,
    starts: Ints,
    router: Router,
    measures: Measures,
    start: int,
    stop: int,
    totals: OutFloats2,
) -> None:
    """Add the rows' moments to `totals` at their keys, for a cube with few enough to have a row for each.

    `columns` lists those that all branches start with, then each branch's own from the positions in
    `branches`, and last the target's classes.
    A row that takes no part adds to the last row. Every branch's key is worked out for every row, since
    that vectorises and looking up each row's strides does not.
    """
    places, keys, zeros = np.empty(BLOCK, np.int32), np.empty(BLOCK, np.int32), np.zeros(BLOCK, np.int32)
    one, other = np.empty(BLOCK, np.int32), np.empty(BLOCK, np.int32)
    shared, spare = np.empty(BLOCK, np.int32), np.empty(BLOCK, np.int32)
    moments, no_part = np.empty((BLOCK, totals.shape[1])), np.int32(len(totals) - 1)
    for low in range(start, stop, BLOCK):
        n = min(BLOCK, stop - low)
        route_block(router, low, places[:n])
        common = zeros
        for column in range(branches[0]):
            append_slots(common, columns, column, low, shared[:n])
            common, shared, spare = shared, spare, shared
        for branch in range(len(starts)):
            digits = common
            for column in range(branches[branch], branches[branch + 1]):
                append_slots(digits, columns, column, low, one[:n])
                digits, one, other = one, other, one
            first, place = np.int32(starts[branch]), np.int32(branch)
            for i in range(n):
                keys[i] = first + digits[i] if places[i] == place else keys[i]
        append_slots(zeros, columns, len(columns) - 1, low, one[:n])
        missing = np.int32(columns[-1, N_CODES])
        for i in range(n):
            keys[i] = no_part if one[i] == missing else keys[i]
        if totals.shape[1] > 1:
            fill_moments(measures, low, moments[:n])
        add_rows(keys[:n], moments[:n], totals)


@entry
def total_cells(cells: Ids, measures: Measures, start: int, totals: OutFloats2) -> None:
    """Add the moments of the rows from `start` to their cells' totals."""
    moments, block = np.empty((BLOCK, totals.shape[1])), np.empty(BLOCK, np.int32)
    for low in range(0, len(cells), BLOCK):
        n = min(BLOCK, len(cells) - low)
        for i in range(n):
            block[i] = cells[low + i]
        if totals.shape[1] > 1:
            fill_moments(measures, start + low, moments[:n])
        add_rows(block[:n], moments[:n], totals)


@kernel
def _draw_cases(n_cases: int, wanted: int, left: int, random: Random) -> int:
    if n_cases > _MAX_ONE_BY_ONE:
        share = n_cases * (wanted / left)
        spread = np.sqrt(share * (1 - wanted / left) * (1 - n_cases / left))
        drawn = int(share + spread * random.standard_normal() + random.random())
        return max(0, wanted - (left - n_cases), min(drawn, n_cases, wanted))
    drawn = 0
    for case in range(n_cases):
        drawn += random.random() * (left - case) < wanted - drawn
    return drawn


@entry
def draw_rows(
    strata: Ids,
    frequencies: Floats,
    left: OutInts,
    wanted: OutInts,
    random: Random,
    rows: OutInts,
    repeats: OutInts,
) -> int:
    """Draw `wanted` of the `left` cases in each stratum, each set being equally likely.

    `strata` gives each row's stratum, or -1. Fills in the rows, and how many of each row's cases were
    drawn, and gives the number of rows.
    """
    n_drawn = 0
    for row, stratum in enumerate(strata):
        if stratum < 0 or wanted[stratum] == 0:
            continue
        if len(frequencies):
            n_cases = int(frequencies[row])
            drawn = _draw_cases(n_cases, wanted[stratum], left[stratum], random)
        else:
            n_cases, drawn = 1, int(random.random() * left[stratum] < wanted[stratum])
        left[stratum] -= n_cases
        if drawn:
            wanted[stratum] -= drawn
            rows[n_drawn], repeats[n_drawn] = row, drawn
            n_drawn += 1
    return n_drawn
