"""Which segments have really moved since training: beyond chance, and by enough to matter."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from trees.scoring.scored import Scored
from trees.tree.summary import Summary

ALPHA = 0.05  # the chance of any false flag in one scored table
# Enough to matter: odds that change by this factor, as from 4% to 5% or from 50% to 56%.
LEAST_ODDS_RATIO = 1.25
LEAST_SHARE_CHANGE = 0.01  # and of a share, a hundredth of all rows
LEAST_MEAN_CHANGE = 0.2  # in standard deviations of the target in training
_MANY_EXPECTED = 50  # rows in each cell, from which chi-square stands in for the exact test


class Change(NamedTuple):
    """One figure of one segment, in training and in a scored table."""

    then: float
    now: float
    has_moved: bool


class Moves(NamedTuple):
    """By leaf. A rate is the class of interest's share, or a mean; a leaf without a known target has none."""

    shares: dict[int, Change]
    rates: dict[int, Change]

    @property
    def moved(self) -> list[int]:
        flagged = {leaf for changes in self for leaf, change in changes.items() if change.has_moved}
        return sorted(flagged)


def moves(scored: Scored, focus: int | None) -> Moves:
    tree, segments = scored.tree, scored.assessment.segments if scored.assessment else ()
    alpha = ALPHA / (len(tree.leaves) + len(segments))  # Bonferroni's, over all the tests that are made
    leaves = tree.leaf_summaries
    bases = (
        _share_bases(
            dict(
                zip(
                    tree.leaf_ids, zip(leaves.n.tolist(), leaves.effective.tolist(), strict=True), strict=True
                )
            )
        ),
        _share_bases({leaf: (n, scored.effective.get(leaf, n)) for leaf, n in scored.sizes.items()}),
    )
    shares = {}
    for leaf, (then, now) in scored.shares.items():
        is_large = abs(now - then) >= LEAST_SHARE_CHANGE and _odds_differ(then, now)
        has_moved = is_large and proportions_p(then, bases[0](leaf), now, bases[1](leaf), alpha) < alpha
        shares[leaf] = Change(then, now, has_moved)
    rates = {}
    for node, fitted, observed in segments:
        assert node is not None
        then, now = fitted.response(focus), observed.response(focus)
        if focus is None:
            is_large = abs(now - then) >= LEAST_MEAN_CHANGE * tree.root.summary.sd
            has_moved = is_large and means_p(fitted, observed) < alpha
        else:
            is_large = _odds_differ(then, now)
            has_moved = (
                is_large and proportions_p(then, fitted.effective, now, observed.effective, alpha) < alpha
            )
        rates[node] = Change(then, now, has_moved)
    return Moves(shares, rates)


def proportions_p(
    first: float, n_first: float, second: float, n_second: float, alpha: float = math.inf
) -> float:
    """Two-sided: Fisher's exact test, or with many rows chi-square with Yates's correction.

    Of a p that is not below `alpha`, it may give any figure that is not.
    """
    n = n_first + n_second
    pooled = (first * n_first + second * n_second) / n
    if min(n_first, n_second) * min(pooled, 1 - pooled) >= _MANY_EXPECTED:
        inverse = 1 / n_first + 1 / n_second
        gap = max(0.0, abs(first - second) - inverse / 2)
        return math.erfc(gap / math.sqrt(2 * pooled * (1 - pooled) * inverse))
    (a, b), (c, d) = ((round(p * n), round((1 - p) * n)) for p, n in ((first, n_first), (second, n_second)))
    # The slow test adds this table's own chance to that of others, and for most segments that is enough.
    if (own := math.exp(_log_ways(a, b) + _log_ways(c, d) - _log_ways(a + c, b + d))) >= alpha:
        return own
    from scipy.stats import fisher_exact  # slow to import

    return float(fisher_exact(np.array([[a, b], [c, d]])).pvalue)


def _log_ways(hits: int, misses: int) -> float:
    """Of putting them in a row."""
    return math.lgamma(hits + misses + 1) - math.lgamma(hits + 1) - math.lgamma(misses + 1)


def means_p(first: Summary, second: Summary) -> float:
    """Welch's test. The later rows get at least the spread of training, which a few may lack by chance."""
    from scipy.special import stdtr

    sizes = first.effective, second.effective
    if min(sizes) < 2:
        return 1.0
    parts = first.sd**2 / sizes[0], max(first.sd, second.sd) ** 2 / sizes[1]
    if not (variance := sum(parts)):
        return float(math.isclose(first.mean, second.mean))
    degrees = 1 / sum((part / variance) ** 2 / (n - 1) for part, n in zip(parts, sizes, strict=True))
    return float(2 * stdtr(degrees, -abs(first.mean - second.mean) / math.sqrt(variance)))


def _odds_differ(then: float, now: float) -> bool:
    low, high = sorted((then * (1 - now), now * (1 - then)))
    return high > 0 and high >= LEAST_ODDS_RATIO * low


def _share_bases(sizes: Mapping[int, tuple[float, float]]) -> Callable[[int], float]:
    """From each leaf's size and effective size: the unweighted rows that would give its share as closely."""
    squares = {leaf: n * n / effective if n else 0.0 for leaf, (n, effective) in sizes.items()}
    total, all_squares = sum(n for n, _ in sizes.values()), sum(squares.values())

    def base(leaf: int) -> float:
        share, own, overall = sizes[leaf][0] / total, squares[leaf], total**2 / all_squares
        if not 0 < share < 1:
            return overall
        variance = ((1 - share) ** 2 * own + share**2 * (all_squares - own)) / total**2
        # Never more than Kish's size of all rows: the heavy ones may have missed the leaf by chance.
        return min(overall, share * (1 - share) / variance)

    return base
