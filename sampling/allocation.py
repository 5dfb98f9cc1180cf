"""How many cases each design draws from each cell."""

import math

import numpy as np
from numpy.typing import NDArray

from sampling.cube import Cube

# How often a random filter may fall short in some cell, and has to run again.
_SHORTFALL = 0.02


def rounded_share(rate: float, sizes: NDArray[np.int64] | int) -> NDArray[np.int64]:
    """The paper's allocation: rate x size, rounded half up."""
    # In floating point 0.29 x 50 falls just short of 14.5.
    return np.asarray(np.floor(rate * np.asarray(sizes) * (1 + 1e-15) + 0.5), np.int64)


def one_each_then_proportional(
    sizes: NDArray[np.int64], total: int, random: np.random.Generator
) -> NDArray[np.int64]:
    """The balanced allocation: exactly `total`, which must be at least the number of cells."""
    spare = np.cumsum(sizes - 1)
    n_left = total - len(sizes)
    # Carrying the fractions from cell to cell, from a random start, is unbiased and sums exactly.
    edges = np.floor(spare * (n_left / max(1, spare[-1])) + random.random()).astype(np.int64).clip(max=n_left)
    edges[-1] = n_left
    return 1 + np.diff(edges, prepend=0)


def fitting_depths(cube: Cube, max_cells: int, fewest: int) -> list[int]:
    """How many columns each branch can keep, a column at a time in turn, with at most `max_cells` in all."""
    if len(cube) <= max_cells:
        return [len(branch) for branch in cube.layout.branches]
    if not max_cells:
        return [fewest] * len(cube.layout.branches)
    counts = cube.cells_by_depth
    depths = [fewest] * len(counts)
    n_cells = sum(branch[fewest - 1] for branch in counts)
    for depth in range(fewest, max(map(len, counts))):
        for i, branch in enumerate(counts):
            if depths[i] == depth < len(branch) and n_cells + branch[depth] - branch[depth - 1] <= max_cells:
                n_cells += branch[depth] - branch[depth - 1]
                depths[i] += 1
    return depths


def ample_chances(sizes: NDArray[np.int64], wanted: NDArray[np.int64]) -> NDArray[np.float64]:
    """For each cell, a chance of taking each case that gives enough, by Chernoff's bound."""
    margin = math.log(len(sizes) / _SHORTFALL)
    expected = wanted + margin + np.sqrt(margin * (margin + 2 * wanted))
    return np.where(wanted > 0, np.minimum(1, expected / sizes), 0.0)


def random_positions(n_items: int, n_wanted: int, random: np.random.Generator) -> NDArray[np.int64]:
    """A simple random sample of `range(n_items)`, rising, in a time that depends only on its own size."""
    (chance,) = ample_chances(np.array([n_items]), np.array([n_wanted]))
    if chance > 0.5:
        return np.sort(random.choice(n_items, n_wanted, replace=False, shuffle=False))
    # A random filter leaves gaps of geometric length. It runs well past the end; its surplus is dropped.
    while True:
        n_gaps = int(chance * n_items + 6 * math.sqrt(chance * n_items))
        gaps = (random.standard_exponential(n_gaps) / -math.log1p(-chance)).astype(np.int64) + 1
        positions = gaps.cumsum() - 1
        n_found = int(positions.searchsorted(n_items))
        if n_wanted <= n_found < n_gaps:
            return np.delete(positions[:n_found], random.choice(n_found, n_found - n_wanted, replace=False))
