"""Which predictor splits a node in CART, and where."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from trees.counting.kernels.threads import over_ranges
from trees.counting.seating import Seating
from trees.growing.binary.splitter import BinarySplitter
from trees.growing.by_values import Found
from trees.growing.cart.candidates import Improvement
from trees.growing.cart.kernels.search import TIE, Criterion, best_gaps, best_subsets
from trees.growing.cart.settings import CartSettings
from trees.growing.method import SIZE_SLACK
from trees.tree.routes import UNPLACED, Rule
from trees.tree.summary import MEAN, NOISE, PAYLOAD, SPREAD, SQUARES, WEIGHT


class MostImprovement(BinarySplitter[CartSettings, Improvement]):
    """The split that lowers impurity most wins."""

    @cached_property
    def _criterion(self) -> Criterion:
        settings, is_scale = self.settings, self.schema.is_scale
        costs = settings.cost_matrix(self.schema.target) if settings.impurity == "gini" else ()
        # SPSS finds the best split first, and only then looks at its sizes.
        least = 0.0 if settings.as_spss else settings.child_rows * SIZE_SLACK
        is_twoing = settings.impurity == "twoing" and not is_scale
        return Criterion(
            self.masses, np.array(costs, float).reshape(len(costs), len(costs)), is_twoing, least
        )

    def find(self, seating: Seating, predictor: int, totals: NDArray[np.float64]) -> Found[Improvement]:
        scores, thresholds = np.zeros((2, seating.n_nodes))
        if self.is_nominal(predictor):
            sides = self._best_sides(seating.table(predictor), scores)
        else:
            best_gaps(seating.lines(predictor), self._criterion, scores, thresholds)

        def rule(node: int) -> Rule:
            if self.is_nominal(predictor):
                return Rule(predictor, (*sides[node].tolist(), UNPLACED))
            return self.cut_at(predictor, float(thresholds[node]))

        return Found(self._candidates(predictor, scores, totals), rule)

    def _best_sides(self, tables: NDArray[np.float64], scores: NDArray[np.float64]) -> NDArray[np.int32]:
        """Of a nominal predictor's categories, in each node. It fills in `scores`."""
        sides, halted = np.full(tables.shape[:2], UNPLACED, np.int32), np.zeros(1, np.int64)
        classes = np.zeros(1, np.int64) if self.schema.is_scale else np.flatnonzero(self.root[PAYLOAD:])
        criterion = self._criterion

        def work(start: int, stop: int) -> None:
            best_subsets(
                tables[start:stop], criterion, classes, scores[start:stop], sides[start:stop], halted
            )

        over_ranges(work, len(tables), 10 * tables[0].size * len(classes), lambda: halted.fill(1))
        return sides

    def choose(self, candidates: list[Improvement]) -> tuple[Sequence[Improvement], int | str]:
        most = max(each.statistic for each in candidates)
        if most == 0 or most < self.settings.min_improvement * (1 - TIE):
            return candidates, "small_improvement" if most else "no_candidate"
        return candidates, next(each.predictor for each in candidates if each.statistic >= most * (1 - TIE))

    def tested(self, candidate: Improvement, totals: NDArray[np.float64]) -> Improvement:
        """Gini's or the least-squares improvement, which any number of groups have."""
        if self.schema.is_scale:
            sizes, means = totals[:, WEIGHT], totals[:, MEAN]
            score = sizes @ (means - np.average(means, weights=sizes)) ** 2
            whole = np.array([*totals[:, :PAYLOAD].sum(axis=0), 0, score + totals[:, SPREAD].sum()])
        else:
            whole = totals.sum(axis=0)
            score = self._impurities(whole[None])[0] - self._impurities(totals).sum()
        (found,) = self._candidates(candidate.predictor, np.array([score]), whole[None])
        return found._replace(n_groups=len(totals), obstacle=None)

    def _impurities(self, totals: NDArray[np.float64]) -> NDArray[np.float64]:
        """Summed over each node's rows."""
        if self.schema.is_scale:
            return totals[:, SPREAD]
        masses = totals[:, PAYLOAD:] * self.masses
        impurities: NDArray[np.float64] = masses.sum(axis=1) - (masses**2).sum(axis=1) / masses.sum(axis=1)
        return impurities

    def _candidates(
        self, predictor: int, scores: NDArray[np.float64], totals: NDArray[np.float64]
    ) -> list[Improvement]:
        exact, n_root = self.counter.rows.share >= 1, float(self.root[WEIGHT])
        shares = (scores / self._impurities(totals).clip(np.finfo(float).tiny)).tolist()
        effective = (totals[:, WEIGHT] ** 2 / totals[:, SQUARES]).tolist()
        return [
            Improvement(predictor, score / n_root, math.sqrt(share * size), 2, exact, None)
            if share > NOISE**2
            else Improvement(predictor, 0.0, 0.0, 1, exact, "no_division")
            for score, share, size in zip(scores.tolist(), shares, effective, strict=True)
        ]
