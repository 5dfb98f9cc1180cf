"""The best grouping of each predictor in each node, by SPSS's steps."""

import math

import numpy as np

from trees.counting.kernels.compiler import (
    Floats,
    Floats3,
    Ints,
    Ints2,
    OutFloats,
    OutFloats3,
    OutIds2,
    OutInts,
    entry,
    lean,
)
from trees.growing.chaid.kernels.merging import (
    ALIKE,
    FLOATING,
    SMALL_EFFECT,
    SMALL_GROUP,
    TIE,
    Merging,
    MergingRule,
    copy_row,
    join,
    list_groups,
    replay,
    rewind,
    test_pair,
)
from trees.growing.chaid.kernels.pairs import Pairs, merge_while, new_pairs
from trees.growing.chaid.kernels.significance import ANOVA, Outcome, at_scale, test_groups
from trees.growing.chaid.kernels.sizes import effective_size
from trees.growing.kernels.distributions import log_groupings
from trees.tree.summary import WEIGHT

# The columns of `findings`.
N_FINDINGS = 12
UNMERGED, STATISTIC, DF, DF_WITHIN, LOG_P, EFFECT, N_GROUPS, OBSTACLE = range(8)
# The two ranks are log p and the unmerged statistic, as expected on the full data.
UNMERGED_LOG_P, N_STEPS, RANK, UNMERGED_RANK = range(8, N_FINDINGS)
# Obstacles, in the order of candidates.Obstacle from 1.
NONE, ONE_CATEGORY, ONE_GROUP, SMALL_MISSING = range(4)


@lean
def _test_all(groups: Merging, rule: MergingRule, n_categories: int) -> Outcome:
    members = groups.members[: list_groups(groups, n_categories)]
    return test_groups(groups.totals, members, rule.test, groups.scores, groups.halted)


@lean
def _keep_best_stage(groups: Merging, rule: MergingRule, n_tested: int) -> None:
    """Exhaustive CHAID: of all the stages of merging, keep the most significant; the first of equals."""
    n_stages = groups.n_steps[0]
    rewind(groups, 0)
    best, best_log_p = 0, _test_all(groups, rule, n_tested).log_p
    for step in range(n_stages):
        if groups.halted[0]:
            return
        replay(groups, step)
        log_p = _test_all(groups, rule, n_tested).log_p
        if log_p < best_log_p - TIE:
            best, best_log_p = step + 1, log_p
    rewind(groups, best)


@lean
def _most_alike(groups: Merging, rule: MergingRule, floating: int) -> tuple[int, Outcome]:
    """Of the groups before `floating`; -1 if there are none."""
    nearest, pair = -1, Outcome(0.0, 0.0, 0.0, 0.0, 0.0)
    for group in range(floating):
        if groups.owner[group] == group:
            outcome = test_pair(groups, rule, group, floating)
            if nearest < 0 or outcome.log_p > pair.log_p + TIE:
                nearest, pair = group, outcome
    return nearest, pair


@lean
def _place_special(groups: Merging, rule: MergingRule, special: int) -> None:
    """Join a special code to the group most like it, wherever that lies, if they are alike or too small."""
    nearest, pair = _most_alike(groups, rule, special)
    if nearest < 0:
        return
    is_spare = list_groups(groups, len(groups.owner)) > rule.fewest_groups
    if is_spare and pair.log_p > rule.log_alpha_merge:
        reason = ALIKE
    elif is_spare and pair.effect < rule.min_effect:
        reason = SMALL_EFFECT
    elif min(groups.totals[nearest, WEIGHT], groups.totals[special, WEIGHT]) < rule.min_child:
        reason = SMALL_GROUP
    else:
        return
    join(groups, nearest, special, reason, pair.log_p)


@lean
def _place_floating(groups: Merging, rule: MergingRule, floating: int) -> None:
    """Join the missing category to the group most like it, if the whole grouping is then more significant."""
    n_valid, scratch = list_groups(groups, floating), len(groups.owner)
    if n_valid < rule.fewest_groups:
        return
    nearest, pair = _most_alike(groups, rule, floating)
    alone = _test_all(groups, rule, floating + 1)
    copy_row(groups.totals, scratch, groups.totals, nearest)
    join(groups, nearest, floating, FLOATING, pair.log_p)
    joined = _test_all(groups, rule, floating + 1).log_p if n_valid > 1 else rule.log_alpha_merge
    if alone.log_p < joined - TIE and pair.effect >= rule.min_effect:
        copy_row(groups.totals, nearest, groups.totals, scratch)
        groups.owner[floating] = floating
        groups.n_steps[0] -= 1


@lean
def _group(groups: Merging, rule: MergingRule, pairs: Pairs, n_valid: int) -> None:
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
        merge_while(groups, rule, reason, pairs, above, fewest)
        if reason == ALIKE and rule.exhaustive:
            _keep_best_stage(groups, rule, n_valid)
    for special in range(groups.n_merging, n_valid):
        _place_special(groups, rule, special)
    if n_valid < len(groups.owner):
        _place_floating(groups, rule, n_valid)


@lean
def _log_multiplier(groups: Merging, rule: MergingRule, n_groups: int) -> float:
    n = len(groups.owner)
    if not rule.bonferroni or n_groups < 2:
        return 0.0
    if rule.exhaustive:
        return math.log(n * (n - 1) / 2 if groups.ordered else n * (n * n - 1.0) / 6)
    return log_groupings(n, n_groups, groups.ordered, n - groups.n_merging)


@lean
def _factor(groups: Merging, members: Ints, full_size: float) -> float:
    """How many times more evidence the full data holds than these groups do."""
    return max(1.0, full_size / effective_size(groups.totals, members)) if len(members) else 1.0


@lean
def _find(
    groups: Merging, rule: MergingRule, pairs: Pairs, n_valid: int, full_size: float, found: OutFloats
) -> None:
    """Group the categories, and fill in their row of `findings`."""
    n = len(groups.owner)
    rewind(groups, 0)
    unmerged = _test_all(groups, rule, n)
    unmerged_factor = _factor(groups, groups.members[:n], full_size)
    _group(groups, rule, pairs, n_valid)
    outcome = _test_all(groups, rule, n) if groups.n_steps[0] else unmerged
    final = groups.members[: list_groups(groups, n)]
    log_multiplier = _log_multiplier(groups, rule, len(final))

    found[UNMERGED], found[UNMERGED_LOG_P] = unmerged.statistic, unmerged.log_p
    found[STATISTIC], found[DF], found[DF_WITHIN] = outcome.statistic, outcome.df, outcome.df_within
    found[EFFECT], found[N_GROUPS], found[N_STEPS] = outcome.effect, len(final), groups.n_steps[0]
    found[LOG_P] = outcome.log_p + log_multiplier
    found[RANK] = at_scale(outcome, _factor(groups, final, full_size), rule.test).log_p + log_multiplier
    found[UNMERGED_RANK] = at_scale(unmerged, unmerged_factor, rule.test).statistic
    found[OBSTACLE] = NONE
    if len(final) < 2:
        found[OBSTACLE] = ONE_CATEGORY if n < 2 else ONE_GROUP
    elif min(groups.totals[final[0], WEIGHT], groups.totals[final[-1], WEIGHT]) < rule.min_child:
        # Only a floating group, or the one group beside it, can still be small.
        found[OBSTACLE] = SMALL_MISSING if groups.totals[final[-1], WEIGHT] < rule.min_child else ONE_GROUP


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
    room, width = steps.shape[1] // tables.shape[1], tables.shape[2]
    most, lowest, highest = 2, 0.0, 0.0
    for predictor in range(len(n_ordered)):
        most = max(most, offsets[predictor + 1] - offsets[predictor])
    for score in scores:
        lowest, highest = min(lowest, score), max(highest, score)
    categories, totals = np.empty((most, width)), np.empty((most + 2, width))
    codes, owner, members = np.empty(most, np.int64), np.empty(most, np.int64), np.empty(most, np.int64)
    n_steps, pairs = np.empty(1, np.int64), new_pairs(most, width, room * most, highest - lowest)
    for job in range(len(jobs)):
        if halted[0]:
            return
        node, predictor = jobs[job, 0], jobs[job, 1]
        first, n_codes = offsets[predictor], offsets[predictor + 1] - offsets[predictor]
        n, n_in_order, size = 0, 0, 0.0
        for code in range(n_codes):
            if tables[node, first + code, WEIGHT] > 0:
                codes[n] = code
                for column in range(width):
                    categories[n, column] = tables[node, first + code, column]
                size += categories[n, WEIGHT]
                n += 1
                n_in_order += code < n_ordered[predictor]
        is_ordered = n_ordered[predictor] > 0
        has_floating_missing = is_ordered and n > 0 and codes[n - 1] == n_codes - 1
        groups = Merging(
            categories,
            totals,
            owner[:n],
            n_in_order if is_ordered else n,
            is_ordered,
            rule.test == ANOVA,
            steps[node, room * first : room * (first + n_codes)],
            n_steps,
            members,
            scores,
            halted,
        )
        _find(
            groups, rule, pairs, n - has_floating_missing, size * efficiencies[job], findings[node, predictor]
        )
        for category in range(n):
            owners[node, first + codes[category]] = codes[owner[category]]
        for step in range(n_steps[0]):
            for side in range(2):
                groups.steps[step, side] = codes[int(groups.steps[step, side])]
