"""Merging the most alike pair of groups, again and again.

A pair belongs to whichever of its groups changed last, or at the outset to the first, and each group keeps
the best score of its pairs. A merge only takes pairs away from the other groups, so their scores can only be
too high, and are put right when they come to the top. So n categories need about n^2 floors, and few tests.
Of ordered groups, each has the pair with its next neighbour.
"""

import math
from typing import NamedTuple

import numpy as np

from trees.counting.kernels.compiler import OutFloats, OutFloats2, OutInts, inlined, kernel, lean
from trees.growing.chaid.kernels.floors import fill_floors, sketch
from trees.growing.chaid.kernels.merging import (
    ALIKE,
    SMALL_EFFECT,
    SMALL_GROUP,
    TIE,
    Merging,
    MergingRule,
    join,
    test_pair,
)
from trees.growing.chaid.kernels.resplitting import fingerprint, resplit
from trees.growing.kernels.distributions import log_chi2_tail
from trees.tree.summary import WEIGHT

_GONE = 1 << 62  # when a group that merged into another changed
# Among more groups than this, it pays to test the likeliest partner before the rest.
_MANY = 16


class Pairs(NamedTuple):
    """Working space. The pair to merge has the highest score: its log p, or minus its effect."""

    listed: OutInts  # the groups in order, with some that have since gone; the last entry is their number
    sketches: OutFloats2  # in step with `listed`; see `floors.py`
    work: OutFloats2  # for `fill_floors`
    bars: OutFloats  # by df, a floor that is known to be too high
    span: float  # of an ordinal target's scores
    # These are by group.
    place: OutInts  # in `listed`
    changed: OutInts  # when; below 1 if never
    partner: OutInts  # in its best pair, or -1
    best: OutFloats  # that pair's score, or NaN
    before: OutFloats  # the best score with any partner that comes before that one, or NaN
    visited: OutInts  # by step, for re-splitting


@kernel
def new_pairs(n: int, width: int, n_steps: int, span: float) -> Pairs:
    ints, floats = np.empty((4, n + 1), np.int64), np.empty((2, n))
    sketches, work, bars = np.empty((width, n)), np.empty((3, n)), np.empty(width)
    visited = np.empty(n_steps, np.int64)
    return Pairs(
        ints[0], sketches, work, bars, span, ints[1], ints[2], ints[3], floats[0], floats[1], visited
    )


@inlined
def _sketch(groups: Merging, rule: MergingRule, reason: int, pairs: Pairs, group: int) -> None:
    if not groups.ordered:
        at = pairs.place[group]
        sketch(pairs.sketches, at, groups.totals, group, rule.test, groups.scores, reason == SMALL_EFFECT)


@lean
def _list(groups: Merging, rule: MergingRule, reason: int, pairs: Pairs) -> None:
    n_listed = 0
    for group in range(groups.n_merging):
        if groups.owner[group] == group:
            pairs.listed[n_listed], pairs.place[group] = group, n_listed
            _sketch(groups, rule, reason, pairs, group)
            n_listed += 1
    pairs.listed[-1] = n_listed


@inlined
def _may_merge(groups: Merging, rule: MergingRule, reason: int, pairs: Pairs, group: int, other: int) -> bool:
    """Whether the pair is allowed, and is `group`'s."""
    if not groups.ordered and pairs.changed[other] >= pairs.changed[group]:
        return False
    sizes = groups.totals[group, WEIGHT], groups.totals[other, WEIGHT]
    return bool(reason != SMALL_GROUP or sizes[0] < rule.min_child or sizes[1] < rule.min_child)


@inlined
def _score(groups: Merging, rule: MergingRule, reason: int, group: int, other: int) -> float:
    outcome = test_pair(groups, rule, min(group, other), max(group, other))
    return -outcome.effect if reason == SMALL_EFFECT else outcome.log_p


@lean
def _search(
    groups: Merging, rule: MergingRule, reason: int, pairs: Pairs, group: int, least: float, enough: float
) -> tuple[int, float, float]:
    """A group's `partner`, `best` and `before`, of scores from `least` up. It stops at one of `enough`."""
    listed, own, stop = pairs.listed, pairs.place[group], pairs.listed[-1]
    if groups.ordered:
        for other in listed[own + 1 : stop]:
            if pairs.changed[other] != _GONE:
                if _may_merge(groups, rule, reason, pairs, group, other):
                    return other, _score(groups, rule, reason, group, other), math.nan
                break
        return -1, math.nan, math.nan

    start = 0 if pairs.changed[group] > 0 else own + 1
    fill_floors(pairs.sketches, own, start, stop, rule.test, pairs.span, reason == SMALL_EFFECT, pairs.work)
    others, floors, dfs, bars = listed[start:stop], pairs.work[0], pairs.work[1], pairs.bars
    if len(others) > _MANY and least < enough:
        likeliest, lowest = -1, math.inf
        for i in range(len(others)):
            if floors[i] < lowest * dfs[i] and _may_merge(groups, rule, reason, pairs, group, others[i]):
                likeliest, lowest = others[i], floors[i] / dfs[i]
        if likeliest >= 0:
            least = max(least, _score(groups, rule, reason, group, likeliest) - TIE)

    for df in range(len(bars)):
        bars[df] = math.inf
    partner, best, before = -1, math.nan, math.nan
    for i in range(len(others)):
        floor, df = floors[i], int(dfs[i])
        if floor >= bars[np.uint64(df)] or not _may_merge(groups, rule, reason, pairs, group, others[i]):
            continue
        ceiling = -floor if reason == SMALL_EFFECT else log_chi2_tail(floor, dfs[i])
        if ceiling < least or ceiling <= best:
            while df >= 0 and bars[df] > floor:  # with fewer df, p would be smaller still
                bars[df] = floor
                df -= 1
            continue
        score = _score(groups, rule, reason, group, others[i])
        if score >= least and not score <= best:
            partner, best, before = others[i], score, best
        if score >= enough or groups.halted[0]:
            break
    return partner, best, before


@lean
def _refresh(groups: Merging, rule: MergingRule, reason: int, pairs: Pairs, group: int, least: float) -> None:
    found = _search(groups, rule, reason, pairs, group, least, 0.0)
    pairs.partner[group], pairs.best[group], pairs.before[group] = found


@inlined
def _is_stale(groups: Merging, pairs: Pairs, group: int) -> bool:
    return not groups.ordered and bool(pairs.changed[pairs.partner[group]] > pairs.changed[group])


@lean
def _best_pair(
    groups: Merging, rule: MergingRule, reason: int, pairs: Pairs, least: float
) -> tuple[int, int, float]:
    """The first pair in category order of those that tie with the best, and its score; or -1 for none."""
    listed, best = pairs.listed[: pairs.listed[-1]], pairs.best
    while True:
        leader, top = -1, -math.inf
        for group in listed:
            if best[np.uint64(group)] > top or (leader < 0 and best[np.uint64(group)] == top):
                leader, top = group, best[group]
        if leader < 0 or groups.halted[0]:
            return -1, -1, math.nan
        if not _is_stale(groups, pairs, leader):
            break
        _refresh(groups, rule, reason, pairs, leader, least)
    first, first_score, tie = (_GONE, _GONE), top, top - TIE
    for group in listed:
        # A group that never changed is the first of each of its pairs.
        if not best[np.uint64(group)] >= tie or (pairs.changed[group] <= 0 and group > first[0]):
            continue
        if _is_stale(groups, pairs, group):
            _refresh(groups, rule, reason, pairs, group, least)
        other, score = pairs.partner[group], best[group]
        if pairs.before[group] >= tie:
            other, score, _ = _search(groups, rule, reason, pairs, group, tie, tie)
        if groups.halted[0]:
            return -1, -1, math.nan
        left, right = min(group, other), max(group, other)
        if score >= tie and (left < first[0] or (left == first[0] and right < first[1])):
            first, first_score = (left, right), score
    return first[0], first[1], first_score


@lean
def merge_while(
    groups: Merging, rule: MergingRule, reason: int, pairs: Pairs, above: float, fewest: int
) -> None:
    """Merge the best pair while its score is over `above`. NaN sets no bar."""
    n_groups, has_pairs = 0, reason != SMALL_GROUP
    for group in range(groups.n_merging):
        pairs.changed[group] = -group
        if groups.owner[group] == group:
            n_groups += 1
            has_pairs |= groups.totals[group, WEIGHT] < rule.min_child
    if n_groups <= fewest or not has_pairs:
        return
    least = -math.inf if math.isnan(above) else above - TIE
    resplits = rule.resplit and reason == ALIKE and not rule.exhaustive
    _list(groups, rule, reason, pairs)
    for group in pairs.listed[:n_groups]:
        if groups.halted[0]:
            return
        _refresh(groups, rule, reason, pairs, group, least)
    now = 0
    while True:
        left, right, score = _best_pair(groups, rule, reason, pairs, least)
        if left < 0 or score <= above:
            return
        if resplits:
            pairs.visited[groups.n_steps[0]] = fingerprint(groups.owner)
        join(
            groups,
            left,
            right,
            reason,
            test_pair(groups, rule, left, right).log_p if reason == SMALL_EFFECT else score,
        )
        pairs.changed[right], pairs.best[right] = _GONE, math.nan
        parted = resplit(groups, rule, left, pairs.visited) if resplits else -1
        n_groups -= parted < 0
        if n_groups <= fewest:
            return
        if parted >= 0 or 4 * pairs.listed[-1] > 5 * n_groups + _MANY:
            _list(groups, rule, reason, pairs)
        _sketch(groups, rule, reason, pairs, left)
        previous = groups.owner[left - 1] if groups.ordered and left > 0 else -1
        for group in (parted, left, previous):
            if group >= 0:
                now += 1
                pairs.changed[group] = now
                _refresh(groups, rule, reason, pairs, group, least)
