"""Arrays of codes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Codes = NDArray[Any]  # of `code_type`, with MISSING

_MANY_ROWS = 5_000


def code_type(n_codes: int) -> type[np.signedinteger[Any]]:
    """The smallest that holds them. The limit on categories keeps the kernels to one or two bytes."""
    return np.int8 if n_codes <= 127 else np.int16 if n_codes <= 32_767 else np.int32


def code_counts(codes: Codes, n_codes: int, weights: NDArray[np.float64] | None = None) -> NDArray[Any]:
    """How many rows have each code, or their weight, leaving out the missing ones."""
    if weights is not None or codes.itemsize > 2 or len(codes) < _MANY_ROWS:
        return np.bincount(codes + 1, weights, n_codes + 1)[1:]
    # numpy would widen every code to eight bytes, and takes four times as long.
    from trees.counting.kernels.binning import count_slots  # numba is slow to import
    from trees.counting.kernels.rows import column_addresses

    counts, codes = np.zeros(n_codes + 1, np.int64), np.ascontiguousarray(codes)
    count_slots(column_addresses([codes], [n_codes]), counts, len(codes))
    return counts[:-1]
