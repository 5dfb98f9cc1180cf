"""Which predictor splits a node in QUEST."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from trees.counting.seating import Seating
from trees.growing.binary.splitter import BinarySplitter
from trees.growing.by_values import Found
from trees.growing.dividing import first_of_least
from trees.growing.quest.candidates import Test
from trees.growing.quest.discriminant import coordinates, moments_of, threshold
from trees.growing.quest.kernels.sums import CENTRE, DISTANCES, SIZE, SQUARED, class_moments, log_tails
from trees.growing.quest.settings import QuestSettings
from trees.tree.routes import UNPLACED, Rule
from trees.tree.summary import NOISE, PAYLOAD

Floats = NDArray[np.float64]

# Below these, SPSS computes the p of an F and of a chi-square as 0.
_LOG_LEAST_F, _LOG_LEAST_CHI_SQUARE = math.log(1e-16), math.log(1e-308)


class TestFirst(BinarySplitter[QuestSettings, Test]):
    """The predictor whose classes differ most surely wins: in means or shares, or failing that in spreads."""

    def find(self, seating: Seating, predictor: int, totals: Floats) -> Found[Test]:
        # A sample's tests rest on the rows that it has, not on those that they stand for.
        share = self.counter.rows.share
        if self.is_nominal(predictor):
            table = seating.table(predictor) * share
            tests = self._chi_squares(predictor, table, len(self.is_exact))
            return Found(tests, lambda node: self._subset(predictor, table[node]))
        lines, worths = seating.lines(predictor), self._worths(predictor)
        if worths is not None:
            lines = lines._replace(values=worths[lines.values.astype(np.intp)])
        moments = np.zeros((seating.n_nodes, self.schema.n_classes, 4))
        class_moments(lines, moments)
        moments[..., [SIZE, SQUARED, DISTANCES]] *= share
        ends, has_rows = np.zeros((seating.n_nodes, 2)), lines.stops > lines.starts
        ends[has_rows] = lines.values[np.column_stack([lines.starts, lines.stops - 1])[has_rows]]

        def rule(node: int) -> Rule:
            cut = threshold(moments[node], self.masses, *ends[node].tolist())
            return self.cut_at(
                predictor, cut if worths is None else int(worths.searchsorted(cut, "right")) - 1
            )

        return Found(self._analyses(predictor, moments, ends[:, 0] < ends[:, 1]), rule)

    def choose(self, candidates: list[Test]) -> tuple[Sequence[Test], int | str]:
        able = [each for each in candidates if not each.obstacle]
        firsts, seconds = self._in_the_running(able), [each.second for each in able if each.second]
        shown = [each._replace(log_p=min(0.0, each.log_p), second=None) for each in candidates]
        for tests in filter(None, (firsts, seconds)):
            best = tests[first_of_least([each.log_p for each in tests])]
            if best.log_p <= math.log(self.settings.alpha_split):
                shown[best.predictor] = best._replace(second=None)
                return shown, best.predictor
        return shown, "not_significant" if able else "no_candidate"

    def tested(self, candidate: Test, totals: Floats) -> Test:
        """Nothing was searched, so p is not adjusted."""
        (test,) = self._chi_squares(candidate.predictor, totals[None, :, PAYLOAD:], 1)
        return test._replace(n_groups=len(totals), obstacle=None)

    def _in_the_running(self, tests: list[Test]) -> list[Test]:
        """All of them; but as in SPSS, only those whose p rounds to 0, if an F test is among these."""
        adjustment = math.log(len(self.is_exact))
        tiny = [
            each
            for each in tests
            if each.log_p - adjustment < (_LOG_LEAST_F if each.test == "means" else _LOG_LEAST_CHI_SQUARE)
        ]
        return tiny if self.settings.as_spss and any(each.test == "means" for each in tiny) else tests

    def _worths(self, predictor: int) -> Floats | None:
        """The number that each code stands for: its label if those are rising numbers, else its rank."""
        variable = self.schema.predictors[predictor]
        if self.is_exact[predictor]:
            return None
        try:
            worths = np.array(variable.labels, float)
        except ValueError:
            worths = np.empty(0)
        is_rising = len(worths) and np.isfinite(worths).all() and (np.diff(worths) > 0).all()
        return worths if is_rising else np.arange(1.0, variable.n_codes + 1)

    def _subset(self, predictor: int, table: Floats) -> Rule:
        codes = np.flatnonzero(table.any(axis=1))
        values, children = coordinates(table[codes]), np.full(len(table) + 1, UNPLACED)
        cut = threshold(moments_of(values, table[codes]), self.masses, values.min(), values.max())
        children[codes] = (values > cut) != (values[0] > cut)
        return Rule(predictor, tuple(children.tolist()))

    def _chi_squares(self, predictor: int, tables: Floats, n_tests: int) -> list[Test]:
        rows, columns = tables.sum(axis=2), tables.sum(axis=1)
        expected = rows[:, :, None] * _ratio(columns, rows.sum(axis=1, keepdims=True))[:, None]
        statistics = _ratio((tables - expected) ** 2, expected).sum(axis=(1, 2))
        dfs = np.prod([(np.count_nonzero(each, axis=1) - 1).clip(0) for each in (rows, columns)], axis=0)
        return self._tests(predictor, "chi-square", statistics, dfs.astype(float), np.empty(0), n_tests)

    def _analyses(self, predictor: int, moments: Floats, varies: NDArray[np.bool_]) -> list[Test]:
        """Analyses of variance: of the values, and as Levene's test of their distances from the mean."""
        sizes, means, squares, distances = (moments[..., each] for each in (SIZE, CENTRE, SQUARED, DISTANCES))
        n, n_classes = sizes.sum(axis=1), np.count_nonzero(sizes, axis=1)
        dfs, dfs_within = (n_classes - 1.0).clip(0) * varies, (n - n_classes).clip(0)

        def test(
            name: Literal["means", "spreads"], centres: Floats, within: Floats, n_tests: int
        ) -> list[Test]:
            grand = _ratio((sizes * centres).sum(axis=1), n)[:, None]
            gaps = np.where(np.abs(centres - grand) > NOISE * np.abs(grand), centres - grand, 0.0)
            between = (sizes * gaps**2).sum(axis=1) * dfs_within
            statistics = np.where((within == 0) & (between > 0), np.inf, _ratio(between, within * dfs))
            return self._tests(predictor, name, statistics, dfs, dfs_within, n_tests)

        n_all = len(self.is_exact)
        n_ordered = sum(not self.is_nominal(i) for i in range(n_all))
        spreads = _ratio(distances, sizes)
        left_over = squares - distances * spreads
        left_over[left_over <= NOISE * squares] = 0.0
        firsts = test("means", means, squares.sum(axis=1), n_all)
        seconds = test("spreads", spreads, left_over.sum(axis=1), n_all + n_ordered)
        return [first._replace(second=second) for first, second in zip(firsts, seconds, strict=True)]

    def _tests(
        self,
        predictor: int,
        name: Literal["means", "spreads", "chi-square"],
        statistics: Floats,
        dfs: Floats,
        within: Floats,
        n_tests: int,
    ) -> list[Test]:
        """Until they have been compared, their adjusted p may be above 1."""
        log_ps, exact = np.empty(len(dfs)), self.counter.rows.share >= 1
        log_tails(statistics, dfs, within, log_ps)
        adjusted, second_dfs = log_ps + math.log(n_tests), within.tolist() or [None] * len(dfs)
        return [
            Test(predictor, name, statistic, df, df_within, log_p, 2, exact, None)
            if df
            else Test(predictor, name, 0.0, 0.0, df_within, 0.0, 1, exact, "one_category")
            for statistic, df, df_within, log_p in zip(
                statistics.tolist(), dfs.tolist(), second_dfs, adjusted.tolist(), strict=True
            )
        ]


def _ratio(above: Floats, below: Floats) -> Floats:
    return np.divide(above, below, out=np.zeros(np.broadcast(above, below).shape), where=below > 0)
