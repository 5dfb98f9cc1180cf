"""What QUEST needs to know of an ordered predictor, and its tests' tails."""

import numpy as np

from trees.counting.kernels.compiler import Floats, OutFloats, OutFloats3, entry
from trees.counting.kernels.lines import Lines
from trees.growing.kernels.distributions import log_chi2_tail, log_f_tail

SIZE, CENTRE, SQUARED, DISTANCES = range(4)


@entry
def class_moments(lines: Lines, moments: OutFloats3) -> None:
    """By node and class: the size, the mean, and the sums of squared and of plain distances from it."""
    for node in range(len(moments)):
        part = slice(lines.starts[node], lines.stops[node])
        values, classes, weights = lines.values[part], lines.classes[part], lines.weights[part]
        # Measured from the class's lowest value, so that equal values have no spread at all.
        sums, lowest = moments[node], np.zeros(moments.shape[1])
        for i in range(len(values)):
            weight, j = weights[i] if len(weights) else 1.0, np.uint32(classes[i])
            if sums[j, SIZE] == 0:
                lowest[j] = values[i]
            sums[j, SIZE] += weight
            sums[j, CENTRE] += weight * (values[i] - lowest[j])
        for k in range(len(sums)):
            sums[k, CENTRE] = lowest[k] + sums[k, CENTRE] / sums[k, SIZE] if sums[k, SIZE] else 0.0
        for i in range(len(values)):
            weight, j = weights[i] if len(weights) else 1.0, np.uint32(classes[i])
            distance = abs(values[i] - sums[j, CENTRE])
            sums[j, SQUARED] += weight * distance * distance
            sums[j, DISTANCES] += weight * distance


@entry
def log_tails(statistics: Floats, dfs: Floats, within: Floats, log_ps: OutFloats) -> None:
    """Of F statistics, or of chi-squares if `within` is empty."""
    for i in range(len(statistics)):
        if statistics[i] == np.inf:
            log_ps[i] = -np.inf
        elif len(within):
            log_ps[i] = log_f_tail(statistics[i], dfs[i], within[i])
        else:
            log_ps[i] = log_chi2_tail(statistics[i], dfs[i])
