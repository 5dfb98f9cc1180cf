"""Growing a tree a level at a time, from count tables alone."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from itertools import count
from typing import Self

import numpy as np
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.progress import Progress, no_progress
from trees.counting.calibration import calibrated
from trees.counting.pooling import pooled
from trees.counting.tables import WEIGHT, Counter, Schema, Tables
from trees.growing.chaid.choosing import Choice, method_for
from trees.growing.chaid.groupings import SIZE_SLACK, Groupings
from trees.growing.settings import Settings
from trees.tree.nodes import Candidate, Merge, Node, Path, Stop, Summary
from trees.tree.routes import conditions

# A level whose tables hold more numbers than this is counted in several passes.
MAX_TABLE_NUMBERS = 1 << 24
# Far more than anyone can read; it stops limits of 1 on millions of rows from filling the memory.
MAX_NODES = 100_000
# The risk's standard error needs fourth powers, which must fit in a float.
_MAX_SQUARES = 1e150


@dataclass(slots=True)
class _Draft:
    path: Path
    summary: Summary
    totals: NDArray[np.float64]  # a row of a count table
    split: Candidate | None = None
    children: list["_Draft"] = field(default_factory=list)
    candidates: Sequence[Candidate] = ()
    merges: tuple[Merge, ...] = ()
    stop: Stop | None = None
    id: int = 0

    def finished(self) -> Node:
        children = tuple(child.finished() for child in self.children)
        return Node(
            self.id,
            self.path,
            self.summary,
            self.split,
            children,
            tuple(self.candidates),
            self.merges,
            self.stop,
        )


def most_nodes_at_once(schema: Schema) -> int:
    return max(1, MAX_TABLE_NUMBERS // (int(schema.offsets[-1]) * schema.width))


class Grower:
    def __init__(self, schema: Schema, settings: Settings) -> None:
        self._schema, self._settings = schema, settings
        self._method = method_for(settings)
        names = [predictor.name for predictor in schema.predictors]
        self._first = None if settings.first_split is None else names.index(settings.first_split)

    def to_depth(self, max_depth: int) -> Self:
        """With another limit, and whatever its method has learnt at the root."""
        other = copy(self)
        other._settings = self._settings.model_copy(update={"max_depth": max_depth})
        return other

    def grow(self, counter: Counter, progress: Progress = no_progress) -> Node:
        root = _Draft((), Summary(0.0), np.empty(0))
        self._grow([root], counter, max(1, self._settings.max_depth), progress)
        return root.finished()

    def grow_below(
        self, starts: Sequence[tuple[Path, NDArray[np.float64]]], counter: Counter, n_levels: int
    ) -> list[Node]:
        """Up to `n_levels` more levels below some nodes of one depth, given by their paths and totals."""
        drafts = [_Draft(path, self._schema.summary(totals.tolist()), totals) for path, totals in starts]
        for draft in drafts:
            draft.stop = self._stop(draft)
        self._grow(
            [draft for draft in drafts if not (draft.stop and draft.path)], counter, n_levels, no_progress
        )
        return [draft.finished() for draft in drafts]

    def _grow(self, level: Sequence[_Draft], counter: Counter, n_levels: int, progress: Progress) -> None:
        ids, batch_size = count(1), most_nodes_at_once(self._schema)
        for depth in range(n_levels):
            for start in range(0, len(level), batch_size):
                progress(f"level {depth + 1}", (depth + start / len(level)) / n_levels)
                batch = level[start : start + batch_size]
                self._decide(batch, counter.count([node.path for node in batch]))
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

    def _decide(self, batch: Sequence[_Draft], tables: Tables) -> None:
        if not (root := batch[0]).path:
            # Any predictor's table gives the root's totals, and an exact one gives them exactly.
            root.totals = pooled(
                self._schema, tables.totals[0, self._schema.rows_of(int(tables.exact[0].argmax()))]
            )
            if self._schema.is_scale and not root.totals[-1] < _MAX_SQUARES:
                raise InputError(f"{self._schema.target.name!r} has values too large to square. Rescale it.")
            root.summary = self._schema.summary(root.totals.tolist())
            root.stop = self._stop(root)
        if not tables.exact.all():
            tables = calibrated(self._schema, tables, np.array([node.totals for node in batch]))
        groupings = Groupings(self._schema, self._settings, tables)
        for i, node in enumerate(batch):
            node.candidates, outcome = self._choose(groupings, i, node.path)
            if isinstance(outcome, str):
                node.stop = node.stop or outcome
                continue
            if node.stop:
                continue
            node.split, node.merges = outcome, groupings.merges(i, outcome.predictor)
            table = tables.totals[i, self._schema.rows_of(outcome.predictor)]
            self._branch(node, outcome.predictor, groupings.groups(i, outcome.predictor), table)

    def _choose(self, groupings: Groupings, node: int, path: Path) -> Choice:
        choice = self._method(groupings, node, path)
        if path or self._first is None:
            return choice
        forced = choice.candidates[self._first]
        return Choice(choice.candidates, "no_candidate" if forced.obstacle else forced)

    def _branch(
        self, node: _Draft, predictor: int, groups: Sequence[tuple[int, ...]], table: NDArray[np.float64]
    ) -> None:
        totals = [pooled(self._schema, table.take(group, axis=0)) for group in groups]
        sizes = [float(row[WEIGHT]) for row in totals]
        branches = conditions(predictor, self._schema.predictors[predictor], groups, sizes)
        for condition, row in zip(branches, totals, strict=True):
            child = _Draft((*node.path, condition), self._schema.summary(row.tolist()), row)
            child.stop = self._stop(child)
            node.children.append(child)

    def _stop(self, node: _Draft) -> Stop | None:
        summary = node.summary
        if summary.sd == 0 if self._schema.is_scale else sum(map(bool, summary.counts)) < 2:
            return "pure"
        if len(node.path) >= self._settings.max_depth:
            return "max_depth"
        return "min_parent" if summary.n < self._settings.min_parent * SIZE_SLACK else None
