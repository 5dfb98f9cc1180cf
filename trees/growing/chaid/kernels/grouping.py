"""The best grouping of each predictor in each node, by SPSS's steps."""

import math

import numpy as np

from trees.counting.kernels.compiler import (
    Floats,
    Floats3,
    Ints,
    Ints2,
    OutFloats3,
    OutIds2,
    OutInts,
    entry,
    kernel,
)
from trees.growing.chaid.kernels.merging import (
    ALIKE,
    FLOATING,
    SMALL_EFFECT,
    SMALL_GROUP,
    TIE,
    Merging,
    MergingRule,
    join,
    leaders,
    merge_while,
    replay,
    rewind,
    test_pair,
)
from trees.growing.chaid.kernels.significance import ANOVA, Outcome, at_scale, effective_size, test_groups
from trees.growing.kernels.distributions import log_groupings
from trees.tree.summary import WEIGHT

# The columns of `findings`.
N_FINDINGS = 12
UNMERGED, STATISTIC, DF, DF_WITHIN, LOG_P, EFFECT, N_GROUPS, OBSTACLE = range(8)
# The two ranks are log p and the unmerged statistic, as expected on the full data.
UNMERGED_LOG_P, N_STEPS, RANK, UNMERGED_RANK = range(8, N_FINDINGS)
# Obstacles, in the order of candidates.Obstacle from 1.
NONE, ONE_CATEGORY, ONE_GROUP, SMALL_MISSING = range(4)


@kernel
def _test_all(groups: Merging, rule: MergingRule, n_categories: int) -> Outcome:
    return test_groups(groups.totals, leaders(groups, n_categories), rule.test, groups.scores, True)


@kernel
def _keep_best_stage(groups: Merging, rule: MergingRule, n_tested: int) -> None:
    """Exhaustive CHAID: of all the stages of merging, keep the most significant; the first of equals."""
    n_stages = groups.n_steps[0]
    rewind(groups, np.int64(0))  # type: ignore[arg-type]  # a bare 0 would compile it twice
    best, best_log_p = 0, _test_all(groups, rule, n_tested).log_p
    for step in range(n_stages):
        replay(groups, step)
        log_p = _test_all(groups, rule, n_tested).log_p
        if log_p < best_log_p - TIE:
            best, best_log_p = step + 1, log_p
    rewind(groups, best)


@kernel
def _most_alike(groups: Merging, rule: MergingRule, valid: OutInts, floating: int) -> tuple[int, Outcome]:
    nearest, pair = valid[0], test_pair(groups, rule, valid[0], floating)
    for group in valid[1:]:
        outcome = test_pair(groups, rule, group, floating)
        if outcome.log_p > pair.log_p + TIE:
            nearest, pair = group, outcome
    return nearest, pair


@kernel
def _place_special(groups: Merging, rule: MergingRule, special: int) -> None:
    """Join a special code to the group most like it, wherever that lies, if they are alike or too small."""
    valid = leaders(groups, special)
    if not len(valid):
        return
    nearest, pair = _most_alike(groups, rule, valid, special)
    is_spare = len(leaders(groups, len(groups.owner))) > rule.fewest_groups
    if is_spare and pair.log_p > rule.log_alpha_merge:
        reason = ALIKE
    elif is_spare and pair.effect < rule.min_effect:
        reason = SMALL_EFFECT
    elif min(groups.totals[nearest, WEIGHT], groups.totals[special, WEIGHT]) < rule.min_child:
        reason = SMALL_GROUP
    else:
        return
    join(groups, nearest, special, reason, pair.log_p)


@kernel
def _place_floating(groups: Merging, rule: MergingRule, floating: int) -> None:
    """Join the missing category to the group most like it, if the whole grouping is then more significant."""
    valid = leaders(groups, floating)
    if len(valid) < rule.fewest_groups:
        return
    nearest, pair = _most_alike(groups, rule, valid, floating)
    alone = _test_all(groups, rule, floating + 1)
    before = groups.totals[nearest].copy()
    join(groups, nearest, floating, FLOATING, pair.log_p)
    joined = _test_all(groups, rule, floating + 1).log_p if len(valid) > 1 else rule.log_alpha_merge
    if alone.log_p < joined - TIE and pair.effect >= rule.min_effect:
        for column in range(len(before)):
            groups.totals[nearest, column] = before[column]
        groups.owner[floating] = floating
        groups.n_steps[0] -= 1


@kernel
def _group(groups: Merging, rule: MergingRule, n_valid: int) -> None:
    """`n_valid` counts all the categories but a floating missing one."""
    has_special = n_valid > groups.n_merging  # which may be all that sets a group apart from the ordered ones
    for reason in range(ALIKE, SMALL_GROUP + 1):
        above, fewest = math.nan, 1 if has_special else rule.fewest_groups
        if reason == ALIKE and not rule.exhaustive:
            above = rule.log_alpha_merge
        elif reason == SMALL_EFFECT:
            if rule.min_effect <= 0:
                continue
            above = -rule.min_effect
        elif reason == SMALL_GROUP:
            fewest = 1
        merge_while(groups, rule, reason, above, fewest)
        if reason == ALIKE and rule.exhaustive:
            _keep_best_stage(groups, rule, n_valid)
    for special in range(groups.n_merging, n_valid):
        _place_special(groups, rule, special)
    if n_valid < len(groups.owner):
        _place_floating(groups, rule, n_valid)


@kernel
def _log_multiplier(groups: Merging, rule: MergingRule, n_groups: int) -> float:
    n = len(groups.owner)
    if not rule.bonferroni or n_groups < 2:
        return 0.0
    if rule.exhaustive:
        return math.log(n * (n - 1) / 2 if groups.ordered else n * (n * n - 1.0) / 6)
    return log_groupings(n, n_groups, groups.ordered, n - groups.n_merging)


@kernel
def _factor(groups: Merging, members: Ints, full_size: float) -> float:
    """How many times more evidence the full data holds than these groups do."""
    return max(1.0, full_size / effective_size(groups.totals, members)) if len(members) else 1.0


@entry
def group_predictors(
    tables: Floats3,
    offsets: Ints,
    n_ordered: Ints,
    jobs: Ints2,
    efficiencies: Floats,
    rule: MergingRule,
    scores: Floats,
    findings: OutFloats3,
    owners: OutIds2,
    steps: OutFloats3,
    halted: OutInts,
) -> None:
    """Group the categories for each (node, predictor) of `jobs`.

    `n_ordered` is as in each predictor's `Variable`. A job's efficiency is 0 for an exact table, and for an
    estimate that of the full data. It fills `findings[node, predictor]`; `owners[node]`, with the first code
    of each category's group, or -1 for a category with no rows; and `steps[node]`, which has the same whole
    number of rows for each category.
    """
    room = steps.shape[1] // tables.shape[1]
    pair = np.empty(2, np.int64)
    for job in range(len(jobs)):
        node, predictor = jobs[job, 0], jobs[job, 1]
        first, n_codes = offsets[predictor], offsets[predictor + 1] - offsets[predictor]
        codes, categories = np.empty(n_codes, np.int64), np.empty((n_codes, tables.shape[2]))
        n, n_in_order, size = 0, 0, 0.0
        for code in range(n_codes):
            if tables[node, first + code, WEIGHT] > 0:
                codes[n] = code
                for column in range(tables.shape[2]):
                    categories[n, column] = tables[node, first + code, column]
                size += categories[n, WEIGHT]
                n += 1
                n_in_order += code < n_ordered[predictor]
        is_ordered = n_ordered[predictor] > 0
        has_floating_missing = is_ordered and n > 0 and codes[n - 1] == n_codes - 1
        groups = Merging(
            categories,
            np.empty((n + 2, tables.shape[2])),
            np.empty(n, np.int64),
            n_in_order if is_ordered else n,
            is_ordered,
            rule.test == ANOVA,
            steps[node, room * first : room * (first + n_codes)],
            np.zeros(1, np.int64),
            pair,
            scores,
            halted,
        )
        rewind(groups, groups.n_steps[0])
        unmerged = _test_all(groups, rule, n)
        unmerged_factor = _factor(groups, leaders(groups, n), size * efficiencies[job])
        _group(groups, rule, n - has_floating_missing)
        final = leaders(groups, n)
        outcome = test_groups(groups.totals, final, rule.test, scores, True)
        log_multiplier = _log_multiplier(groups, rule, len(final))

        found = findings[node, predictor]
        found[UNMERGED], found[UNMERGED_LOG_P] = unmerged.statistic, unmerged.log_p
        found[STATISTIC], found[DF], found[DF_WITHIN] = outcome.statistic, outcome.df, outcome.df_within
        found[EFFECT], found[N_GROUPS], found[N_STEPS] = outcome.effect, len(final), groups.n_steps[0]
        found[LOG_P] = outcome.log_p + log_multiplier
        factor = _factor(groups, final, size * efficiencies[job])
        found[RANK] = at_scale(outcome, factor, rule.test).log_p + log_multiplier
        found[UNMERGED_RANK] = at_scale(unmerged, unmerged_factor, rule.test).statistic
        found[OBSTACLE] = NONE
        if len(final) < 2:
            found[OBSTACLE] = ONE_CATEGORY if n < 2 else ONE_GROUP
        elif min(groups.totals[final[0], WEIGHT], groups.totals[final[-1], WEIGHT]) < rule.min_child:
            # Only a floating group, or the one group beside it, can still be small.
            found[OBSTACLE] = (
                SMALL_MISSING if groups.totals[final[-1], WEIGHT] < rule.min_child else ONE_GROUP
            )

        for category in range(n):
            owners[node, first + codes[category]] = codes[groups.owner[category]]
        for step in range(groups.n_steps[0]):
            for side in range(2):
                groups.steps[step, side] = codes[int(groups.steps[step, side])]
