"""Trees as plain values that know nothing of how they were grown."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, Self

from trees.base.variable import Variable
from trees.tree.routes import Condition, Groups, Path, Route
from trees.tree.summary import Summary

if TYPE_CHECKING:
    from trees.tree.summaries import Summaries

# Test figures are near training figures within this many standard deviations of single rows.
_NEAR = 0.25
_ONE_SIDED_95 = 1.645


class HeldOut(NamedTuple):
    """A node's test figures."""

    # Hold-out: its test rows. k-fold: what the trees grown without them predict for its rows.
    summary: Summary
    risk: float | None  # the mean loss of those rows; None if there are none
    holds_up: bool  # False when the test figures depart from the training figures by more than chance


class Recurrence(NamedTuple):
    """The share of resamples in which a split came again."""

    predictor: float  # on the same predictor
    split: float  # and into the same groups
    n_resamples: int
    # The predictors that most often took its place, with their shares; None where the node stayed a leaf.
    rivals: tuple[tuple[str | None, float], ...] = ()


class Candidate(Protocol):
    """The best that one predictor can do in one node. Each method adds its own figures."""

    @property
    def predictor(self) -> int: ...

    @property
    def strength(self) -> float:
        """Roughly the standard errors by which it is beyond chance. Within a node, more is better."""

    @property
    def statistic(self) -> float: ...

    @property
    def n_groups(self) -> int: ...

    @property
    def exact(self) -> bool:
        """False when its figures were estimated from a sample."""

    @property
    def obstacle(self) -> str | None:
        """The method's key for why it cannot split this node, however strong it is."""

    def figures(self) -> dict[str, Any]:
        """All but the predictor, as strict JSON."""


class Merge(NamedTuple):
    """One step in grouping a predictor's categories."""

    left: int  # each group goes by its first code
    right: int
    reason: Literal["alike", "small_effect", "small_group", "missing", "divided"]
    log_p: float  # of the pair


@dataclass(frozen=True, slots=True)
class Split:
    """How a node divides: one child for each group of a predictor's codes."""

    groups: Groups  # the codes that had rows
    route: Route
    evidence: Candidate
    merges: Sequence[Merge] = ()  # how the groups came about, where a method merges

    @property
    def predictor(self) -> int:
        return self.evidence.predictor

    @property
    def strength(self) -> float:
        return self.evidence.strength

    @property
    def exact(self) -> bool:
        return self.evidence.exact


class Node(NamedTuple):
    """Some rows of the data: the way to them, what they say of the target, and how they divide."""

    id: int  # level by level from 0, left to right
    path: Path
    summary: Summary
    split: Split | None = None
    children: Sequence["Node"] = ()
    candidates: Sequence[Candidate] = ()  # in the order of the predictors; empty if none was tried
    stop: str | None = None  # the grower's or the method's key for why a leaf is one
    edited: bool = False  # split, pruned or grown on by hand
    edit: int | None = None  # which of the settings' edits did that, from 1
    name: str = ""  # given by the user
    test: HeldOut | None = None
    # With `stability`, or of a sample's estimates: 95% intervals for each class's share, or for the mean.
    bounds: tuple[tuple[float, float], ...] = ()
    recurrence: Recurrence | None = None  # with `stability`; or of an estimated split, with no full tree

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


def numbered(root: Node) -> Node:
    """With fresh ids, after nodes were added or taken away."""
    ids = {id(node): number for number, node in enumerate(root.walk())}

    def visit(node: Node) -> Node:
        return node._replace(id=ids[id(node)], children=tuple(map(visit, node.children)))

    return visit(root)


def class_masses(priors: Sequence[float], counts: Sequence[float]) -> list[float]:
    """What a row of each class counts for, if the root's classes are to have these shares."""
    if not priors:
        return [1.0] * len(counts)
    n = sum(counts) / sum(prior for prior, count in zip(priors, counts, strict=True) if count)
    return [prior * n / count if count else 0.0 for prior, count in zip(priors, counts, strict=True)]


class PruningStep(NamedTuple):
    """One of the ever smaller trees that cost-complexity pruning gives."""

    complexity: float  # a setting that gives it
    n_leaves: int
    risk: float  # on the training rows
    test_risk: float | None = None  # cross-validated
    standard_error: float | None = None  # of the least risk, in the step that has it


class Policy(NamedTuple):
    """What rows earn, and so which leaves to select. Growing takes no notice of it."""

    profits: tuple[float, ...]  # of a selected row, by class
    cutoff: float | None  # the largest share of the training rows to select; None for the best


class Tally(NamedTuple):
    """What some of a tree's nodes have."""

    n_exact: int  # splits whose figures were not estimated
    n_weak: int  # nodes that do not hold up on their test rows
    has_bounds: bool
    has_recurrence: bool
    has_surrogates: bool
    edited: Sequence[int]  # the ids of the nodes that were changed by hand


@dataclass(frozen=True)
class Tree:
    """A root with the variables that its codes refer to: all that is needed to draw it or to predict.

    What a page needs to know of all the nodes is a property here, which `trees/analysis/parts.py` stores.
    """

    target: Variable
    predictors: tuple[Variable, ...]
    root: Node
    costs: tuple[tuple[float, ...], ...] = ()  # [predicted][actual]; empty for unit costs
    priors: tuple[float, ...] = ()  # each class's share; empty for the data's own
    pruning: tuple[PruningStep, ...] = ()  # the sizes that it could have, largest first
    policy: Policy | None = None

    @cached_property
    def nodes(self) -> Sequence[Node]:
        """Indexed by id."""
        return tuple(self.root.walk())

    @cached_property
    def leaves(self) -> Sequence[Node]:
        return tuple(node for node in self.nodes if not node.children)

    @cached_property
    def leaf_ids(self) -> Sequence[int]:
        return [leaf.id for leaf in self.leaves]

    @cached_property
    def leaf_summaries(self) -> "Summaries":
        from trees.tree.summaries import Summaries  # here, so that `--help` need not wait for numpy

        return Summaries.of(leaf.summary for leaf in self.leaves)

    @cached_property
    def n_below(self) -> Sequence[int]:
        """By id, the number of nodes in all the levels under each."""
        found = [0] * len(self.nodes)
        for node in reversed(self.nodes):
            found[node.id] = sum(1 + found[child.id] for child in node.children)
        return found

    @cached_property
    def estimated_shares(self) -> Sequence[float]:
        """By id, the share of each node's candidates that were estimated from a sample."""
        return [
            sum(not c.exact for c in node.candidates) / (len(node.candidates) or 1) for node in self.nodes
        ]

    @cached_property
    def tally(self) -> Tally:
        splits = [node.split for node in self.nodes if node.split]
        return Tally(
            n_exact=sum(split.exact for split in splits),
            n_weak=sum(not node.test.holds_up for node in self.nodes if node.test),
            has_bounds=any(node.bounds for node in self.nodes),
            has_recurrence=any(node.recurrence for node in self.nodes),
            has_surrogates=any(split.route.rules[1:] for split in splits),
            edited=[node.id for node in self.nodes if node.edited],
        )

    @cached_property
    def impurity_removed(self) -> Mapping[str, float]:
        """By each predictor's splits. A surrogate is credited too, by its association with the split.

        Impurity is a node's size times its Gini index, or a scale target's sum of squares.
        """
        removed = dict.fromkeys(self.order, 0.0)
        for node in self.nodes:
            if node.split:
                drop = node.summary.spread - sum(child.summary.spread for child in node.children)
                for rule in node.split.route.rules:
                    name = self.predictors[rule.predictor].name
                    removed[name] = removed.get(name, 0.0) + max(0.0, drop) * rule.association
        return removed

    @cached_property
    def order(self) -> tuple[str, ...]:
        """The predictors by first use: level by level, larger nodes first."""
        # Rounded, so that the noise of summed weights does not decide between equal nodes.
        nodes = sorted(self.nodes, key=lambda node: (node.depth, -round(node.summary.n, 6)))
        return tuple(dict.fromkeys(self.predictors[n.split.predictor].name for n in nodes if n.split))

    @cached_property
    def routed_by(self) -> dict[int, Variable]:
        """The predictors that routing a row needs, by position, each with just the cut points in use."""
        cuts: dict[int, set[float]] = {}
        for rule in (rule for node in self.nodes if node.split for rule in node.split.route.rules):
            cuts.setdefault(rule.predictor, set()).update(rule.cuts or ())
        return {i: replace(self.predictors[i], cuts=tuple(sorted(used))) for i, used in cuts.items()}

    @cached_property
    def display_names(self) -> dict[str, str]:
        """What people read for each predictor, by its name."""
        return {predictor.name: predictor.display_name for predictor in self.predictors}

    def named(self, names: Mapping[int, str]) -> Self:
        """With these names for its nodes, by id."""

        def visit(node: Node) -> Node:
            return node._replace(name=names.get(node.id, ""), children=tuple(map(visit, node.children)))

        return replace(self, root=visit(self.root))

    def class_losses(self, summary: Summary) -> list[float]:
        """What it would cost to predict each class for all these rows."""
        if not self.costs:
            return [summary.n - count for count in summary.counts]
        return [sum(cost * n for cost, n in zip(row, summary.counts, strict=True)) for row in self.costs]

    @cached_property
    def masses(self) -> list[float]:
        return class_masses(self.priors, self.root.summary.counts)

    def by_priors(self, summary: Summary) -> Summary:
        """As if the classes were as common as the priors say."""
        if not self.priors:
            return summary
        counts = tuple(count * mass for count, mass in zip(summary.counts, self.masses, strict=True))
        return summary._replace(n=sum(counts), counts=counts)

    def loss_by_priors(self, summary: Summary) -> float:
        """Of the best prediction for these rows, summed over them."""
        return min(self.class_losses(self.by_priors(summary))) if summary.counts else summary.spread

    def cheapest_class(self, summary: Summary) -> int:
        """The first of equals."""
        losses = self.class_losses(self.by_priors(summary))
        least = min(losses) + 1e-12 * max(losses)
        return next(i for i, loss in enumerate(losses) if loss <= least)

    def predicted_class(self, node: Node) -> int:
        return self.cheapest_class(node.summary)

    def prediction(self, node: Node) -> str | float:
        if self.target.level == "scale":
            return node.summary.mean
        return self.target.labels[self.predicted_class(node)]
