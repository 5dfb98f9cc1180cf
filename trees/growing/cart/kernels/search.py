"""The best two-way split on one predictor, in each node of a level.

Rows are summed as *amounts*: each class's mass, or a scale target's distance from its mean. A score is the
improvement times the root's size.
"""

from typing import NamedTuple

import numpy as np

from trees.counting.kernels.compiler import (
    Floats,
    Floats2,
    Floats3,
    Ints,
    OutFloats,
    OutIds2,
    OutInts,
    entry,
    inlined,
    kernel,
)
from trees.counting.kernels.lines import Lines, midpoint

# Scores this near, relatively, are equal, and the first wins.
TIE = 1e-9
# Up to this many categories, every division is tried.
_MOST_TRIED = 16


class Criterion(NamedTuple):
    """How splits are judged."""

    masses: Floats  # of a row of each class; a single 1 for a scale target
    costs: Floats2  # empty unless they enter Gini's index
    is_twoing: bool
    least: float  # rows on each side


@inlined
def _score(
    left: OutFloats, mass: float, whole: OutFloats, total: float, costs: Floats2, is_twoing: bool
) -> float:
    """`left` and `whole` are amounts, and `mass` and `total` their masses."""
    found = 0.0
    for i in range(len(left)):
        gap = left[i] * total - whole[i] * mass
        if len(costs):
            for j in range(len(left)):
                found -= costs[i, j] * gap * (left[j] * total - whole[j] * mass)
        else:
            found += abs(gap) if is_twoing else gap * gap
    below = mass * (total - mass) * total
    return (found * found if is_twoing else found) / below if below > 0 else 0.0


@entry
def best_gaps(lines: Lines, criterion: Criterion, scores: OutFloats, thresholds: OutFloats) -> None:
    masses, costs, is_twoing, least = criterion
    left, whole, n = np.empty(len(masses)), np.empty(len(masses)), len(masses)
    for node in range(len(scores)):
        part = slice(lines.starts[node], lines.stops[node])
        values, classes = lines.values[part], lines.classes[part]
        weights, amounts = lines.weights[part], lines.amounts[part]
        for j in range(n):
            left[j] = whole[j] = 0.0
        # With at most two classes the last amount tells all, and a number is far quicker to add to.
        known = total = all_last = size = mass = last = best = best_gap = 0.0
        for i in range(len(values)):
            weight, j = weights[i] if len(weights) else 1.0, np.uint32(classes[i])  # type: ignore[assignment]
            known, total = known + weight, total + weight * masses[j]
            all_last += amounts[i] if len(amounts) else weight * masses[j] * j
            if n > 2:
                whole[j] += weight * masses[j]
        for i in range(len(values) - 1):
            weight, j = weights[i] if len(weights) else 1.0, np.uint32(classes[i])  # type: ignore[assignment]
            size, mass = size + weight, mass + weight * masses[j]
            last += amounts[i] if len(amounts) else weight * masses[j] * j
            gap, below = (last * total - all_last * mass) ** 2, mass * (total - mass)
            if n > 2:
                left[j] += weight * masses[j]
            elif gap <= best_gap * below:
                continue
            if values[i] < values[i + 1] and min(size, known - size) >= least:
                if n <= 2:
                    left[0], whole[0] = mass - last, total - all_last
                    left[n - 1], whole[n - 1] = last, all_last
                score = _score(left, mass, whole, total, costs, is_twoing)
                if score > best * (1 + TIE):
                    best, best_gap, thresholds[node] = score, gap / below, midpoint(values[i], values[i + 1])
        scores[node] = best


@kernel
def _moved(
    sums: Floats2, category: int, is_left: OutFloats, left: OutFloats, whole: OutFloats, how: Criterion
) -> float:
    """Moves a category to the other side, and gives the new score. A sum is amounts, a mass and a size."""
    step, n = 1 - 2 * is_left[category], len(left) - 2
    is_left[category] += step
    for j in range(len(left)):
        left[j] += step * sums[category, j]
    # Rounding can leave a trace of weight on a side that has no category.
    if min(left[n + 1], whole[n + 1] - left[n + 1]) < max(how.least, 1e-12 * whole[n + 1]):
        return 0.0
    return _score(left[:n], left[n], whole[:n], whole[n], how.costs, how.is_twoing)


@kernel
def _copy(source: OutFloats, into: OutFloats) -> None:
    for i in range(len(source)):
        into[i] = source[i]


@kernel
def _best_division(
    sums: Floats2, how: Criterion, classes: Ints, best_left: OutFloats, halted: OutInts
) -> float:
    n_categories, width = sums.shape
    whole, best = np.zeros(width), 0.0
    for category in range(n_categories):
        for j in range(width):
            whole[j] += sums[category, j]
    is_left, left = np.zeros(n_categories), np.zeros(width)
    if len(classes) > 2 and n_categories <= _MOST_TRIED:
        for step in range(1, 1 << (n_categories - 1)):  # in Gray's order, where each differs by one move
            category = 0
            while not step >> category & 1:
                category += 1
            score = _moved(sums, category, is_left, left, whole, how)
            if score > best * (1 + TIE):
                best = score
                _copy(is_left, best_left)
        return best
    shares = np.empty(n_categories)
    for j in classes[: len(classes) if len(classes) > 2 else 1]:
        if halted[0]:
            break
        for category in range(n_categories):
            shares[category] = sums[category, j] / sums[category, width - 2]
        order, n_best = np.argsort(shares, kind="mergesort"), 0
        is_left, left = np.zeros(n_categories), np.zeros(width)
        for rank in range(n_categories - 1):
            score = _moved(sums, order[rank], is_left, left, whole, how)
            if score > best * (1 + TIE):
                best, n_best = score, rank + 1
        for rank in range(n_categories if n_best else 0):
            best_left[order[rank]] = rank < n_best
    if len(classes) <= 2 or best == 0:
        return best
    is_left, left = np.zeros(n_categories), np.zeros(width)
    for category in range(n_categories):
        if best_left[category]:
            _moved(sums, category, is_left, left, whole, how)
    while True:  # while moving one category helps, the best such move is made
        chosen = -1
        for category in range(n_categories):
            score = _moved(sums, category, is_left, left, whole, how)
            _moved(sums, category, is_left, left, whole, how)
            if score > best * (1 + TIE):
                best, chosen = score, category
        if chosen < 0 or halted[0]:
            _copy(is_left, best_left)
            return best
        _moved(sums, chosen, is_left, left, whole, how)


@entry
def best_subsets(
    tables: Floats3, how: Criterion, classes: Ints, scores: OutFloats, sides: OutIds2, halted: OutInts
) -> None:
    """`classes` are those that the root has. Each category that has rows gets its side.

    Another thread sets the one number in `halted` if the outcome is no longer wanted.
    """
    n_codes, n = tables.shape[1], len(how.masses)
    is_scale = tables.shape[2] > n
    for node in range(len(scores)):
        sums, codes, n_present = np.zeros((n_codes, n + 2)), np.empty(n_codes, np.int64), 0
        for code in range(n_codes):
            for j in range(n):
                mass = tables[node, code, j] * how.masses[j]
                sums[n_present, j] = tables[node, code, 1] if is_scale else mass
                sums[n_present, n] += mass
                sums[n_present, n + 1] += tables[node, code, j]
            codes[n_present] = code
            n_present += sums[n_present, n + 1] > 0
        if n_present > 1 and not halted[0]:
            is_left = np.zeros(n_present)
            scores[node] = _best_division(sums[:n_present], how, classes, is_left, halted)
            for i in range(n_present):
                sides[node, codes[i]] = is_left[i] != is_left[0]
