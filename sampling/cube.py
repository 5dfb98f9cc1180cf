"""Cubes: the non-empty combinations of some columns' slots, and the cases in each."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

_KEY_LIMIT = 2**62
# Combines cells' totals, given each one's group and the number of groups.
Pool = Callable[[NDArray[np.float64], NDArray[np.int64], int], NDArray[np.float64]]


def packed(n_slots: Sequence[int], most_cells: float) -> tuple[tuple[int, ...], ...]:
    """The columns in runs of neighbours, each with at most `most_cells` combinations, or a single column."""
    runs: list[list[int]] = []
    n_cells = math.inf
    for column, size in enumerate(n_slots):
        if n_cells * size > most_cells:
            runs.append([])
            n_cells = 1
        runs[-1].append(column)
        n_cells *= size
    return tuple(map(tuple, runs))


@dataclass(frozen=True)
class Layout:
    """Numbers the cells of a cube, whose columns may differ from one branch of the data to the next.

    A row's key is its branch's start, plus its slot in each column times that column's stride.
    """

    n_slots: tuple[int, ...]  # of every column in the data
    branches: tuple[tuple[int, ...], ...]  # the columns of each, the first to be summed away last

    @cached_property
    def columns(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(column for branch in self.branches for column in branch))

    @cached_property
    def _sizes(self) -> list[int]:
        return [math.prod(self.n_slots[column] for column in branch) for branch in self.branches]

    @property
    def n_keys(self) -> int:
        return sum(self._sizes)

    @property
    def is_decodable(self) -> bool:
        return self.n_keys < _KEY_LIMIT

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        if not self.is_decodable:
            return np.arange(len(self.branches), dtype=np.int64)
        return np.cumsum([0, *self._sizes[:-1]], dtype=np.int64)

    @cached_property
    def strides(self) -> NDArray[np.int64]:
        """(n_columns in the data, n_branches); 0 where a branch does without the column."""
        strides = np.zeros((len(self.n_slots), len(self.branches)), np.int64)
        # With more cells than integers, keys are hashes: two cells share one about once in 10^15 pairs.
        hashes = np.random.default_rng(0).integers(1, _KEY_LIMIT // sum(self.n_slots), strides.shape)
        for i, branch in enumerate(self.branches):
            stride = 1
            for column in reversed(branch):
                strides[column, i] = stride if self.is_decodable else hashes[column, i]
                stride *= self.n_slots[column]
        return strides

    def branch_of(self, keys: NDArray[np.int64]) -> NDArray[np.int64]:
        return self.starts.searchsorted(keys, side="right") - 1

    def slots(self, branch: int, keys: NDArray[np.int64]) -> Iterator[tuple[int, NDArray[np.int64]]]:
        """Each of a branch's columns, with the slots in it of the keys that `by_branch` gives it."""
        for column in reversed(self.branches[branch]):
            # Dividing by one number is many times quicker than a remainder.
            coarser = keys // self.n_slots[column]
            yield column, keys - coarser * self.n_slots[column]
            keys = coarser

    def by_branch(self, keys: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        """Rising keys, parted among the branches and counted from each one's start."""
        parts = np.split(keys, keys.searchsorted(self.starts[1:]))
        return [part - start for part, start in zip(parts, self.starts, strict=True)]


@dataclass(frozen=True)
class Cube:
    """The full data counted by cell: the cells that have rows, with their sizes and totals."""

    layout: Layout
    keys: NDArray[np.int64]  # rising
    sizes: NDArray[np.int64]  # the cases in each cell
    totals: NDArray[np.float64]  # (n_cells, any): whatever else sums up a cell's rows

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def cells_by_depth(self) -> list[list[int]]:
        """For each branch, the cells it would have with its first 1, 2, ... columns only."""
        counts = []
        for i, keys in enumerate(self.layout.by_branch(self.keys)):
            coarse = (keys // stride for stride in self.layout.strides[self.layout.branches[i], i].tolist())
            counts.append([int(np.count_nonzero(part[1:] != part[:-1])) + bool(len(keys)) for part in coarse])
        return counts

    def rolled_up(self, depths: Sequence[int], pool: Pool) -> Self:
        """The cube with each branch's first `depths` columns only."""
        branches = tuple(branch[:depth] for branch, depth in zip(self.layout.branches, depths, strict=True))
        if branches == self.layout.branches:
            return self
        layout = Layout(self.layout.n_slots, branches)
        keys = np.concatenate(
            [
                layout.starts[i] + keys // self.layout.strides[branches[i][-1], i]
                for i, keys in enumerate(self.layout.by_branch(self.keys))
            ]
        )
        is_first = np.diff(keys, prepend=-1) > 0
        firsts = np.flatnonzero(is_first)
        totals = pool(self.totals, is_first.cumsum() - 1, len(firsts))
        return type(self)(layout, keys[firsts], np.add.reduceat(self.sizes, firsts), totals)
