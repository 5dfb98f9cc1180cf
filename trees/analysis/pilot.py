"""Choosing the balanced cube's columns from a pilot sample."""

import math

import numpy as np

from sampling.cube import Layout
from trees.chaid.binning import sorted_cut_points
from trees.chaid.groupings import Groupings
from trees.chaid.settings import Settings
from trees.chaid.tables import Schema
from trees.sources.population import CubePlan, Population

# More rows than this hardly change the ranking.
_MAX_PILOT = 100_000
# A scale target's sums are exact whatever its intervals, and few of them leave room for predictors.
_TARGET_INTERVALS = 2


def slot_counts(schema: Schema, target_cuts: tuple[float, ...]) -> tuple[int, ...]:
    """Of each column that a cube may have: the predictors, and last the target."""
    n_classes = len(target_cuts) + 1 if schema.is_scale else schema.n_classes
    return (*(predictor.n_codes + 1 for predictor in schema.predictors), n_classes + 1)


def plan_cube(population: Population, settings: Settings, size: int, random: np.random.Generator) -> CubePlan:
    schema = population.schema
    pilot = population.random_rows(min(size, _MAX_PILOT), random)
    cuts = sorted_cut_points(np.sort(pilot.values), None, _TARGET_INTERVALS)
    n_slots = slot_counts(schema, cuts)
    _, log_ps = Groupings(schema, settings, pilot.count([()])).unmerged(0)
    columns = [len(schema.predictors)]
    cells = np.searchsorted(cuts, pilot.values) if schema.is_scale else pilot.classes.astype(np.int64)
    for predictor in np.argsort(log_ps, kind="stable").tolist():
        if math.prod(n_slots[column] for column in (*columns, predictor)) > 2**60:
            break
        slots = pilot.codes[predictor].astype(np.int64) % n_slots[predictor]
        _, cells, counts = np.unique(
            cells * n_slots[predictor] + slots, return_inverse=True, return_counts=True
        )
        if len(counts) > size / 2:
            break
        columns.append(predictor)
    return CubePlan(Layout(n_slots, (tuple(columns),)), target_cuts=cuts)
