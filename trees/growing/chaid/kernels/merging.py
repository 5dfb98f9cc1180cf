"""Merging groups of categories, a pair at a time.

A group goes by its first category, and `groups.totals` holds its row there. Each pair's score is kept,
with each group's best partner, so that n categories merge in about n^2 tests.
"""

import math
from typing import NamedTuple

import numpy as np

from trees.counting.kernels.compiler import Floats, OutFloats2, OutInts, inlined, kernel, lean
from trees.counting.kernels.pooling import add_row
from trees.growing.chaid.kernels.significance import ANOVA, Outcome, test_groups
from trees.tree.summary import PAYLOAD, WEIGHT

# Why a step was taken, in the order of Merge.reason.
ALIKE, SMALL_EFFECT, SMALL_GROUP, FLOATING, DIVIDED = range(5)

# Scores closer than this tie, and the first pair in category order wins.
TIE = 1e-9
# Up to this many categories, re-splitting tries every division of a nominal group.
_MAX_ENUMERATED = 12


class MergingRule(NamedTuple):
    """The settings that decide a grouping."""

    test: int
    log_alpha_merge: float
    min_child: float
    min_effect: float
    fewest_groups: int
    exhaustive: bool
    resplit: bool
    bonferroni: bool


class Merging(NamedTuple):
    """One predictor in one node, part way through merging."""

    categories: OutFloats2  # the count table, with only the categories that have rows
    totals: OutFloats2  # by group; two more rows are scratch space
    owner: OutInts  # each category's group
    n_merging: int  # the categories from here on float, and sit out
    ordered: bool
    is_scale: bool  # the target
    steps: OutFloats2  # (left, right, reason, log p) of each step so far
    n_steps: OutInts  # one number
    pair: OutInts  # scratch space
    scores: Floats  # of an ordinal target's classes
    halted: OutInts  # one number, which another thread sets if the outcome is no longer wanted


@lean
def test_pair(groups: Merging, rule: MergingRule, left: int, right: int) -> Outcome:
    groups.pair[0], groups.pair[1] = left, right
    return test_groups(groups.totals, groups.pair, rule.test, groups.scores, True)


@kernel
def leaders(groups: Merging, n_categories: int) -> OutInts:
    found = np.empty(n_categories, np.int64)
    n_found = 0
    for category in range(n_categories):
        if groups.owner[category] == category:
            found[n_found] = category
            n_found += 1
    return found[:n_found]


@lean
def _record(groups: Merging, left: int, right: int, reason: int, log_p: float) -> None:
    step = groups.n_steps[0]
    groups.steps[step, 0], groups.steps[step, 1] = left, right
    groups.steps[step, 2], groups.steps[step, 3] = reason, log_p
    groups.n_steps[0] += 1


@lean
def join(groups: Merging, left: int, right: int, reason: int, log_p: float) -> None:
    _record(groups, left, right, reason, log_p)
    add_row(groups.totals, left, groups.totals, right, groups.is_scale)
    for category in range(right, len(groups.owner)):
        if groups.owner[category] == right:
            groups.owner[category] = left


@lean
def rewind(groups: Merging, n_steps: int) -> None:
    """Go back to the grouping after the first `n_steps` merges."""
    for category in range(len(groups.owner)):
        groups.owner[category] = category
        for column in range(groups.totals.shape[1]):
            groups.totals[category, column] = groups.categories[category, column]
    groups.n_steps[0] = 0
    for step in range(n_steps):
        replay(groups, step)


@lean
def replay(groups: Merging, step: int) -> None:
    steps = groups.steps
    join(groups, int(steps[step, 0]), int(steps[step, 1]), int(steps[step, 2]), steps[step, 3])


@inlined
def _score(groups: Merging, rule: MergingRule, reason: int, left: int, right: int) -> float:
    """Higher for a pair that should merge sooner; NaN for one that may not."""
    smaller = min(groups.totals[left, WEIGHT], groups.totals[right, WEIGHT])
    if reason == SMALL_GROUP and smaller >= rule.min_child:
        return math.nan
    # With two classes every pair has one degree of freedom, so the statistic ranks them as p would.
    by_statistic = reason != SMALL_EFFECT and rule.test != ANOVA and groups.totals.shape[1] == PAYLOAD + 2
    groups.pair[0], groups.pair[1] = left, right
    outcome = test_groups(groups.totals, groups.pair, rule.test, groups.scores, not by_statistic)
    if by_statistic:
        return -math.sqrt(outcome.statistic)
    return -outcome.effect if reason == SMALL_EFFECT else outcome.log_p


class _Pairs(NamedTuple):
    alive: OutInts  # the groups' first categories, in order, when the pairs were first scored
    score: OutFloats2  # [i, j] for positions i < j in `alive`; for ordered groups only [i, 0]
    partner: OutInts  # the best j for each i, or -1


@lean
def _choose_partner(groups: Merging, pairs: _Pairs, i: int) -> None:
    best = -1
    for j in range(i + 1, len(pairs.alive)):
        if pairs.alive[j] < 0:
            continue
        score = pairs.score[i, 0 if groups.ordered else j]
        if not math.isnan(score) and (best < 0 or score > pairs.score[i, best] + TIE):
            best = j
        if groups.ordered:
            break
    pairs.partner[i] = best


@lean
def _score_row(groups: Merging, rule: MergingRule, reason: int, pairs: _Pairs, i: int) -> None:
    for j in range(i + 1, len(pairs.alive)):
        if pairs.alive[j] >= 0:
            score = _score(groups, rule, reason, pairs.alive[i], pairs.alive[j])
            pairs.score[i, 0 if groups.ordered else j] = score
            if groups.ordered:
                break
    _choose_partner(groups, pairs, i)


@lean
def _rescore(groups: Merging, rule: MergingRule, reason: int, pairs: _Pairs, changed: int, gone: int) -> None:
    """Bring the scores up to date after the group at `changed` gained or lost categories."""
    _score_row(groups, rule, reason, pairs, changed)
    for i in range(changed - 1, -1, -1):
        if pairs.alive[i] < 0:
            continue
        if groups.ordered:
            _score_row(groups, rule, reason, pairs, i)
            return
        score = _score(groups, rule, reason, pairs.alive[i], pairs.alive[changed])
        pairs.score[i, changed] = score
        best = pairs.partner[i]
        if best in (-1, changed, gone):
            _choose_partner(groups, pairs, i)
        elif score > pairs.score[i, best] + TIE or (changed < best and score >= pairs.score[i, best] - TIE):
            pairs.partner[i] = changed
    for i in range(changed + 1, gone):
        if pairs.alive[i] >= 0 and pairs.partner[i] == gone:
            _choose_partner(groups, pairs, i)


@kernel
def merge_while(groups: Merging, rule: MergingRule, reason: int, above: float, fewest: int) -> None:
    """Merge the best pair while its log p, or minus its effect, is over `above`. NaN sets no bar."""
    alive = leaders(groups, groups.n_merging)
    n = n_groups = len(alive)
    if n <= fewest:
        return
    pairs = _Pairs(alive, np.empty((n, 1 if groups.ordered else n)), np.empty(n, np.int64))
    for i in range(n):
        if groups.halted[0]:
            return
        _score_row(groups, rule, reason, pairs, i)
    resplits = rule.resplit and reason == ALIKE and not rule.exhaustive
    visited = np.empty(len(groups.steps), np.int64)
    while n_groups > fewest and not groups.halted[0]:
        best, best_score = -1, -math.inf
        for i in range(n):
            if alive[i] >= 0 and pairs.partner[i] >= 0:
                score = pairs.score[i, 0 if groups.ordered else pairs.partner[i]]
                if best < 0 or score > best_score + TIE:
                    best, best_score = i, score
        if best < 0:
            return
        gone = pairs.partner[best]
        left, right = alive[best], alive[gone]
        log_p = test_pair(groups, rule, left, right).log_p
        if (best_score if reason == SMALL_EFFECT else log_p) <= above:
            return
        visited[groups.n_steps[0]] = _fingerprint(groups.owner) if resplits else 0
        join(groups, left, right, reason, log_p)
        alive[gone] = -1
        n_groups -= 1
        # Re-splitting comes first, so positions in `alive` are the categories themselves.
        parted = _resplit(groups, rule, left, visited) if resplits else -1
        _rescore(groups, rule, reason, pairs, best, gone)
        if parted >= 0:
            alive[parted] = parted
            n_groups += 1
            _rescore(groups, rule, reason, pairs, parted, parted)


@kernel
def _fingerprint(owner: OutInts) -> int:
    value = 0
    for group in owner:
        value = (value * 1_000_003 + group) % 4_398_046_511_093
    return value


@lean
def _test_division(groups: Merging, rule: MergingRule, members: OutInts, apart: OutInts) -> float:
    """log p between the members that are set apart and the rest, whose totals stay in the scratch rows."""
    scratch = len(groups.owner)
    for column in range(groups.totals.shape[1]):
        groups.totals[scratch, column] = groups.totals[scratch + 1, column] = 0
    for i in range(len(members)):
        side = scratch + (apart[i] != apart[0])
        add_row(groups.totals, side, groups.categories, members[i], groups.is_scale)
    return test_pair(groups, rule, scratch, scratch + 1).log_p


@kernel
def _best_division(groups: Merging, rule: MergingRule, members: OutInts) -> OutInts:
    n = len(members)
    best, apart = np.zeros(n, np.int64), np.zeros(n, np.int64)
    best_log_p = math.inf
    enumerated = not groups.ordered and n <= _MAX_ENUMERATED
    # A larger nominal group is cut in the order of each class's share, or of the mean.
    n_orders = 1 if groups.ordered or enumerated or rule.test == ANOVA else groups.totals.shape[1] - PAYLOAD
    keys = np.empty(n)
    for column in range(PAYLOAD, PAYLOAD + n_orders):
        for i in range(n):
            row = groups.categories[members[i]]
            keys[i] = i if groups.ordered else row[column] / (1.0 if groups.is_scale else row[WEIGHT])
        for trial in range(1, 2 ** (n - 1) if enumerated else n + 1):
            n_apart = 0
            for i in range(n):
                apart[i] = (2 * trial >> i) & 1 if enumerated else keys[i] > keys[trial - 1]
                n_apart += apart[i]
            log_p = _test_division(groups, rule, members, apart) if n_apart else math.inf
            if log_p < best_log_p - TIE:
                best_log_p = log_p
                for i in range(n):
                    best[i] = apart[i] != apart[0]
    return best


@kernel
def _resplit(groups: Merging, rule: MergingRule, group: int, visited: OutInts) -> int:
    """Divide a merged group if two parts of it differ. Gives the new group, or -1."""
    members = np.empty(groups.n_merging, np.int64)
    n = 0
    for category in range(groups.n_merging):
        if groups.owner[category] == group:
            members[n] = category
            n += 1
    # The record keeps room for the merges still to come.
    if n < 3 or groups.n_steps[0] + len(groups.owner) + 2 > len(groups.steps):
        return -1
    members = members[:n]
    apart = _best_division(groups, rule, members)
    parted = -1
    for i in range(n):
        if apart[i]:
            parted = members[i] if parted < 0 else parted
            groups.owner[members[i]] = parted
    if parted < 0:
        return -1
    log_p = _test_division(groups, rule, members, apart)
    fingerprint, seen = _fingerprint(groups.owner), False
    for step in range(groups.n_steps[0]):
        seen |= visited[step] == fingerprint
    if seen or log_p > rule.log_alpha_merge:
        for member in members:
            groups.owner[member] = group
        return -1
    scratch = len(groups.owner)
    for column in range(groups.totals.shape[1]):
        groups.totals[group, column] = groups.totals[scratch, column]
        groups.totals[parted, column] = groups.totals[scratch + 1, column]
    visited[groups.n_steps[0]] = fingerprint
    _record(groups, group, parted, DIVIDED, log_p)
    return parted
