"""The rows of some nodes, ready to be seen by each predictor in turn."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from trees.counting.kernels.lines import Lines, Seats, line_up, seat_rows, tally
from trees.counting.kernels.threads import over_items
from trees.counting.members import MemberCounter, Members

T = TypeVar("T")


class Seating:
    """Nodes go by their position. Rows are told apart by the target, or by the `labels` given."""

    def __init__(
        self, counter: MemberCounter, nodes: Sequence[Members], labels: Sequence[NDArray[Any]] | None = None
    ) -> None:
        rows, schema = counter.rows, counter.schema
        self._counter, self.n_nodes = counter, len(nodes)
        self._is_scale = schema.is_scale and labels is None
        self._width = 2 if self._is_scale else schema.n_classes
        if labels is None:
            labels = [rows.classes.take(members.rows) for members in nodes]
        else:
            self._width = 1 + max(int(each.max()) for each in labels)
        self._bounds = np.cumsum([0, *(len(members.rows) for members in nodes)], dtype=np.int64)
        is_spread = any(members.parts is not None for members in nodes)
        n_seats = len(rows) + is_spread * int(self._bounds[-1])
        keys, further = np.full(n_seats, -1, np.int32), np.full(is_spread * n_seats, -1, np.int32)
        weights = np.empty(n_seats) if is_spread else rows.weights
        amounts, n_used = np.empty(self._is_scale * n_seats), len(rows)
        for node, (members, classes) in enumerate(zip(nodes, labels, strict=True)):
            seats = members.rows
            if is_spread:
                is_taken = keys[seats] >= 0
                seats = np.where(is_taken, n_used - 1 + is_taken.cumsum(), seats)
                own = counter.weights(members)
                weights[seats] = 1.0 if own is None else own
            if self._is_scale:
                values, own = rows.values.take(members.rows), counter.weights(members)
                amounts[seats] = (values - np.average(values, weights=own)) * (1.0 if own is None else own)
            n_used = seat_rows(members.rows, classes.astype(np.int32), node, n_used, keys, further)
        self._seats = Seats(keys, weights, amounts, further)

    def each(self, work: Callable[[int], T], predictors: Iterable[int]) -> list[T]:
        """`work` for each predictor, on all cores."""
        return over_items(work, predictors, 10 * len(self._counter.rows))

    def table(self, predictor: int) -> NDArray[np.float64]:
        """The known rows' weights by node, code and class; for a scale target, their weights and amounts."""
        rows = self._counter.rows
        tables = np.zeros((self.n_nodes, rows.schema.predictors[predictor].n_codes + 1, self._width))
        tally(self._seats, rows.columns[[predictor]], len(rows), tables)
        return np.ascontiguousarray(tables[:, :-1])

    def lines(self, predictor: int, *, is_exact: bool) -> Lines:
        """Unless `is_exact`, a row's value is its code, and like rows come as one."""
        if not is_exact:
            table = self.table(predictor)
            where = nodes, codes, classes = (table[..., :1] if self._is_scale else table).nonzero()
            bounds = nodes.searchsorted(np.arange(self.n_nodes + 1))
            amounts = table[nodes, codes, 1] if self._is_scale else np.empty(0)
            return Lines(
                bounds[:-1], bounds[1:], codes.astype(float), classes.astype(np.int32), table[where], amounts
            )
        seats, starts, n_lines = self._seats, self._bounds[:-1], int(self._bounds[-1])
        weights, amounts = (np.empty(n_lines if len(each) else 0) for each in (seats.weights, seats.amounts))
        lines = Lines(starts, starts.copy(), np.empty(n_lines), np.empty(n_lines, np.int32), weights, amounts)
        rows, numbers = self._counter.in_order(predictor)
        line_up(seats, rows, numbers, lines.stops, lines.values, lines.classes, weights, amounts)
        return lines
