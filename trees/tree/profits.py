"""What each segment earns, what the best of them earn together, and which of them a cut-off selects."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trees.base.lazy import Lazy
from trees.base.settings import CommonSettings
from trees.base.variable import Variable
from trees.tree.assessment import Assessment
from trees.tree.nodes import Policy, Tree
from trees.tree.summaries import Summaries
from trees.tree.summary import NOISE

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


def _profits(tree: Tree, summaries: Summaries) -> NDArray[np.float64]:
    """Of each, summed over its rows. Gains and losses that cancel give exactly 0, whatever the weights."""
    assert tree.policy
    parts = summaries.counts * tree.policy.profits
    sums = parts.sum(axis=1)
    return np.where(np.abs(sums) > NOISE * np.abs(parts).sum(axis=1), sums, 0.0)


def _ranks(tree: Tree, fitted: Summaries) -> NDArray[np.float64]:
    """Lower is better. The last digits go, so that the noise of summed weights does not part equals."""
    digits, exponents = np.frexp(_profits(tree, fitted) / np.where(fitted.n, fitted.n, 1))
    return -np.asarray(np.ldexp(digits.round(12), exponents))


def _ranked(tree: Tree) -> tuple[list[int], NDArray[np.float64]]:
    """The leaves' ids, from the highest mean profit in training down, and their rows cumulated."""
    order = np.argsort(_ranks(tree, tree.leaf_summaries), kind="stable")
    return np.array(tree.leaf_ids)[order].tolist(), tree.leaf_summaries.n[order].cumsum()


def n_best(tree: Tree) -> int:
    """How many of the ranked leaves earn most together: all that make a profit in training."""
    return int(np.count_nonzero(_profits(tree, tree.leaf_summaries) > 0))


def n_selected(tree: Tree) -> int:
    """How many of the ranked leaves the cut-off takes: as many whole ones as fit in its share."""
    assert tree.policy
    if tree.policy.cutoff is None:
        return n_best(tree)
    _, sizes = _ranked(tree)
    return int(np.count_nonzero(sizes <= tree.policy.cutoff * sizes[-1] * (1 + NOISE)))


def cutoff_at(tree: Tree, leaf_id: int) -> float:
    """A share with few digits that selects this leaf and all the better ones, and no other."""
    leaves, sizes = _ranked(tree)
    shares, place = sizes / sizes[-1], leaves.index(leaf_id)
    if place == len(leaves) - 1:
        return 1.0
    rounded_up = (math.ceil(shares[place] * (1 - NOISE / 2) * 10**n) / 10**n for n in range(3, 13))
    return next((each for each in rounded_up if each * (1 + NOISE) < shares[place + 1]), float(shares[place]))


def decisions(tree: Tree) -> list[str]:
    """By node id. A node that is no leaf is given REJECT, which nothing reads."""
    selected = set(_ranked(tree)[0][: n_selected(tree)])
    return [SELECT if node in selected else REJECT for node in range(len(tree.nodes))]


@dataclass(frozen=True)
class Profits:
    """Segments are ranked by their training rows, as they would be in use, whatever rows are assessed."""

    tree: Tree  # which has a policy
    assessment: Assessment
    focus: int

    @property
    def steps(self) -> Sequence[Step]:
        leaves, own, so_far = self._totals
        return Lazy(
            len(leaves),
            lambda i: Step(
                leaves[i], None if own is None else self._earning(own[i]), self._earning(so_far[i])
            ),
        )

    @property
    def largest(self) -> float:
        """The largest cumulative profit or loss, without its sign."""
        return float(np.abs(self._totals[2][:, 2]).max())

    @cached_property
    def _totals(self) -> tuple[list[int], NDArray[np.float64] | None, NDArray[np.float64]]:
        """The ranked leaves, with the rows, hits and profit of each: by itself, and cumulated."""
        (leaves, sizes), (nodes, _, observed) = _ranked(self.tree), self.assessment.arrays
        totals = np.column_stack((observed.n, observed.hits(self.focus), _profits(self.tree, observed)))
        if nodes.min() < 0:
            return leaves, None, self._by_folds(totals, sizes / sizes[-1])
        by_id = np.zeros((len(self.tree.nodes), 3))
        by_id[nodes] = totals
        return leaves, by_id[leaves], by_id[leaves].cumsum(axis=0)

    def of_first(self, n_leaves: int) -> Earning:
        return self.steps[n_leaves - 1].cumulative if n_leaves else Earning(0.0, 0.0, 0.0, 0.0)

    @property
    def selected(self) -> Earning:
        return self.of_first(n_selected(self.tree))

    def _by_folds(self, totals: NDArray[np.float64], shares: NDArray[np.float64]) -> NDArray[np.float64]:
        """The totals of the folds' trees on their test rows, if they select these shares of them."""
        _, place = np.unique(_ranks(self.tree, self.assessment.arrays.fitted), return_inverse=True)
        curves = [np.bincount(place + 1, column).cumsum() for column in totals.T]
        return np.transpose([np.interp(shares * curves[0][-1], curves[0], curve) for curve in curves])

    def _earning(self, totals: NDArray[np.float64]) -> Earning:
        n, hits, profit = totals.tolist()
        return Earning(n, n / self.assessment.n, hits, profit)
