"""The gap of an ordered predictor that gains the most information, in each node of a level."""

import math

import numpy as np

from trees.counting.kernels.compiler import Floats, OutFloats2, entry, inlined
from trees.counting.kernels.lines import Lines

# J48 takes figures this near to be equal, and tries no gap as narrow as the second.
SMALL = 1e-6
_NARROWEST = 1e-5
# Each side needs a tenth of a class's share of the rows, but no more than this.
_MOST_NEEDED = 25
GAIN, N_GAPS, BELOW, ABOVE, LOW_SIZE, KNOWN = range(6)


@inlined
def _bits(count: float, table: Floats) -> float:
    if len(table):
        return table[np.uint32(count)]  # type: ignore[no-any-return]
    return count * math.log2(count) if count > 0 else 0.0


@entry
def best_gains(
    lines: Lines, sizes: Floats, n_classes: int, width: int, least: float, table: Floats, found: OutFloats2
) -> None:
    """`table` has n log2 n for whole n, if every line weighs 1. The gain found is for all the node's rows.

    `n_classes` are those that the root has, of `width`.
    """
    left, whole, bits = np.empty(width), np.empty(width), np.empty(width)
    for node in range(len(found)):
        part = slice(lines.starts[node], lines.stops[node])
        values, classes, weights = lines.values[part], lines.classes[part], lines.weights[part]
        for k in range(width):
            left[k] = whole[k] = 0.0
        for i in range(len(values)):
            whole[np.uint32(classes[i])] += weights[i] if len(weights) else 1.0
        known = by_class = size = best = 0.0
        for k in range(width):
            bits[k] = _bits(whole[k], table)
            known, by_class = known + whole[k], by_class + bits[k]
        before, tenth, n_gaps = _bits(known, table) - by_class, 0.1 * known / n_classes, 0
        needed = (least if tenth < least + SMALL else min(tenth, _MOST_NEEDED)) - SMALL
        for i in range(len(values) - 1):
            weight, j = weights[i] if len(weights) else 1.0, np.uint32(classes[i])
            size += weight
            left[j] += weight
            now = _bits(left[j], table) + _bits(whole[j] - left[j], table)
            by_class, bits[j] = by_class + (now - bits[j]), now
            if values[i] + _NARROWEST < values[i + 1] and min(size, known - size) > needed:
                n_gaps += 1
                gain = before - (_bits(size, table) + _bits(known - size, table) - by_class)
                if gain > best + SMALL * sizes[node]:
                    best = gain
                    found[node, BELOW], found[node, ABOVE] = values[i], values[i + 1]
                    found[node, LOW_SIZE] = size
        found[node, GAIN], found[node, N_GAPS], found[node, KNOWN] = best, n_gaps, known
