"""Planning the balanced design's cube from a pilot sample.

A rough tree is grown on the pilot. Its first split gives the cube's branches, and its candidates say what
each predictor is worth to each branch.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sampling.budget import Branch, Budget, Pilot
from sampling.designs import MAX_PILOT
from sampling.frame import CubePlan, Frame, SamplingCosts
from trees.counting.binning import sorted_cut_points
from trees.counting.rows import Rows
from trees.counting.tables import Schema
from trees.growing.grower import Grower
from trees.growing.settings import Settings
from trees.tree.nodes import Node

# A scale target's sums are exact whatever its intervals, and few of them leave room for predictors.
_TARGET_INTERVALS = 2
# A candidate this many standard errors behind a node's best is given 1/e of its chance.
_DOUBT = 2.0
# One branch of a pilot says little, so it borrows this share of its own evidence from the whole tree.
_BORROWED = 0.5
# The root's table is exact only if every branch has the predictor, and all below hangs on the root.
_ROOT_WEIGHT = 2.0
_STRONGEST = 1.5e6


def slot_counts(schema: Schema, target_cuts: tuple[float, ...]) -> tuple[int, ...]:
    """Of each column that a cube may have: the predictors, and last the target."""
    n_classes = len(target_cuts) + 1 if schema.is_scale else schema.n_classes
    return (*(predictor.n_codes + 1 for predictor in schema.predictors), n_classes + 1)


def rough_settings(settings: Settings) -> Settings:
    """The pilot's. They leave out all that they can, so that one sample serves many trees."""
    return Settings.parse(
        {
            **settings.model_dump(include={"target", "method", "first_split"}),
            # More levels than four hardly change which predictors the cube takes.
            "max_depth": 4 if settings.max_depth > 3 else 3,
            **settings.growing.rough_settings(settings),
        }
    )


def plan_cube(frame: Frame[Rows], rough: Settings, rows: Rows, size: int) -> CubePlan:
    """The cube for a sample of `size`. `rows` are a simple random sample of that size, or of MAX_PILOT."""
    cuts = sorted_cut_points(np.sort(rows.values), None, _TARGET_INTERVALS)
    classes = np.searchsorted(cuts, rows.values) if rows.schema.is_scale else rows.classes
    pilot = Pilot(
        [*rows.codes, classes],
        slot_counts(rows.schema, cuts),
        rows.frequencies if len(rows.frequencies) else None,
        min(size, MAX_PILOT) / frame.n_cases,
    )
    costs, fetched = frame.sampling_costs, tuple[int, ...]()
    rough_tree = cache(lambda: _rough_tree(rows, rough, pilot.share))
    if costs.fewest_in_all:
        fetched = tuple(
            sorted(costs.predictors or _worth_fetching(rough_tree(), costs, size / frame.n_cases))
        )
        costs = costs._replace(predictors=frozenset(fetched))
    budget = Budget.for_sample(size, frame.n_cases, costs)
    if layout := budget.whole(pilot.n_slots):
        return CubePlan(layout, target_cuts=cuts, fetched=fetched)
    root = rough_tree()
    # Every branch and class needs a row of the sample.
    tops = root.children if 0 < 2 * len(root.children) * pilot.n_slots[-1] <= size else (root,)
    if fetched and root.split and root.split.predictor not in fetched:
        tops = (root,)
    paths = [top.path for top in tops]
    places = rows.route(paths)
    branches = [
        Branch(np.flatnonzero(places == place), tuple(step.predictor for step in path), worth)
        for place, (path, worth) in enumerate(zip(paths, worths(root, tops), strict=True))
    ]
    return CubePlan(budget.spent_on(pilot, branches), paths, cuts, fetched)


def choose_predictors(
    rows: Rows, share: float, rough: Settings, costs: SamplingCosts, rate: float
) -> list[int]:
    """Those to fetch in full for a sample at this rate. `rows` are a random `share` of the cases."""
    return _worth_fetching(_rough_tree(rows, rough, share), costs, rate)


def _worth_fetching(root: Node, costs: SamplingCosts, rate: float) -> list[int]:
    (worth,) = worths(root, [root])
    if root.split:
        worth[root.split.predictor] = np.inf
    return list(map(int, np.argsort(-worth, kind="stable")[: costs.most_in_all(rate, len(worth))]))


def _rough_tree(rows: Rows, rough: Settings, share: float) -> Node:
    limits = {
        "min_parent": max(10, int(rough.parent_rows * share)),
        "min_child": max(5, int(rough.child_rows * share)),
    }
    return Grower(rows.schema, rough.model_copy(update=limits)).sketch(rows)


def worths(root: Node, tops: Sequence[Node]) -> list[NDArray[np.float64]]:
    """For each branch, the number of splits that each predictor can be expected to win in it."""
    searched = [node for node in root.walk() if node.candidates]
    chances, places = _chances(searched), {node.id: place for place, node in enumerate(searched)}
    owns = (chances[[places[node.id] for node in top.walk() if node.candidates]].sum(axis=0) for top in tops)
    overall = chances.mean(axis=0)
    return [own + _BORROWED * max(1, own.sum()) * overall + _ROOT_WEIGHT * chances[0] for own in owns]


def _chances(nodes: Sequence[Node]) -> NDArray[np.float64]:
    """For each node, how likely each predictor is to split it in the full data."""
    strengths = np.array([[0.0 if c.obstacle else c.strength for c in node.candidates] for node in nodes])
    strengths = strengths.clip(max=_STRONGEST)  # an infinite one would leave no odds to compare
    odds = np.exp((strengths - strengths.max(axis=1, keepdims=True)) / _DOUBT)
    chances: NDArray[np.float64] = odds / odds.sum(axis=1, keepdims=True)
    return chances
