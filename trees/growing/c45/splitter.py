"""Which predictor splits a node in C4.5, and where."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from trees.counting.seating import Seating
from trees.growing.by_values import Found, Proposal, ValueSplitter
from trees.growing.c45.candidates import Gain
from trees.growing.c45.kernels.gains import ABOVE, BELOW, GAIN, KNOWN, LOW_SIZE, N_GAPS, SMALL, best_gains
from trees.growing.c45.settings import C45Settings
from trees.tree.routes import UNPLACED, Route, Rule, largest
from trees.tree.summary import PAYLOAD, WEIGHT

Floats = NDArray[np.float64]

# A gain counts as average this far below it.
_NEAR_AVERAGE = 1e-3
# A predictor with this many categories for each row stays out of the average.
_MANY_CATEGORIES = 0.3


class HighestRatio(ValueSplitter[C45Settings, Gain]):
    """Of the predictors with at least the average gain, the one with the highest gain ratio wins."""

    @cached_property
    def _least(self) -> float:
        """The smallest child. One drawn row stands for many, and must not pass for two."""
        return max(self.settings.child_rows, min(2, self.settings.child_rows) / self.counter.rows.share)

    @cached_property
    def _whole_bits(self) -> Floats:
        """n log n for each whole count. Looking it up makes the search several times quicker."""
        return _bits(np.arange(len(self.counter.rows) + 1.0))

    @cached_property
    def _is_averaged(self) -> list[bool]:
        rows, most = self.counter.rows, _MANY_CATEGORIES * self.root[WEIGHT]
        few = [
            not self.is_nominal(i)
            or variable.n_codes < most
            or np.count_nonzero(np.unique(rows.codes[i][self.counter.everyone.rows]) >= 0) < most
            for i, variable in enumerate(self.schema.predictors)
        ]
        return few if any(few) else [True] * len(few)

    def find(self, seating: Seating, predictor: int, totals: Floats) -> Found[Gain]:
        sizes = totals[:, WEIGHT].copy()
        if self.is_nominal(predictor):
            table = seating.table(predictor)
            branches = table.sum(axis=2)
            gains = _information(table.sum(axis=1)) - _information(table).sum(axis=1)
            is_able = (branches > self._least - SMALL).sum(axis=1) > 1
            candidates = self._candidates(predictor, gains, branches, sizes, is_able)
            return Found(candidates, lambda node: branch_for_each(predictor, branches[node] > 0))
        lines, found = seating.lines(predictor), np.zeros((seating.n_nodes, 6))
        n_classes = np.count_nonzero(self.root[PAYLOAD:])
        bits = np.empty(0) if len(lines.weights) else self._whole_bits  # weighted counts are not whole
        best_gains(lines, sizes, int(n_classes), self.schema.n_classes, self._least, bits, found)
        # Naming one of the gaps costs information too, which a sample's few rows must pay for.
        gains = found[:, GAIN] - np.log2(found[:, N_GAPS].clip(1)) / self.counter.rows.share
        branches = np.column_stack([found[:, LOW_SIZE], found[:, KNOWN] - found[:, LOW_SIZE]])
        is_able = (gains > SMALL * sizes) & (sizes > 2 * self._least - SMALL)
        candidates = self._candidates(predictor, gains, branches, sizes, is_able)
        return Found(candidates, lambda node: self._cut(predictor, *found[node, [BELOW, ABOVE]].tolist()))

    def choose(self, candidates: list[Gain]) -> tuple[Sequence[Gain], int | str]:
        gains = [each.gain for each in candidates if not each.obstacle and self._is_averaged[each.predictor]]
        if not gains:
            return candidates, "no_candidate"
        least, best = sum(gains) / len(gains) - _NEAR_AVERAGE, None
        for i, each in enumerate(candidates):
            if each.obstacle:
                continue
            if each.gain < least:
                candidates[i] = each._replace(is_below_average=True)
            elif each.statistic > (best.statistic if best else 0.0) + SMALL:
                best = each
        return candidates, best.predictor if best else "no_candidate"

    def routes(self, proposals: Sequence[Proposal]) -> list[Route | str]:
        return [Route((each.rule,), largest(each.sizes.tolist())) for each in proposals]

    def tested(self, candidate: Gain, totals: Floats) -> Gain:
        counts, branches = totals[None, :, PAYLOAD:], totals[None, :, WEIGHT]
        gains = _information(counts.sum(axis=1)) - _information(counts).sum(axis=1)
        sizes, is_able = branches.sum(axis=1), np.ones(1, bool)
        return self._candidates(candidate.predictor, gains, branches, sizes, is_able)[0]

    def _cut(self, predictor: int, below: float, above: float) -> Rule:
        """At the largest of the root's values that is not above the gap's middle."""
        cut = below / 2 + above / 2
        if self.is_exact[predictor]:
            values = self.counter.in_order(predictor)[1]
            cut = float(values[values.searchsorted(cut + SMALL, "right") - 1])
        return self.cut_at(predictor, cut if cut < above else below)

    def _candidates(
        self, predictor: int, gains: Floats, branches: Floats, sizes: Floats, is_able: NDArray[np.bool_]
    ) -> list[Gain]:
        """`gains` are for all of a node's rows. Those that are in none of `branches` count as one more."""
        split = _information(np.column_stack([branches, (sizes - branches.sum(axis=1)).clip(0)]))
        gains, share = np.where(gains > SMALL, gains, 0.0), self.counter.rows.share
        ratios = gains / np.where(split > SMALL, split, np.inf)
        strengths = np.sqrt(2 * math.log(2) * ratios * sizes * share)
        figures = (ratios, gains / sizes, strengths, np.count_nonzero(branches, axis=1), is_able)
        unable = Gain(predictor, 0.0, 0.0, 0.0, 1, share >= 1, "no_division")
        return [
            Gain(predictor, ratio, gain, strength, n_groups, share >= 1, None) if able else unable
            for ratio, gain, strength, n_groups, able in zip(
                *(each.tolist() for each in figures), strict=True
            )
        ]


def branch_for_each(predictor: int, has_rows: NDArray[np.bool_]) -> Rule:
    """A child for each category that has rows."""
    return Rule(predictor, (*np.where(has_rows, has_rows.cumsum() - 1, UNPLACED).tolist(), UNPLACED))


def _bits(counts: Floats) -> Floats:
    bits: Floats = counts * np.log2(counts, out=np.zeros(counts.shape), where=counts > 0)
    return bits


def _information(counts: Floats) -> Floats:
    """The entropy along the last axis, times the total."""
    information: Floats = _bits(counts.sum(axis=-1)) - _bits(counts).sum(axis=-1)
    return information
