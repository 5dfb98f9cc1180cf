"""Whether a sample saves time on a dataset, and at what rate. It is arithmetic, so a form may ask."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from trees.sources.costs import FetchCost

_RATES = [round(step * 10.0**power, 6) for power in range(-2, -7, -1) for step in (10, 5, 2)]
# Fewer rows than these seldom find the tree.
_SMALLEST_SAMPLE = 2_000
# A sample must be this many times as quick, and save so many seconds, to be worth its doubt.
_TIMES_SOONER, _SECONDS_SAVED = 1.5, 1.0


class Saving(NamedTuple):
    """A rate, with the estimated seconds until its tree and until the full one."""

    rate: float
    sampled_seconds: float
    full_seconds: float


def propose_saving(preview: Mapping[str, Any], n_columns: int) -> Saving | None:
    """The highest rate, up to 10%, that clearly saves time in a run on so many of a dataset's columns.

    None if no rate does, as for rows in memory, whose preview has no `cost`.
    """
    if not preview.get("cost"):
        return None
    cost = FetchCost(**preview["cost"])
    full = cost.of_all(n_columns)
    for rate in _RATES:
        sampled = cost.of_sample(n_columns, rate)
        is_quicker = sampled <= min(full / _TIMES_SOONER, full - _SECONDS_SAVED)
        if is_quicker and rate * cost.n_rows >= _SMALLEST_SAMPLE:
            return Saving(rate, sampled, full)
    return None
