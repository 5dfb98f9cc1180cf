"""Choosing and coding the spooled rows that take part in a run: each piece as a table in memory would be."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from trees.base.memo import NoMemo
from trees.counting.binning import boundary_ranks, sorted_cut_points
from trees.counting.kernels.threads import MIN_STEPS, over_items
from trees.counting.rows import Rows
from trees.sources.columns import Table
from trees.sources.memory.cases import Cases
from trees.sources.memory.encoding import numbers_of
from trees.sources.memory.source import MemorySource
from trees.sources.population import Part
from trees.sources.selection import REASONS, Selection, check_cases, check_part, check_weights
from trees.sources.sql.spool import Spool
from trees.sources.sql.spooled_population import CodedPieces, SpooledPopulation
from trees.sources.variables import Coding

# Each piece offers so many of its values as the tops of buckets.
_TOPS_PER_PIECE = 200

Distinct = tuple[NDArray[np.float64], NDArray[np.float64]]  # rising values, and the cases with each


class PieceSource(MemorySource):
    """Some rows of a table whose fields are known. Their data are loaded as they are asked for."""

    def __init__(self, n_rows: int, load: Callable[[Coding], NDArray[Any]]) -> None:
        super().__init__(Table(n_rows, {}))
        self._load = load
        # Or the pieces would together hold the whole table in memory.
        self._memo = self._folds = NoMemo()

    def data(self, coding: Coding) -> NDArray[Any]:
        return self._load(coding)

    def census(self, selection: Selection) -> "Census":
        """Unlike a table, a piece may have no row that takes part."""
        used, dropped = self._rows_in_use(selection)
        if used is not None and not used.any():
            return Census(0, dropped)
        cases, _, n_rounded = self._usable(selection)
        if (weights := self._amounts(selection.weight)) is None:
            return Census(cases.count, dropped, n_rounded)
        first = 0 if used is None else int(used.argmax())
        mean = weights[first] / cases.with_mean_one(weights)[first]
        weights = weights if used is None else weights[used]
        return Census(cases.count, dropped, n_rounded, float(mean), (weights.min(), weights.max()))

    def rows(self, selection: Selection, cases: Cases, mean_weight: float) -> Rows:
        """With weights as multiples of the whole table's mean."""
        rows = self._population(selection, cases).rows
        if not selection.weight:
            return rows
        return rows.weighted(np.full(len(rows), self.census(selection).mean_weight / mean_weight))


class Census(NamedTuple):
    """The cases of a piece, or of all the pieces."""

    n_cases: float
    dropped: Sequence[tuple[str, int]]
    n_rounded: int = 0
    mean_weight: float = 1.0
    weights: tuple[float, ...] = ()  # the least and the greatest


def _whole(selection: Selection, pieces: Sequence[Census]) -> Census:
    n_cases, dropped = sum(piece.n_cases for piece in pieces), Counter[str]()
    for piece in pieces:
        dropped.update(dict(piece.dropped))
    reasons = [(reason, dropped[reason]) for reason in REASONS if reason in dropped]
    check_cases(n_cases, reasons)
    if selection.weight:
        ends = [end for piece in pieces for end in piece.weights]
        check_weights(min(ends), max(ends))
    mean = sum(piece.mean_weight * (piece.n_cases / n_cases) for piece in pieces)
    return Census(n_cases, reasons, sum(piece.n_rounded for piece in pieces), mean)


def select_spooled(
    pieces: Sequence[PieceSource], selection: Selection, part: Part | None
) -> tuple[SpooledPopulation, Selection, float]:
    """With the selection that has its cut points, and the mean weight."""
    counted = [piece.census(selection) for piece in pieces]
    whole, spool = _whole(selection, counted), Spool()
    taken, n_cases = [], 0.0
    for i, (piece, census) in enumerate(zip(pieces, counted, strict=True)):
        own = part and part._replace(seed=part.seed + (i << 64))
        if census.n_cases and (cases := piece.cases(selection, own)).count:
            taken.append((piece, spool.put(cases)))
            n_cases += cases.count
    check_part(n_cases)

    def with_cuts(coding: Coding) -> Coding:
        if coding.intervals is None:
            return coding
        parts = (_distinct(coding, piece, spool.get(place)) for piece, place in taken)
        return coding.with_cuts(merged_cut_points(parts, coding.intervals))

    cutting = partial(over_items, with_cuts, steps_each=MIN_STEPS * (n_cases > 10_000))
    selection = replace(selection, predictors=tuple(cutting(selection.predictors)))
    coded = CodedPieces(piece.rows(selection, spool.get(place), whole.mean_weight) for piece, place in taken)
    return (
        SpooledPopulation(coded, int(n_cases), whole.dropped, whole.n_rounded),
        selection,
        whole.mean_weight,
    )


def _distinct(coding: Coding, piece: PieceSource, cases: Cases) -> Distinct:
    values = numbers_of(coding.without_special(), piece.data(coding))
    if cases.frequencies is None:
        values, counts = np.unique(values if cases.used is None else values[cases.used], return_counts=True)
    else:
        values, positions = np.unique(values, return_inverse=True)
        counts = np.bincount(positions, cases.frequencies)
    is_kept = (counts > 0) & ~np.isnan(values)
    return values[is_kept], counts[is_kept].astype(float)


def merged_cut_points(parts: Iterable[Distinct], n_intervals: int) -> tuple[float, ...]:
    """Those of all the parts' values, of which only the few in a bucket with a boundary are held together."""
    spool, places, offered = Spool(), [], [np.empty(0)]
    for values, counts in parts:
        places.append(spool.put((values, counts)))
        offered.append(values[:: -(len(values) // _TOPS_PER_PIECE + 1)].copy())
    tops = np.unique(np.concatenate(offered))
    through = np.zeros(len(tops))
    for values, counts in map(spool.get, places):
        through += np.append(0, counts.cumsum())[values.searchsorted(tops, "right")]
    ranks = boundary_ranks(round(through[-1]) if len(tops) else 0, n_intervals)
    doubtful, sizes = np.unique(through.searchsorted(ranks)), np.diff(through, prepend=0)
    # A bucket that holds no boundary matters only for its size and its top.
    held = [(np.delete(tops, doubtful), np.delete(sizes, doubtful))]
    ends = np.append(-np.inf, tops)[np.column_stack([doubtful, doubtful + 1])]
    for values, counts in map(spool.get, places):
        bounds = values.searchsorted(ends, "right").tolist()
        held += [(values[low:high].copy(), counts[low:high].copy()) for low, high in bounds]
    values, counts = map(np.concatenate, zip(*held, strict=True))
    order = values.argsort()
    return sorted_cut_points(values[order], counts[order], n_intervals)
