"""Which rows and columns take part in a run. It is decided here, for every source."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, Self, TypeVar

from trees.base.errors import InputError
from trees.counting.tables import Schema
from trees.sources.variables import Coding

T = TypeVar("T")

NO_TARGET = "the target is missing"
NO_FREQUENCY = "the frequency is missing or rounds to zero or less"
NO_WEIGHT = "the weight is missing, zero or negative"
NO_PREDICTORS = "every predictor is missing"
A_PREDICTOR_MISSING = "a predictor is missing"
_SETTING_OF = {
    NO_TARGET: "target",
    NO_FREQUENCY: "frequency",
    NO_WEIGHT: "weight",
    NO_PREDICTORS: "predictors",
    A_PREDICTOR_MISSING: "missing",
}
REASONS = (NO_FREQUENCY, NO_WEIGHT, NO_TARGET, NO_PREDICTORS, A_PREDICTOR_MISSING)  # as they are tested

# Beyond this a float no longer counts single cases.
MAX_CASES = 10**15
# Effective sizes need the squares of weights, and products of those, to fit in a float.
MAX_WEIGHT_RATIO = 1e50


class RowTests(Protocol[T]):
    """A source's way to say of each row whether something holds: a mask, or a SQL condition."""

    def missing(self, coding: Coding) -> T | None:
        """None if it is missing in no row."""

    def not_above(self, coding: Coding, bound: float) -> T:
        """Missing values included."""

    def any_of(self, tests: Sequence[T]) -> T: ...

    def all_of(self, tests: Sequence[T]) -> T: ...


@dataclass(frozen=True)
class Selection:
    """All that a source is told of a run. On one table, equal selections therefore give the same rows."""

    target: Coding
    predictors: tuple[Coding, ...]
    frequency: Coding | None  # both at the scale level
    weight: Coding | None
    drops_missing: bool  # a row in which any predictor is missing

    def with_cuts(self, schema: Schema) -> Self:
        """To code other rows just as those of the schema were."""
        pairs = zip(self.predictors, schema.predictors, strict=True)
        cut = (each.with_cuts(variable.cuts) if each.intervals else each for each, variable in pairs)
        return replace(self, predictors=tuple(cut))

    def exclusions(self, tests: RowTests[T]) -> dict[str, T]:
        """The reasons that may keep a row out, with their tests. A row counts under the first."""
        found = {
            NO_FREQUENCY: tests.not_above(self.frequency, math.nextafter(0.5, 0)) if self.frequency else None,
            NO_WEIGHT: tests.not_above(self.weight, 0) if self.weight else None,
            NO_TARGET: tests.missing(self.target),
        }
        gaps = []
        for coding in self.predictors:
            if (gap := tests.missing(coding)) is not None:
                gaps.append(gap)
            elif not self.drops_missing:
                break  # one complete predictor keeps every row in
        else:
            reason, combined = (
                (A_PREDICTOR_MISSING, tests.any_of) if self.drops_missing else (NO_PREDICTORS, tests.all_of)
            )
            found[reason] = combined(gaps) if gaps else None
        return {reason: test for reason, test in found.items() if test is not None}


def check_cases(n_cases: float, dropped: Sequence[tuple[str, int]]) -> None:
    if n_cases > MAX_CASES:
        raise InputError(
            f"The frequencies add up to {n_cases:.3g} cases, and the limit is {MAX_CASES:.0e}.", "frequency"
        )
    if n_cases == 0:
        reasons = "; ".join(f"in {n_rows:,} {reason}" for reason, n_rows in dropped)
        field = _SETTING_OF[dropped[-1][0]] if dropped else None
        raise InputError(f"No rows are left to grow a tree on: {reasons or 'the table is empty'}.", field)


def check_weights(least: float, most: float) -> None:
    if most / MAX_WEIGHT_RATIO > least:
        raise InputError(
            f"The weights run from {least:.3g} to {most:.3g}, and the largest may be at most "
            f"{MAX_WEIGHT_RATIO:.0e} times the smallest. Check that the column holds weights.",
            "weight",
        )


def check_part(n_cases: float) -> None:
    if n_cases == 0:
        raise InputError(
            "There are too few rows to keep some back for testing. Change the hold-out or the folds."
        )
