"""How well a tree predicts some rows: its training rows, held-out rows or new data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trees.tree.nodes import Tree
from trees.tree.summaries import Summaries
from trees.tree.summary import Summary


class Segment(NamedTuple):
    """Rows that all get one prediction."""

    node: int | None  # the leaf's id; None for a leaf of one of the folds' trees
    fitted: Summary  # the leaf's training rows, which make the prediction
    observed: Summary  # the rows being assessed


class SegmentArrays(NamedTuple):
    """Many segments, field by field."""

    nodes: NDArray[np.int64]  # -1 for None
    fitted: Summaries
    observed: Summaries

    def node(self, position: int) -> int | None:
        return None if self.nodes[position] < 0 else int(self.nodes[position])

    def segment(self, position: int) -> Segment:
        return Segment(self.node(position), self.fitted.at(position), self.observed.at(position))


class Risk(NamedTuple):
    """The mean loss: a prediction's cost, or its squared error."""

    estimate: float
    standard_error: float


@dataclass(frozen=True)
class Assessment:
    """A tree's predictions against some rows' real values, from which risk and accuracy follow."""

    tree: Tree
    segments: Sequence[Segment]  # each has rows
    fourth_powers: float = 0.0  # of a scale target's errors, summed: the risk's standard error needs them

    @cached_property
    def arrays(self) -> SegmentArrays:
        nodes, fitted, observed = zip(*self.segments, strict=True)
        ids = np.array([-1 if node is None else node for node in nodes])
        return SegmentArrays(ids, Summaries.of(fitted), Summaries.of(observed))

    @cached_property
    def n(self) -> float:
        return sum(segment.observed.n for segment in self.segments)

    @cached_property
    def classification(self) -> NDArray[np.float64]:
        """Rows by [actual class, predicted class]."""
        table = np.zeros((self.tree.target.n_codes,) * 2)
        for segment in self.segments:
            table[:, self.tree.cheapest_class(segment.fitted)] += segment.observed.counts
        return table

    @property
    def accuracy(self) -> float:
        return float(self.classification.trace() / self.n)

    @property
    def losses(self) -> tuple[float, float]:
        """Summed over the rows, and their squares summed."""
        if self.tree.target.level == "scale":
            return sum(loss_of(self.tree, segment) for segment in self.segments), self.fourth_powers
        costs = np.array(self.tree.costs).T if self.tree.costs else 1 - np.eye(self.tree.target.n_codes)
        return (self.classification * costs).sum(), (self.classification * costs**2).sum()

    @cached_property
    def risk(self) -> Risk:
        loss, squares = self.losses
        effective = self.n**2 / sum(s.observed.n**2 / s.observed.effective for s in self.segments)
        variance = max(0.0, squares / self.n - (loss / self.n) ** 2)
        return Risk(float(loss / self.n), math.sqrt(variance / effective))

    @property
    def risk_by_priors(self) -> Risk:
        """What pruning goes by: the risk if the classes were as common as the tree's priors say."""
        segments = (each._replace(observed=self.tree.by_priors(each.observed)) for each in self.segments)
        return Assessment(self.tree, tuple(segments), self.fourth_powers).risk

    @property
    def rmse(self) -> float:
        return math.sqrt(self.risk.estimate)

    @cached_property
    def r_squared(self) -> float | None:
        """None if the target does not vary in these rows."""
        spread = Summary.pooled([segment.observed for segment in self.segments]).spread
        return 1 - self.risk.estimate * self.n / spread if spread > 0 else None


def loss_of(tree: Tree, segment: Segment) -> float:
    """Summed over the segment's rows."""
    fitted, observed = segment.fitted, segment.observed
    if tree.target.level == "scale":
        return observed.spread + observed.n * (observed.mean - fitted.mean) ** 2
    return tree.class_losses(observed)[tree.cheapest_class(fitted)]


def on_training_rows(tree: Tree, fourth_powers: float = 0.0) -> Assessment:
    return Assessment(
        tree, tuple(Segment(leaf.id, leaf.summary, leaf.summary) for leaf in tree.leaves), fourth_powers
    )


def importance(tree: Tree) -> dict[str, float]:
    """Each predictor's share of the impurity that the tree's splits remove, largest first."""
    removed = tree.impurity_removed
    total = sum(removed.values()) or 1.0
    return {name: removed[name] / total for name in sorted(removed, key=lambda name: -removed[name])}
