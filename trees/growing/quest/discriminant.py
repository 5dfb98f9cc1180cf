"""Where QUEST cuts the predictor that it has chosen: by quadratic discriminant analysis."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trees.growing.quest.kernels.sums import CENTRE, SIZE, SQUARED
from trees.tree.summary import NOISE

Floats = NDArray[np.float64]


class _Superclass(NamedTuple):
    """Classes whose means are near, taken as one."""

    mean: float
    variance: float
    mass: float


def coordinates(table: Floats) -> Floats:
    """A number for each category (CRIMCOORD), from a table of category by class without empty rows."""
    table = table[:, table.any(axis=0)]
    sizes = table.sum(axis=1)
    expected = np.outer(sizes, table.sum(axis=0) / sizes.sum())
    vectors, strengths, _ = np.linalg.svd((table - expected) / np.sqrt(expected), full_matrices=False)
    values = vectors[:, 0] / np.sqrt(sizes) if strengths[0] > NOISE else np.arange(len(table), dtype=float)
    # Rounded, so that categories with the same shares get the same number.
    rounded: Floats = (values / values[np.abs(values).argmax()]).round(10)
    return rounded


def moments_of(values: Floats, table: Floats) -> Floats:
    """As `class_moments` gives for a node whose categories are worth these values."""
    moments = np.zeros((table.shape[1], 4))
    for sums, sizes in zip(moments, table.T, strict=True):
        if sizes.any():
            start = values[sizes.argmax()]
            mean = start + np.average(values - start, weights=sizes)
            sums[[SIZE, CENTRE, SQUARED]] = sizes.sum(), mean, sizes @ (values - mean) ** 2
    return moments


def threshold(moments: Floats, masses: Floats, lowest: float, highest: float) -> float:
    """From each class's moments, and the mass of one of its rows. It leaves a value on each side."""
    masses, moments = masses[moments[:, SIZE] > 0], moments[moments[:, SIZE] > 0]
    is_high = _two_means(moments[:, CENTRE], moments[:, SIZE])
    a, b = (_pooled(moments[chosen], masses[chosen]) for chosen in (~is_high, is_high))
    middle = a.mean / 2 + b.mean / 2
    if a.variance and b.variance:
        cut = middle + _crossing(a, b)
    else:
        point, other = (b.mean, a.mean) if a.variance else (a.mean, b.mean)
        cut = point + math.copysign(NOISE * (abs(point) or abs(other)), other - point)
    return next(each for each in (cut, middle, lowest) if lowest <= each < highest)


def _two_means(means: Floats, sizes: Floats) -> NDArray[np.bool_]:
    """Which classes are in the upper of two groups. Each counts once, whatever its size."""
    low, high = means.min(), means.max()
    if high - low <= NOISE * abs(high):
        return np.array([i != sizes.argmax() for i in range(len(means))])
    places = (means - low) / (high - low)
    is_high: NDArray[np.bool_] = places > 0.5 + NOISE
    moves = np.eye(len(means), dtype=bool)
    while True:
        trials = np.vstack([is_high, is_high ^ moves])
        # The sum of squares within the groups falls as this rises.
        between = sum((side @ places) ** 2 / side.sum(axis=1).clip(1) for side in (trials, ~trials))
        best = int(np.argmax(between >= np.max(between) - NOISE))
        if best == 0:
            return is_high
        is_high = trials[best]


def _pooled(moments: Floats, masses: Floats) -> _Superclass:
    sizes, means = moments[:, SIZE], moments[:, CENTRE]
    n, mean = sizes.sum(), means[0] + np.average(means - means[0], weights=sizes)
    squares = moments[:, SQUARED].sum() + sizes @ (means - mean) ** 2
    return _Superclass(float(mean), float(squares / (n - 1)) if n > 1 else 0.0, float(sizes @ masses))


def _crossing(a: _Superclass, b: _Superclass) -> float:
    """Where the two normal curves cross nearest the middle of their means, from there; 0 if they do not."""
    unit = a.variance + b.variance  # in which products of variances can neither overflow nor vanish
    va, vb, half = a.variance / unit, b.variance / unit, (b.mean - a.mean) / 2 / math.sqrt(unit)
    if not va * vb:
        return 0.0
    square, linear = va - vb, -2 * half
    constant = half**2 * square + va * vb * (2 * math.log(a.mass / b.mass) + math.log(vb / va))
    discriminant = linear**2 - 4 * square * constant
    if discriminant < 0 or not (linear or discriminant):
        return 0.0
    if not linear:
        return -math.sqrt(-constant / square * unit)
    # This form of the smaller root also holds when the variances are equal.
    return -2 * constant / (linear + math.copysign(math.sqrt(discriminant), linear)) * math.sqrt(unit)
