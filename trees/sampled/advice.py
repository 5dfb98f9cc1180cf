"""Proposing a rate, and saying whether sampling is worth it, without growing the full tree.

A generous sample's tree stands in for the full one. A split is kept when the cube answers its table exactly,
and the cube follows from the pilot alone, so each rate is tried on pilots without a pass over the data.
"""

from collections.abc import Iterator
from statistics import mean

import numpy as np

from sampling.designs import rounded_share
from trees.analysis.growing import grow_tree
from trees.analysis.result import Advice, Grown, Recommendation
from trees.base.progress import Progress, no_progress
from trees.sampled.drawing import draw_sample, settings_of_the_draw
from trees.sampled.pilot import MAX_PILOT, plan_cube
from trees.sampled.sample import known_predictors
from trees.sources.memory.population import MemoryPopulation
from trees.sources.plan import Plan
from trees.sources.population import CubePlan, Population
from trees.tree.nodes import Node

PROMISE = 0.95
_RATES = [step * 10.0**power for power in range(-6, 0) for step in (1, 2, 5)] + [1.0]
_SMALLEST_SAMPLE = 500
# The stand-in's sample. Beyond this size the cube, which is what keeps splits, grows no more.
_GENEROUS_RATE = 0.3
_GENEROUS_SIZE = 50_000
_TRIALS = 8
# Times are estimates, so a way is recommended only when it is clearly the quicker.
_CLEARLY = 1.5
# Verifying seldom needs a second scan, but its scan counts more nodes than a level's does.
_VERIFYING_SCANS = 1.7


def propose_rate(population: Population, plan: Plan, progress: Progress) -> tuple[float, float]:
    """The smallest rate at which every trial keeps the promised share of the splits, and their mean share."""
    n_cases, settings = population.n_cases, plan.settings
    progress("Trying a generous sample", 0.0)
    generous = min(1.0, max(_SMALLEST_SAMPLE, min(_GENEROUS_RATE * n_cases, _GENEROUS_SIZE)) / n_cases)
    root = grow_tree(draw_sample(population, settings.replace(rate=generous)), plan, no_progress).root
    random = np.random.default_rng([settings.seed, 3])
    n_pool = min(n_cases, 3 * MAX_PILOT)
    pool = MemoryPopulation(population.random_rows(n_pool, random), n_pool)

    def trials(size: int) -> Iterator[float]:
        for _ in range(_TRIALS):
            pilot = pool.random_rows(min(size, MAX_PILOT), random)
            yield _share_exact(root, plan_cube(pilot, population, settings_of_the_draw(settings), size))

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


def advise(rate: float, expected_kept: float, sampled: Grown, population: Population) -> Advice:
    """`sampled` was grown at the proposed rate."""
    n_levels = 1 + max(node.depth for node in sampled.tree.nodes if node.candidates)
    # Merging takes as long on the full data as it did on the sample.
    merging, taken = sampled.seconds["grow"], sampled.seconds["total"]
    scanning = population.scan_cost()
    full = scanning.seconds(n_levels) + merging
    verified = taken + scanning.seconds(min(n_levels, _VERIFYING_SCANS)) + merging
    best: Recommendation = (
        "verify" if _CLEARLY * verified < full else "sample" if _CLEARLY * taken < full else "full"
    )
    return Advice(rate, expected_kept, best if rate < 1 else "full", taken, verified, full)
