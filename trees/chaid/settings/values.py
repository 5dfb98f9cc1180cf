"""The limits and kinds of value that all settings are made of."""

from typing import Annotated, Any, Literal, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict
from pydantic_core import ErrorDetails

from trees.chaid.variable import number_label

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
        if value == "auto" or (not isinstance(value, bool) and 0 < (value := float(value)) <= 1):
            return cast("float | str", value)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"it should be greater than 0 and less than or equal to 1, or auto, not {value!r}")


Rate = Annotated[float | Literal["auto"], BeforeValidator(_as_rate)]


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def reason_of(problem: ErrorDetails, subject: str = "it") -> str:
    """One of pydantic's messages, as a clause about `subject`."""
    return problem["msg"].removeprefix("Value error, ").replace("Input should", f"{subject} should")
