"""Testing a tree on rows that it was not grown on."""

import math
from dataclasses import replace
from statistics import NormalDist

from trees.analysis.result import Grown
from trees.counting.pooling import pooled_by
from trees.counting.rows import Rows
from trees.growing.settings import Settings
from trees.sources.population import Part, Population
from trees.tree.assessment import Assessment, Segment, loss_of
from trees.tree.nodes import HeldOut, Tree
from trees.tree.summary import WEIGHT, Summary
from trees.tree.walking import annotated, summed_up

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
        # By leaf: its test rows, or what the folds predict for them; and their loss.
        self._parts: dict[int, list[Summary]] = {leaf.id: [] for leaf in grown.tree.leaves}
        self._losses = dict.fromkeys(self._parts, 0.0)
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
            segment = Segment(leaf.id, fitted, summary(totals))
            self._parts[leaf.id].append(_predicted(segment) if fold_tree else segment.observed)
            self._losses[leaf.id] += loss_of(self._tree, segment)
        leaves = crossed.rights if fold_tree else crossed.lefts
        by_leaf = pooled_by(test.schema, crossed.totals, leaves, len(assessed.leaves))
        for leaf, totals in zip(assessed.leaves, by_leaf.tolist(), strict=True):
            if totals[WEIGHT] > 0:
                self._segments.append(Segment(None if fold_tree else leaf.id, leaf.summary, summary(totals)))

    def finished(self) -> Grown:
        nodes, losses = self._tree.nodes, self._losses
        nothing = Summary(0.0, (0.0,) * len(self._tree.root.summary.counts))
        by_leaf = {leaf: Summary.pooled(parts or [nothing]) for leaf, parts in self._parts.items()}
        summaries, tests = summed_up([self._tree.root], by_leaf), {}
        for node in reversed(nodes):
            if node.children:
                losses[node.id] = sum(losses[child.id] for child in node.children)
            found = summaries[node.id]
            risk = losses[node.id] / found.n if found.n else None
            tests[node.id] = HeldOut(found, risk, not found.n or self._holds_up(node.summary, found))
        tree = annotated(self._tree, test=tests)
        test = Assessment(tree, tuple(self._segments), self._fourth_powers)
        return replace(self._grown.with_tree(tree), test=test)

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
