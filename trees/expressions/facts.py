"""What a result keeps of how its data was prepared."""

from typing import NamedTuple

from trees.expressions.nodes import Input
from trees.expressions.quoting import for_reading

_MOST_SHOWN = 100  # characters of a condition, so that it fits a heading. The settings have all of it


class Base(NamedTuple):
    """The rows that a run is about: those of the data where its condition is true."""

    where: str
    rows: int
    of: int
    is_counted: bool = True  # or else estimated, from a first look's rows

    def __str__(self) -> str:
        about = "" if self.is_counted else "about "
        shown = for_reading(self.where)
        shown = shown if len(shown) <= _MOST_SHOWN else shown[: _MOST_SHOWN - 1] + "…"
        return f"{shown}: {about}{self.rows:,} of {self.of:,} rows"


class Facts(NamedTuple):
    """The base, and the columns that the expressions read, which a `Result` takes over."""

    base: Base | None = None
    inputs: tuple[Input, ...] = ()
