"""Finding which rows repeat a number or an object, so that each is converted and typed once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trees.counting.codes import code_type

_MOST_VALUES = 32_000
# Numbers that repeat less often than this are quicker to sort than to code.
_ROWS_PER_NUMBER = 64
_FEW_NUMBERS = 16


class Repeats(NamedTuple):
    firsts: NDArray[np.int64]  # the first row with each value
    codes: NDArray[Any]  # for each row, a position in `firsts`


def shared_objects(objects: NDArray[np.object_]) -> Repeats | None:
    """Rows that were read from a file mostly share a few string objects. None if these do not."""
    return _repeats(np.frombuffer(np.ascontiguousarray(objects).data, np.int64), len(objects) // 2)


def repeated_numbers(numbers: NDArray[Any]) -> Repeats | None:
    """None if there are many. They go by their bits, so 0 and -0 are two, and NaN may be several."""
    wide = np.ascontiguousarray(numbers, np.float64 if numbers.dtype.kind == "f" else np.int64)
    return _repeats(wide.view(np.int64), max(_FEW_NUMBERS, len(numbers) // _ROWS_PER_NUMBER))


def _repeats(words: NDArray[np.int64], most: int) -> Repeats | None:
    from trees.counting.kernels.distinct import code_words  # numba is slow to import

    most = min(most, _MOST_VALUES)
    table = np.full(max(1024, 2 << most.bit_length()), -1, np.int16)
    known, firsts, codes = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(len(words), np.int16)
    n_codes = code_words(words, table, known, firsts, codes)
    return Repeats(firsts[:n_codes], codes.astype(code_type(n_codes), copy=False)) if n_codes else None
