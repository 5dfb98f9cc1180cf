"""Dividing a merged group again, where two parts of it differ."""

import math

import numpy as np

from trees.counting.kernels.compiler import OutInts, kernel, lean
from trees.counting.kernels.pooling import add_row
from trees.growing.chaid.kernels.merging import (
    DIVIDED,
    TIE,
    Merging,
    MergingRule,
    copy_row,
    record,
    test_pair,
)
from trees.growing.chaid.kernels.significance import ANOVA
from trees.tree.summary import PAYLOAD, WEIGHT

# Up to this many categories, every division of a nominal group is tried.
_MAX_ENUMERATED = 12


@lean
def fingerprint(owner: OutInts) -> int:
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
        for trial in range(1, 1 << (n - 1) if enumerated else n + 1):
            if groups.halted[0]:
                return best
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
def resplit(groups: Merging, rule: MergingRule, group: int, visited: OutInts) -> int:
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
    divided, seen = fingerprint(groups.owner), False
    for step in range(groups.n_steps[0]):
        seen |= visited[step] == divided
    if seen or log_p > rule.log_alpha_merge:
        for member in members:
            groups.owner[member] = group
        return -1
    scratch = len(groups.owner)
    copy_row(groups.totals, group, groups.totals, scratch)
    copy_row(groups.totals, parted, groups.totals, scratch + 1)
    visited[groups.n_steps[0]] = divided
    record(groups, group, parted, DIVIDED, log_p)
    return parted
