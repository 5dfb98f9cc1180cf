"""Counting and sampling coded rows that lie in a temporary file, a piece at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from timeit import timeit
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sampling.allocation import ample_chances
from sampling.cube import Cube
from sampling.frame import CubePlan
from trees.counting.pooling import pooled, pooled_by, pooled_pairs
from trees.counting.rows import Rows
from trees.counting.tables import Tables
from trees.growing.settings import Settings
from trees.sources.costs import CUBE_COSTS
from trees.sources.memory.cubes import cells_of, count_cube
from trees.sources.memory.population import MemoryPopulation
from trees.sources.population import Drawn, ScanCost
from trees.sources.sql.spool import Spool
from trees.tree.crossing import Crossed
from trees.tree.routes import Path

_ARRAYS = ("classes", "values", "frequencies", "weights", "squares")


class CodedPieces:
    """Rows of one schema, read back from a temporary file whenever they are gone through."""

    def __init__(self, pieces: Iterable[Rows]) -> None:
        self._spool, self._kept = Spool(), []
        self.weights = self.squares = 0.0
        for rows in pieces:
            self.schema = rows.schema
            self.weights, self.squares = self.weights + rows.weights.sum(), self.squares + rows.squares.sum()
            arrays = {name: getattr(rows, name) for name in ("codes", *_ARRAYS)}
            self._kept.append((self._spool.put(arrays), rows.origin))

    def __iter__(self) -> Iterator[Rows]:
        return (Rows(self.schema, **self._spool.get(place), origin=origin) for place, origin in self._kept)


class SpooledPopulation:
    """A `Population` whose rows one pass has brought from their database."""

    # Its samples are planned as those that are drawn in the database, for which they may stand in.
    sampling_costs = CUBE_COSTS

    def __init__(
        self, pieces: CodedPieces, n_cases: int, dropped: Sequence[tuple[str, int]], n_rounded: int
    ) -> None:
        self.pieces, self.schema = pieces, pieces.schema
        self.n_cases, self.dropped, self.n_rounded = n_cases, dropped, n_rounded
        self.efficiency = float(pieces.weights / pieces.squares) if pieces.squares else 1.0
        self.scans = 0  # going through the file is no pass over the database
        self.fetching = 0.0  # the seconds that the one pass took, which any tree grown here has needed

    def count(self, paths: Sequence[Path]) -> Tables:
        totals = self._pooled(piece.count(paths).totals for piece in self.pieces)
        return Tables(totals, np.ones((len(paths), len(self.schema.predictors)), bool))

    def tables(self, paths: Sequence[Path], predictors: Sequence[int]) -> NDArray[np.float64]:
        return self._pooled(piece.tables(paths, predictors) for piece in self.pieces)

    def in_memory(self) -> Rows:
        return stacked(list(self.pieces))

    def expect(self, settings: Settings) -> None:
        pass

    def scan_cost(self) -> ScanCost:
        once = self.fetching + timeit(lambda: self.count([()]), number=1)
        return ScanCost(once, once)

    def cross(self, left: Sequence[Path], right: Sequence[Path]) -> Crossed:
        parts = (piece.cross(left, right) for piece in self.pieces)
        return reduce(lambda so_far, part: pooled_pairs(self.schema, [so_far, part]), parts)

    def fourth_powers(self, paths: Sequence[Path], means: Sequence[float]) -> float:
        return sum(piece.fourth_powers(paths, means) for piece in self.pieces)

    def random_rows(self, n_cases: int, random: np.random.Generator, *, then: int = 0) -> Rows:
        sizes, wanted = np.array([self.n_cases]), np.array([n_cases])
        return self._drawn(lambda rows: np.minimum(rows.classes, 0).astype(np.int32), sizes, wanted, random)[
            0
        ]

    def count_cube(self, plan: CubePlan) -> Cube:
        return cube_of(self.pieces, plan)

    def draw(
        self, plan: CubePlan, strata: Cube, wanted: NDArray[np.int64], random: np.random.Generator
    ) -> Drawn:
        return self._drawn(lambda rows: cells_of(rows, plan, strata.keys), strata.sizes, wanted, random)

    def _drawn(
        self,
        strata_of: Callable[[Rows], NDArray[np.int32]],
        sizes: NDArray[np.int64],
        wanted: NDArray[np.int64],
        random: np.random.Generator,
    ) -> Drawn:
        """A random filter takes somewhat more than is wanted, and the surplus is dropped."""
        chances = np.append(ample_chances(sizes, wanted), 0)  # the last is for rows that take no part
        while True:
            taken, strata, n_cases = [], [], 0
            for rows in self.pieces:
                own = strata_of(rows)
                if len(rows.frequencies):
                    repeats = random.binomial(rows.frequencies.astype(np.int64), chances[own])
                else:
                    repeats = (random.random(len(rows)) < chances[own]).astype(np.int64)
                if len(passed := np.flatnonzero(repeats)):
                    taken.append(rows.take(passed, repeats[passed]))
                    strata.append(own[passed])
                    n_cases += int(repeats.sum())
            surplus = MemoryPopulation(stacked(taken), n_cases) if taken else None
            if surplus and (drawn := surplus.trimmed(np.concatenate(strata), wanted, random)):
                return drawn

    def _pooled(self, parts: Iterable[NDArray[np.float64]]) -> NDArray[np.float64]:
        return reduce(lambda so_far, part: pooled(self.schema, [so_far, part]), parts)


def cube_of(pieces: Iterable[Rows], plan: CubePlan) -> Cube:
    cube = None
    for rows in pieces:
        own = count_cube(rows, plan)
        if cube is not None:
            keys, cells = np.unique(np.append(cube.keys, own.keys), return_inverse=True)
            sizes = np.bincount(cells, np.append(cube.sizes, own.sizes)).astype(np.int64)
            totals = pooled_by(rows.schema, np.vstack([cube.totals, own.totals]), cells, len(keys))
            own = Cube(plan.layout, keys, sizes, totals)
        cube = own
    assert cube is not None
    return cube


def stacked(pieces: Sequence[Rows]) -> Rows:
    """One after another."""
    # Only these are kept, and not the pieces' codes.
    origins = [(rows.origin, rows.positions if len(rows.positions) else None) for rows in pieces]

    def origin(predictor: int, positions: NDArray[np.int64] | None) -> NDArray[np.float64]:
        numbers = np.concatenate([find(predictor, own) for find, own in origins if find])
        return numbers if positions is None else numbers[positions]

    codes = [np.concatenate(parts) for parts in zip(*(rows.codes for rows in pieces), strict=True)]
    arrays: dict[str, Any] = {
        name: np.concatenate([getattr(rows, name) for rows in pieces]) for name in _ARRAYS
    }
    return Rows(pieces[0].schema, codes, origin=origin, **arrays)
