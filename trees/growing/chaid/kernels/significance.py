"""Tests of whether groups differ in the target.

`table` has a row of totals for each group (see `tables.py`), and `members` lists the rows that take part.
"""

import math
from typing import NamedTuple

from trees.counting.kernels.compiler import Floats, Ints, OutFloats2, OutInts, kernel, lean
from trees.growing.chaid.kernels.row_effects import row_effects
from trees.growing.chaid.kernels.sizes import effective_size, shrinkage
from trees.growing.kernels.distributions import log_chi2_tail, log_f_tail
from trees.tree.summary import MEAN, NOISE, PAYLOAD, SPREAD, WEIGHT

PEARSON, LIKELIHOOD_RATIO, ROW_EFFECTS, ANOVA = range(4)


class Outcome(NamedTuple):
    """The result of one test."""

    statistic: float
    df: float
    df_within: float
    log_p: float
    effect: float  # Cramér's V, or eta squared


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
            if test != PEARSON and observed > 0:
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
        statistic = max(0.0, ratio)
    if test == ROW_EFFECTS:
        statistic = row_effects(table, members, scores, statistic, halted)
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
