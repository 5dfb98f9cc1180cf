"""Arrays of values or codes -> columns, each with any reason why it is no predictor by default."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from trees.base.variable import MISSING, Kind
from trees.counting.codes import look_up, recode
from trees.counting.distinct import repeated_numbers
from trees.sources.columns import FEW_VALUES, Column, Field
from trees.sources.values.lazy_labels import number_labels

# Text is identifier-like when this share of its values is distinct, given enough of them to tell.
_NEARLY_ALL = 0.9
_FEWEST_IDENTIFIERS = 20


def why_unusable(kind: Kind, n_distinct: int, n_rows: int, n_missing: int, counts_rows: bool) -> str | None:
    """`counts_rows`: whether the values are consecutive whole numbers, each occurring once."""
    n_present = n_rows - n_missing
    if n_present == 0:
        return "it has no values"
    if n_distinct == 1 and n_missing == 0:
        return "it has only one value"
    if n_present < _FEWEST_IDENTIFIERS:
        return None
    if kind == "text" and n_distinct >= _NEARLY_ALL * n_present:
        return "nearly every value is different, like an identifier"
    return "it only counts the rows, like an identifier" if kind == "number" and counts_rows else None


def coded_column(field: Field, codes: NDArray[Any]) -> Column:
    """Fills in the field's `n_missing` and `why_unusable`. At most 127 labels may include unused ones."""
    n_rows, n_distinct = len(codes), len(field.labels or ())
    n_missing = int(np.count_nonzero(codes < 0)) if codes.min(initial=0) < 0 else 0
    if n_rows <= 1000:
        n_distinct = int(np.count_nonzero(np.bincount(codes[codes >= 0])))
    elif codes[0] == codes[-1] and (codes[:256] == codes[0]).all() and codes.min() == codes.max():
        n_distinct = 1  # the cheap tests come first, to spare most columns a pass
    counts_rows = field.numbers is not None and n_distinct == n_rows and _is_a_count(field.numbers)
    kind = "number" if field.has_open_ends else field.kind
    reason = why_unusable(kind, n_distinct, n_rows, n_missing, counts_rows)
    return Column(replace(field, n_missing=n_missing, why_unusable=reason), codes)


def coded_numbers(field: Field, numbers: NDArray[Any], codes: NDArray[Any], most_codes: int) -> Column:
    """A column of `numbers[codes]`. The numbers may repeat, and NaN among them is missing."""
    distinct, new_codes = np.unique(numbers, return_inverse=True)
    distinct = distinct[~np.isnan(distinct)] + 0.0  # adding turns -0 into 0
    if len(distinct) > most_codes:
        return _uncoded(field, look_up(np.append(numbers, np.nan), codes), has_missing=True)
    new_codes[np.isnan(numbers)] = MISSING
    field = replace(field, labels=number_labels(distinct, field.kind), numbers=distinct)
    return coded_column(field, recode(codes, new_codes, len(distinct)))


def as_printed(singles: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Single-precision numbers as the doubles that they print as, so that 0.1 is not 0.10000000149."""
    return singles.cast(pa.string()).cast(pa.float64())


def number_column(field: Field, values: NDArray[Any], most_codes: int, *, has_missing: bool) -> Column:
    """Coded if there are at most `most_codes` distinct values. Else float64 values are not copied."""
    probe = values[:: max(1, len(values) // (4 * most_codes + 200))]
    if len(np.unique(probe)) <= most_codes + 1:  # one may be NaN
        if values.dtype != np.float32 and (found := repeated_numbers(values)):
            return coded_numbers(field, values[found.firsts].astype(float), found.codes, most_codes)
        encoded = pa.array(values).dictionary_encode()
        numbers = encoded.dictionary
        if numbers.type == pa.float32():
            numbers = as_printed(numbers)
        return coded_numbers(field, np.asarray(numbers, np.float64), encoded.indices.to_numpy(), most_codes)
    return _uncoded(field, np.ascontiguousarray(values, np.float64), has_missing=has_missing)


def as_categories(column: Column) -> Column:
    """The column with a code for each distinct value, however many there are."""
    if column.field.labels is not None:
        return column
    return number_column(column.field, column.data, len(column.data), has_missing=True)


def _uncoded(field: Field, values: NDArray[np.float64], *, has_missing: bool) -> Column:
    n_missing = int(np.count_nonzero(np.isnan(values))) if has_missing else 0
    counts_rows = n_missing == 0 and _is_a_count(values)
    reason = why_unusable(field.kind, FEW_VALUES + 1, len(values), n_missing, counts_rows)
    return Column(replace(field, n_missing=n_missing, why_unusable=reason), values)


def _is_a_count(values: NDArray[np.float64]) -> bool:
    first = values[:64]
    if not len(values) or (first % 1).any() or np.ptp(values) != len(values) - 1:
        return False
    return bool((np.sort(values, kind="stable") == values.min() + np.arange(len(values))).all())
