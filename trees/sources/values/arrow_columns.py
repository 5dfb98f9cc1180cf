"""Arrow arrays -> raw columns."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from trees.base.variable import MISSING, SECONDS_A_DAY, Level
from trees.counting.codes import look_up, recode
from trees.sources.values.coding import as_printed
from trees.sources.values.raw import RawColumn, RawNumbers, RawText, dictionary_codes, raw_text

PER_DAY = {unit: SECONDS_A_DAY * 1e3**power for power, unit in enumerate(("s", "ms", "us", "ns"))}
_EXACT = 2**53  # from here on, floats skip whole numbers


def from_arrow(array: pa.Array | pa.ChunkedArray) -> RawColumn:
    kind, types = array.type, pa.types
    if types.is_string(kind) or types.is_large_string(kind):
        return raw_text(array)
    if types.is_dictionary(kind):
        if isinstance(array, pa.ChunkedArray):
            array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
        return from_categories(array.dictionary, dictionary_codes(array), ordered=kind.ordered)
    if types.is_boolean(kind):
        codes = np.asarray(array.cast(pa.int8()).fill_null(MISSING))
        return RawText(pa.array(["False", "True"]), codes, all_used=False)
    if types.is_integer(kind) and kind.bit_width == 64 and _is_too_long(array):
        return raw_text(array.cast(pa.large_string()))
    if types.is_integer(kind) or types.is_floating(kind):
        return RawNumbers(_numpy(array.cast(pa.float32()) if types.is_float16(kind) else array))
    if types.is_decimal(kind):  # by way of text, which gives the nearest float
        texts = array.cast(pa.large_string())
        return raw_text(texts) if _is_too_long(array) else RawNumbers(_numpy(texts.cast(pa.float64())))
    if types.is_time(kind):
        return raw_text(pc.replace_substring_regex(array.cast(pa.large_string()), r"\.0+$", ""))
    if types.is_date(kind):
        return from_arrow(array.cast(pa.timestamp("ms")))
    if types.is_timestamp(kind):
        return RawNumbers(_numpy(array.cast(pa.int64())) / PER_DAY[kind.unit], "date")
    if types.is_duration(kind):
        seconds = _numpy(array.cast(pa.int64())) / (PER_DAY[kind.unit] / PER_DAY["s"])
        return RawNumbers(seconds, notes=("durations read as seconds.",))
    return raw_text(as_text(array))


def from_numpy(numbers: NDArray[Any]) -> RawColumn:
    """Of whole numbers or floats, among which NaN stays NaN."""
    is_exact = numbers.dtype.kind == "f" or -_EXACT < numbers.min() <= numbers.max() < _EXACT
    return RawNumbers(numbers) if is_exact and numbers.itemsize == 8 else from_arrow(pa.array(numbers))


def from_categories(categories: pa.Array, codes: NDArray[Any], *, ordered: bool) -> RawColumn:
    """Categories that are numbers stay categories; an order that the source gives is kept."""
    level: Level | None = "ordinal" if ordered else None
    if categories.type in (pa.string(), pa.large_string()) and not categories.null_count:
        return RawText(categories, codes, level, all_used=False)
    inner = from_arrow(as_printed(categories) if categories.type == pa.float32() else categories)
    if isinstance(inner, RawNumbers):
        if not ordered or (inner.values[1:] > inner.values[:-1]).all():
            values = look_up(np.append(inner.values, np.nan), codes)
            return replace(inner, values=values, level=level or "nominal")
        inner = raw_text(as_text(categories))
    return RawText(inner.values, recode(codes, inner.codes, len(inner.values)), level, all_used=False)


def _numpy(array: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    if isinstance(array, pa.ChunkedArray) and array.num_chunks == 1:
        array = array.chunk(0)
    return np.asarray(array.to_numpy(zero_copy_only=False))


def _is_too_long(numbers: pa.Array | pa.ChunkedArray) -> bool:
    """Whether floats would round these numbers, which are then codes and not amounts."""
    return any(abs(end or 0) >= _EXACT for end in pc.min_max(numbers).as_py().values())


def as_text(array: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    try:
        return array.cast(pa.large_string())
    except pa.ArrowException:  # lists, records and bytes that are not text
        return pa.array([None if value is None else str(value) for value in array.to_pylist()], pa.string())
