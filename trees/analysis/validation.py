"""Testing a tree on rows that it was not grown on."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

from trees.analysis.result import Grown
from trees.counting.pooling import pooled_by
from trees.counting.rows import Rows
from trees.growing.settings import Settings
from trees.sources.population import Part, Population
from trees.tree.assessment import Assessment, Segment, loss_of
from trees.tree.nodes import HeldOut, Node, Tree
from trees.tree.summary import WEIGHT, Summary

# How often a node that is sound is marked as not holding up.
_FALSE_ALARM = 0.01
# Or on millions of rows a difference that nobody cares about would be marked.
_LEAST_EFFECT = 0.05


def holdout_parts(settings: Settings) -> tuple[Part, Part]:
    """The training rows and the test rows."""
    shares = (1 - settings.holdout, settings.holdout) if settings.holdout else ()
    return Part(shares, settings.seed, (0,)), Part(shares, settings.seed, (1,))


def fold_parts(settings: Settings) -> list[tuple[Part, Part]]:
    """Each fold's training rows and test rows."""
    assert settings.folds
    shares, folds = (1 / settings.folds,) * settings.folds, range(settings.folds)
    return [
        (
            Part(shares, settings.seed, tuple(p for p in folds if p != fold)),
            Part(shares, settings.seed, (fold,)),
        )
        for fold in folds
    ]


def fourth_powers(tree: Tree, rows: Population | Rows) -> float:
    if tree.target.level != "scale":
        return 0.0
    return rows.fourth_powers(
        [leaf.path for leaf in tree.leaves], [leaf.summary.mean for leaf in tree.leaves]
    )


class Validator:
    """Gathers one tree's test figures, from its hold-out rows or fold by fold."""

    def __init__(self, grown: Grown) -> None:
        self._grown, self._tree = grown, grown.tree
        self._segments: list[Segment] = []
        self._by_leaf: dict[int, list[Segment]] = {leaf.id: [] for leaf in grown.tree.leaves}
        self._fourth_powers = 0.0
        self._is_k_fold = False

    def add(self, test: Population, fold_tree: Tree | None = None) -> None:
        """Judge the tree, or the fold's tree in its place, on the test rows."""
        assessed, summary = fold_tree or self._tree, test.schema.summary
        self._is_k_fold = fold_tree is not None
        self._fourth_powers += fourth_powers(assessed, test)
        others = [leaf.path for leaf in fold_tree.leaves] if fold_tree else [()]
        crossed = test.cross([leaf.path for leaf in self._tree.leaves], others)
        for i, j, totals in zip(*(each.tolist() for each in crossed), strict=True):
            leaf = self._tree.leaves[i]
            fitted = assessed.leaves[j if fold_tree else i].summary
            self._by_leaf[leaf.id].append(Segment(leaf.id, fitted, summary(totals)))
        leaves = crossed.rights if fold_tree else crossed.lefts
        by_leaf = pooled_by(test.schema, crossed.totals, leaves, len(assessed.leaves))
        for leaf, totals in zip(assessed.leaves, by_leaf.tolist(), strict=True):
            if totals[WEIGHT] > 0:
                self._segments.append(Segment(None if fold_tree else leaf.id, leaf.summary, summary(totals)))

    def finished(self) -> Grown:
        tree = replace(self._tree, root=self._with_test(self._tree.root)[0])
        test = Assessment(tree, tuple(self._segments), self._fourth_powers)
        return replace(self._grown.with_tree(tree), test=test)

    def _with_test(self, node: Node) -> tuple[Node, Sequence[Segment]]:
        below = [self._with_test(child) for child in node.children]
        segments = self._by_leaf.get(node.id, []) + [segment for _, some in below for segment in some]
        if segments:
            summary = Summary.pooled([_predicted(s) if self._is_k_fold else s.observed for s in segments])
            risk = sum(loss_of(self._tree, segment) for segment in segments) / summary.n
            test = HeldOut(summary, risk, self._holds_up(node.summary, summary))
        else:
            test = HeldOut(Summary(0.0, (0.0,) * len(node.summary.counts)), None, True)
        return replace(node, children=tuple(child for child, _ in below), test=test), segments

    def _holds_up(self, training: Summary, test: Summary) -> bool:
        """A z test on the mean or on each class's share, with a floor on the difference."""
        # The folds' predictions are no second sample, so only the node's own rows are uncertain.
        error = math.sqrt(1 / training.effective + (0 if self._is_k_fold else 1 / test.effective))
        z = -NormalDist().inv_cdf(_FALSE_ALARM / 2 / max(1, len(training.counts) - 1))
        return max(training.gaps_to(test)) <= max(z * error, _LEAST_EFFECT)


def _predicted(segment: Segment) -> Summary:
    """The rows as their leaf expects them to be."""
    fitted, observed = segment.fitted, segment.observed
    counts = tuple(count * observed.n / fitted.n for count in fitted.counts)
    return Summary(observed.n, counts, fitted.mean, fitted.sd, observed.effective)
