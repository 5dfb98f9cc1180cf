"""Trees as plain values that know nothing of how they were grown."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

from trees.base.variable import MISSING, Variable

Stop = Literal["pure", "max_depth", "min_parent", "no_candidate", "not_significant", "small_effect", "pruned"]
Obstacle = Literal["one_category", "one_group", "small_missing", "used"]
# Test figures are near training figures within this many standard deviations of single rows.
_NEAR = 0.25
_ONE_SIDED_95 = 1.645


class Condition(NamedTuple):
    """The branch into a node: a group of one predictor's codes."""

    predictor: int  # position in Tree.predictors
    codes: tuple[int, ...]  # those that had rows in the parent; MISSING comes last
    unseen: tuple[int, ...] = ()  # those that had none, and are sent this way all the same
    # Of a scale predictor: (low, high], with None for unbounded. None if the node holds only MISSING.
    interval: tuple[float | None, float | None] | None = None

    @property
    def has_missing(self) -> bool:
        return MISSING in self.codes


Path = tuple[Condition, ...]


class Summary(NamedTuple):
    """The target in a node. Sizes are in rows of the full data."""

    n: float
    counts: tuple[float, ...] = ()  # by class, in the order of the target's labels
    mean: float = 0.0  # of a scale target
    sd: float = 0.0
    effective: float = 0.0  # Kish's effective size: what the figures rest on, where rows have weights

    @property
    def spread(self) -> float:
        """A scale target's sum of squares about the mean, or the size times the Gini index."""
        if self.counts:
            return self.n - sum(count * count for count in self.counts) / self.n if self.n else 0.0
        return self.sd**2 * _degrees(self.n)

    def gaps_to(self, other: "Summary") -> list[float]:
        """How far apart the means are, or each class's shares, in standard deviations of single rows."""
        both = Summary.pooled([self, other])
        gaps = [(self.mean - other.mean, max(both.sd, self.sd))]
        if self.counts:
            shares = ([count / each.n for count in each.counts] for each in (self, other, both))
            gaps = [(a - b, math.sqrt(max(0, p * (1 - p)))) for a, b, p in zip(*shares, strict=True)]
        return [abs(gap) / sd if sd else 0.0 for gap, sd in gaps]

    @staticmethod
    def of_scale(n: float, mean: float, spread: float, effective: float) -> "Summary":
        return Summary(n, (), mean, math.sqrt(spread / _degrees(n)) if spread > 0 else 0.0, effective)

    @staticmethod
    def pooled(parts: Sequence["Summary"]) -> "Summary":
        """The summary of all their rows together."""
        n = sum(part.n for part in parts)
        if n == 0:
            return parts[0]
        effective = n * n / sum(part.n**2 / part.effective for part in parts if part.n)
        if parts[0].counts:
            counts = tuple(map(sum, zip(*(part.counts for part in parts), strict=True)))
            return Summary(n, counts, effective=effective)
        mean = sum(part.n * part.mean for part in parts) / n
        spread = sum(part.spread + part.n * (part.mean - mean) ** 2 for part in parts)
        return Summary.of_scale(n, mean, spread, effective)


def _degrees(n: float) -> float:
    return n - 1 if n > 1 else n


class HeldOut(NamedTuple):
    """A node's test figures."""

    # Hold-out: its test rows. k-fold: what the trees grown without them predict for its rows.
    summary: Summary
    risk: float | None  # the mean loss of those rows; None if there are none
    holds_up: bool  # False when the test figures depart from the training figures by more than chance


class Recurrence(NamedTuple):
    """The share of resamples in which an estimated split came again."""

    predictor: float  # on the same predictor
    split: float  # and into the same groups
    n_resamples: int


class Candidate(NamedTuple):
    """The best grouping of one predictor in one node."""

    predictor: int
    unmerged_statistic: float
    statistic: float  # infinite for an F test with no variation inside the groups
    df: float
    df_within: float | None  # the second df of an F test
    log_p: float  # Bonferroni-adjusted; a log, because p underflows to zero on full data
    effect: float  # Cramér's V, or eta squared
    n_groups: int
    exact: bool  # False when the table was estimated from a sample
    obstacle: Obstacle | None  # why it cannot split this node, whatever its p

    @property
    def p(self) -> float:
        return math.exp(self.log_p)


class Merge(NamedTuple):
    """One step in grouping a predictor's categories."""

    left: int  # each group goes by its first code
    right: int
    reason: Literal["alike", "small_effect", "small_group", "missing", "divided"]
    log_p: float  # of the pair


@dataclass(frozen=True, slots=True)
class Node:
    id: int  # level by level from 0, left to right
    path: Path
    summary: Summary
    split: Candidate | None = None
    children: tuple["Node", ...] = ()
    candidates: tuple[Candidate, ...] = ()  # in the order of the predictors; empty if none was tried
    merges: tuple[Merge, ...] = ()  # how the split's groups came about
    stop: Stop | None = None  # why a leaf is one
    edited: bool = False  # split, pruned or grown on by hand
    edit: int | None = None  # which of the settings' edits did that, from 1
    name: str = ""  # given by the user
    test: HeldOut | None = None
    # Where a sample gave the node's figures: 95% intervals for each class's share, or for the mean.
    bounds: tuple[tuple[float, float], ...] = ()
    recurrence: Recurrence | None = None  # of an estimated split, when there is no full tree

    @property
    def depth(self) -> int:
        return len(self.path)

    @property
    def condition(self) -> Condition | None:
        return self.path[-1] if self.path else None

    @property
    def is_confirmed(self) -> bool:
        """Whether there are enough test rows to show that the figures are near the training ones."""
        if not (self.test and self.test.holds_up and self.test.summary.n):
            return False
        error = math.sqrt(1 / self.summary.effective + 1 / self.test.summary.effective)
        return max(self.summary.gaps_to(self.test.summary)) + _ONE_SIDED_95 * error <= _NEAR

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, level by level."""
        level = [self]
        while level:
            yield from level
            level = [child for node in level for child in node.children]


@dataclass(frozen=True)
class Tree:
    target: Variable
    predictors: tuple[Variable, ...]
    root: Node
    costs: tuple[tuple[float, ...], ...] = ()  # [predicted][actual]; empty for unit costs

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        """Indexed by id."""
        return tuple(self.root.walk())

    @cached_property
    def leaves(self) -> tuple[Node, ...]:
        return tuple(node for node in self.nodes if not node.children)

    @cached_property
    def order(self) -> tuple[str, ...]:
        """The predictors by first use: level by level, larger nodes first."""
        # Rounded, so that the noise of summed weights does not decide between equal nodes.
        nodes = sorted(self.nodes, key=lambda node: (node.depth, -round(node.summary.n, 6)))
        return tuple(dict.fromkeys(self.predictors[n.split.predictor].name for n in nodes if n.split))

    def named(self, names: Mapping[int, str]) -> Self:
        """With these names for its nodes, by id."""

        def visit(node: Node) -> Node:
            return replace(node, name=names.get(node.id, ""), children=tuple(map(visit, node.children)))

        return replace(self, root=visit(self.root))

    def class_losses(self, summary: Summary) -> list[float]:
        """What it would cost to predict each class for all these rows."""
        if not self.costs:
            return [summary.n - count for count in summary.counts]
        return [sum(cost * n for cost, n in zip(row, summary.counts, strict=True)) for row in self.costs]

    def cheapest_class(self, summary: Summary) -> int:
        """The first of equals."""
        losses = self.class_losses(summary)
        least = min(losses) + 1e-12 * max(losses)
        return next(i for i, loss in enumerate(losses) if loss <= least)

    def predicted_class(self, node: Node) -> int:
        return self.cheapest_class(node.summary)

    def prediction(self, node: Node) -> str | float:
        if self.target.level == "scale":
            return node.summary.mean
        return self.target.labels[self.predicted_class(node)]
