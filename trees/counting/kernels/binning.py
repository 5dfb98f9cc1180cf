"""Giving columns their codes."""

import numpy as np

from trees.counting.kernels.compiler import Floats, Ids, Ints2, OutCodes, OutInts, OutShorts, entry
from trees.counting.kernels.rows import BLOCK, append_slots


@entry
def bin_values(values: Floats, cuts: Floats, codes: OutCodes) -> None:
    """The number of cuts below each value, or MISSING. A pass for each cut vectorises; a search would not."""
    below = np.empty(BLOCK, np.int64)
    for low in range(0, len(values), BLOCK):
        block, out = values[low : low + BLOCK], codes[low : low + BLOCK]
        for i in range(len(block)):
            below[i] = -np.int64(np.isnan(block[i]))
        for cut in cuts:
            for i in range(len(block)):
                below[i] += block[i] > cut
        for i in range(len(block)):
            out[i] = below[i]


@entry
def look_up_slots(columns: Ints2, entries: Ids, narrow: OutCodes, wide: OutShorts) -> None:
    """The entry for each row's slot in the one column of `columns`, into whichever array is not empty."""
    zeros, slots, n_rows = np.zeros(BLOCK, np.int32), np.empty(BLOCK, np.int32), len(narrow) + len(wide)
    for low in range(0, n_rows, BLOCK):
        append_slots(zeros, columns, len(columns) - 1, low, slots[: min(BLOCK, n_rows - low)])
        narrow_part, wide_part = narrow[low : low + BLOCK], wide[low : low + BLOCK]
        for i in range(len(narrow_part)):
            narrow_part[i] = entries[np.uint32(slots[i])]
        for i in range(len(wide_part)):
            wide_part[i] = entries[np.uint32(slots[i])]


@entry
def count_slots(columns: Ints2, counts: OutInts, n_rows: int) -> None:
    """Add the rows in each slot of the one column in `columns`."""
    zeros, slots = np.zeros(BLOCK, np.int32), np.empty(BLOCK, np.int32)
    for low in range(0, n_rows, BLOCK):
        block = slots[: min(BLOCK, n_rows - low)]
        append_slots(zeros, columns, len(columns) - 1, low, block)
        for i in range(len(block)):
            counts[np.uint32(block[i])] += 1
