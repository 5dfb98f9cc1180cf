"""The settings that prepare the data."""

from typing import Annotated, Any, NamedTuple

from pydantic import AfterValidator, BeforeValidator

from trees.base.errors import InputError
from trees.base.names import tidy
from trees.base.settings.values import Label

MAX_CHARACTERS = 20_000  # of one expression, which may list many categories
MAX_DERIVED = 100


def _short(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"An expression may have {MAX_CHARACTERS:,} characters, not {len(text):,}.")
    return text


def _none_if_blank(value: Any) -> Any:
    return None if isinstance(value, str) and not value.strip() else value


def _named(derived: dict[str, str]) -> dict[str, str]:
    tidied = {tidy(name): text for name, text in derived.items()}
    if "" in tidied or len(tidied) < len(derived):
        raise InputError("Each new column needs a name of its own.")
    return tidied


Expression = Annotated[Label, AfterValidator(_short)]
Condition = Annotated[Expression | None, BeforeValidator(_none_if_blank)]
Derived = Annotated[dict[Label, Expression], AfterValidator(_named)]


class Preparation(NamedTuple):
    """All that decides which rows and columns a table has once it is prepared."""

    where: str | None = None
    derived: tuple[tuple[str, str], ...] = ()  # (name, expression)
    holdout_where: str | None = None
    missing: tuple[tuple[str, tuple[str, ...]], ...] = ()  # (column, the codes that are NULL in it)
