"""Growing the full tree with a sampled tree as a guide, in fewer scans.

The grower runs as usual on true tables, so the tree is the full tree whatever the guide says. But a scan
counts every node that the guide expects, not just one level, and only a wrong guess costs another.
The idea is that of BOAT (Gehrke and others, SIGMOD 1999).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trees.counting.pooling import pooled
from trees.counting.tables import Counter, Tables
from trees.growing.grower import Grower, most_nodes_at_once
from trees.tree.nodes import Node
from trees.tree.routes import Condition, Path
from trees.tree.summary import WEIGHT


class _Counted(NamedTuple):
    totals: NDArray[np.float64]  # the node's true tables
    children: Sequence[tuple[Condition, "_Counted"]] = ()  # as guessed


class GuidedCounter:
    """A counter of the full data that counts ahead, wherever the guide expects the tree to go."""

    def __init__(self, full: Counter, sample: Counter, guide: Node, grower: Grower, max_depth: int) -> None:
        """`guide` was grown on `sample`. `grower` is the one that will ask for the tables."""
        self.schema = full.schema
        self._full, self._sample, self._guide, self._grower = full, sample, guide, grower
        self._last_counted = max_depth - 1
        self._answered: dict[Path, _Counted] = {}

    def count(self, paths: Sequence[Path]) -> Tables:
        found = {path: counted for path in paths if path and (counted := self._foreseen(path))}
        if others := [path for path in paths if path not in found]:
            found |= zip(others, self._scan(self._guess(others)), strict=True)
        self._answered |= found
        totals = np.array([found[path].totals for path in paths])
        return Tables(totals, np.ones((len(paths), len(self.schema.predictors)), bool))

    def _table(self, path: Path) -> NDArray[np.float64]:
        """The true table of the predictor that leads to this node, in its parent."""
        return self._answered[path[:-1]].totals[self.schema.rows_of(path[-1].predictor)]

    def _foreseen(self, path: Path) -> _Counted | None:
        """The node, if its rows are just those of one or more guessed nodes."""
        condition, has_rows = path[-1], self._table(path)[:, WEIGHT] > 0
        parts = []
        for guessed, counted in self._answered[path[:-1]].children:
            if guessed.predictor != condition.predictor:
                return None
            codes = {code for code in (*guessed.codes, *guessed.unseen) if has_rows[code]}
            if not codes.isdisjoint(condition.codes):
                if not codes.issubset(condition.codes):
                    return None
                parts.append(counted)
        if len(parts) > 1:
            return _Counted(pooled(self.schema, [part.totals for part in parts]))
        return parts[0] if parts else None

    def _guess(self, paths: Sequence[Path]) -> Sequence[Node]:
        if not paths[0]:
            return [self._guide]
        starts = [
            (path, pooled(self.schema, self._table(path).take(path[-1].codes, axis=0))) for path in paths
        ]
        return self._grower.grow_below(starts, self._sample, self._last_counted - len(paths[0]))

    def _scan(self, guesses: Sequence[Node]) -> list[_Counted]:
        """Counts the deepest guessed nodes, and sums them into those above."""
        frontier, depth = list(guesses), guesses[0].depth
        while depth < self._last_counted:
            deeper = [child for node in frontier for child in node.children or (node,)]
            if len(deeper) > most_nodes_at_once(self.schema):
                break
            frontier, depth = deeper, depth + 1
        paths = [node.path for node in frontier]
        tables = dict(zip(paths, self._full.count(paths).totals, strict=True))

        def summed(node: Node) -> _Counted:
            if node.path in tables:
                return _Counted(tables[node.path])
            children = [(child.path[-1], summed(child)) for child in node.children]
            return _Counted(pooled(self.schema, [counted.totals for _, counted in children]), children)

        return [summed(guess) for guess in guesses]
