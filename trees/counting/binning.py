"""SPSS's intervals of equal count."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Ties(NamedTuple):
    """Equal values, among all the values in order."""

    value: float
    previous: float | None  # the next value down
    before: float  # the number of cases below the value
    through: float  # the number up to and including it


def cut_points(run_at: Callable[[int], Ties], n_cases: int, n_intervals: int) -> tuple[float, ...]:
    """The top of each interval but the last. `run_at(r)` is the run that holds the case of rank r, from 1.

    A value's interval is floor(mean rank * n_intervals / (n_cases + 1)), so only the runs at the
    boundaries matter.
    """
    cuts: set[float] = set()
    for boundary, rank in enumerate(boundary_ranks(n_cases, n_intervals), start=1):
        run = run_at(rank)
        twice_mean_rank = round(run.before + 1 + run.through)
        if twice_mean_rank * n_intervals >= 2 * boundary * (n_cases + 1):
            cuts.update(() if run.previous is None else (run.previous,))
        elif run.through < n_cases:
            cuts.add(run.value)
    return tuple(sorted(cuts))


def boundary_ranks(n_cases: int, n_intervals: int) -> list[int]:
    """The ranks that `cut_points` asks about."""
    ranks = (math.ceil(boundary * (n_cases + 1) / n_intervals) for boundary in range(1, n_intervals))
    return [min(rank, n_cases) for rank in ranks] if n_cases else []


def sorted_cut_points(
    values: NDArray[np.float64], counts: NDArray[np.float64] | None, n_intervals: int
) -> tuple[float, ...]:
    """The cut points of rising values, each occurring once or as often as its positive count says."""
    through = None if counts is None else np.concatenate(([0], counts.cumsum()))
    n_cases = len(values) if through is None else round(through[-1])
    ranks = np.array(boundary_ranks(n_cases, n_intervals), np.intp)
    found = values[(ranks if through is None else through.searchsorted(ranks)) - 1]
    lows, highs = values.searchsorted(found, "left"), values.searchsorted(found, "right")
    befores, throughs = (lows, highs) if through is None else (through[lows], through[highs])
    columns = (ranks, found, values[lows - 1], befores, throughs)
    runs = {
        rank: Ties(value, previous if before else None, before, last)
        for rank, value, previous, before, last in zip(*(each.tolist() for each in columns), strict=True)
    }
    return cut_points(runs.__getitem__, n_cases, n_intervals)
