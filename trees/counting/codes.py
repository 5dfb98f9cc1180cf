"""Arrays of codes.

numpy widens each code to eight bytes before it counts it or looks it up, and takes four times as long as
the kernels. Those are imported late, since numba is slow to import.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import MISSING

Codes = NDArray[Any]  # of `code_type`, with MISSING

MANY_ROWS = 5_000
_ROWS_AT_ONCE = 1 << 15


def code_type(n_codes: int) -> type[np.signedinteger[Any]]:
    """The smallest that holds them. The limit on categories keeps the kernels to one or two bytes."""
    return np.int8 if n_codes <= 127 else np.int16 if n_codes <= 32_767 else np.int32


def _suits_kernels(codes: Codes, n_codes: int) -> bool:
    is_narrow = codes.dtype.kind == "i" and codes.itemsize <= 2 and n_codes < 1 << 8 * codes.itemsize - 1
    return is_narrow and len(codes) >= MANY_ROWS and codes.flags.c_contiguous


def code_counts(codes: Codes, n_codes: int, weights: NDArray[np.float64] | None = None) -> NDArray[Any]:
    """How many rows have each code, or their weight, leaving out the missing ones."""
    if weights is not None or not _suits_kernels(codes, n_codes):
        return np.bincount(np.add(codes, 1, dtype=np.intp), weights, n_codes + 1)[1:]
    from trees.counting.kernels.binning import count_slots
    from trees.counting.kernels.rows import column_addresses

    counts = np.zeros(n_codes + 1, np.int64)
    count_slots(column_addresses([codes], [n_codes]), counts, len(codes))
    return counts[:-1]


def look_up(table: NDArray[Any], codes: Codes) -> NDArray[Any]:
    """`table[codes]`, so MISSING gets the last entry."""
    found = np.empty(len(codes), table.dtype)
    if table.itemsize <= 2 and _suits_kernels(codes, len(table) - 1):
        from trees.counting.kernels.binning import look_up_slots
        from trees.counting.kernels.rows import column_addresses

        entries = table.view(np.int8 if table.itemsize == 1 else np.int16).astype(np.int32)
        narrow, wide = (found, found[:0]) if table.itemsize == 1 else (found[:0], found)
        columns = column_addresses([codes], [len(table) - 1])
        look_up_slots(columns, entries, narrow.view(np.int8), wide.view(np.int16))
        return found
    for start in range(0, len(codes), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        table.take(codes[rows], out=found[rows], mode="wrap")
    return found


def recode(codes: Codes, new_codes: NDArray[Any], n_codes: int) -> Codes:
    """`new_codes[codes]` in the smallest type, with MISSING kept. No copy when nothing changes."""
    dtype = code_type(n_codes)
    if not np.count_nonzero(new_codes != np.arange(len(new_codes))):
        return np.ascontiguousarray(codes, dtype)
    table = np.empty(len(new_codes) + 1, dtype)
    table[:-1], table[-1] = new_codes, MISSING
    return look_up(table, codes)
