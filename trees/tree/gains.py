"""Gains, lift and the ROC curve, for one class or for a scale target's mean."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trees.base.lazy import Lazy
from trees.tree.assessment import Assessment
from trees.tree.nodes import Tree

DECILES = tuple(tenths / 10 for tenths in range(1, 11))
# Of two classes the rarer is the event, however rare. Of more, one under this share may be stray rows.
USEFUL_SHARE = 0.05


class Gain(NamedTuple):
    """Some rows against all. For a scale target `hits` is its sum, and `response` its mean."""

    n: float
    share: float  # of all rows
    hits: float
    gain: float | None  # share of all hits; None if there are none
    response: float  # hits per row
    lift: float | None  # response over that of all rows; SPSS's index, as a ratio


class NodeGain(NamedTuple):
    """One leaf in a table of gains: by itself, and with all the better leaves."""

    node: int | None
    own: Gain
    cumulative: Gain


class Separation(NamedTuple):
    """How well a tree's scores part one class from the rest."""

    auc: float
    gini: float
    ks: float


def focus_class(tree: Tree, label: str | None) -> int | None:
    """The class that gains are for: the one named, else the rarest useful one. None for a scale target."""
    if tree.target.level == "scale":
        return None
    if label is not None:
        return tree.target.labels.index(label)
    counts = [round(count, 6) for count in tree.root.summary.counts]
    is_many = sum(count > 0 for count in counts) > 2
    least = min(round(USEFUL_SHARE * tree.root.summary.n, 6), max(counts)) if is_many else 0
    useful = [code for code, count in enumerate(counts) if count >= least]
    return min(reversed(useful), key=lambda code: counts[code] or np.inf)


@dataclass(frozen=True)
class Gains:
    """Segments are ranked by their training response, as they would be in use, whatever rows are assessed."""

    assessment: Assessment
    focus: int | None  # a class; None for a scale target

    @cached_property
    def by_node(self) -> Sequence[NodeGain]:
        """The best first."""
        own = self._totals[self._ranking]
        so_far = own.cumsum(axis=0)

        def gain(place: int) -> NodeGain:
            node = self.assessment.arrays.node(self._ranking[place])
            return NodeGain(node, self._gain(*own[place].tolist()), self._gain(*so_far[place].tolist()))

        return Lazy(len(own), gain)

    @cached_property
    def places(self) -> dict[int, int]:
        """Where each leaf that has rows stands in `by_node`. It is empty for the folds' trees."""
        ranked = self.assessment.arrays.nodes[self._ranking].tolist()
        return {node: place for place, node in enumerate(ranked) if node >= 0}

    def by_percentile(self, shares: Sequence[float] = DECILES) -> list[Gain]:
        """Cumulative. A segment that straddles a boundary counts pro rata."""
        sizes, hits = self.curve
        return [
            self._gain(n, float(np.interp(n, sizes, hits))) for n in (s * self.assessment.n for s in shares)
        ]

    @cached_property
    def curve(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Cumulative rows and hits from (0, 0), with segments of equal score as one step."""
        _, step = np.unique(-self._scores, return_inverse=True)
        sizes, hits = (np.bincount(step + 1, column) for column in self._totals.T)
        return sizes.cumsum(dtype=float), hits.cumsum(dtype=float)

    @cached_property
    def roc(self) -> tuple[NDArray[np.float64], NDArray[np.float64]] | None:
        """False and true positive rates. None for a scale target, or if all rows or none are hits."""
        sizes, hits = self.curve
        if self.focus is None or not 0 < hits[-1] < sizes[-1] * (1 - 1e-12):
            return None
        return (sizes - hits) / (sizes[-1] - hits[-1]), hits / hits[-1]

    @property
    def separation(self) -> Separation | None:
        if self.roc is None:
            return None
        false, true = self.roc
        auc = float(np.trapezoid(true, false))
        return Separation(auc, 2 * auc - 1, float(np.abs(true - false).max()))

    @cached_property
    def _scores(self) -> NDArray[np.float64]:
        return self.assessment.arrays.fitted.responses(self.focus)

    @cached_property
    def _ranking(self) -> NDArray[np.intp]:
        return np.argsort(-self._scores, kind="stable")

    @cached_property
    def _totals(self) -> NDArray[np.float64]:
        """Each segment's rows and hits."""
        observed = self.assessment.arrays.observed
        return np.column_stack((observed.n, observed.hits(self.focus)))

    def _gain(self, n: float, hits: float) -> Gain:
        share, all_hits = n / self.assessment.n, float(self.curve[1][-1])
        gain = hits / all_hits if all_hits > 0 else None
        return Gain(n, share, hits, gain, hits / n, None if gain is None else gain / share)
