"""Quick floors under the statistics of one group against many others, which spare most pairs their test.

A floor is a chi-square: with its degrees of freedom, it gives a p that the pair's own cannot exceed.
Under `by_effect` it is instead a floor under the effect size. `sketches` has a column for each group, so that
the loops vectorise: its effective size, then its classes' effective counts, or else its mean and spread.
"""

import math

from trees.counting.kernels.compiler import Floats, OutFloats, OutFloats2, lean
from trees.growing.chaid.kernels.row_effects import LEAST_SHARE, least_ratio
from trees.growing.chaid.kernels.significance import ANOVA, LIKELIHOOD_RATIO, ROW_EFFECTS
from trees.growing.chaid.kernels.sizes import shrinkage
from trees.tree.summary import MEAN, PAYLOAD, SPREAD, WEIGHT

# The rows of `sketches`. The classes' counts follow their number, from PAYLOAD.
_SIZE, _N_CLASSES, _MEAN, _SPREAD = 0, 1, 1, 2
# What rounding may take from a statistic: a share of itself, and an amount for each case.
_LOST_SHARE, _LOST_EACH = 1e-9, 1e-13


@lean
def sketch(
    sketches: OutFloats2, at: int, totals: OutFloats2, group: int, test: int, scores: Floats, by_effect: bool
) -> None:
    shrink = shrinkage(totals, group)
    sketches[_SIZE, at] = totals[group, WEIGHT] * shrink
    if test == ANOVA:
        sketches[_MEAN, at], sketches[_SPREAD, at] = totals[group, MEAN], totals[group, SPREAD] * shrink
    elif test == ROW_EFFECTS and not by_effect:
        mean = spread = 0.0
        for j in range(len(scores)):
            mean += totals[group, PAYLOAD + j] / totals[group, WEIGHT] * scores[j]
        for j in range(len(scores)):
            spread += totals[group, PAYLOAD + j] * (scores[j] - mean) * (scores[j] - mean)
        sketches[_MEAN, at], sketches[_SPREAD, at] = mean, spread * shrink
    else:
        n_classes = 0
        for column in range(PAYLOAD, totals.shape[1]):
            sketches[column, at] = totals[group, column] * shrink
            n_classes += sketches[column, at] > 0
        sketches[_N_CLASSES, at] = n_classes


@lean
def _of_classes(sketches: OutFloats2, own: int, start: int, is_ratio: bool, work: OutFloats2, n: int) -> None:
    """Pearson's statistic; or one under the likelihood ratio, as x ln(x/e) - x + e >= 3(x - e)^2 / (2x + 4e).

    The classes that the group itself lacks, which are most of a small group's, add up in one term.
    """
    size, sizes = sketches[_SIZE, own], sketches[_SIZE, start:]
    floors, dfs, rest, n_classes = work[0], work[1], work[2], sketches[_N_CLASSES, start:]
    for i in range(n):
        floors[i], dfs[i], rest[i] = 0.0, n_classes[i] - 1, sizes[i]
    lean_to = 1 / 3 if is_ratio else 0.0
    for column in range(PAYLOAD, len(sketches)):
        count, counts = sketches[column, own], sketches[column, start:]
        if count > 0:
            for i in range(n):
                both, gap = count + counts[i], count * sizes[i] - counts[i] * size
                expected = (both * size + lean_to * gap) * (both * sizes[i] - lean_to * gap)
                floors[i] += gap * gap * both / expected
                dfs[i] += counts[i] <= 0
                rest[i] -= counts[i]
    for i in range(n):
        floors[i] += rest[i] * size / (sizes[i] / 2 + size / 4 if is_ratio else sizes[i])


@lean
def _of_means(sketches: OutFloats2, own: int, start: int, by_effect: bool, floors: OutFloats) -> None:
    """Wallace's bound on Student's t is z^2 >= (df - 1/2) ln(1 + t^2 / df), and ln(1 + x) >= 2x/(2 + x)."""
    size, mean, spread = sketches[_SIZE, own], sketches[_MEAN, own], sketches[_SPREAD, own]
    sizes, means, spreads = sketches[_SIZE, start:], sketches[_MEAN, start:], sketches[_SPREAD, start:]
    for i in range(len(floors)):
        both, gap, within = size + sizes[i], mean - means[i], spread + spreads[i]
        between = gap * gap * size * sizes[i] / both
        if by_effect:
            floors[i] = between / (within + between)
        else:
            floors[i] = (both - 2.5) * between / (within + between / 2)


@lean
def _of_scores(sketches: OutFloats2, own: int, start: int, span: float, floors: OutFloats) -> None:
    """The least that `row_effects` gives. It takes the span of the pair's own classes, which is no wider."""
    size, mean, spread = sketches[_SIZE, own], sketches[_MEAN, own], sketches[_SPREAD, own]
    sizes, means, spreads = sketches[_SIZE, start:], sketches[_MEAN, start:], sketches[_SPREAD, start:]
    for i in range(len(floors)):
        both, gap = size + sizes[i], mean - means[i]
        excess = gap * size * sizes[i] / both
        variance = (spread + spreads[i] + excess * gap) / both
        bound = least_ratio(excess, size, variance, span) + least_ratio(excess, sizes[i], variance, span)
        floors[i] = LEAST_SHARE * bound


@lean
def fill_floors(
    sketches: OutFloats2,
    own: int,
    start: int,
    stop: int,
    test: int,
    span: float,
    by_effect: bool,
    work: OutFloats2,
) -> None:
    """Of the group at `own` against those from `start` to `stop`: floors in `work[0]`, and df in `work[1]`.

    `span` is the range of an ordinal target's scores.
    """
    n = stop - start
    floors, dfs, size, sizes = work[0, :n], work[1], sketches[_SIZE, own], sketches[_SIZE, start:]
    has_classes = test != ANOVA and (test != ROW_EFFECTS or by_effect)
    if has_classes:
        _of_classes(sketches, own, start, test == LIKELIHOOD_RATIO and not by_effect, work, n)
    elif test == ANOVA:
        _of_means(sketches, own, start, by_effect, floors)
    else:
        _of_scores(sketches, own, start, span, floors)
    for i in range(n):
        floor = floors[i] * (1 - _LOST_SHARE) - _LOST_EACH * (size + sizes[i])
        floors[i] = floor if floor > 0 else 0.0  # NaN too
        dfs[i] = dfs[i] if has_classes else 1.0
    if by_effect and has_classes:  # Cramér's V
        for i in range(n):
            floors[i] = math.sqrt(floors[i] / (size + sizes[i]))
