"""Which predictor splits a node, in CHAID and in the paper's method."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import starmap

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import Variable
from trees.counting.tables import Schema, Tables
from trees.growing.chaid.candidates import Grouping
from trees.growing.chaid.groupings import Floats, Groupings, merging_rule
from trees.growing.chaid.settings import ChaidSettings
from trees.growing.dividing import divided, first_of_least
from trees.growing.method import Division, Level

# The standard errors by which an estimate is marked down. Fidelity is level from 2.5 to 5.
_CAUTION = 3.0


@dataclass(frozen=True)
class _Search:
    schema: Schema
    tables: Tables
    groupings: Groupings
    candidates: Callable[[int], Sequence[Grouping]]
    choice: Callable[[int], int | str]

    def divisions(self, chosen: Mapping[int, int]) -> list[Division]:
        return [
            divided(
                self.schema,
                self.candidates(node)[predictor],
                self.groupings.groups(node, predictor),
                self.tables.totals[node, self.schema.rows_of(predictor)],
                self.groupings.merges(node, predictor),
            )
            for node, predictor in chosen.items()
        ]


class SmallestP:
    """The predictor with the smallest adjusted p wins."""

    def __init__(
        self, schema: Schema, settings: ChaidSettings, *, exhaustive: bool = False, fewest_groups: int = 2
    ) -> None:
        self._schema, self._log_alpha = schema, math.log(settings.alpha_split)
        self._rule = merging_rule(schema, settings, exhaustive=exhaustive, fewest_groups=fewest_groups)

    def search(self, level: Level) -> _Search:
        tables = level.tables()
        groupings = Groupings(self._schema, self._rule, tables)
        choices = self._choices(groupings, tables.exact)
        return _Search(self._schema, tables, groupings, groupings.candidates, choices.__getitem__)

    def tested(self, candidate: Grouping, totals: NDArray[np.float64]) -> Grouping:
        """Nothing was searched, so p is not adjusted."""
        schema = replace(
            self._schema, predictors=(Variable("", "nominal", labels=("",) * (len(totals) - 1)),)
        )
        unmerged = self._rule._replace(
            log_alpha_merge=0.0,
            min_child=0.0,
            min_effect=0.0,
            fewest_groups=2,
            exhaustive=False,
            bonferroni=False,
        )
        (tested,) = Groupings(schema, unmerged, Tables(totals[None], np.ones((1, 1), bool))).candidates(0)
        return tested._replace(predictor=candidate.predictor, unmerged_statistic=candidate.unmerged_statistic)

    def _choices(self, groupings: Groupings, exact: NDArray[np.bool_]) -> list[int | str]:
        """For each node."""
        able, effects, log_ps, ranks = groupings.figures()
        significant = able & (log_ps <= self._log_alpha)
        strong = significant & (effects >= self._rule.min_effect)
        if not exact.all():
            ranks = np.where(exact, ranks, _cautious(log_ps, ranks))

        def choice(node: int, keys: list[float]) -> int | str:
            if keys[best := first_of_least(keys)] < math.inf:
                return best
            if significant[node].any():
                return "small_effect"
            return "not_significant" if able[node].any() else "no_candidate"

        return list(starmap(choice, enumerate(np.where(strong, ranks, math.inf).tolist())))


def _cautious(log_ps: Floats, log_ps_at_scale: Floats) -> Floats:
    """The log p to rank estimates by. Scaling up magnifies their luck, so they are first marked down."""
    kept = 1 - _CAUTION / np.maximum(np.sqrt(-2 * log_ps), _CAUTION)
    return np.minimum(log_ps, log_ps_at_scale * kept**2)


class RankedAtRoot(SmallestP):
    """Of the predictors not yet used on the path, the one with the largest chi-square at the root wins."""

    _root_keys: Mapping[int, float]  # of those significant at the root; the least wins

    def search(self, level: Level) -> _Search:
        tables = level.tables()
        groupings = Groupings(self._schema, self._rule, tables)
        if not level.paths[0]:
            statistics, log_ps = groupings.unmerged(0)
            self._root_keys = {
                i: -statistics[i] for i, log_p in enumerate(log_ps) if log_p <= self._log_alpha
            }
        used = [{condition.predictor for condition in path} for path in level.paths]

        def candidates(node: int) -> tuple[Grouping, ...]:
            found = groupings.candidates(node)
            return tuple(
                each._replace(obstacle="used") if each.predictor in used[node] else each for each in found
            )

        def choice(node: int) -> int | str:
            found, keys = candidates(node), self._root_keys
            if able := [i for i in keys if found[i].obstacle is None]:
                return able[first_of_least([keys[i] for i in able])]
            return "not_significant" if keys.keys() - used[node] or not used[node] else "no_candidate"

        return _Search(self._schema, tables, groupings, candidates, choice)
