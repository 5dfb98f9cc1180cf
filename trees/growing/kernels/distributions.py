"""Tail probabilities and Bonferroni multipliers, as logarithms.

scipy's own underflow to zero long before CHAID stops needing to rank them.
"""

import math

import numpy as np

from trees.counting.kernels.compiler import kernel

_PRECISION = 1e-15
_TINY = 1e-300
_MAX_TERMS = 100_000
_MAX_SUMMED_DF = 30


@kernel
def _away_from_zero(value: float) -> float:
    return value if abs(value) > _TINY else _TINY


@kernel
def _log_short_chi2_tail(x: float, df: int) -> float:
    """The tail at 2x as a finite sum, which for the small df of merging is several times quicker."""
    half = df % 2 / 2
    total, term = 0.0, 2 * math.sqrt(x / math.pi) if half else 1.0
    for i in range(1, df // 2 + 1):
        total += term
        term *= x / (i + half)
    if not half:
        return min(0.0, math.log(total) - x)
    return min(0.0, math.log(math.erfc(math.sqrt(x)) + (total * math.exp(-x) if total else 0.0)))


@kernel
def log_chi2_tail(statistic: float, df: float) -> float:
    """log P(X > statistic): the regularised upper incomplete gamma function. `df` is whole."""
    if statistic <= 0 or df <= 0:
        return 0.0
    a, x = df / 2, statistic / 2
    if df <= _MAX_SUMMED_DF and x < 600:
        return _log_short_chi2_tail(x, int(df))
    log_front = a * math.log(x) - x - math.lgamma(a)
    if x < a + 1:
        term = total = 1 / a
        for i in range(1, _MAX_TERMS):
            term *= x / (a + i)
            total += term
            if term < total * _PRECISION:
                break
        return math.log1p(-total * math.exp(log_front))
    # Legendre's continued fraction, by Lentz's method.
    b = x + 1 - a
    c, d = 1 / _TINY, 1 / b
    fraction = d
    for i in range(1, _MAX_TERMS):
        numerator = -i * (i - a)
        b += 2
        d = 1 / _away_from_zero(b + numerator * d)
        c = _away_from_zero(b + numerator / c)
        fraction *= c * d
        if abs(c * d - 1) < _PRECISION:
            break
    return log_front + math.log(fraction)


@kernel
def _log_beta_head(a: float, b: float, odds: float) -> float:
    """log I_x(a, b) at x = odds / (1 + odds), for x below the mean, where the fraction converges quickly."""
    x = odds / (1 + odds)
    c, d = 1.0, 1 / _away_from_zero(1 - (a + b) * x / (a + 1))
    fraction = d
    for i in range(2, _MAX_TERMS):
        m = i // 2
        numerator = -(a + m) * (a + b + m) if i % 2 else m * (b - m)
        numerator *= x / ((a + i - 1) * (a + i))
        d = 1 / _away_from_zero(1 + numerator * d)
        c = _away_from_zero(1 + numerator / c)
        fraction *= c * d
        if i % 2 and abs(c * d - 1) < _PRECISION:
            break
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return -a * math.log1p(1 / odds) - b * math.log1p(odds) - log_beta + math.log(fraction / a)


@kernel
def log_f_tail(statistic: float, df: float, df_within: float) -> float:
    """log P(F > statistic): the regularised incomplete beta function."""
    if statistic <= 0 or df <= 0 or df_within <= 0:
        return 0.0
    a, b = df_within / 2, df / 2
    odds = df_within / (df * statistic)
    if odds < (a + 1) / (b + 1):
        return _log_beta_head(a, b, odds)
    return math.log1p(-min(1 - _PRECISION, math.exp(_log_beta_head(b, a, 1 / odds))))


@kernel
def _log_add(a: float, b: float) -> float:
    high, low = max(a, b), min(a, b)
    return high if low == -math.inf else high + math.log1p(math.exp(low - high))


@kernel
def log_binomial(n: int, k: int) -> float:
    if k < 0 or k > n:
        return -math.inf
    return math.lgamma(n + 1.0) - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0)


@kernel
def log_stirling(n: int, k: int) -> float:
    """The ways to part n things into k non-empty sets, by the recurrence, whose terms never cancel."""
    ways = np.zeros(n - k + 1)  # ways[extra] is for `sets` sets of `sets + extra` things
    for sets in range(2, k + 1):
        log_sets = math.log(sets)
        for extra in range(1, n - k + 1):
            ways[extra] = _log_add(ways[extra], log_sets + ways[extra - 1])
    return float(ways[n - k])


@kernel
def log_groupings(n_categories: int, n_groups: int, ordered: bool, n_floating: int) -> float:
    """Bonferroni's multiplier for plain CHAID. The categories include the floating ones."""
    if not ordered:
        return log_stirling(n_categories, n_groups)
    n_ordered = n_categories - n_floating
    if not n_floating:
        return log_binomial(n_ordered - 1, n_groups - 1)
    ways = np.empty(n_groups + 1)  # by the number of groups
    ways[0] = -math.inf if n_ordered else 0.0
    for groups in range(1, n_groups + 1):
        ways[groups] = log_binomial(n_ordered - 1, groups - 1)
    for _ in range(n_floating):  # each joins one of the groups, or makes a new one
        for groups in range(n_groups, 0, -1):
            ways[groups] = _log_add(ways[groups - 1], math.log(groups) + ways[groups])
        ways[0] = -math.inf
    return float(ways[n_groups])
