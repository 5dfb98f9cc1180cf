"""Proposing a rate, by a small experiment: real samples at rising rates, each held against the full tree.

Nothing cheaper keeps its word. The tree of a sample lacks the weak splits that are hardest to keep.
"""

from collections.abc import Iterable
from copy import copy
from functools import partial

import numpy as np

from sampling.allocation import rounded_share
from trees.base.errors import InputError
from trees.base.progress import Progress, within
from trees.growing.grower import Grower
from trees.growing.repeats import Repeat, held_at, repeated
from trees.growing.settings import Settings
from trees.sampled.advice import PROMISE
from trees.sampled.drawing import SampleRequest, draw_sample
from trees.sources.memory.population import MemoryPopulation
from trees.sources.population import Population
from trees.tree.comparison import align

_RATES = [round(step * 10.0**power, 6) for power in range(-6, 0) for step in (1, 2, 5)]
_SMALLEST_SAMPLE = 500
_N_DRAWS = 8
# Of a table with more values than this, a random part stands in. The same rate does better on the whole.
_MOST_VALUES = 40_000_000


def propose_rate(population: Population, settings: Settings, progress: Progress) -> tuple[float, float]:
    """The smallest rate whose draws keep the promised share of the splits on average, and that average.

    The run's own draw is the first of them. If it falls short, a higher rate at which it does not is better.
    """
    growing = held_at(progress, "Trying rates", 0.0)
    rows, schema = _trial_rows(population, settings.seed), population.schema
    full = Grower(schema, settings).grow(rows, growing)

    def share_kept(rows: Population, settings: Settings, progress: Progress) -> float:
        try:
            sample = draw_sample(rows, SampleRequest.of(settings))
        except InputError:  # too small for the target's classes
            return 0.0
        sampled = Grower(schema, settings).grow(sample, progress)
        crossed = rows.cross(*([leaf.path for leaf in tree.leaves] for tree in (full, sampled)))
        return align(full, sampled, crossed).splits_kept

    rates = [rate for rate in _RATES if rounded_share(rate, rows.n_cases) >= _SMALLEST_SAMPLE]
    seeds, enough = [(settings.seed + i) % 2**63 for i in range(_N_DRAWS)], []
    for i, rate in enumerate(rates):
        draws = [
            Repeat("Trying rates", settings.replace(rate=rate, seed=s), partial(copy, rows)) for s in seeds
        ]
        step = within(progress, i / len(rates), (i + 1) / len(rates))
        if shares := _if_enough(repeated(draws, share_kept, step)):
            enough.append((rate, sum(shares) / len(shares)))
            if shares[0] >= PROMISE:
                return enough[-1]
    return enough[0] if enough else (1.0, 1.0)


def _trial_rows(population: Population, seed: int) -> MemoryPopulation:
    """In memory, but sampled as the population itself would be."""
    most_rows = _MOST_VALUES // len(population.schema.predictors)
    if isinstance(population, MemoryPopulation) and len(population.rows) <= most_rows:
        return copy(population)
    n_cases = min(population.n_cases, most_rows)
    rows = MemoryPopulation(population.random_rows(n_cases, np.random.default_rng([seed, 3])), n_cases)
    rows.sampling_costs = population.sampling_costs
    return rows


def _if_enough(shares: Iterable[float]) -> list[float]:
    """All the shares; or none, as soon as their mean can no longer reach the promise."""
    found = []
    for share in shares:
        found.append(share)
        if len(found) - sum(found) > _N_DRAWS * (1 - PROMISE) + 1e-9:
            return []
    return found
