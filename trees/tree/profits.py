"""What each segment earns, what the best of them earn together, and which of them a cut-off selects."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trees.base.settings import CommonSettings
from trees.base.variable import Variable
from trees.tree.assessment import Assessment
from trees.tree.nodes import Node, Policy, Tree
from trees.tree.summary import NOISE, Summary

SELECT, REJECT = "select", "reject"


class Earning(NamedTuple):
    """What some rows earn if they are selected. Rows that are not selected earn nothing."""

    n: float
    share: float  # of all the rows assessed
    hits: float  # rows of the class of interest
    profit: float

    @property
    def rate(self) -> float | None:
        return self.hits / self.n if self.n else None

    @property
    def mean_profit(self) -> float | None:
        return self.profit / self.n if self.n else None


class Step(NamedTuple):
    """One leaf: by itself, and with all the better leaves."""

    node: int
    own: Earning | None  # None with folds, whose trees have other leaves
    cumulative: Earning


def policy_of(settings: CommonSettings, target: Variable) -> Policy | None:
    """Once the settings name the classes by their labels. A class that they leave out earns nothing."""
    if not settings.profits:
        return None
    return Policy(tuple(settings.profits.get(label, 0.0) for label in target.labels), settings.cutoff)


def profit_of(tree: Tree, summary: Summary) -> float:
    """Summed over the rows. Gains and losses that cancel give exactly 0, whatever the weights."""
    assert tree.policy
    parts = [count * profit for count, profit in zip(summary.counts, tree.policy.profits, strict=True)]
    return sum(parts) if abs(sum(parts)) > NOISE * sum(map(abs, parts)) else 0.0


def _rank(tree: Tree, fitted: Summary) -> float:
    """Lower is better. It is rounded, so that the noise of summed weights does not decide between equals."""
    return -float(f"{profit_of(tree, fitted) / (fitted.n or 1):.12g}")


def ranked(tree: Tree) -> list[Node]:
    """The leaves, from the highest mean profit in training down."""
    return sorted(tree.leaves, key=lambda leaf: _rank(tree, leaf.summary))


def n_best(tree: Tree) -> int:
    """How many of the ranked leaves earn most together: all that make a profit in training."""
    return sum(profit_of(tree, leaf.summary) > 0 for leaf in tree.leaves)


def n_selected(tree: Tree) -> int:
    """How many of the ranked leaves the cut-off takes: as many whole ones as fit in its share."""
    assert tree.policy
    if tree.policy.cutoff is None:
        return n_best(tree)
    sizes = np.cumsum([leaf.summary.n for leaf in ranked(tree)])
    return int(np.count_nonzero(sizes <= tree.policy.cutoff * sizes[-1] * (1 + NOISE)))


def cutoff_at(tree: Tree, leaf_id: int) -> float:
    """A share with few digits that selects this leaf and all the better ones, and no other."""
    leaves = ranked(tree)
    shares = np.cumsum([leaf.summary.n for leaf in leaves]) / sum(leaf.summary.n for leaf in leaves)
    place = [leaf.id for leaf in leaves].index(leaf_id)
    if place == len(leaves) - 1:
        return 1.0
    rounded_up = (math.ceil(shares[place] * (1 - NOISE / 2) * 10**n) / 10**n for n in range(3, 13))
    return next((each for each in rounded_up if each * (1 + NOISE) < shares[place + 1]), float(shares[place]))


def decisions(tree: Tree) -> list[str]:
    """By node id. Only the leaves' mean anything."""
    selected = {leaf.id for leaf in ranked(tree)[: n_selected(tree)]}
    return [SELECT if node.id in selected else REJECT for node in tree.nodes]


@dataclass(frozen=True)
class Profits:
    """Segments are ranked by their training rows, as they would be in use, whatever rows are assessed."""

    tree: Tree  # which has a policy
    assessment: Assessment
    focus: int

    @cached_property
    def steps(self) -> list[Step]:
        leaves, segments = ranked(self.tree), self.assessment.segments
        if any(segment.node is None for segment in segments):
            return self._by_folds(leaves)
        observed = {segment.node: self._totals(segment.observed) for segment in segments}
        own = np.array([observed.get(leaf.id, (0.0, 0.0, 0.0)) for leaf in leaves])
        rows = zip(leaves, own, own.cumsum(axis=0), strict=True)
        return [Step(leaf.id, self._earning(one), self._earning(so_far)) for leaf, one, so_far in rows]

    def of_first(self, n_leaves: int) -> Earning:
        return self.steps[n_leaves - 1].cumulative if n_leaves else Earning(0.0, 0.0, 0.0, 0.0)

    @property
    def selected(self) -> Earning:
        return self.of_first(n_selected(self.tree))

    def _by_folds(self, leaves: list[Node]) -> list[Step]:
        """What the folds' trees earn on their test rows, if they select the same share of them."""
        segments = self.assessment.segments
        _, place = np.unique([_rank(self.tree, segment.fitted) for segment in segments], return_inverse=True)
        totals = np.array([self._totals(segment.observed) for segment in segments])
        curves = [np.bincount(place + 1, column).cumsum() for column in totals.T]
        sizes = np.cumsum([leaf.summary.n for leaf in leaves])
        found = np.transpose([np.interp(sizes / sizes[-1] * curves[0][-1], curves[0], c) for c in curves])
        return [Step(leaf.id, None, self._earning(row)) for leaf, row in zip(leaves, found, strict=True)]

    def _totals(self, summary: Summary) -> tuple[float, float, float]:
        return summary.n, summary.counts[self.focus], profit_of(self.tree, summary)

    def _earning(self, totals: NDArray[np.float64]) -> Earning:
        n, hits, profit = totals.tolist()
        return Earning(n, n / self.assessment.n, hits, profit)
