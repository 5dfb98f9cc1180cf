"""What the compiled merging finds in a batch of count tables, as plain values."""

import math
from collections.abc import Sequence
from functools import partial
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from trees.base.lazy import LazyTuple
from trees.base.variable import MISSING
from trees.counting.kernels.threads import over_ranges
from trees.counting.tables import Schema, Tables
from trees.growing.chaid.candidates import Grouping, Obstacle
from trees.growing.chaid.kernels import grouping as found
from trees.growing.chaid.kernels import significance
from trees.growing.chaid.kernels.merging import MergingRule
from trees.growing.chaid.settings import ChaidSettings
from trees.growing.method import SIZE_SLACK
from trees.tree.nodes import Merge
from trees.tree.routes import Groups

Floats = NDArray[np.float64]

_OBSTACLES = (None, *get_args(Obstacle))
_REASONS = get_args(Merge.__annotations__["reason"])

_MOST_STEPS = 1e6


def merging_rule(
    schema: Schema, settings: ChaidSettings, *, exhaustive: bool, fewest_groups: int
) -> MergingRule:
    nominal = significance.PEARSON if settings.statistic == "pearson" else significance.LIKELIHOOD_RATIO
    tests = {"nominal": nominal, "ordinal": significance.ROW_EFFECTS, "scale": significance.ANOVA}
    return MergingRule(
        test=tests[schema.target.level],
        log_alpha_merge=math.log(settings.alpha_merge),
        min_child=settings.child_rows * SIZE_SLACK,
        min_effect=settings.min_effect,
        fewest_groups=fewest_groups,
        exhaustive=exhaustive,
        resplit=settings.resplit,
        bonferroni=settings.bonferroni,
    )


def _in_steps(scores: Sequence[float]) -> NDArray[np.float64]:
    """An ordinal target's scores from 0, in units of their smallest step.

    The model does not depend on the unit or the direction, but SPSS's way of fitting it does.
    """
    if len(set(scores)) < 2:
        return np.zeros(len(scores))
    shares = np.array(scores) / max(map(abs, scores))
    shares -= shares[0]
    unit = max(np.diff(np.unique(shares)).min(), np.ptp(shares) / _MOST_STEPS)
    steps: NDArray[np.float64] = shares / math.copysign(unit, shares[shares != 0][-1])
    return steps.round(9)


def _grouping(findings: Floats, exact: NDArray[np.bool_], is_scale: bool, predictor: int) -> Grouping:
    """From one node's rows."""
    row = findings[predictor, : found.OBSTACLE + 1].tolist()
    unmerged, statistic, df, df_within, log_p, effect, n_groups, obstacle = row
    test = (statistic, df, df_within if is_scale else None, min(log_p, 0.0), effect)
    is_exact = bool(exact[predictor])
    return Grouping(predictor, unmerged, *test, int(n_groups), is_exact, _OBSTACLES[int(obstacle)])


def _merge(steps: Floats, n_codes: int, step: int) -> Merge:
    *slots, why, log_p = steps[step].tolist()
    left, right = (MISSING if slot == n_codes else int(slot) for slot in slots)
    return Merge(left, right, _REASONS[int(why)], log_p)


class Groupings:
    """Every predictor's best grouping in each node of `tables`."""

    def __init__(self, schema: Schema, rule: MergingRule, tables: Tables) -> None:
        self._schema, self._starts, self._exact = schema, schema.offsets.tolist(), tables.exact
        n_nodes, n_rows, width = tables.totals.shape
        n_predictors = len(schema.predictors)
        # Re-splitting may undo merges, so it needs a longer record of steps.
        self._room = 8 if rule.resplit else 1
        self._findings = np.empty((n_nodes, n_predictors, found.N_FINDINGS))
        self._owners = np.full((n_nodes, n_rows), -1, np.int32)
        self._steps = np.empty((n_nodes, n_rows * self._room, 4))

        jobs = np.ascontiguousarray(np.indices(tables.exact.shape).reshape(2, -1).T)
        efficiencies = np.where(tables.exact.ravel(), 0.0, tables.efficiency)
        n_ordered = np.array([predictor.n_ordered for predictor in schema.predictors], np.int64)
        scores, halted = _in_steps(schema.target.scores), np.zeros(1, np.int64)

        def work(start: int, stop: int) -> None:
            found.group_predictors(
                tables.totals,
                schema.offsets,
                n_ordered,
                jobs[start:stop],
                efficiencies[start:stop],
                rule,
                scores,
                self._findings,
                self._owners,
                self._steps,
                halted,
            )

        over_ranges(
            work, len(jobs), 20 * width * (np.diff(schema.offsets) ** 2).mean(), lambda: halted.fill(1)
        )

    def candidates(self, node: int) -> Sequence[Grouping]:
        """Like the merges, most are never looked at."""
        rows = self._findings[node]
        return LazyTuple(len(rows), partial(_grouping, rows, self._exact[node], self._schema.is_scale))

    def figures(self) -> tuple[NDArray[np.bool_], Floats, Floats, Floats]:
        """By node and predictor: whether it has no obstacle, its effect, and its adjusted log p.

        The last is that log p again, with estimates put on the full data's scale.
        """
        columns = self._findings.transpose(2, 0, 1)
        log_ps = np.minimum(columns[found.LOG_P], 0.0)
        return columns[found.OBSTACLE] == found.NONE, columns[found.EFFECT], log_ps, columns[found.RANK]

    def unmerged(self, node: int) -> tuple[Floats, Floats]:
        """Before merging: each predictor's statistic on the full data's scale, and its log p."""
        return self._findings[node, :, found.UNMERGED_RANK], self._findings[node, :, found.UNMERGED_LOG_P]

    def groups(self, node: int, predictor: int) -> Groups:
        members: dict[int, list[int]] = {}
        owners = self._owners[node, self._starts[predictor] : self._starts[predictor + 1]].tolist()
        for code, owner in zip([*range(len(owners) - 1), MISSING], owners, strict=True):
            if owner >= 0:
                members.setdefault(owner, []).append(code)
        return tuple(map(tuple, members.values()))

    def merges(self, node: int, predictor: int) -> Sequence[Merge]:
        start, stop = self._starts[predictor : predictor + 2]
        first, n_steps = self._room * start, int(self._findings[node, predictor, found.N_STEPS])
        steps = self._steps[node, first : first + n_steps].copy()  # or it would keep the whole level's
        return LazyTuple(n_steps, partial(_merge, steps, stop - start - 1))
