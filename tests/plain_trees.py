"""CART, QUEST and C4.5 written plainly and slowly from their rules, to check the engine against.

A row is a dict with its target `y`, its weight `w`, and each predictor's value or None.
"""

import math
from itertools import combinations, pairwise

import numpy as np
from scipy import stats

TIE = 1e-9


def size(rows):
    return sum(row["w"] for row in rows)


def counts(rows):
    found = {}
    for row in rows:
        found[row["y"]] = found.get(row["y"], 0) + row["w"]
    return found


def known(rows, name):
    return [row for row in rows if row[name] is not None]


def values_of(rows, name):
    return sorted({row[name] for row in known(rows, name)})


def midpoints(rows, name):
    return [(a + b) / 2 for a, b in pairwise(values_of(rows, name))]


def below(threshold, low=0):
    return lambda value: low if value <= threshold else 1 - low


def first_best(scored):
    """Of (score, thing) pairs."""
    best = None
    for score, thing in scored:
        if best is None or score > best[0] + TIE * abs(best[0]):
            best = score, thing
    return best


class Binary:
    """`levels` gives each predictor's. A rule is a function from a value to a side, or to None."""

    def __init__(self, rows, levels, *, max_depth, min_parent, min_child, priors="data", **own):
        self.rows, self.levels, self.own = rows, levels, own
        self.max_depth, self.min_parent, self.min_child = max_depth, min_parent, min_child
        shares = counts(rows)
        self.mass = {
            y: 1 / size(rows) if priors == "data" else 1 / len(shares) / n for y, n in shares.items()
        }

    def grow(self, rows=None, depth=0):
        rows = rows or self.rows
        node = {"n": size(rows), "rows": rows, "split": None, "children": []}
        if len(counts(rows)) < 2 or depth == self.max_depth or size(rows) < self.min_parent:
            return node
        if not (found := self.split(rows)):
            return node
        name, rule, statistic = found
        sizes = [size(side) for side in self.sides(rows, name, rule)]
        if min(sizes) < self.min_child:
            return node
        surrogates = self.surrogates(rows, name, rule)
        children = [], []
        for row in rows:
            placed = (each(row[by]) for by, each, _ in [(name, rule, 1), *surrogates] if row[by] is not None)
            children[next((side for side in placed if side is not None), int(sizes[1] > sizes[0]))].append(
                row
            )
        return node | {
            "split": {"predictor": name, "statistic": statistic},
            "surrogates": {by: association for by, _, association in surrogates},
            "children": [self.grow(child, depth + 1) for child in children],
        }

    def sides(self, rows, name, rule):
        return [[row for row in known(rows, name) if rule(row[name]) == side] for side in (0, 1)]

    def surrogates(self, rows, name, rule):
        found = []
        for other in (each for each in self.levels if each != name):
            both = known(known(rows, name), other)
            sides = [size(side) for side in self.sides(both, name, rule)]
            if self.levels[other] == "nominal":
                went = {
                    v: self.sides([r for r in both if r[other] == v], name, rule)
                    for v in values_of(both, other)
                }
                mimics = [
                    {v: int((size(b), sides[1]) > (size(a), sides[0])) for v, (a, b) in went.items()}.get
                ]
            else:
                mimics = [below(t, low) for t in midpoints(rows, other) for low in (0, 1)]
            best = first_best((size([r for r in both if m(r[other]) == rule(r[name])]), m) for m in mimics)
            if best and best[0] > max(sides):
                n, k = sum(sides), best[0]
                found.append((k / n, other, best[1], (k - max(sides)) / (n - max(sides))))
        return [each[1:] for each in sorted(found, key=lambda each: -each[0])]


class Cart(Binary):
    def split(self, rows):
        best = first_best(
            (self.improvement(*sides), (name, rule))
            for name in self.levels
            for rule in self.rules(rows, name)
            if min(map(size, sides := self.sides(rows, name, rule))) >= self.min_child
        )
        return best and best[0] >= 1e-4 and (*best[1], best[0])

    def rules(self, rows, name):
        if self.levels[name] != "nominal":
            return list(map(below, midpoints(rows, name)))
        present = values_of(rows, name)
        if self.own["is_scale"] or len(self.mass) == 2:
            present.sort(key=lambda value: self.means([row for row in rows if row[name] == value])[0])
            lefts = [present[:n] for n in range(1, len(present))]
        else:
            lefts = [left for n in range(1, len(present)) for left in combinations(present, n)]
        return [{v: int((v in left) != (min(present) in left)) for v in present}.get for left in lefts]

    def masses(self, rows):
        return np.array([row["w"] * self.mass[row["y"]] for row in rows])

    def means(self, rows):
        """Of a scale target, or of each class's indicator."""
        ys = np.array([[row["y"]] for row in rows])
        return np.average(ys if self.own["is_scale"] else ys == sorted(self.mass), 0, self.masses(rows))

    def improvement(self, left, right):
        a, b, gaps = self.masses(left).sum(), self.masses(right).sum(), self.means(left) - self.means(right)
        is_twoing = self.own["impurity"] == "twoing" and not self.own["is_scale"]
        return a * b / (a + b) * (np.abs(gaps).sum() ** 2 if is_twoing else gaps @ gaps)


def pruned(node, price):
    """The cheapest subtree of a classification tree when each leaf costs so many errors, and its cost."""
    as_leaf = node["n"] - max(counts(node["rows"]).values()) + price
    if node["children"]:
        children, costs = zip(*(pruned(child, price) for child in node["children"]), strict=True)
        if sum(costs) < as_leaf - TIE:
            return node | {"children": children}, sum(costs)
    return node | {"split": None, "children": []}, as_leaf


class Quest(Binary):
    """For rows of weight 1."""

    def split(self, rows):
        able = [n for n in self.levels if len(values_of(rows, n)) > 1 and len(counts(known(rows, n))) > 1]
        ordered = [name for name in self.levels if self.levels[name] != "nominal"]
        firsts = {name: self.test(rows, name) for name in able}
        seconds = {
            name: stats.levene(*self.by_class(rows, name), center="mean") for name in able if name in ordered
        }
        for tests, n_tests in ((firsts, len(self.levels)), (seconds, len(self.levels) + len(ordered))):
            name = min(tests, key=lambda each: tests[each].pvalue, default=None)
            if name and tests[name].pvalue * n_tests <= 0.05:
                return name, self.rule(known(rows, name), name), tests[name].statistic
        return None

    def by_class(self, rows, name):
        rows = known(rows, name)
        return [[row[name] for row in rows if row["y"] == y] for y in counts(rows)]

    def table(self, rows, name):
        return np.array(
            [[each.count(v) for each in self.by_class(rows, name)] for v in values_of(rows, name)]
        )

    def test(self, rows, name):
        if self.levels[name] == "nominal":
            return stats.chi2_contingency(self.table(rows, name), correction=False)
        return stats.f_oneway(*self.by_class(rows, name))

    def rule(self, rows, name):
        if self.levels[name] != "nominal":
            return below(self.threshold(self.by_class(rows, name), list(counts(rows))))
        table = self.table(rows, name)
        expected = stats.contingency.expected_freq(table)
        numbers = np.linalg.svd((table - expected) / expected**0.5)[0][:, 0] / table.sum(axis=1) ** 0.5
        worth = dict(zip(values_of(rows, name), numbers.round(12), strict=True))
        cut = self.threshold(
            [[worth[v] for v in each] for each in self.by_class(rows, name)], list(counts(rows))
        )
        return {v: int((x > cut) != (worth[min(worth)] > cut)) for v, x in worth.items()}.get

    def threshold(self, groups, labels):
        means = np.array([np.mean(group) for group in groups])

        def within(high):
            return sum(np.var(side) * len(side) for side in (means[high], means[~high]) if len(side))

        high = means - means.min() > means.max() - means
        while (
            within(moved := min((high ^ (np.arange(len(high)) == j) for j in range(len(high))), key=within))
            < within(high) - 1e-15
        ):
            high = moved
        a, b = ([x for j in np.flatnonzero(side) for x in groups[j]] for side in (~high, high))
        wa, wb = (
            sum(len(groups[j]) * self.mass[labels[j]] for j in np.flatnonzero(side)) for side in (~high, high)
        )
        ma, mb = np.mean(a), np.mean(b)
        if len({*a}) == 1 or len({*b}) == 1:
            point, other = (a[0], mb) if len({*a}) == 1 else (b[0], ma)
            cuts = [point + 1e-10 * (other - point)]
        else:
            va, vb, h = np.var(a, ddof=1), np.var(b, ddof=1), (mb - ma) / 2
            last = h * h * (va - vb) + va * vb * (2 * math.log(wa / wb) + math.log(vb / va))
            roots = np.roots([va - vb, -2 * h * (va + vb), last])
            cuts = [(ma + mb) / 2 + z.real for z in sorted(roots, key=abs)[:1] if not z.imag]
        return next((cut for cut in cuts if min(a + b) <= cut < max(a + b)), (ma + mb) / 2)


def information(sizes):
    sizes = [each for each in sizes if each > 1e-12]
    return stats.entropy(sizes, base=2) * sum(sizes) if sizes else 0.0


class C45:
    """A split is a predictor with a function from a value to a branch."""

    def __init__(self, rows, levels, *, max_depth, min_child, prune):
        self.rows, self.levels, self.max_depth, self.least, self.prunes = (
            rows,
            levels,
            max_depth,
            min_child,
            prune,
        )

    def grow(self):
        tree = self.collapsed(self.grown(self.rows, 0), self.rows)
        return self.described(self.pruned(tree, self.rows) if self.prunes else tree, self.rows)

    def branches(self, split, rows):
        name, rule = split[:2]
        parts = {}
        for row in known(rows, name):
            parts.setdefault(rule(row[name]), []).append(row)
        n_known = size(known(rows, name))
        return {
            key: part + [row | {"w": row["w"] * size(part) / n_known} for row in rows if row[name] is None]
            for key, part in sorted(parts.items())
        }

    def gain(self, rows, name, rule):
        """With the split's information, both for all the rows; and the branches' sizes."""
        parts = list(self.branches((name, rule), known(rows, name)).values())
        gain = information(counts(known(rows, name)).values()) - sum(
            information(counts(p).values()) for p in parts
        )
        sizes = list(map(size, parts))
        return gain, information([*sizes, size(rows) - sum(sizes)]), sizes

    def candidate(self, rows, name):
        if self.levels[name] == "nominal":
            gain, spread, sizes = self.gain(rows, name, str)
            return sum(each > self.least - 1e-6 for each in sizes) > 1 and (gain, spread, str)
        tenth = 0.1 * size(known(rows, name)) / len(counts(self.rows))
        needed = self.least if tenth <= self.least else min(tenth, 25)
        tried = [(t, self.gain(rows, name, below(t))) for t in midpoints(rows, name)]
        tried = [(gain, (t, spread)) for t, (gain, spread, sizes) in tried if min(sizes) > needed - 1e-6]
        if not tried:
            return None
        gain, (middle, spread) = first_best(tried)
        gain -= math.log2(len(tried))
        cut = max(value for value in values_of(self.rows, name) if value <= middle + 1e-6)
        return gain > 1e-6 * size(rows) and (gain, spread, below(cut))

    def grown(self, rows, depth):
        """None for a leaf."""
        if len(counts(rows)) < 2 or depth == self.max_depth or size(rows) < 2 * self.least - 1e-6:
            return None
        found = {name: each for name in self.levels if (each := self.candidate(rows, name))}
        least = sum(each[0] for each in found.values()) / (len(found) or 1) - 1e-3 * size(rows)
        best = first_best((gain / spread, name) for name, (gain, spread, _) in found.items() if gain >= least)
        if not best or best[0] <= 1e-6:
            return None
        split = best[1], found[best[1]][2], best[0]
        return split, {key: self.grown(part, depth + 1) for key, part in self.branches(split, rows).items()}

    def total(self, tree, rows, of_a_leaf):
        if not tree:
            return of_a_leaf(size(rows), size(rows) - max(counts(rows).values()))
        return sum(
            self.total(tree[1].get(key), part, of_a_leaf)
            for key, part in self.branches(tree[0], rows).items()
        )

    def collapsed(self, tree, rows):
        if (
            not tree
            or self.total(tree, rows, lambda _, e: e) >= self.total(None, rows, lambda _, e: e) - 1e-3
        ):
            return None
        return tree[0], {
            key: self.collapsed(tree[1][key], part) for key, part in self.branches(tree[0], rows).items()
        }

    def estimate(self, n, e):
        if e < 1:
            none = n * (1 - 0.25 ** (1 / n))
            return e + none + e * (self.estimate(n, 1) - 1 - none)
        if e + 0.5 >= n:
            return max(n, e)
        z, f = stats.norm.isf(0.25), (e + 0.5) / n
        return n * (f + z * z / 2 / n + z * math.sqrt(f * (1 - f) / n + z * z / 4 / n / n)) / (1 + z * z / n)

    def pruned(self, tree, rows):
        if not tree:
            return None
        parts = self.branches(tree[0], rows)
        tree = tree[0], {key: self.pruned(tree[1].get(key), part) for key, part in parts.items()}
        biggest = tree[1][max(reversed(parts), key=lambda key: round(size(parts[key]), 9))]
        as_leaf, as_it_is, raised = (self.total(each, rows, self.estimate) for each in (None, tree, biggest))
        if as_leaf <= min(as_it_is, raised) + 0.1:
            return None
        return self.pruned(biggest, rows) if raised <= as_it_is + 0.1 else tree

    def described(self, tree, rows):
        parts = self.branches(tree[0], rows) if tree else {}
        return {
            "n": size(rows),
            "split": tree and {"predictor": tree[0][0], "statistic": tree[0][2]},
            "children": [self.described(tree[1].get(key), part) for key, part in parts.items()],
        }
