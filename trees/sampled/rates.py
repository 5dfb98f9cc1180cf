"""Proposing a rate without growing the full tree.

A generous sample's tree stands in for the full one. A split is kept when the cube answers its table exactly,
and the cube follows from the pilot alone, so each rate is tried on pilots without a pass over the data.
"""

from collections.abc import Iterator
from statistics import mean

import numpy as np

from sampling.allocation import rounded_share
from sampling.designs import MAX_PILOT
from sampling.frame import CubePlan
from trees.base.progress import Progress
from trees.growing.grower import Grower
from trees.growing.settings import Settings
from trees.sampled.drawing import SampleRequest, draw_sample
from trees.sampled.pilot import plan_cube
from trees.sampled.sample import known_predictors
from trees.sources.memory.population import MemoryPopulation
from trees.sources.population import Population
from trees.tree.nodes import Node

PROMISE = 0.95
_RATES = [step * 10.0**power for power in range(-6, 0) for step in (1, 2, 5)] + [1.0]
_SMALLEST_SAMPLE = 500
# The stand-in's sample. Beyond this size the cube, which is what keeps splits, grows no more.
_GENEROUS_RATE = 0.3
_GENEROUS_SIZE = 50_000
_TRIALS = 8


def propose_rate(population: Population, settings: Settings, progress: Progress) -> tuple[float, float]:
    """The smallest rate at which every trial keeps the promised share of the splits, and their mean share."""
    n_cases = population.n_cases
    progress("Trying a generous sample", 0.0)
    generous = min(1.0, max(_SMALLEST_SAMPLE, min(_GENEROUS_RATE * n_cases, _GENEROUS_SIZE)) / n_cases)
    request = SampleRequest.of(settings.replace(rate=generous))
    root = Grower(population.schema, settings).grow(draw_sample(population, request))
    random = np.random.default_rng([settings.seed, 3])
    n_pool = min(n_cases, 3 * MAX_PILOT)
    pool = MemoryPopulation(population.random_rows(n_pool, random), n_pool)

    def trials(size: int) -> Iterator[float]:
        for _ in range(_TRIALS):
            pilot = pool.random_rows(min(size, MAX_PILOT), random)
            yield _share_exact(root, plan_cube(population, request.rough, pilot, size))

    for i, rate in enumerate(_RATES[:-1]):
        if (size := int(rounded_share(rate, n_cases))) < _SMALLEST_SAMPLE:
            continue
        progress("Trying rates", 0.5 + i / len(_RATES) / 2)
        shares = []
        for share in trials(size):
            if share < PROMISE:
                break
            shares.append(share)
        else:
            return round(rate, 6), mean(shares)
        if size > _GENEROUS_SIZE and rate >= 0.1:
            break
    return 1.0, 1.0


def _share_exact(root: Node, cube: CubePlan) -> float:
    def n_exact(node: Node) -> int:
        if not node.split or not known_predictors(cube.layout, cube.paths, node.path)[node.split.predictor]:
            return 0
        return 1 + sum(map(n_exact, node.children))

    n_splits = sum(bool(node.split) for node in root.walk())
    return n_exact(root) / n_splits if n_splits else 1.0
