"""Why rows take no part in a run, in the words that every source uses."""

from collections.abc import Sequence

from trees.base.errors import InputError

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

# Beyond this a float no longer counts single cases.
MAX_CASES = 10**15
# Effective sizes need the squares of weights, and products of those, to fit in a float.
MAX_WEIGHT_RATIO = 1e50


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
