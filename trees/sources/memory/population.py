"""Counting and sampling coded rows in memory."""

from collections.abc import Sequence
from functools import cached_property, reduce
from timeit import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sampling.cube import Cube
from trees.chaid.kernels.cells import cell_keys, draw_rows, total_cells
from trees.chaid.kernels.counting import Measures
from trees.chaid.kernels.rows import column_addresses
from trees.chaid.kernels.threads import over_ranges
from trees.chaid.routing import router_for
from trees.chaid.rows import Rows
from trees.chaid.tables import PAYLOAD, WEIGHT, Schema, Tables
from trees.chaid.tree import Path
from trees.sources.memory.encoding import binned
from trees.sources.population import CubePlan, SamplingCosts, ScanCost

# Rows whose keys are held at once.
_PIECE = 1 << 16
# A cube with no more keys than rows, or than this, has a counter for every key. A larger one is sorted.
_MIN_DENSE = 1 << 16
_TRIAL_ROWS = 1 << 19
_NONE = np.empty(0)


class MemoryPopulation:
    sampling_costs = SamplingCosts(rows_per_stratum=5, most_columns=64)

    def __init__(self, rows: Rows, n_cases: int, dropped: Sequence[tuple[str, int]], n_rounded: int) -> None:
        self.rows, self.n_cases, self.dropped, self.n_rounded = rows, n_cases, dropped, n_rounded
        self.scans = 0
        # Of the cube last counted: each row's bin, and each bin's cell, -1 for rows that take no part.
        self._bins = self._cells = np.empty(0, np.int32)

    @property
    def schema(self) -> Schema:
        return self.rows.schema

    @cached_property
    def efficiency(self) -> float:
        return float(self.rows.weights.sum() / self.rows.squares.sum()) if len(self.rows.squares) else 1.0

    def count(self, paths: Sequence[Path]) -> Tables:
        self.scans += 1
        return self.rows.count(paths)

    def scan_cost(self) -> ScanCost:
        trial = self.rows.first(_TRIAL_ROWS)
        return ScanCost(
            min(repeat(lambda: trial.count([()]), number=1, repeat=3)) * len(self.rows) / len(trial)
        )

    def cross(self, left: Sequence[Path], right: Sequence[Path]) -> NDArray[np.float64]:
        self.scans += 1
        return self.rows.cross(left, right)

    def fourth_powers(self, paths: Sequence[Path], means: Sequence[float]) -> float:
        return self.rows.fourth_powers(paths, means)

    def random_rows(self, n_cases: int, random: np.random.Generator, *, then: int = 0) -> Rows:
        if len(self.rows.frequencies):
            everyone = np.zeros(len(self.rows), np.int32)
            return self.draw_from(
                everyone, everyone[:1], np.array([self.n_cases]), np.array([n_cases]), random
            )[0]
        chosen = np.sort(random.choice(self.n_cases, n_cases, replace=False, shuffle=False))
        if self.n_cases < len(self.rows):
            chosen = np.flatnonzero(self.rows.classes >= 0)[chosen]
        return self.rows.take(chosen, np.ones(n_cases, np.int64))

    def count_cube(self, plan: CubePlan) -> Cube:
        self.scans += 1
        rows, n_keys = self.rows, plan.layout.n_keys
        is_dense = n_keys <= max(_MIN_DENSE, min(len(rows), 1 << 30))
        keys = self.cell_keys(plan, np.int32 if is_dense else np.int64, no_part=n_keys if is_dense else -1)
        if is_dense:
            self._bins, bin_keys = keys, np.append(np.arange(n_keys), -1)
        else:
            bin_keys, bins = np.unique(keys, return_inverse=True)
            self._bins = bins.astype(np.int32)
        totals = self._total(len(bin_keys), rows.measures)
        sizes = totals
        if len(rows.weights):
            sizes = self._total(
                len(bin_keys), Measures(rows.frequencies, rows.frequencies, _NONE, _NONE, 0.0)
            )
        filled = np.flatnonzero((sizes[:, WEIGHT] > 0) & (bin_keys >= 0))
        self._cells = np.full(len(bin_keys), -1, np.int32)
        self._cells[filled] = np.arange(len(filled))
        totals = totals[filled].repeat(PAYLOAD, axis=1) if totals.shape[1] == 1 else totals[filled]
        return Cube(plan.layout, bin_keys[filled], sizes[filled, WEIGHT].astype(np.int64), totals)

    def draw(
        self, strata: Cube, of_cell: NDArray[np.int32], wanted: NDArray[np.int64], random: np.random.Generator
    ) -> tuple[Rows, NDArray[np.int32]]:
        self.scans += 1
        by_bin = np.append(of_cell, np.int32(-1))[self._cells]
        sample, positions = self.draw_from(self._bins, by_bin, strata.sizes, wanted, random)
        return sample, by_bin[self._bins[positions]]

    def draw_from(
        self,
        bins: NDArray[np.int32],
        strata: NDArray[np.int32],
        sizes: NDArray[np.int64],
        wanted: NDArray[np.int64],
        random: np.random.Generator,
    ) -> tuple[Rows, NDArray[np.int64]]:
        """The sample, and its rows' positions. `strata` gives the stratum of each of the rows' `bins`."""
        positions, repeats = np.empty((2, min(len(bins), wanted.sum())), np.int64)
        n = draw_rows(
            bins, strata, self.rows.frequencies, sizes.copy(), wanted.copy(), random, positions, repeats
        )
        return self.rows.take(positions[:n], repeats[:n]), positions[:n]

    def cell_keys(
        self, plan: CubePlan, dtype: type[np.int32 | np.int64] = np.int64, no_part: int = -1
    ) -> NDArray[Any]:
        """Each row's key in the layout."""
        rows, layout = self.rows, plan.layout
        target = binned(rows.values, plan.target_cuts) if self.schema.is_scale else rows.classes
        columns = column_addresses([*rows.codes, target], [n - 1 for n in layout.n_slots])
        used = list(layout.columns)
        router = router_for(plan.paths, columns)
        columns, strides, starts = columns[used], layout.strides[used], layout.starts[None]
        keys = np.empty(len(rows), dtype)

        def work(start: int, stop: int) -> None:
            buffer = np.empty(_PIECE, np.int64)
            for low in range(start, stop, _PIECE):
                piece = slice(low, min(low + _PIECE, stop))
                cell_keys(columns, strides, starts, router, low, buffer[: piece.stop - low])
                keys[piece] = buffer[: piece.stop - low]
                if len(rows.frequencies) or self.n_cases < len(rows):
                    keys[piece][rows.classes[piece] < 0] = no_part

        over_ranges(work, len(rows), len(used))
        return keys

    def _total(self, n_bins: int, measures: Measures) -> NDArray[np.float64]:
        def work(start: int, stop: int) -> NDArray[np.float64]:
            totals = np.zeros((n_bins, measures.width))
            total_cells(self._bins[start:stop], measures, start, totals)
            return totals

        return reduce(np.add, over_ranges(work, len(self._bins), 1))
