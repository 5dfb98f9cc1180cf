"""Finding which rows of a frame's column repeat a value, so that each value is converted and typed once."""

from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.variable import MISSING
from trees.counting.codes import code_type
from trees.sources.kernels.distinct import code_texts, code_words

_MOST_VALUES = 32_000
# Numbers that repeat less often than this are quicker to sort than to code.
_ROWS_PER_NUMBER = 64
_FEW_NUMBERS = 16


class Repeats(NamedTuple):
    firsts: NDArray[np.int64]  # the first row with each value
    codes: NDArray[Any]  # for each row, a position in `firsts`, or MISSING


def shared_objects(objects: NDArray[np.object_]) -> Repeats | None:
    """Rows that were read from a file mostly share a few string objects. None if these do not."""
    codes, firsts = _room(len(objects), len(objects) // 2)
    addresses = np.frombuffer(np.ascontiguousarray(objects).data, np.int64)
    return _found(code_words(addresses, codes, firsts), codes, firsts)


def repeats_in(array: pa.Array | pa.ChunkedArray) -> Repeats | None:
    """None if it has many values, or is neither text nor numbers of eight bytes."""
    if array.type in (pa.int64(), pa.float64()) and not array.null_count:
        codes, firsts = _room(len(array), max(_FEW_NUMBERS, len(array) // _ROWS_PER_NUMBER))
        return _found(code_words(np.asarray(array).view(np.int64), codes, firsts), codes, firsts)
    if array.type not in (pa.large_string(), pa.string(), pa.string_view()):
        return None
    codes, firsts = _room(len(array), len(array))
    codes[:] = MISSING * np.asarray(array.is_null()).view(np.int8) if array.null_count else 0
    array = array.cast(pa.large_string())
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    _, offsets, text = array.buffers()
    starts = np.frombuffer(offsets, np.int64, len(array) + 1, 8 * array.offset)
    return _found(code_texts(starts, np.frombuffer(text or b"", np.uint8), codes, firsts), codes, firsts)


def _room(n_rows: int, most_values: int) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
    return np.empty(n_rows, np.int16), np.empty(min(most_values, _MOST_VALUES), np.int64)


def _found(n_values: int, codes: NDArray[np.int16], firsts: NDArray[np.int64]) -> Repeats | None:
    return Repeats(firsts[:n_values], codes.astype(code_type(n_values), copy=False)) if n_values > 0 else None
