"""Tables as plain values, for a page, a terminal or a workbook to lay out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

ALL_ROWS = slice(None)  # of a table that a page shows only a part of


class Cell(NamedTuple):
    """One figure or phrase in a table."""

    text: str
    value: float | None = None  # the figure behind the text, unrounded
    kind: Literal["number", "words", "bar", "right", "weak"] = "number"  # right: rightly predicted
    node: int | None = None  # the node that the text stands for


class Group(NamedTuple):
    """Neighbouring columns under one heading, which may be empty."""

    heading: str
    columns: Sequence[str]
    words: bool = False


@dataclass(frozen=True, slots=True)
class ReportTable:
    """A row's first cell names it."""

    title: str
    groups: Sequence[Group]
    rows: Sequence[Sequence[Cell]]

    @property
    def has_headings(self) -> bool:
        return any(group.heading for group in self.groups)


def words(text: str, node: int | None = None) -> Cell:
    return Cell(text, kind="words", node=node)


def figure(value: float | None, worded: Callable[[float], str]) -> Cell:
    """A dash stands for a figure that does not exist, such as a share of no rows."""
    return Cell("–") if value is None else Cell(worded(value), float(value))
