"""What the compiled merging finds in a batch of count tables, as plain values."""

import math
from collections.abc import Sequence
from itertools import cycle, repeat
from typing import get_args

import numpy as np
from numpy.typing import NDArray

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

_OBSTACLES = np.array([None, *get_args(Obstacle)])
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


class Groupings:
    """Every predictor's best grouping in each node of `tables`."""

    def __init__(self, schema: Schema, rule: MergingRule, tables: Tables) -> None:
        self._schema, self._starts = schema, schema.offsets.tolist()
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
        self._candidates = self._read(tables.exact)

    def candidates(self, node: int) -> list[Grouping]:
        n_predictors = len(self._starts) - 1
        return self._candidates[node * n_predictors : (node + 1) * n_predictors]

    def _read(self, exact: NDArray[np.bool_]) -> list[Grouping]:
        # Column by column, for all the nodes at once, since this is much of the time that Python takes.
        columns = self._findings.reshape(-1, found.N_FINDINGS).T
        fields = zip(
            cycle(range(exact.shape[1])),
            *columns[[found.UNMERGED, found.STATISTIC, found.DF]].tolist(),
            columns[found.DF_WITHIN].tolist() if self._schema.is_scale else repeat(None),
            np.minimum(columns[found.LOG_P], 0.0).tolist(),
            columns[found.EFFECT].tolist(),
            columns[found.N_GROUPS].astype(int).tolist(),
            exact.ravel().tolist(),
            _OBSTACLES[columns[found.OBSTACLE].astype(int)].tolist(),
            strict=False,
        )
        return list(map(tuple.__new__, repeat(Grouping), fields))

    def ranks(self, node: int) -> NDArray[np.float64]:
        """Each predictor's adjusted log p, with estimates put on the full data's scale."""
        return self._findings[node, :, found.RANK]

    def unmerged(self, node: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Before merging: each predictor's statistic on the full data's scale, and its log p."""
        return self._findings[node, :, found.UNMERGED_RANK], self._findings[node, :, found.UNMERGED_LOG_P]

    def groups(self, node: int, predictor: int) -> Groups:
        members: dict[int, list[int]] = {}
        owners = self._owners[node, self._starts[predictor] : self._starts[predictor + 1]].tolist()
        for code, owner in zip(self._codes(predictor), owners, strict=True):
            if owner >= 0:
                members.setdefault(owner, []).append(code)
        return tuple(map(tuple, members.values()))

    def merges(self, node: int, predictor: int) -> tuple[Merge, ...]:
        first, codes = self._room * self._starts[predictor], self._codes(predictor)
        steps = self._steps[
            node, first : first + int(self._findings[node, predictor, found.N_STEPS])
        ].tolist()
        return tuple(
            [Merge(codes[int(a)], codes[int(b)], _REASONS[int(why)], log_p) for a, b, why, log_p in steps]
        )

    def _codes(self, predictor: int) -> list[int]:
        """Of each slot."""
        return [*range(self._starts[predictor + 1] - self._starts[predictor] - 1), MISSING]
