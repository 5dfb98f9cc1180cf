"""Who is in each segment: its shares and means on any columns, against those of all rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from trees.base.variable import Variable
from trees.tree.nodes_json import variable_from_dict, variable_to_dict

ALPHA = 0.05  # the chance of any false mark in a whole profile
SMALL_BASE = 30  # an effective base below this is warned of


class Base(NamedTuple):
    """The rows that a figure rests on."""

    rows: float  # unweighted; a row with a frequency counts that many times
    effective: float  # Kish's

    @property
    def is_small(self) -> bool:
        return round(self.effective, 6) < SMALL_BASE


class Measure(NamedTuple):
    """The share of one category, or a scale's mean. Its lists follow the profile's `nodes`."""

    code: int | None  # the category; None for a mean
    overall: float
    values: list[float | None]  # None where a segment has no rows with a value
    p: list[float | None]  # against all other rows, adjusted; None where nothing can be tested

    def mark(self, position: int) -> int:
        """1 above the other rows by more than chance, -1 below them, else 0."""
        value, p = self.values[position], self.p[position]
        return 0 if value is None or p is None or p > ALPHA else 1 if value > self.overall else -1


class ProfiledColumn(NamedTuple):
    """One column's figures. Rows in which it is missing count in none of them."""

    variable: Variable
    base: Base  # of all rows
    bases: list[Base]  # by segment
    measures: list[Measure]

    def category(self, measure: Measure) -> str | None:
        return None if measure.code is None else self.variable.labels[measure.code]

    def index_of(self, measure: Measure, position: int) -> float | None:
        """100 is the figure of all rows. Dates have none, nor has a mean that is not above zero."""
        value, is_date = measure.values[position], measure.code is None and self.variable.kind == "date"
        return None if value is None or is_date or measure.overall <= 0 else 100 * value / measure.overall


@dataclass(frozen=True)
class Profile:
    """The leaves of one tree, described by some columns."""

    nodes: tuple[int, ...]
    columns: tuple[ProfiledColumn, ...]
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        columns = [
            {
                "variable": variable_to_dict(column.variable),
                "base": column.base._asdict(),
                "bases": [base._asdict() for base in column.bases],
                "measures": [measure._asdict() for measure in column.measures],
            }
            for column in self.columns
        ]
        return {"nodes": list(self.nodes), "columns": columns, "notes": list(self.notes)}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        columns = (
            ProfiledColumn(
                variable_from_dict(column["variable"]),
                Base(**column["base"]),
                [Base(**base) for base in column["bases"]],
                [Measure(**measure) for measure in column["measures"]],
            )
            for column in values["columns"]
        )
        return cls(tuple(values["nodes"]), tuple(columns), tuple(values["notes"]))
