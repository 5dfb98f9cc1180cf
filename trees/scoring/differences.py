"""Whether a segment differs from all other rows by more than chance. Sizes are effective bases."""

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Floats = NDArray[np.float64]

# With fewer rows expected in a cell, the normal curve is too thin in the far tail that many tests need.
_FEW_EXPECTED = 50
_N_TERMS = 100  # with so few expected, the rest of a tail is below the rounding
# Beyond this many rows, the exact test loses its digits.
_MOST_EXACT = 10**9


def share_p(own: Floats, n_own: Floats, rest: Floats, n_rest: Floats) -> Floats:
    """The pooled z test of two shares or, for small counts, Fisher's with its smaller tail doubled."""
    own, n_own, rest, n_rest = np.broadcast_arrays(own, n_own, rest, n_rest)
    pooled = (own * n_own + rest * n_rest) / (n_own + n_rest)
    error = np.sqrt(pooled * (1 - pooled) * (1 / n_own + 1 / n_rest))
    p: Floats = 2 * stats.norm.sf(np.abs(own - rest) / np.where(error > 0, error, np.nan))
    expected = np.minimum(n_own, n_rest) * np.minimum(pooled, 1 - pooled)
    few = ~np.isnan(p) & (expected < _FEW_EXPECTED) & (n_own + n_rest < _MOST_EXACT)
    a, b = (np.rint(size[few]) for size in (n_own, n_rest))
    hits, others = np.rint(own[few] * a), np.rint(rest[few] * b)
    p[few] = np.minimum(1, 2 * _fisher_tail(hits, a - hits, others, b - others))
    return p


def _fisher_tail(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """The smaller tail of the table [[a, b], [c, d]], term by term: scipy's takes milliseconds for each."""
    a, b, c, d = np.where(a * d >= b * c, (a, b, c, d), (b, a, d, c))
    term: Floats = np.exp(stats.hypergeom.logpmf(a, a + b + c + d, a + c, a + b))
    tail = term.copy()
    for step in range(_N_TERMS):
        term *= (b - step) * (c - step) / ((a + step + 1) * (d + step + 1))
        tail += term
    return tail


def mean_p(gap: Floats, own: Floats, n_own: Floats, rest: Floats, n_rest: Floats, overall: float) -> Floats:
    """A t test, given the variances of the segment, the rest and all rows.

    A small segment easily misses a long tail, and so seems both low and sure. The error is therefore Welch's
    or that of the overall variance, whichever is larger.
    """
    degrees = np.minimum(n_own, n_rest) - 1
    welch = own / (n_own - 1) + rest / (n_rest - 1)
    error = np.sqrt(np.maximum(welch, overall * (1 / n_own + 1 / n_rest)))
    can_test = (degrees >= 1 - 1e-9) & (error > 0)
    p: Floats = 2 * stats.t.sf(np.abs(gap) / np.where(can_test, error, np.nan), np.maximum(degrees, 1))
    return p


def holm(p: Floats) -> Floats:
    """Adjusted for the number of tests. NaN stands for no test."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return adjusted
