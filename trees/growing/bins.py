"""A breakdown's bins, and ways to group them: as they are, as the method would, round, or with one trend."""

import math
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.settings import Edit
from trees.base.variable import MISSING
from trees.counting.tables import Schema
from trees.growing.dividing import divided
from trees.growing.hand_splits import groups_of
from trees.growing.method import Division
from trees.growing.resuming import tester
from trees.growing.settings import Settings
from trees.tree.nodes import Tree
from trees.tree.routes import UNPLACED, Groups
from trees.tree.summary import WEIGHT, Summary

# A step of a trend has at least this share of the rows, and differs from the next by so many standard errors.
_LEAST_SHARE, _LEAST_Z = 0.05, 1.96


class Bins:
    """What `break_down` found. Its `predictor` has a code for each bin, and groups are of those codes."""

    def __init__(self, found: Mapping[str, Any], tree: Tree, settings: Settings, position: int) -> None:
        self._found, self._tree, self._settings = found, tree, settings.for_rows(tree.root.summary.n)
        self.predictor = replace(tree.predictors[position], cuts=tuple(found["edges"]))
        self.candidate = settings.growing.read_candidate(position, found["candidate"])
        self.schema = Schema(tree.target, tree.predictors)
        self.table: NDArray[np.float64] = np.array(found["table"], float)
        self.codes = [code for code in (*range(self.predictor.n_codes), MISSING) if self.table[code, WEIGHT]]

    def summary(self, codes: Sequence[int]) -> Summary:
        return Summary.pooled([self.schema.summary(self.table[code].tolist()) for code in codes])

    def by_edit(self, edit: Edit) -> Groups:
        """Its cut points must be among the bins' edges."""
        if edit.cuts is None:
            return groups_of(edit, self.predictor, self.table[:, WEIGHT])
        coarse = replace(self.predictor, cuts=edit.cuts)
        coded = [bisect_left(edit.cuts, top) for top in (*self.predictor.cuts, math.inf)]
        coded += [*range(coarse.n_ordered, coarse.n_codes), coarse.n_codes]
        sizes = np.bincount(coded, self.table[:, WEIGHT]).astype(float)
        return self._grouped(
            [
                next((i for i, group in enumerate(groups) if code in group), UNPLACED)
                for groups in [groups_of(edit, coarse, sizes)]
                for code in (*coded[:-1], MISSING)
            ]
        )

    def by_split(self, which: str) -> Groups | None:
        """The node's `present` split, or the method's `usual` one."""
        if not (ways := self._found[which]):
            return None
        return self._grouped([ways["default"] if child == UNPLACED else child for child in ways["children"]])

    def together(self) -> Groups:
        return self._grouped([0] * len(self.table))

    def divided(self, groups: Groups) -> Division:
        """With the figures that an edit would give it, if there are two groups."""
        split, totals = divided(self.schema, self.candidate, groups, self.table, predictor=self.predictor)
        if len(groups) > 1:
            split = replace(split, evidence=tester(self._settings, self._tree).tested(self.candidate, totals))
        return Division(split, totals)

    def divided_as_usual(self, groups: Groups) -> Division:
        """With the method's own figures, and its own way with missing values."""
        split = divided(self.schema, self.candidate, groups, self.table, predictor=self.predictor).split
        totals = np.array(self._found["usual"]["totals"], float)
        ways = self._found["usual"]
        children = [ways["children"][group[0]] for group in groups]
        return Division(split, totals[[ways["default"] if c == UNPLACED else c for c in children]])

    def rounded(self, groups: Groups) -> Groups:
        """With each cut point at the round edge that moves the fewest rows, unless it is round already."""
        edges, below = self.predictor.cuts, self.table[:, WEIGHT].cumsum()
        rounds = [edges.index(edge) for edge in self._found["round"]]
        if not rounds:
            return groups
        finest = min(_exponent(edges[i]) for i in rounds) if self.predictor.kind == "number" else math.inf
        tops = [
            top
            if _exponent(edges[top]) >= finest
            else min(rounds, key=lambda i: (abs(below[i] - below[top]), abs(edges[i] - edges[top])))
            for top in self.tops(groups)
        ]
        children = self._children(groups)
        order = list(dict.fromkeys(child for child in children[: len(edges) + 1] if child != UNPLACED))
        children[: len(edges) + 1] = [order[bisect_left(tops, code)] for code in range(len(edges) + 1)]
        return self._grouped(children)

    def monotone(self, focus: int | None, *, rising: bool) -> Groups:
        """Pools neighbours that go against the trend, and then those that are too small or too alike."""
        n_ordered, sign = self.predictor.n_ordered, 1 if rising else -1
        is_end = [edge in self._found["round"] for edge in self.predictor.cuts] or [True] * n_ordered
        runs: list[list[int]] = [[]]
        for code in range(n_ordered):
            runs[-1].append(code)
            if code < len(is_end) and is_end[code] and self.summary(runs[-1]).n:
                runs.append([])
        if len(runs) > 1 and not (runs[-1] and self.summary(runs[-1]).n):
            runs[-2:] = [runs[-2] + runs[-1]]
        parts = [self.summary(run) for run in runs]
        least = max(self._settings.child_rows, _LEAST_SHARE * sum(part.n for part in parts))
        while len(parts) > 1:
            steps = [sign * _z(a, b, focus) for a, b in pairwise(parts)]
            small = [i for i, (a, b) in enumerate(pairwise(parts)) if min(a.n, b.n) < least]
            if min(steps) >= _LEAST_Z and not small:
                break
            i = min(small if min(steps) >= _LEAST_Z else range(len(steps)), key=steps.__getitem__)
            runs[i : i + 2], parts[i : i + 2] = [runs[i] + runs[i + 1]], [Summary.pooled(parts[i : i + 2])]
        if len(runs) < 2:
            raise InputError(f"There are no groups that clearly {'rise' if rising else 'fall'} here.")
        children = [child for child, run in enumerate(runs) for _ in run]
        return self._grouped([*children, *range(n_ordered, len(self.table))])

    def tops(self, groups: Groups) -> list[int]:
        """The ordered codes that a cut follows."""
        ordered = ([code for code in group if 0 <= code < self.predictor.n_ordered] for group in groups)
        return [max(codes) for codes in ordered if codes][:-1]

    def _children(self, groups: Groups) -> list[int]:
        child_of = {code: child for child, group in enumerate(groups) for code in group}
        return [child_of.get(code, UNPLACED) for code in (*range(self.predictor.n_codes), MISSING)]

    def _grouped(self, children: Sequence[int]) -> Groups:
        """From each slot's child. A group has rows, but a scale's bins without any stay in it."""
        members: dict[int, list[int]] = {}
        n_bins = self.predictor.n_ordered if self.predictor.level == "scale" else 0
        for code in (*range(self.predictor.n_codes), MISSING):
            if children[code] != UNPLACED and (self.table[code, WEIGHT] or 0 <= code < n_bins):
                members.setdefault(children[code], []).append(code)
        return tuple(tuple(codes) for codes in members.values() if self.table[codes, WEIGHT].any())


def _z(first: Summary, second: Summary, focus: int | None) -> float:
    gap = Summary.gaps_to(first, second)[focus or 0] / math.sqrt(1 / first.effective + 1 / second.effective)
    return math.copysign(gap, second.response(focus) - first.response(focus))


def _exponent(number: float) -> int:
    """Of its last digit that is not 0."""
    return int(Decimal(repr(number)).normalize().as_tuple().exponent)
