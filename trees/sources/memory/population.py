"""Counting and sampling coded rows in memory."""

import mmap
from collections.abc import Sequence
from functools import cached_property
from timeit import repeat

import numpy as np
from numpy.typing import NDArray

from sampling.allocation import ample_chances, random_positions
from sampling.cube import Cube
from sampling.frame import CubePlan, SamplingCosts
from trees.counting.kernels.cells import draw_rows
from trees.counting.rows import Rows
from trees.counting.tables import Schema, Tables
from trees.growing.settings import Settings
from trees.sources.memory.cubes import MOST_DENSE_KEYS, cells_of, count_cube
from trees.sources.population import Drawn, ScanCost
from trees.tree.crossing import Crossed
from trees.tree.routes import Path

_TRIAL_ROWS = 1 << 19
# Up to this many rows, a pass that hashes each row's cell takes a few milliseconds.
_FEW_ROWS = 400_000


class MemoryPopulation:
    """A `Population` of coded rows in memory."""

    def __init__(
        self, rows: Rows, n_cases: int, dropped: Sequence[tuple[str, int]] = (), n_rounded: int = 0
    ) -> None:
        self.rows, self.n_cases, self.dropped, self.n_rounded = rows, n_cases, dropped, n_rounded
        self.scans = 0
        is_large = len(rows) > _FEW_ROWS
        self.sampling_costs = (
            SamplingCosts(False, most_keys=MOST_DENSE_KEYS) if is_large else SamplingCosts(True)
        )

    @property
    def schema(self) -> Schema:
        return self.rows.schema

    @cached_property
    def efficiency(self) -> float:
        return float(self.rows.weights.sum() / self.rows.squares.sum()) if len(self.rows.squares) else 1.0

    def count(self, paths: Sequence[Path]) -> Tables:
        self.scans += 1
        return self.rows.count(paths)

    def tables(self, paths: Sequence[Path], predictors: Sequence[int]) -> NDArray[np.float64]:
        return self.rows.tables(paths, predictors)

    def in_memory(self) -> Rows:
        self.scans += 1
        return self.rows

    def expect(self, settings: Settings) -> None:
        """Touch every page of mapped files, or the first tree would be charged for reading them."""
        if settings.rate and settings.full == "grow":
            for array in (*self.rows.codes, self.rows.classes, self.rows.values):
                array[:: mmap.PAGESIZE // array.itemsize].sum()

    def scan_cost(self) -> ScanCost:
        trial = self.rows.first(_TRIAL_ROWS)
        return ScanCost(
            min(repeat(lambda: trial.count([()]), number=1, repeat=3)) * len(self.rows) / len(trial)
        )

    def cross(self, left: Sequence[Path], right: Sequence[Path]) -> Crossed:
        self.scans += 1
        return self.rows.cross(left, right)

    def fourth_powers(self, paths: Sequence[Path], means: Sequence[float]) -> float:
        return self.rows.fourth_powers(paths, means)

    def random_rows(self, n_cases: int, random: np.random.Generator, *, then: int = 0) -> Rows:
        if len(self.rows.frequencies):
            everyone = np.zeros(len(self.rows), np.int32)
            return self._draw(everyone, np.array([self.n_cases]), np.array([n_cases]), random)[0]
        chosen = random_positions(self.n_cases, n_cases, random)
        if self.n_cases < len(self.rows):
            chosen = np.flatnonzero(self.rows.classes >= 0)[chosen]
        return self.rows.take(chosen, np.ones(n_cases, np.int64))

    def count_cube(self, plan: CubePlan) -> Cube:
        self.scans += 1
        return count_cube(self.rows, plan)

    def draw(
        self, plan: CubePlan, strata: Cube, wanted: NDArray[np.int64], random: np.random.Generator
    ) -> Drawn:
        self.scans += 1
        # Where every stratum is large, a slightly larger random sample holds enough of each.
        n_enough = int(ample_chances(strata.sizes, wanted).max() * self.n_cases)
        if n_enough < min(2 * wanted.sum(), self.n_cases / 2):
            surplus = MemoryPopulation(self.random_rows(n_enough, random), n_enough)
            if drawn := surplus.trimmed(cells_of(surplus.rows, plan, strata.keys), wanted, random):
                return drawn
        return self._draw(cells_of(self.rows, plan, strata.keys), strata.sizes, wanted, random)

    def trimmed(
        self, strata: NDArray[np.int32], wanted: NDArray[np.int64], random: np.random.Generator
    ) -> Drawn | None:
        """What is wanted from each stratum, given each row's; None if one has too few cases."""
        frequencies = self.rows.frequencies if len(self.rows.frequencies) else None
        sizes = np.bincount(strata, frequencies, len(wanted)).astype(np.int64)
        return None if (sizes < wanted).any() else self._draw(strata, sizes, wanted, random)

    def _draw(
        self,
        strata: NDArray[np.int32],
        sizes: NDArray[np.int64],
        wanted: NDArray[np.int64],
        random: np.random.Generator,
    ) -> Drawn:
        rows, repeats = np.empty((2, min(len(strata), wanted.sum())), np.int64)
        n = draw_rows(strata, self.rows.frequencies, sizes.copy(), wanted.copy(), random, rows, repeats)
        return self.rows.take(rows[:n], repeats[:n]), strata[rows[:n]]
