"""Spending a budget of cells on the predictors that are worth most to each branch of a cube."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from operator import mul
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from sampling.cube import Layout
from sampling.extrapolation import expected_cells
from sampling.frame import SamplingCosts

# The cube is counted again at every level, like the sample, so it must stay about as small.
_CELLS_PER_ROW = 1.9
_MAX_CELLS = 400_000
# A predictor with more slots than this has to be worth more to come as early.
_MANY_SLOTS = 8
# Past the free cells, a predictor must be expected to win this many splits for each cell that it adds.
_FREE_CELLS = 5_000
_PRICE_OF_A_CELL = 3e-6
# With more possible cells than this for each row, those in use are numbered afresh before they are counted.
_SPARSE = 8


class Pilot(NamedTuple):
    """A simple random sample, from which the cells of the full data are foreseen."""

    codes: Sequence[NDArray[Any]]  # of each predictor and last of the target; -1 for missing
    n_slots: tuple[int, ...]  # of the same columns
    frequencies: NDArray[np.float64] | None
    share: float  # of all the cases


class Branch(NamedTuple):
    """A part of the data that gets cube columns of its own."""

    rows: NDArray[np.int64]  # the pilot's
    required: tuple[int, ...]  # the predictors that tell it from the other branches
    worth: NDArray[np.float64]  # by predictor: the number of splits that it can be expected to win here


class _Offer(NamedTuple):
    """One more predictor for a branch."""

    predictor: int
    worth: float
    cells: float  # that it adds, in the full data


@dataclass(frozen=True)
class Budget:
    """How large a cube may be."""

    n_cells: float  # that have rows
    most_columns: int  # predictors in a branch
    most_keys: int  # cells, empty ones included
    predictors: frozenset[int] | None = None  # the only ones that it may have

    @classmethod
    def for_sample(cls, size: int, n_cases: int, costs: SamplingCosts) -> Self:
        n_cells, rate = min(_CELLS_PER_ROW * size, _MAX_CELLS), size / n_cases
        return cls(n_cells, costs.most_columns(rate), costs.most_keys, costs.predictors)

    def whole(self, n_slots: tuple[int, ...]) -> Layout | None:
        """The cube of every column, if that is sure to fit."""
        *predictors, target = range(len(n_slots))
        most = min(self.most_columns, len(self.predictors or predictors))
        fits = math.prod(n_slots) <= self.n_cells and len(predictors) <= most
        return Layout(n_slots, ((target, *predictors),)) if fits else None

    def spent_on(self, pilot: Pilot, branches: Sequence[Branch]) -> Layout:
        offers = [_offers(pilot, branch, self._queue(pilot, branch, len(branches))) for branch in branches]
        columns = self._best_buys(offers, len(branches[0].required))
        # Those that every branch has come first, in one order, so that their part of a key is found once.
        common = [predictor for predictor in columns[0] if all(predictor in chosen for chosen in columns)]
        target = len(pilot.n_slots) - 1
        return Layout(pilot.n_slots, tuple(tuple(dict.fromkeys([target, *common, *own])) for own in columns))

    def _queue(self, pilot: Pilot, branch: Branch, n_branches: int) -> list[int]:
        """The predictors that the branch might take, in the order in which it would."""
        *n_slots, target_slots = pilot.n_slots
        by_worth = np.argsort(-branch.worth / np.log(np.maximum(n_slots, _MANY_SLOTS)), kind="stable")
        allowed = (each for each in by_worth.tolist() if not self.predictors or each in self.predictors)
        order = list(dict.fromkeys([*branch.required, *allowed]))
        n_keys = accumulate(
            (n_slots[predictor] for predictor in order), mul, initial=target_slots * n_branches
        )
        n_fitting = sum(1 for _ in takewhile(lambda n: n <= self.most_keys, n_keys)) - 1
        return order[: max(len(branch.required), min(n_fitting, self.most_columns))]

    def _best_buys(self, queues: Sequence[Iterator[_Offer]], n_required: int) -> list[list[int]]:
        """Each branch's predictors: its required ones, then always the offer worth most for its cells."""
        chosen: list[list[int]] = [[] for _ in queues]
        offers = {i: offer for i, queue in enumerate(queues) if (offer := next(queue, None))}

        def appeal(i: int) -> float:
            return math.inf if len(chosen[i]) < n_required else offers[i].worth / offers[i].cells

        n_used = 0.0
        while offers:
            best = max(offers, key=appeal)
            offer = offers.pop(best)
            used = n_used + offer.cells
            is_worth_it = used <= _FREE_CELLS or offer.worth >= _PRICE_OF_A_CELL * offer.cells
            if (used <= self.n_cells and is_worth_it) or len(chosen[best]) < n_required:
                n_used = used
                chosen[best].append(offer.predictor)
                if following := next(queues[best], None):
                    offers[best] = following
        return chosen


def _offers(pilot: Pilot, branch: Branch, order: Sequence[int]) -> Iterator[_Offer]:
    """Each predictor in turn, with the cells that it adds to those before it."""
    rows, n_slots = branch.rows, pilot.n_slots
    frequencies = None if pilot.frequencies is None else pilot.frequencies[rows]
    cells, before = pilot.codes[-1][rows].astype(np.int64), 0.0
    n_keys = n_numbers = n_slots[-1]
    for predictor in order:
        n_keys, n_numbers = n_keys * n_slots[predictor], n_numbers * n_slots[predictor]
        codes = pilot.codes[predictor].take(rows)
        cells = cells * n_slots[predictor] + np.where(codes < 0, np.int16(n_slots[predictor] - 1), codes)
        if n_numbers > _SPARSE * len(rows):
            numbered = pa.array(cells).dictionary_encode()
            cells, n_numbers = numbered.indices.to_numpy().astype(np.int64), len(numbered.dictionary)
        expected = min(n_keys, expected_cells(np.bincount(cells, frequencies), pilot.share))
        yield _Offer(predictor, branch.worth[predictor], max(1.0, expected - before))
        before = max(before, expected)
