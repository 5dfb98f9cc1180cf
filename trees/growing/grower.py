"""Growing a tree a level at a time, by any method, from whatever can count."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.progress import Progress, no_progress
from trees.counting.calibration import calibrated
from trees.counting.pooling import pooled
from trees.counting.tables import Counter, Schema, Tables
from trees.growing.method import SIZE_SLACK, Division, Level, Search, Splitter
from trees.growing.settings import Settings
from trees.tree.nodes import Candidate, Node, Split, Tree
from trees.tree.profits import policy_of
from trees.tree.routes import Path, conditions
from trees.tree.summary import Summary

# A level whose tables hold more numbers than this is counted in several passes.
MAX_TABLE_NUMBERS = 1 << 24
_MOST_NODES_AT_ONCE = 32_000  # so that a row's node fits in two bytes
# Far more than anyone can read; it stops limits of 1 on millions of rows from filling the memory.
MAX_NODES = 100_000
# The risk's standard error needs fourth powers, which must fit in a float.
_MAX_SQUARES = 1e150

Start = tuple[Path, NDArray[np.float64]]  # a node to grow from: its path, and its row of a count table


@dataclass(slots=True)
class _Draft:
    """A node that is still growing."""

    path: Path
    summary: Summary
    totals: NDArray[np.float64]
    stop: str | None = None
    split: Split | None = None
    children: Sequence["_Draft"] = ()
    candidates: Sequence[Candidate] = ()
    id: int = 0

    def finished(self) -> Node:
        children = tuple(map(_Draft.finished, self.children))
        return Node(self.id, self.path, self.summary, self.split, children, self.candidates, self.stop)


def most_nodes_at_once(schema: Schema) -> int:
    return max(1, min(_MOST_NODES_AT_ONCE, MAX_TABLE_NUMBERS // (int(schema.offsets[-1]) * schema.width)))


def children_of(schema: Schema, path: Path, division: Division) -> list[Start]:
    split = division.split
    branches = conditions(split.route, split.groups, schema.predictors[split.predictor])
    return [((*path, branch), totals) for branch, totals in zip(branches, division.totals, strict=True)]


class Grower:
    """Grows one tree. It has each level counted and applies the limits; the method decides the splits."""

    def __init__(self, schema: Schema, settings: Settings) -> None:
        self._schema, self._settings, self._max_depth = schema, settings, settings.max_depth
        names = [predictor.name for predictor in schema.predictors]
        self._first = None if settings.first_split is None else names.index(settings.first_split)

    @cached_property
    def splitter(self) -> Splitter:
        """Made on first use, because a size limit in percent has to wait until the root is counted."""
        return self._settings.growing.splitter(self._schema, self._settings)

    def to_depth(self, max_depth: int) -> Self:
        """With another limit, and whatever its method has learnt at the root."""
        other = copy(self)
        other._max_depth = max_depth
        return other

    def grow(self, counter: Counter, progress: Progress = no_progress) -> Tree:
        schema, settings, root = self._schema, self._settings, _Draft((), Summary(0.0), np.empty(0))
        counter = settings.growing.counter(counter)
        self._grow([root], counter, max(1, self._max_depth), progress)
        tree = Tree(schema.target, schema.predictors, root.finished(), settings.cost_matrix(schema.target))
        tree = replace(tree, policy=policy_of(settings, schema.target))
        return settings.growing.finished(tree, counter, self._settings)

    def sketch(self, counter: Counter) -> Node:
        """For its candidates alone. Those of the last level are found, but its splits are not made."""
        root = _Draft((), Summary(0.0), np.empty(0))
        last = self._grow([root], counter, self._max_depth - 1, no_progress)
        for node in last:
            node.stop = "max_depth"
        self._grow(last, counter, 1, no_progress)
        return root.finished()

    def grow_below(self, starts: Sequence[Start], counter: Counter, n_levels: int) -> list[Node]:
        """Up to `n_levels` more levels below some nodes of one depth."""
        drafts, counter = list(map(self._draft, starts)), self._settings.growing.counter(counter)
        self._grow([each for each in drafts if not (each.stop and each.path)], counter, n_levels, no_progress)
        return [draft.finished() for draft in drafts]

    def _grow(self, level: list[_Draft], counter: Counter, n_levels: int, progress: Progress) -> list[_Draft]:
        """Gives the nodes that could grow on."""
        ids, batch_size = count(1), most_nodes_at_once(self._schema)
        for depth in range(n_levels):
            for start in range(0, len(level), batch_size):
                progress(f"level {depth + 1}", (depth + start / len(level)) / n_levels)
                self._decide(level[start : start + batch_size], counter)
            children = [child for node in level for child in node.children]
            for child in children:
                child.id = next(ids)
            if children and children[-1].id >= MAX_NODES:
                raise InputError(
                    f"The tree would have over {MAX_NODES:,} nodes. "
                    "Lower the greatest depth, or ask for more rows in the smallest child.",
                    "max_depth",
                )
            level = [child for child in children if child.stop is None]
        return level

    def _decide(self, batch: Sequence[_Draft], counter: Counter) -> None:
        paths = [node.path for node in batch]
        at_root = None if paths[0] else counter.count(paths)
        if at_root:
            self._fill_root(batch[0], at_root)
        totals = np.array([node.totals for node in batch])

        def tables() -> Tables:
            counted = at_root or counter.count(paths)
            return counted if counted.exact.all() else calibrated(self._schema, counted, totals)

        search, chosen = self.splitter.search(Level(paths, totals, tables, counter)), {}
        for i, node in enumerate(batch):
            node.candidates, choice = search.candidates(i), self._choice(search, i, node.path)
            if isinstance(choice, str):
                node.stop = node.stop or choice
            elif not node.stop:
                chosen[i] = choice
        for i, division in zip(chosen, search.divisions(chosen), strict=True):
            if isinstance(division, str):
                batch[i].stop = division
                continue
            batch[i].split = division.split
            batch[i].children = list(map(self._draft, children_of(self._schema, paths[i], division)))

    def _fill_root(self, root: _Draft, tables: Tables) -> None:
        """Any predictor's table gives the root's totals, and an exact one gives them exactly."""
        schema = self._schema
        root.totals = pooled(schema, tables.totals[0, schema.rows_of(int(tables.exact[0].argmax()))])
        if schema.is_scale and not root.totals[-1] < _MAX_SQUARES:
            raise InputError(f"{schema.target.name!r} has values too large to square. Rescale it.", "target")
        root.summary = schema.summary(root.totals.tolist())
        self._settings = self._settings.for_rows(root.summary.n)
        root.stop = self._stop((), root.summary)

    def _choice(self, search: Search, node: int, path: Path) -> int | str:
        if path or self._first is None:
            return search.choice(node)
        return "no_candidate" if search.candidates(node)[self._first].obstacle else self._first

    def _draft(self, start: Start) -> _Draft:
        path, totals = start
        summary = self._schema.summary(totals.tolist())
        return _Draft(path, summary, totals, self._stop(path, summary))

    def _stop(self, path: Path, summary: Summary) -> str | None:
        counts = summary.counts
        if len(counts) - counts.count(0.0) < 2 if counts else summary.sd == 0:
            return "pure"
        if len(path) >= self._max_depth:
            return "max_depth"
        return "min_parent" if summary.n < self._settings.parent_rows * SIZE_SLACK else None
