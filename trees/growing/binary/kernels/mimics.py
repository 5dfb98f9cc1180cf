"""The cut of an ordered predictor that best mimics a split."""

import numpy as np

from trees.counting.kernels.compiler import OutFloats2, entry
from trees.counting.kernels.lines import Lines, midpoint

# A line's class is the side that the real split sends it to: 0, 1, or this.
UNKNOWN = 2
_TIE = 1e-11


@entry
def best_mimics(lines: Lines, found: OutFloats2) -> None:
    """For each node: the sizes of both sides, the rows that agree, the threshold, and the side below it."""
    for node in range(len(found)):
        part = slice(lines.starts[node], lines.stops[node])
        values, sides, weights = lines.values[part], lines.classes[part], lines.weights[part]
        left = right = 0.0
        for i in range(len(values)):
            weight = weights[i] if len(weights) else 1.0
            left += weight * (sides[i] == 0)
            right += weight * (sides[i] == 1)
        # With the low values sent left, `right + lead` rows agree; with them sent right, `left - lead`.
        best, lead, tie = 0.0, 0.0, _TIE * (left + right)
        for i in range(len(values) - 1):
            weight = weights[i] if len(weights) else 1.0
            lead += weight * (np.int32(sides[i] == 0) - np.int32(sides[i] == 1))
            if max(right + lead, left - lead) > best + tie and values[i] < values[i + 1]:
                best = max(right + lead, left - lead)
                found[node, 3], found[node, 4] = midpoint(values[i], values[i + 1]), best > right + lead
        found[node, 0], found[node, 1], found[node, 2] = left, right, best
