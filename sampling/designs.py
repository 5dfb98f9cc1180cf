"""How many cases each design draws from each cell."""

import numpy as np
from numpy.typing import NDArray

from sampling.cube import Cube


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
    counts = cube.cells_by_depth()
    depths = [fewest] * len(counts)
    n_cells = sum(branch[fewest - 1] for branch in counts)
    for depth in range(fewest, max(map(len, counts))):
        for i, branch in enumerate(counts):
            if depths[i] == depth < len(branch) and n_cells + branch[depth] - branch[depth - 1] <= max_cells:
                n_cells += branch[depth] - branch[depth - 1]
                depths[i] += 1
    return depths
