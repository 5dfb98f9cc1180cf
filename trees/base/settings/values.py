"""The limits and kinds of value that all settings are made of."""

import re
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter

from trees.base.errors import InputError
from trees.base.variable import number_label

MAX_DEPTH = 30
MAX_INTERVALS = 100
MAX_FOLDS = 100
MAX_RESAMPLES = 1_000

Design = Literal["balanced", "paper", "simple"]


def _as_label(value: object) -> object:
    if isinstance(value, bool):
        return str(value)
    return number_label(value) if isinstance(value, int | float) else value


# JSON and Python callers write the categories and names 1, 2, 3 as numbers.
Label = Annotated[str, BeforeValidator(_as_label)]


def _as_rate(value: Any) -> float | str:
    try:
        if value == "auto" or (not isinstance(value, bool) and 0 < float(value) <= 1):
            return "auto" if value == "auto" else float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"It should be greater than 0 and less than or equal to 1, or auto, not {value!r}.")


Rate = Annotated[float | Literal["auto"], BeforeValidator(_as_rate)]


_ROWS: TypeAdapter[int] = TypeAdapter(Annotated[int, Field(ge=1, le=10**15)])
_PERCENTAGE = re.compile(r"\s*([0-9]{1,9}(\.[0-9]{0,12})?|\.[0-9]{1,12})\s*%\s*")


def _as_size(value: Any) -> int | str:
    if not (isinstance(value, str) and "%" in value):
        return _ROWS.validate_python(value)
    if (match := _PERCENTAGE.fullmatch(value)) and 0 < Decimal(match[1]) <= 100:
        return f"{Decimal(match[1]).normalize():f}%"
    raise InputError(f"A percentage should be above 0 and at most 100, such as 2.5%, not {value!r}.")


# A number of rows, or a percentage of the rows that a tree is grown on, such as "2%".
Size = Annotated[int | str, BeforeValidator(_as_size)]


def size_in_rows(size: float | str, n_rows: float) -> float:
    """Not rounded, since weighted sizes are not whole. The noise of summed weights is left out."""
    if not isinstance(size, str):
        return size
    return max(1.0, float(Decimal(size.removesuffix("%")) * Decimal(f"{n_rows:.12g}") / 100))


def check_rising(cuts: Sequence[float] | None) -> None:
    if any(low >= high for low, high in pairwise(cuts or ())):
        raise InputError("Cut points must rise from one to the next.", "cuts")
