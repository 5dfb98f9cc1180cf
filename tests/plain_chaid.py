"""CHAID written plainly from its rules, on rows, with scipy for every test. Slow, and easy to check.

It shares no code with the engine. A predictor is a list of sortable values with None for missing.
"""

import math
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np
from scipy import special, stats

TIE = 1e-9


def bins(values, n_intervals):
    present = [value for value in values if value is not None]
    ranks = dict(zip(present, stats.rankdata(present), strict=True))
    return [None if v is None else math.floor(ranks[v] * n_intervals / (len(present) + 1)) for v in values]


def scaled_fit(observed, z, down=1, up=1):
    """SPSS's fit of row effects, unless its steps are given other units."""
    fitted = np.ones_like(observed)
    for _ in range(100):
        before = fitted
        fitted = fitted * (observed.sum(axis=1) / fitted.sum(axis=1))[:, None]
        fitted = fitted * observed.sum(axis=0) / fitted.sum(axis=0)
        gaps = (observed - fitted) @ z
        units = np.where(gaps > 0, up, down)[:, None]
        step = 1 + units * (gaps / (fitted @ z**2))[:, None]
        fitted = fitted * np.where(step > 0, step, 1) ** (z / units)
        if np.abs(fitted - before).max() < 0.001:
            break
    return 2 * special.xlogy(fitted, fitted / stats.contingency.expected_freq(observed)).sum()


def row_effects(observed, scores):
    z = scores - observed.sum(axis=0) @ scores / observed.sum()
    sizes, variance = observed.sum(axis=1), observed.sum(axis=0) @ z**2 / observed.sum()
    gaps = np.abs(observed @ z) / sizes
    if gaps.max() < 1e-12:
        return 0.0
    least = sizes @ (gaps**2 / (variance + np.ptp(z) * gaps))
    most = 2 * special.rel_entr(observed, stats.contingency.expected_freq(observed)).sum()
    with np.errstate(all="ignore"):
        statistic = scaled_fit(observed, z)
    if least / 2 <= statistic <= 2 * most + 1:
        return statistic
    return np.clip(scaled_fit(observed, z, z.min(), z.max()), least, most)


@dataclass
class PlainChaid:
    target: np.ndarray  # classes from 0, or numbers
    level: str
    predictors: dict  # name -> (values, is_ordered)
    weights: np.ndarray
    method: str = "chaid"
    statistic: str = "pearson"
    max_depth: int = 3
    min_parent: int = 100
    min_child: int = 50
    alpha_split: float = 0.05
    alpha_merge: float = 0.05
    bonferroni: bool = True
    resplit: bool = False

    def size(self, rows):
        return self.weights[rows].sum() + 1e-7

    def test(self, groups):
        """(statistic, log p) between groups of rows, each at its Kish size."""
        if len(groups) < 2:
            return 0.0, 0.0
        ws = [self.weights[g] * self.weights[g].sum() / (self.weights[g] ** 2).sum() for g in groups]
        ys = [self.target[g] for g in groups]
        if self.level == "scale":
            means = np.array([np.average(y, weights=w) for y, w in zip(ys, ws, strict=True)])
            sizes = np.array([w.sum() for w in ws])
            between = sizes @ (means - np.average(means, weights=sizes)) ** 2
            within = sum(w @ (y - mean) ** 2 for y, w, mean in zip(ys, ws, means, strict=True))
            if between < 1e-20 or within < 1e-20:
                return (0.0, 0.0) if between < 1e-20 else (math.inf, -math.inf)
            dfs = len(groups) - 1, sizes.sum() - len(groups)
            statistic = between / dfs[0] / (within / dfs[1])
            return statistic, stats.f.logsf(statistic, *dfs)
        table = np.array([np.bincount(y, w, self.target.max() + 1) for y, w in zip(ys, ws, strict=True)])
        present = table.any(axis=0)
        table = table[:, present]
        expected = stats.contingency.expected_freq(table)
        if np.allclose(table, expected, rtol=1e-12, atol=0):
            return 0.0, 0.0
        df = (len(table) - 1) * (table.shape[1] - 1)
        if self.level == "ordinal":
            statistic, df = row_effects(table, np.flatnonzero(present) + 1.0), len(table) - 1
        else:
            power = "pearson" if self.statistic == "pearson" else "log-likelihood"
            statistic = stats.power_divergence(table.ravel(), expected.ravel(), lambda_=power).statistic
        return statistic, stats.chi2.logsf(statistic, df)

    def grouping(self, rows, name):
        """(groups of values, statistic, adjusted log p), or None if the predictor cannot split."""
        values, ordered = self.predictors[name]
        present = sorted({values[row] for row in rows}, key=lambda value: (value is None, value))
        floats = ordered and None in present
        groups = [[value] for value in present if not (floats and value is None)]

        def members(group):
            return [row for row in rows if values[row] in group]

        def log_p(some):
            return self.test([members(group) for group in some])[1]

        def in_order(some):
            some = [sorted(group, key=present.index) for group in some]
            return sorted(some, key=lambda group: present.index(group[0]))

        def merged(some, pair):
            return in_order([group for group in some if group not in pair] + [pair[0] + pair[1]])

        def best(options, score):
            scores = [score(option) for option in options]
            return next(o for o, s in zip(options, scores, strict=True) if s >= max(scores) - TIE)

        def pairs():
            return list(pairwise(groups) if ordered else combinations(groups, 2))

        def divisions(group):
            masks = range(2, 2 ** len(group), 2)
            aparts = [[value for i, value in enumerate(group) if mask >> i & 1] for mask in masks]
            aparts = [group[i:] for i in range(1, len(group))] if ordered else aparts
            return [[[value for value in group if value not in apart], apart] for apart in aparts]

        stages = [groups]
        while len(groups) > 2:
            pair = best(pairs(), log_p)
            if self.method == "chaid" and log_p(pair) <= math.log(self.alpha_merge):
                break
            groups = merged(groups, pair)
            joined = in_order([pair[0] + pair[1]])[0]
            if self.resplit and self.method == "chaid" and len(joined) > 2:
                parts = best(divisions(joined), lambda parts: -log_p(parts))
                divided = in_order([group for group in groups if group != joined] + parts)
                if log_p(parts) <= math.log(self.alpha_merge) and divided not in stages:
                    groups = divided
            stages.append(groups)
        if self.method == "exhaustive":
            groups = best(stages, lambda stage: -log_p(stage))
        while small := [p for p in pairs() if min(self.size(members(g)) for g in p) < self.min_child]:
            groups = merged(groups, best(small, log_p))
        if floats:
            alone = [*groups, [None]]
            if len(groups) > 1:
                nearest = best(groups, lambda group: log_p([group, [None]]))
                groups = best([merged(alone, (nearest, [None])), alone], lambda option: -log_p(option))
            else:
                groups = alone
        if len(groups) < 2 or min(self.size(members(group)) for group in groups) < self.min_child:
            return None
        statistic, raw = self.test([members(group) for group in groups])
        return groups, statistic, raw + math.log(self.multiplier(len(present), len(groups), ordered, floats))

    def multiplier(self, n, r, ordered, floats):
        if not self.bonferroni:
            return 1
        if self.method == "exhaustive":
            return n * (n - 1) // 2 if ordered else n * (n * n - 1) // 6
        if floats:
            return math.comb(n - 2, r - 2) + r * math.comb(n - 2, r - 1)
        return math.comb(n - 1, r - 1) if ordered else special.stirling2(n, r, exact=True)

    def grow(self, rows, depth=0):
        node = {"n": self.weights[rows].sum(), "split": None, "children": []}
        if len(set(self.target[rows])) < 2 or depth == self.max_depth or self.size(rows) < self.min_parent:
            return node
        found = {name: self.grouping(rows, name) for name in self.predictors}
        found = {name: f for name, f in found.items() if f and min(f[2], 0) <= math.log(self.alpha_split)}
        if not found:
            return node
        least = min(log_p for _, _, log_p in found.values())
        name = next(name for name, f in found.items() if f[2] <= least + TIE)
        groups, statistic, log_p = found[name]
        values = self.predictors[name][0]
        node["split"] = {"predictor": name, "statistic": statistic, "p": min(1, math.exp(log_p))}
        node["children"] = [self.grow([r for r in rows if values[r] in g], depth + 1) for g in groups]
        return node
