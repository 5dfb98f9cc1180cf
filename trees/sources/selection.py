"""Why rows take no part in a run, in the words that every source uses."""

from collections.abc import Sequence

from trees.chaid.errors import InputError

NO_TARGET = "the target is missing"
NO_FREQUENCY = "the frequency is missing or rounds to zero or less"
NO_WEIGHT = "the weight is missing, zero or negative"
NO_PREDICTORS = "every predictor is missing"
A_PREDICTOR_MISSING = "a predictor is missing"

# Beyond this a float no longer counts single cases.
MAX_CASES = 10**15


def check_cases(n_cases: float, dropped: Sequence[tuple[str, int]]) -> None:
    if n_cases > MAX_CASES:
        raise InputError(f"The frequencies add up to {n_cases:.3g} cases, and the limit is {MAX_CASES:.0e}.")
    if n_cases == 0:
        reasons = "; ".join(f"in {n_rows:,} {reason}" for reason, n_rows in dropped)
        raise InputError(f"No rows are left to grow a tree on: {reasons or 'the table is empty'}.")


def check_part(n_cases: float) -> None:
    if n_cases == 0:
        raise InputError("There are too few rows to keep some back for testing. Change holdout or folds.")
