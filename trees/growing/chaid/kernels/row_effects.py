"""An ordinal target's statistic: the likelihood ratio of a row-effects model against independence.

SPSS's way of fitting the model can swing out of control, or stall on a small group beside a large one. The
true ratio lies between two bounds. A fit that ends far outside them is made again, in steps that converge.
"""

import math

import numpy as np

from trees.counting.kernels.compiler import Floats, Ints, OutFloats, OutFloats2, OutInts, inlined, kernel
from trees.growing.chaid.kernels.sizes import shrinkage
from trees.tree.summary import NOISE, PAYLOAD

# SPSS's limits on an iterative fit.
_FIT_CHANGE = 0.001
_FIT_ROUNDS = 100
# No statistic is below this share of the lower bound, which `floors.py` relies on.
LEAST_SHARE = 1 / 2


@inlined
def least_ratio(excess: float, size: float, variance: float, span: float) -> float:
    """A group's part of a lower bound on the ratio, by Bernstein's inequality.

    `excess` is its total score less that at the common mean. `variance` and `span` are of all the scores.
    """
    return excess * excess / (size * variance + span * abs(excess))


@kernel
def _fit(
    row_totals: OutFloats,
    excesses: OutFloats,
    column_totals: OutFloats,
    scores: OutFloats,
    units: tuple[float, float],
    halted: OutInts,
) -> float:
    """The ratio by iterative scaling. `scores` are from their mean.

    `units` measure a step down and a step up. SPSS's are 1. With the lowest and the highest score, every step
    raises the likelihood.
    """
    n_groups, n_classes, size = len(row_totals), len(scores), 0.0
    fitted, before = np.empty((n_groups, n_classes)), np.empty((n_groups, n_classes))
    for i in range(n_groups):
        size += row_totals[i]
        for j in range(n_classes):
            fitted[i, j] = 1.0
    for _ in range(_FIT_ROUNDS):
        for i in range(n_groups):
            total = 0.0
            for j in range(n_classes):
                before[i, j] = fitted[i, j]
                total += fitted[i, j]
            for j in range(n_classes):
                fitted[i, j] *= row_totals[i] / total
        for j in range(n_classes):
            total = 0.0
            for i in range(n_groups):
                total += fitted[i, j]
            for i in range(n_groups):
                fitted[i, j] *= column_totals[j] / max(total, 1e-300)
        change = 0.0
        for i in range(n_groups):
            gap, spread = excesses[i], 0.0
            for j in range(n_classes):
                gap -= scores[j] * fitted[i, j]
                spread += scores[j] ** 2 * fitted[i, j]
            unit = units[1] if gap > 0 else units[0]
            log_step = math.log1p(unit * gap / spread) / unit if unit * gap > -spread and spread > 0 else 0.0
            for j in range(n_classes):
                fitted[i, j] *= math.exp(log_step * scores[j])
                change = max(change, abs(fitted[i, j] - before[i, j]))
        if change < _FIT_CHANGE or halted[0]:
            break
    statistic = 0.0
    for i in range(n_groups):
        for j in range(n_classes):
            if fitted[i, j] > 0:
                statistic += (
                    2 * fitted[i, j] * math.log(fitted[i, j] * size / row_totals[i] / column_totals[j])
                )
    return statistic


@kernel
def row_effects(
    table: OutFloats2, members: Ints, all_scores: Floats, upper_bound: float, halted: OutInts
) -> float:
    """`upper_bound` is the table's G²."""
    n_groups, n_classes = len(members), 0
    by_group, by_class = np.empty((2, n_groups)), np.empty((2, len(all_scores)))
    row_totals, excesses, column_totals, scores = by_group[0], by_group[1], by_class[0], by_class[1]
    size = score_total = 0.0
    for i in range(n_groups):
        row_totals[i] = excesses[i] = 0.0
        for j in range(len(all_scores)):
            observed = table[members[i], PAYLOAD + j] * shrinkage(table, members[i])
            row_totals[i] += observed
            excesses[i] += observed * all_scores[j]
            column_totals[j] = column_totals[j] + observed if i else observed
            size += observed
            score_total += observed * all_scores[j]
    mean, variance, lowest, highest, lower_bound = score_total / size, 0.0, 0.0, 0.0, 0.0
    for j in range(len(all_scores)):
        if column_totals[j] > 0:
            score = all_scores[j] - mean
            variance += column_totals[j] / size * score * score
            lowest, highest = min(lowest, score), max(highest, score)
            column_totals[n_classes], scores[n_classes] = column_totals[j], score
            n_classes += 1
    span = highest - lowest
    for i in range(n_groups):
        excesses[i] -= mean * row_totals[i]
        lower_bound += least_ratio(excesses[i], row_totals[i], variance, span)
    # Groups with the same mean score must tie at p = 1, whatever the rounding.
    if not lower_bound > NOISE * NOISE * size:
        return 0.0

    column_totals, scores = column_totals[:n_classes], scores[:n_classes]
    statistic = _fit(row_totals, excesses, column_totals, scores, (1.0, 1.0), halted)
    # The room above is for a fit that stops before its totals quite agree.
    if LEAST_SHARE * lower_bound <= statistic <= 2 * upper_bound + 1:
        return statistic
    statistic = _fit(row_totals, excesses, column_totals, scores, (lowest, highest), halted)
    return max(lower_bound, min(upper_bound, statistic))
