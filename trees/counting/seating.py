"""The rows of some nodes, ready to be seen by each predictor in turn."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import MISSING, Variable
from trees.counting.kernels.lines import Lines, Seats, line_up, seat_rows
from trees.counting.kernels.threads import over_items
from trees.counting.members import MemberCounter, Members
from trees.counting.rows import Rows
from trees.counting.tables import Schema
from trees.tree.summary import MEAN, PAYLOAD, WEIGHT

T = TypeVar("T")

# A scale's values are counted, like categories, while its table has fewer cells than this share of the rows.
_CELLS_A_ROW = 1 / 6


class Seating:
    """Nodes go by their position. Rows are told apart by the target, or by the `labels` given.

    A predictor that `is_exact` is seen by its values, and any other by its codes.
    """

    def __init__(
        self,
        counter: MemberCounter,
        nodes: Sequence[Members],
        is_exact: Sequence[bool],
        labels: Sequence[NDArray[Any]] | None = None,
    ) -> None:
        self._counter, self._nodes, self._labels, self.n_nodes = counter, nodes, labels, len(nodes)
        self._target = counter.schema.target
        if labels is not None:
            self._target = _categories(1 + max(int(each.max()) for each in labels))
        self._is_scale = self._target.level == "scale"
        self._is_spread = any(members.parts is not None for members in nodes)
        self._bounds = np.cumsum([0, *(len(members.rows) for members in nodes)], dtype=np.int64)

        most_values = (
            _CELLS_A_ROW * self._bounds[-1] / self.n_nodes / (1 + Schema(self._target, ()).n_classes)
        )
        self._ranked = {i: counter.ranked(i) for i, is_so in enumerate(is_exact) if is_so}
        self._sorted = [i for i, each in self._ranked.items() if not each or len(each.values) > most_values]
        self._counted = [i for i in range(len(is_exact)) if i not in self._sorted]
        self._tables = self._count() if self._counted else {}
        self._seats = self._seat() if self._sorted else None

    def each(self, work: Callable[[int], T]) -> list[T]:
        """`work` for each predictor; on all cores where it goes through the rows."""
        found = dict(
            zip(self._sorted, over_items(work, self._sorted, 6 * len(self._counter.rows)), strict=True)
        )
        found |= {i: work(i) for i in self._counted}
        return [found[i] for i in range(len(found))]

    def table(self, predictor: int) -> NDArray[np.float64]:
        """The known rows' weights by node, code and class; for a scale target, their weights and amounts."""
        table = self._tables[predictor]
        if not self._is_scale:
            return np.ascontiguousarray(table[:, :-1, PAYLOAD:])
        weights, means = table[..., WEIGHT], table[..., MEAN]
        centres = np.average(means, axis=1, weights=weights, keepdims=True)
        return np.stack([weights, weights * (means - centres)], axis=2)[:, :-1].copy()

    def lines(self, predictor: int) -> Lines:
        """Where the predictor was counted, like rows come as one."""
        if predictor in self._tables:
            table, ranked = self.table(predictor), self._ranked.get(predictor)
            where = nodes, codes, classes = (table[..., :1] if self._is_scale else table).nonzero()
            bounds = nodes.searchsorted(np.arange(self.n_nodes + 1))
            values = ranked.values[codes] if ranked else codes.astype(float)
            amounts = table[nodes, codes, 1] if self._is_scale else np.empty(0)
            return Lines(bounds[:-1], bounds[1:], values, classes.astype(np.int32), table[where], amounts)
        seats, starts, n_lines = self._seats, self._bounds[:-1], int(self._bounds[-1])
        assert seats
        weights, amounts = (np.empty(n_lines if len(each) else 0) for each in (seats.weights, seats.amounts))
        lines = Lines(starts, starts.copy(), np.empty(n_lines), np.empty(n_lines, np.int32), weights, amounts)
        rows, numbers = self._counter.in_order(predictor)
        line_up(seats, rows, numbers, lines.stops, lines.values, lines.classes, weights, amounts)
        return lines

    def _count(self) -> dict[int, NDArray[np.float64]]:
        """The count table of each counted predictor, all in one pass."""
        counter, rows = self._counter, self._counter.rows
        variables, codes = [], []
        for i in self._counted:
            ranked = self._ranked.get(i)
            variables.append(_categories(len(ranked.values)) if ranked else rows.schema.predictors[i])
            codes.append(ranked.codes if ranked else rows.codes[i])
        schema, values = Schema(self._target, tuple(variables)), rows.values[: None if self._is_scale else 0]
        seated = Rows(schema, codes, rows.classes, values, weights=rows.weights, squares=rows.squares)
        if self._is_spread:  # a row is then counted once for each of its nodes
            taken = np.concatenate([members.rows for members in self._nodes])
            weights = np.concatenate(list(map(counter.weights_in_full, self._nodes)))
            seated = replace(seated.take(taken, np.ones_like(taken)), weights=weights, squares=weights)
            nodes = np.arange(self.n_nodes, dtype=np.int16).repeat(np.diff(self._bounds))
        else:
            nodes = self._by_row(range(self.n_nodes))
        if self._labels is not None:
            seated = replace(seated, classes=self._by_row(self._labels))
        tables = seated.tables_by(nodes, self.n_nodes, range(len(codes)))
        return {i: tables[:, schema.rows_of(place)] for place, i in enumerate(self._counted)}

    def _by_row(self, by_node: Sequence[Any]) -> NDArray[np.int16]:
        found = np.full(len(self._counter.rows), MISSING, np.int16)
        for members, given in zip(self._nodes, by_node, strict=True):
            found[members.rows] = given
        return found

    def _seat(self) -> Seats:
        counter, rows, is_spread = self._counter, self._counter.rows, self._is_spread
        n_seats = len(rows) + is_spread * int(self._bounds[-1])
        keys, further = np.full(n_seats, -1, np.int32), np.full(is_spread * n_seats, -1, np.int32)
        weights = np.empty(n_seats) if is_spread else rows.weights
        amounts, n_used = np.empty(self._is_scale * n_seats), len(rows)
        for node, members in enumerate(self._nodes):
            seats = members.rows
            if is_spread:
                is_taken = keys[seats] >= 0
                seats = np.where(is_taken, n_used - 1 + is_taken.cumsum(), seats)
                weights[seats] = counter.weights_in_full(members)
            if self._is_scale:
                values, own = rows.values.take(members.rows), counter.weights(members)
                amounts[seats] = (values - np.average(values, weights=own)) * (1.0 if own is None else own)
            classes = rows.classes.take(members.rows) if self._labels is None else self._labels[node]
            n_used = seat_rows(members.rows, classes.astype(np.int32), node, n_used, keys, further)
        return Seats(keys, weights, amounts, further)


def _categories(n_codes: int) -> Variable:
    return Variable("", "nominal", labels=("",) * n_codes)
