"""Deciding each of a tree's splits again, on resampled rows."""

from collections import Counter as Tally
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from trees.base.progress import Progress
from trees.base.settings import MAX_DEPTH
from trees.counting.members import MemberCounter
from trees.counting.rows import Rows
from trees.counting.tables import Counter
from trees.growing.grower import Grower, Start
from trees.growing.repeats import Repeat, repeated
from trees.growing.settings import Settings
from trees.tree.comparison import SAME_WAY
from trees.tree.nodes import Node, Recurrence, Split, Tree

_MOST_RIVALS = 3


def decided_again(
    tree: Tree, nodes: Sequence[Node], resamples: Sequence[Repeat[Counter]], progress: Progress
) -> Iterator[dict[int, Node]]:
    """For each resample, by id, what these nodes become in it, with the splits above them unchanged."""
    levels = [list(level) for _, level in groupby(nodes, lambda node: node.depth)]
    if nodes[0].path:  # a method sees the root first
        method = resamples[0].settings.growing
        levels = [[tree.root], *levels] if method.learns_at_root or method.statistics == "values" else levels

    def decide(resample: Counter, settings: Settings, _: Progress) -> dict[int, Node]:
        counter = settings.growing.counter(resample)
        grower = Grower(counter.schema, settings.for_rows(tree.root.summary.n)).to_depth(MAX_DEPTH + 1)
        found: dict[int, Node] = {}
        for level in levels:
            starts = {node.id: start for node in level if (start := _start(node, counter))}
            found |= zip(starts, grower.grow_below(list(starts.values()), counter, 1), strict=True)
        return found

    return repeated(resamples, decide, progress)


def _start(node: Node, counter: Counter) -> Start | None:
    if not isinstance(counter, MemberCounter):
        return node.path, counter.schema.totals(node.summary)
    members = counter.members(node.path)
    return (node.path, counter.totals(members)) if len(members.rows) else None


def same_groups(split: Split, other: Split) -> bool:
    """Of one predictor's codes. A rare category is absent from many resamples, which is no change."""
    seen = {code for group in other.groups for code in group}
    kept = {frozenset(seen.intersection(group)) for group in split.groups}
    return kept - {frozenset()} == {*map(frozenset, other.groups)}


class Recurrences:
    """Counts how often each split comes again, and what takes its place."""

    def __init__(self, tree: Tree, rows: Rows) -> None:
        """Cut points that are not a predictor's own are compared on `rows`."""
        self._tree = tree
        self._winners = defaultdict[int, Tally[int | None]](Tally)
        self._n_same = Tally[int]()
        self._counter: Callable[[], MemberCounter] = cache(lambda: MemberCounter(rows, spreads=False))
        self._ranks = cache(self._ranked)

    def add(self, nodes: Sequence[Node], again: dict[int, Node]) -> None:
        """One resample, as `decided_again` gives it."""
        for node in nodes:
            other = again[node.id].split if node.id in again else None
            self.count(node, [other.predictor if other else None], bool(other and self._is_same(node, other)))

    def count(self, node: Node, winners: Sequence[int | None], n_same: int) -> None:
        """Some resamples' predictors, None for no split, and how many of them gave the very split."""
        self._winners[node.id].update(winners)
        self._n_same[node.id] += n_same

    def by_node(self) -> dict[int, Recurrence]:
        found = {}
        for node_id, winners in self._winners.items():
            split, n = self._tree.nodes[node_id].split, winners.total()
            assert split
            rivals = tuple(
                (None if i is None else self._tree.predictors[i].name, count / n)
                for i, count in winners.most_common()
                if i != split.predictor
            )
            shares = (winners[split.predictor] / n, self._n_same[node_id] / n)
            found[node_id] = Recurrence(*shares, n, rivals[:_MOST_RIVALS])
        return found

    def _is_same(self, node: Node, other: Split) -> bool:
        assert node.split
        one, two = node.split.route.rules[0], other.route.rules[0]
        variable = self._tree.predictors[one.predictor]
        if one.predictor != two.predictor:
            return False
        if one.fits(variable) and two.fits(variable) and all(node.split.groups):
            return same_groups(node.split, other)
        if one.children != two.children:
            return False
        values, shares = self._ranks(node.id)
        ours, theirs = (shares[values.searchsorted(rule.cuts or (), "right")] for rule in (one, two))
        return bool(np.abs(ours - theirs).max(initial=0) <= 1 - SAME_WAY)

    def _ranked(self, node_id: int) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The node's values of its split's predictor, rising, and the share of its rows before each."""
        node, counter = self._tree.nodes[node_id], self._counter()
        assert node.split
        members = counter.members(node.path)
        values, weights = (
            counter.rows.numbers(node.split.predictor).take(members.rows),
            counter.weights(members),
        )
        order = values.argsort()
        through = np.arange(1.0, len(order) + 1) if weights is None else weights[order].cumsum()
        return values[order], np.append(0, through / through[-1])
