"""The limits and kinds of value that all settings are made of."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from trees.base.errors import InputError
from trees.base.variable import number_label

MAX_DEPTH = 30
MAX_INTERVALS = 100
MAX_FOLDS = 100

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


def check_rising(cuts: Sequence[float] | None) -> None:
    if any(low >= high for low, high in pairwise(cuts or ())):
        raise InputError("Cut points must rise from one to the next.", "cuts")
