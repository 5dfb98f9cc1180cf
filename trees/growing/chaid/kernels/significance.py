"""Tests of whether groups differ in the target.

`table` has a row of totals for each group (see `tables.py`), and `members` lists the rows that take part.
Each group is tested at its own Kish effective size, which without weights is simply its size.
"""

import math
from typing import NamedTuple

import numpy as np

from trees.counting.kernels.compiler import Floats, Ints, OutFloats2, OutInts, inlined, kernel, lean
from trees.growing.kernels.distributions import log_chi2_tail, log_f_tail
from trees.tree.summary import MEAN, NOISE, PAYLOAD, SPREAD, SQUARES, WEIGHT

PEARSON, LIKELIHOOD_RATIO, ROW_EFFECTS, ANOVA = range(4)

# SPSS's limits on an iterative fit.
_FIT_CHANGE = 0.001
_FIT_ROUNDS = 100


class Outcome(NamedTuple):
    """The result of one test."""

    statistic: float
    df: float
    df_within: float
    log_p: float
    effect: float  # Cramér's V, or eta squared


@inlined
def shrinkage(table: OutFloats2, group: int) -> float:
    """From a group's weighted size to its effective size."""
    weight, squares = table[group, WEIGHT], table[group, SQUARES]
    return 1.0 if weight == squares else float(weight / squares)


@inlined
def effective_size(table: OutFloats2, members: Ints) -> float:
    size = 0.0
    for group in members:
        size += table[group, WEIGHT] * shrinkage(table, group)
    return size


@lean
def _anova(table: OutFloats2, members: Ints) -> Outcome:
    size = effective_size(table, members)
    # Means are taken from the first group's, so that equal ones differ by exactly nothing.
    origin, shift, within, between = table[members[0], MEAN], 0.0, 0.0, 0.0
    for group in members:
        shrink = shrinkage(table, group)
        shift += shrink * table[group, WEIGHT] * (table[group, MEAN] - origin) / size
        within += shrink * table[group, SPREAD]
    for group in members:
        gap = table[group, MEAN] - origin - shift
        between += shrinkage(table, group) * table[group, WEIGHT] * gap * gap
    df, df_within = len(members) - 1.0, max(0.0, size - len(members))
    if between <= NOISE * NOISE * within:
        return Outcome(0.0, df, df_within, 0.0, 0.0)
    if within <= NOISE**4 * between:
        return Outcome(math.inf, df, df_within, -math.inf, 1.0)
    statistic = between / df * df_within / within
    return Outcome(
        statistic, df, df_within, log_f_tail(statistic, df, df_within), between / (between + within)
    )


@kernel
def _row_effects(table: OutFloats2, members: Ints, all_scores: Floats, halted: OutInts) -> float:
    """The likelihood ratio of a row-effects model against independence, fitted as SPSS fits it."""
    n_groups, n_classes = len(members), 0
    by_group, by_class = np.empty((2, n_groups)), np.empty((2, len(all_scores)))
    row_totals, row_scores, column_totals, scores = by_group[0], by_group[1], by_class[0], by_class[1]
    size = score_total = 0.0
    for i in range(n_groups):
        row_totals[i] = row_scores[i] = 0.0
        for j in range(len(all_scores)):
            observed = table[members[i], PAYLOAD + j] * shrinkage(table, members[i])
            row_totals[i] += observed
            row_scores[i] += observed * all_scores[j]
            column_totals[j] = column_totals[j] + observed if i else observed
            size += observed
            score_total += observed * all_scores[j]
    for j in range(len(all_scores)):
        if column_totals[j] > 0:
            column_totals[n_classes], scores[n_classes] = column_totals[j], all_scores[j]
            n_classes += 1
    mean = score_total / size
    fitted, before = np.empty((n_groups, n_classes)), np.empty((n_groups, n_classes))
    for i in range(n_groups):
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
            gap, spread = row_scores[i] - mean * row_totals[i], 0.0
            for j in range(n_classes):
                gap -= (scores[j] - mean) * fitted[i, j]
                spread += (scores[j] - mean) ** 2 * fitted[i, j]
            log_step = math.log1p(gap / spread) if gap > -spread and spread > 0 else 0.0
            for j in range(n_classes):
                fitted[i, j] *= math.exp(log_step * (scores[j] - mean))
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


@lean
def test_groups(table: OutFloats2, members: Ints, test: int, scores: Floats, halted: OutInts) -> Outcome:
    """`scores` and `halted` are as in `Merging`."""
    if len(members) < 2:
        return Outcome(0.0, 0.0, 0.0, 0.0, 0.0)
    if test == ANOVA:
        return _anova(table, members)
    size = effective_size(table, members)
    pearson = ratio = 0.0
    n_classes = 0
    for column in range(PAYLOAD, table.shape[1]):
        total = 0.0
        for group in members:
            total += table[group, column] * shrinkage(table, group)
        # A class with no rows must not add degrees of freedom.
        if total <= 0:
            continue
        n_classes += 1
        share = total / size
        for group in members:
            shrink = shrinkage(table, group)
            observed, expected = table[group, column] * shrink, table[group, WEIGHT] * shrink * share
            pearson += (observed - expected) ** 2 / expected
            if test == LIKELIHOOD_RATIO and observed > 0:
                ratio += 2 * observed * math.log(observed / expected)
    if n_classes < 2:
        return Outcome(0.0, 0.0, 0.0, 0.0, 0.0)
    statistic, df = pearson, (len(members) - 1.0) * (n_classes - 1)
    if test == ROW_EFFECTS:
        df = len(members) - 1.0
    # Merging with the same shares must tie at p = 1, whatever the rounding.
    if pearson <= NOISE * NOISE * size:
        return Outcome(0.0, df, 0.0, 0.0, 0.0)
    if test != PEARSON:
        statistic = max(
            0.0, ratio if test == LIKELIHOOD_RATIO else _row_effects(table, members, scores, halted)
        )
    effect = min(1.0, math.sqrt(pearson / size / (min(len(members), n_classes) - 1)))
    return Outcome(statistic, df, 0.0, log_chi2_tail(statistic, df), effect)


@kernel
def at_scale(outcome: Outcome, factor: float, test: int) -> Outcome:
    """The outcome to expect from `factor` times as many rows: what exceeds chance grows with them."""
    statistic, df, df_within, log_p, effect = outcome
    if factor == 1 or statistic == math.inf:
        return outcome
    if test == ANOVA:
        statistic, df_within = 1 + (statistic - 1) * factor, (df_within + df + 1) * factor - df - 1
        log_p = log_f_tail(statistic, df, df_within)
    else:
        statistic = df + (statistic - df) * factor
        log_p = log_chi2_tail(statistic, df)
    return Outcome(statistic, df, df_within, log_p, effect)
