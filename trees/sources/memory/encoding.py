"""A column's data as the codes or numbers of its variable."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import Variable
from trees.counting.binning import sorted_cut_points
from trees.counting.codes import Codes, code_counts, code_type, look_up
from trees.counting.kernels.binning import bin_values
from trees.sources.variables import Coding


def numbers_of(coding: Coding, data: NDArray[Any]) -> NDArray[np.float64]:
    """A scale variable's values, NaN where missing."""
    if coding.numbers is not None:
        return look_up(coding.numbers, data)
    return np.where(np.isin(data, coding.missing_numbers), np.nan, data) if coding.missing_numbers else data


def missing_rows(coding: Coding, data: NDArray[Any]) -> NDArray[np.bool_] | None:
    """Where the variable is missing; None if it is nowhere."""
    if coding.codes is None and coding.numbers is None:
        return (
            np.isnan(numbers_of(coding, data)) if coding.field.n_missing or coding.missing_numbers else None
        )
    is_missing = coding.code_table() < 0
    if is_missing[:-1].any():
        return look_up(is_missing, data)
    return data < 0 if coding.field.n_missing else None


def codes_of(coding: Coding, data: NDArray[Any]) -> Codes:
    """The variable's codes; `data` itself where they are the field's."""
    if coding.codes is None and coding.numbers is None:
        return scale_codes(numbers_of(coding, data), coding.variable)
    table = coding.code_table()
    if data.itemsize <= 2 and np.array_equal(table[:-1], np.arange(len(table) - 1)):
        return data
    return look_up(table.astype(code_type(coding.variable.n_codes)), data)


def scale_codes(values: NDArray[np.float64], variable: Variable) -> Codes:
    codes = binned(values, variable.cuts)
    for code, (value, _) in enumerate(variable.special, variable.n_ordered):
        codes[values == value] = code
    return codes


def binned(values: NDArray[np.float64], cuts: tuple[float, ...]) -> Codes:
    codes = np.empty(len(values), np.int8)
    bin_values(values, np.array(cuts, float), codes)
    return codes


def with_cuts(
    coding: Coding,
    data: NDArray[Any],
    used: NDArray[np.bool_] | None,
    frequencies: NDArray[np.float64] | None,
) -> Coding:
    """The coding with its cut points, found on the rows in use. `frequencies` is 0 for the others."""
    if coding.intervals is None:
        return coding
    if coding.variable.special:
        return coding.with_cuts(with_cuts(coding.without_special(), data, used, frequencies).variable.cuts)
    if coding.numbers is not None:
        values = coding.numbers[:-1]
        is_all = used is None or frequencies is not None
        counts = code_counts(data if is_all else data[used], len(values), frequencies).astype(float)
    elif frequencies is not None:
        values, counts = numbers_of(coding, data), frequencies
    else:
        values = np.sort(numbers_of(coding, data if used is None else data[used]))
        return coding.with_cuts(
            sorted_cut_points(values[: values.searchsorted(np.nan)], None, coding.intervals)
        )
    present = (counts > 0) & ~np.isnan(values)
    values, counts = values[present], counts[present]
    order = values.argsort()
    return coding.with_cuts(sorted_cut_points(values[order], counts[order], coding.intervals))
