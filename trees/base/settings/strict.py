"""The base of all settings. pydantic checks them, and its findings are put into a user's words here."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from trees.base.errors import InputError, Problem
from trees.base.variable import number_label

# By pydantic's type of error, or else by the first word of that. Braces are filled from its context.
_WANTED = {
    "greater_than": "be greater than {gt}",
    "greater_than_equal": "be at least {ge}",
    "less_than": "be less than {lt}",
    "less_than_equal": "be at most {le}",
    "too_short": "not be empty",
    "too_long": "list at most {max_length}, not {actual_length}",
    "literal": "be {expected}",
    "int": "be a whole number",
    "float": "be a number, with a point for decimals",
    "finite": "be a finite number",
    "bool": "be true or false",
    "string": "be text or a number",
    "tuple": "be a list",
    "dict": "be keys with their values",
    "model": "be keys with their values",
}
_NOT_GIVEN = "It is required."


class Strict(BaseModel):
    """Settings that cannot change once made. A bad value or an unknown key raises an InputError."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            problems = list(_problems(error.errors(), type(self).model_fields))
            raise InputError(" ".join(map(_with_key, problems)), problems=problems) from None


def _problems(errors: list[ErrorDetails], keys: Iterable[str]) -> Iterator[Problem]:
    for error in errors:
        path, cause = error["loc"], error.get("ctx", {}).get("error")
        if isinstance(cause, InputError):  # from one of our checks, or from settings within these
            yield from (each._replace(path=(*path, *each.path)) for each in cause.problems)
        elif error["type"] == "extra_forbidden":
            close = get_close_matches(str(path[-1]), keys, n=1)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            yield Problem(f"There is no setting {path[-1]!r}.{hint}", path)
        # A list whose items are all bad is called too short as well.
        elif not (error["type"] == "too_short" and error["input"]):
            yield Problem(_reason(error), path)


def _reason(error: ErrorDetails) -> str:
    if error["type"] == "missing":
        return _NOT_GIVEN
    wanted = _WANTED.get(error["type"]) or _WANTED.get(error["type"].partition("_")[0])
    if wanted is None:
        return "This kind of value cannot be used."
    context = {k: number_label(v) if isinstance(v, float) else v for k, v in error.get("ctx", {}).items()}
    given = f", not {error['input']!r}" if isinstance(error["input"], str) else ""
    return f"It should {wanted.format(**context)}{given}."


def _with_key(problem: Problem) -> str:
    """For the command line and Python, where no field stands beside the message."""
    if not problem.path:
        return problem.message
    key = ".".join(map(str, problem.path))
    if problem.message == _NOT_GIVEN:
        return f"The setting {key!r} is required."
    return f"Bad setting {key!r}. {problem.message}"
