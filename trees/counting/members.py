"""Each node's own rows, for the methods that need more than count tables."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import MISSING
from trees.counting.codes import Codes, code_counts
from trees.counting.distinct import repeated_numbers
from trees.counting.rows import Rows
from trees.counting.tables import Tables
from trees.tree.routes import UNPLACED, Path, Route, Rule

Indices = NDArray[np.intp]


class Members(NamedTuple):
    """The rows in a node."""

    rows: Indices
    parts: NDArray[np.float64] | None = None  # how much of each is here, if some are also in other nodes

    def at(self, chosen: Indices) -> "Members":
        return Members(self.rows.take(chosen), None if self.parts is None else self.parts.take(chosen))


class Ranked(NamedTuple):
    """A scale predictor whose values repeat."""

    values: NDArray[np.float64]  # distinct, rising
    codes: Codes  # each row's position among them, or MISSING


class MemberCounter:
    """A counter that knows which rows are in each node.

    If it `spreads`, a row that a split cannot place goes down every branch, in proportion to their sizes.
    """

    def __init__(self, rows: Rows, *, spreads: bool) -> None:
        self.rows, self.schema, self.spreads = rows, rows.schema, spreads
        takes_part = (rows.classes >= 0) & (rows.weights > 0 if len(rows.weights) else True)
        self.everyone = Members(np.flatnonzero(takes_part))
        self._latest: dict[Path, Members] = {}
        self._divided: tuple[tuple[Path, Route] | None, list[Members]] = (None, [])
        self._sorted: dict[int, tuple[NDArray[np.int32], NDArray[np.float64]]] = {}
        self._ranked: dict[int, Ranked | None] = {}

    def count(self, paths: Sequence[Path]) -> Tables:
        if self.spreads and paths[0]:
            totals = np.concatenate([self._taken(self.members(path)).count([()]).totals for path in paths])
        else:
            totals = self.rows.count(paths).totals
        return Tables(totals, np.ones((len(paths), len(self.schema.predictors)), bool))

    def members(self, path: Path) -> Members:
        if not path:
            return self.everyone
        if path not in self._latest:
            parent, route = path[:-1], path[-1].route
            if self._divided[0] != (parent, route):  # siblings are asked for one after another
                self._divided = ((parent, route), self.divide(self.members(parent), route))
            self._latest[path] = self._divided[1][path[-1].child]
        return self._latest[path]

    def remember(self, parent: Path, children: dict[Path, Members]) -> None:
        """They take their parent's place, so that about one level's rows are kept at a time."""
        self._latest.pop(parent, None)
        self._latest |= children

    def forget(self) -> None:
        """All nodes' members. What was sorted is kept, for the next tree on these rows."""
        self._latest, self._divided = {}, (None, [])

    def children_by(self, rule: Rule, rows: Indices) -> NDArray[np.int16]:
        """Each row's child, or UNPLACED."""
        variable = self.schema.predictors[rule.predictor]
        if rule.fits(variable):
            return np.array(rule.by_slot(variable), np.int16).take(self.rows.codes[rule.predictor].take(rows))
        values, rule = self.rows.numbers(rule.predictor).take(rows), rule.by_cuts_alone()
        slots = np.isnan(values).view(np.int8) * np.int8(len(rule.children) - 1)
        for cut in rule.cuts or ():
            slots += values > cut
        return np.array(rule.children, np.int16).take(slots)

    def divide(self, members: Members, route: Route, first: NDArray[np.int16] | None = None) -> list[Members]:
        """Each child's members. `first` is where the route's first rule sends them, if that is known."""
        children = self.children_by(route.rules[0], members.rows) if first is None else first.copy()
        n_children, unplaced = route.n_children, (children == UNPLACED).nonzero()[0]
        if self.spreads and len(unplaced):
            return self._spread(members, children, n_children)
        for rule in route.rules[1:]:
            if len(unplaced):
                children[unplaced] = found = self.children_by(rule, members.rows.take(unplaced))
                unplaced = unplaced[found == UNPLACED]
        if len(unplaced):
            children[unplaced] = route.default
        return [members.at(chosen) for chosen in _positions(children, n_children)]

    def sizes(self, members: Members, children: NDArray[np.int16], n_children: int) -> NDArray[np.float64]:
        """The weight that goes to each child."""
        return code_counts(children, n_children, self.weights(members)).astype(float)

    def weights(self, members: Members) -> NDArray[np.float64] | None:
        """None if all are 1."""
        if not len(self.rows.weights):
            return members.parts
        weights = self.rows.weights.take(members.rows)
        return weights if members.parts is None else weights * members.parts

    def weights_in_full(self, members: Members) -> NDArray[np.float64]:
        weights = self.weights(members)
        return np.ones(len(members.rows)) if weights is None else weights

    def class_counts(self, members: Members) -> NDArray[np.float64]:
        classes = self.rows.classes.take(members.rows)
        return code_counts(classes, self.schema.n_classes, self.weights(members)).astype(float)

    def code_counts(self, members: Members, predictor: int) -> NDArray[np.int64]:
        """Their rows in each of its categories or intervals."""
        codes = self.rows.codes[predictor].take(members.rows)
        return code_counts(codes, self.schema.predictors[predictor].n_codes)

    def totals(self, members: Members) -> NDArray[np.float64]:
        """Their row of a count table."""
        rows, weights = self.rows, self.weights(members)
        squares = size = len(members.rows) if weights is None else weights.sum()
        if len(rows.squares):
            squares = (
                rows.squares.take(members.rows) * (1 if members.parts is None else members.parts)
            ).sum()
        if not self.schema.is_scale:
            return np.array([size, squares, *self.class_counts(members)])
        # Measured from one of the values, so that equal values have no spread at all.
        values = rows.values.take(members.rows)
        offsets = values - values[0]
        centre = np.average(offsets, weights=weights)
        spread = size * np.average((offsets - centre) ** 2, weights=weights)
        return np.array([size, squares, values[0] + centre, spread])

    def ranked(self, predictor: int) -> Ranked | None:
        """None if it has too many values."""
        if predictor not in self._ranked:
            numbers = self.rows.numbers(predictor)
            self._ranked[predictor] = None
            if found := repeated_numbers(numbers):
                seen = numbers[found.firsts]
                values = np.unique(seen[~np.isnan(seen)])
                ranks = np.where(np.isnan(seen), MISSING, values.searchsorted(seen)).astype(found.codes.dtype)
                self._ranked[predictor] = Ranked(values, ranks.take(found.codes))
        return self._ranked[predictor]

    def in_order(self, predictor: int) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
        """The rows that have a value of a scale predictor, from the lowest up, and those values."""
        if predictor not in self._sorted:
            numbers, rows = self.rows.numbers(predictor), self.everyone.rows
            values = numbers if len(rows) == len(numbers) else numbers.take(rows)
            if (is_missing := np.isnan(values)).any():  # which would make the sort several times slower
                rows, values = rows[~is_missing], values[~is_missing]
            ranked = self.ranked(predictor)
            order = ranked.codes.take(rows).argsort(kind="stable") if ranked else values.argsort()
            in_table = order if len(rows) == len(numbers) else rows.take(order)
            self._sorted[predictor] = (in_table.astype(np.int32), values.take(order))
        return self._sorted[predictor]

    def _spread(self, members: Members, children: NDArray[np.int16], n_children: int) -> list[Members]:
        sizes, unplaced = self.sizes(members, children, n_children), (children == UNPLACED).nonzero()[0]
        parts = np.ones(len(children)) if members.parts is None else members.parts
        spread = []
        for own, size in zip(_positions(children, n_children), sizes.tolist(), strict=True):
            shared = unplaced if size else unplaced[:0]
            here = np.concatenate([parts[own], parts[shared] * (size / (sizes.sum() or 1))])
            spread.append(Members(members.rows.take(np.concatenate([own, shared])), here))
        return spread

    def _taken(self, members: Members) -> Rows:
        frequencies, parts = self.rows.frequencies, members.parts
        repeats = frequencies[members.rows] if len(frequencies) else np.ones(len(members.rows))
        taken = self.rows.take(members.rows, repeats.astype(np.int64))
        if parts is None:
            return taken
        weighted = taken.weighted(parts)
        return replace(weighted, squares=weighted.squares / parts)


def _positions(children: NDArray[np.int16], n_children: int) -> list[Indices]:
    if n_children <= 4:
        return [(children == child).nonzero()[0] for child in range(n_children)]
    ends = np.bincount(children + 1, minlength=n_children + 1).cumsum()
    return np.split(children.argsort(kind="stable"), ends[:-1])[1:]
