"""Groups of categories, and the record of how they merged.

A group goes by its first category, and `groups.totals` holds its row there.
"""

from typing import NamedTuple

from trees.counting.kernels.compiler import Floats, OutFloats2, OutInts, inlined, lean
from trees.counting.kernels.pooling import add_row
from trees.growing.chaid.kernels.significance import Outcome, test_groups

# Why a step was taken, in the order of Merge.reason.
ALIKE, SMALL_EFFECT, SMALL_GROUP, FLOATING, DIVIDED = range(5)

# Scores closer than this tie, and the first pair in category order wins.
TIE = 1e-9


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
    members: OutInts  # scratch space, for the groups that are tested
    scores: Floats  # of an ordinal target's classes
    halted: OutInts  # one number, which another thread sets if the outcome is no longer wanted


@inlined
def test_pair(groups: Merging, rule: MergingRule, left: int, right: int) -> Outcome:
    groups.members[0], groups.members[1] = left, right
    return test_groups(groups.totals, groups.members[:2], rule.test, groups.scores, groups.halted)


@lean
def list_groups(groups: Merging, n_categories: int) -> int:
    """Put the groups of the first `n_categories` in `groups.members`, and give their number."""
    n_found = 0
    for category in range(n_categories):
        if groups.owner[category] == category:
            groups.members[n_found] = category
            n_found += 1
    return n_found


@lean
def copy_row(table: OutFloats2, into: int, rows: OutFloats2, row: int) -> None:
    for column in range(table.shape[1]):
        table[into, column] = rows[row, column]


@lean
def record(groups: Merging, left: int, right: int, reason: int, log_p: float) -> None:
    step = groups.n_steps[0]
    groups.steps[step, 0], groups.steps[step, 1] = left, right
    groups.steps[step, 2], groups.steps[step, 3] = reason, log_p
    groups.n_steps[0] += 1


@lean
def join(groups: Merging, left: int, right: int, reason: int, log_p: float) -> None:
    record(groups, left, right, reason, log_p)
    add_row(groups.totals, left, groups.totals, right, groups.is_scale)
    for category in range(right, len(groups.owner)):
        if groups.owner[category] == right:
            groups.owner[category] = left


@lean
def rewind(groups: Merging, n_steps: int) -> None:
    """Go back to the grouping after the first `n_steps` merges."""
    for category in range(len(groups.owner)):
        groups.owner[category] = category
        copy_row(groups.totals, category, groups.categories, category)
    groups.n_steps[0] = 0
    for step in range(n_steps):
        replay(groups, step)


@lean
def replay(groups: Merging, step: int) -> None:
    steps = groups.steps
    join(groups, int(steps[step, 0]), int(steps[step, 1]), int(steps[step, 2]), steps[step, 3])
