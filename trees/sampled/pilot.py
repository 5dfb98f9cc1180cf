"""Choosing the balanced cube's columns from a pilot sample.

A rough tree is grown on the pilot. Its first split gives the cube's branches, and each branch takes the
predictors most likely to split a node within it, for as long as the cells last.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile
from operator import mul
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sampling.cube import Layout
from sampling.extrapolation import expected_cells
from trees.counting.binning import sorted_cut_points
from trees.counting.rows import Rows
from trees.counting.tables import Schema
from trees.growing.grower import Grower
from trees.growing.settings import Settings
from trees.sources.population import CubePlan, Population
from trees.tree.nodes import Node

# More rows than these hardly change the choice.
MAX_PILOT = 20_000
# The cube is counted again at every level, like the sample, so it must stay about as small.
_CELLS_PER_ROW = 1.5
_MAX_CELLS = 50_000
# A scale target's sums are exact whatever its intervals, and few of them leave room for predictors.
_TARGET_INTERVALS = 2
# A rival this many standard errors behind a node's best candidate is given 1/e of its chance.
_DOUBT = 2.0
# A predictor with more slots than this has to be worth more to come as early.
_MANY_SLOTS = 8
# Past the free cells, a predictor must be expected to win this many splits for each cell that it adds.
_FREE_CELLS = 5_000
_PRICE_OF_A_CELL = 3e-6


class _Step(NamedTuple):
    """Adding one predictor to a branch."""

    predictor: int
    worth: float  # the number of splits that it can be expected to win
    cells: float  # that it adds, in the full data


def slot_counts(schema: Schema, target_cuts: tuple[float, ...]) -> tuple[int, ...]:
    """Of each column that a cube may have: the predictors, and last the target."""
    n_classes = len(target_cuts) + 1 if schema.is_scale else schema.n_classes
    return (*(predictor.n_codes + 1 for predictor in schema.predictors), n_classes + 1)


def plan_cube(pilot: Rows, population: Population, settings: Settings, size: int) -> CubePlan:
    """The cube for a sample of `size`. `pilot` is a simple random sample of that size, or of MAX_PILOT."""
    share, n_cells = min(size, MAX_PILOT) / population.n_cases, min(_CELLS_PER_ROW * size, _MAX_CELLS)
    cuts = sorted_cut_points(np.sort(pilot.values), None, _TARGET_INTERVALS)
    n_slots = slot_counts(pilot.schema, cuts)
    costs, everything = population.sampling_costs, tuple(range(len(pilot.codes)))
    most_columns = costs.most_columns(size / population.n_cases)
    if math.prod(n_slots) <= n_cells and len(everything) <= most_columns:
        return CubePlan(Layout(n_slots, ((len(everything), *everything),)), target_cuts=cuts)
    root = _rough_tree(pilot, settings, share)
    # Every branch and class needs a row of the sample.
    tops = root.children if 0 < 2 * len(root.children) * n_slots[-1] <= size else (root,)

    chances = [_chances(node, len(pilot.codes)) for node in root.walk()]
    overall = np.sum(chances, axis=0) / max(1e-9, np.sum(chances))
    places = pilot.route([top.path for top in tops])
    classes = np.searchsorted(cuts, pilot.values) if pilot.schema.is_scale else pilot.classes
    branches = []
    for place, top in enumerate(tops):
        own = np.sum([chances[node.id] for node in top.walk()], axis=0)
        # One branch of a pilot says little, so it borrows from the others; and the root needs them all.
        worth = own + 0.5 * max(1, own.sum()) * overall + 2 * chances[0]
        by_worth = np.argsort(-worth / np.log(np.maximum(n_slots[:-1], _MANY_SLOTS)), kind="stable").tolist()
        order = list(dict.fromkeys([*(condition.predictor for condition in top.path), *by_worth]))
        n_keys = accumulate((n_slots[predictor] for predictor in order), mul, initial=n_slots[-1] * len(tops))
        n_fitting = sum(1 for _ in takewhile(lambda n: n <= costs.most_keys, n_keys)) - 1
        del order[max(top.depth, min(n_fitting, most_columns)) :]
        rows = np.flatnonzero(places == place)
        branches.append(_steps(pilot, rows, classes[rows], order, worth, n_slots, share))
    columns = _best_for_the_cells(branches, n_cells, n_required=tops[0].depth)
    # Those that every branch has come first, in one order, so that their part of the key is worked out once.
    common = [predictor for predictor in columns[0] if all(predictor in chosen for chosen in columns)]
    layout = Layout(
        n_slots, tuple(tuple(dict.fromkeys([len(pilot.codes), *common, *own])) for own in columns)
    )
    return CubePlan(layout, [top.path for top in tops], cuts)


def _rough_tree(pilot: Rows, settings: Settings, share: float) -> Node:
    """It splits on the best candidate even when that is not significant, since the full data will."""
    rough = {
        "alpha_split": 1.0,
        "min_parent": max(10, int(settings.min_parent * share)),
        "min_child": max(5, int(settings.min_child * share)),
    }
    return Grower(pilot.schema, settings.model_copy(update=rough)).grow(pilot)


def _chances(node: Node, n_predictors: int) -> NDArray[np.float64]:
    """How likely each predictor is to split this node in the full data."""
    if not node.candidates:
        return np.zeros(n_predictors)
    log_ps = np.array([0.0 if c.obstacle else c.log_p for c in node.candidates]).clip(min=-1e12)
    strengths = np.sqrt(-2 * log_ps)
    odds: NDArray[np.float64] = np.exp((strengths - strengths.max()) / _DOUBT)
    return odds / float(odds.sum())


def _steps(
    pilot: Rows,
    rows: NDArray[np.int64],
    classes: NDArray[np.int64],
    order: Sequence[int],
    worth: NDArray[np.float64],
    n_slots: Sequence[int],
    share: float,
) -> Iterator[_Step]:
    frequencies = pilot.frequencies[rows] if len(pilot.frequencies) else None
    cells, n_keys, before = classes.astype(np.int64), n_slots[-1], 0.0
    for predictor in order:
        n_keys *= n_slots[predictor]
        codes = pilot.codes[predictor].take(rows)
        slots = np.where(codes < 0, np.int16(n_slots[predictor] - 1), codes)
        cells = cells * n_slots[predictor] + slots
        if n_keys > 2 * len(rows):  # most keys are unused, and too many to count
            cells = pa.array(cells).dictionary_encode().indices.to_numpy().astype(np.int64)
        expected = min(n_keys, expected_cells(np.bincount(cells, frequencies), share))
        yield _Step(predictor, worth[predictor], max(1.0, expected - before))
        before = max(before, expected)


def _best_for_the_cells(
    branches: Sequence[Iterator[_Step]], n_cells: float, n_required: int
) -> list[list[int]]:
    """Each branch's predictors: its required first ones, then always the step worth most for its cells."""
    chosen: list[list[int]] = [[] for _ in branches]
    offers = {i: step for i, steps in enumerate(branches) if (step := next(steps, None))}

    def appeal(i: int) -> float:
        return math.inf if len(chosen[i]) < n_required else offers[i].worth / offers[i].cells

    n_used = 0.0
    while offers:
        best = max(offers, key=appeal)
        step = offers.pop(best)
        used = n_used + step.cells
        is_worth_it = used <= _FREE_CELLS or step.worth >= _PRICE_OF_A_CELL * step.cells
        if (used <= n_cells and is_worth_it) or len(chosen[best]) < n_required:
            n_used = used
            chosen[best].append(step.predictor)
            if following := next(branches[best], None):
                offers[best] = following
    return chosen
