"""The count tables that a sample can give exactly: from its cube's cells, or from fetched columns."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from sampling.cube import Cube
from trees.counting.codes import code_type
from trees.counting.rows import Rows
from trees.counting.tables import Schema
from trees.tree.routes import Condition, Path
from trees.tree.summary import MEAN, SPREAD, SQUARES, WEIGHT

_LEVELS_KEPT = 16


class ExactTables(Protocol):
    def predictors(self, path: Path) -> frozenset[int]:
        """Those whose tables it has in a node, if the node's path uses no others."""

    def tables(self, paths: Sequence[Path], predictors: Sequence[int]) -> NDArray[np.float64]:
        """As `Rows.tables`."""


class Fetched:
    """Predictors of which every row is at hand. They answer all that a cube of them would, and more."""

    def __init__(self, predictors: Sequence[int], tables: Callable[..., NDArray[np.float64]]) -> None:
        # Checking the estimates asks for the same nodes again, so the last answers are kept.
        self._predictors, self._tables = frozenset(predictors), lru_cache(_LEVELS_KEPT)(tables)

    def predictors(self, path: Path) -> frozenset[int]:
        return self._predictors

    def tables(self, paths: Sequence[Path], predictors: Sequence[int]) -> NDArray[np.float64]:
        return self._tables(tuple(paths), tuple(predictors))


class Cells:
    """A cube that holds the target. `branches` are the paths to its branches."""

    def __init__(self, schema: Schema, cube: Cube, branches: Sequence[Path]) -> None:
        self._schema, self._cube, self._branches = schema, cube, branches
        self._parting = {step.predictor for branch in branches for step in branch}
        self._shared: dict[tuple[Condition, ...], frozenset[int]] = {}

    def predictors(self, path: Path) -> frozenset[int]:
        """Those of every branch that the node has rows in."""
        steps = tuple(step for step in path if step.predictor in self._parting)
        if steps not in self._shared:
            columns = zip(self._cube.layout.branches, self._branches, strict=True)
            touched = (frozenset(own) for own, branch in columns if not _are_apart(steps, branch))
            self._shared[steps] = frozenset.intersection(*touched) - {len(self._schema.predictors)}
        return self._shared[steps]

    def tables(self, paths: Sequence[Path], predictors: Sequence[int]) -> NDArray[np.float64]:
        return self.rows.tables(paths, predictors)

    @cached_property
    def rows(self) -> Rows:
        """The cells, as rows that each stand for many. A branch has slot 0 in a column that it lacks."""
        schema, layout, totals = self._schema, self._cube.layout, self._cube.totals
        zeros, start = np.zeros(len(totals), np.int8), 0
        slots = {i: zeros.astype(code_type(layout.n_slots[i])) for i in layout.columns}
        for branch, keys in enumerate(layout.by_branch(self._cube.keys)):
            for column, found in layout.slots(branch, keys):
                slots[column][start : start + len(keys)] = found
            start += len(keys)
        # The kernels read a column's last slot as MISSING, so slots serve as codes.
        *codes, classes = [slots.get(column, zeros) for column in range(len(layout.n_slots))]
        weights, squares = totals[:, WEIGHT].copy(), totals[:, SQUARES].copy()
        if not schema.is_scale:
            return Rows(schema, codes, classes, weights=weights, squares=squares)
        means, variances = totals[:, MEAN].copy(), totals[:, SPREAD] / weights
        return Rows(schema, codes, zeros, means, weights=weights, squares=squares, variances=variances)


def _are_apart(one: Path, other: Path) -> bool:
    return any(
        a.predictor == b.predictor and {*a.codes, *a.unseen}.isdisjoint((*b.codes, *b.unseen))
        for a in one
        for b in other
    )
