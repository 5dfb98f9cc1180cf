"""The sampling frame: what a design needs of the data, wherever that is kept."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from sampling.cube import Cube, Layout

R = TypeVar("R", covariant=True)  # the frame's own kind of rows

_MORE_BY_RATE, _MORE_BY_WIDTH = 20, 0.02


class CubePlan(NamedTuple):
    """A cube to count. Its columns are the predictors, by position, and after them the target."""

    layout: Layout
    # For each of the layout's branches, the conditions that lead to it. Between them they take every row.
    paths: Sequence[tuple[Any, ...]] = ((),)
    target_cuts: tuple[float, ...] = ()  # the intervals of a scale target
    fetched: tuple[
        int, ...
    ] = ()  # rising: the predictors of which every row is at hand, the cube's among them


class SamplingCosts(NamedTuple):
    """How fine a frame can afford the balanced design to be."""

    has_fine_strata: bool  # else the strata are few and large, and one plain random filter fills them
    fewest_columns: int = 64  # predictors that a branch of the cube may have at any rate
    cost_of_a_column: float = 1.0  # as a share of the time to fetch every row
    most_keys: int = 2**60  # the cube's cells, empty ones included
    fewest_in_all: int | None = (
        None  # predictors whose every row is fetched, if the cube is counted from those
    )
    predictors: frozenset[int] | None = None  # which they are, once that is settled

    def most_in_all(self, rate: float, n_predictors: int) -> int:
        """A higher rate buys more, and so does a wider table, where each is a smaller part of the whole."""
        if self.fewest_in_all is None:
            return n_predictors
        return self.fewest_in_all + int(_MORE_BY_RATE * rate + _MORE_BY_WIDTH * n_predictors)

    def most_columns(self, rate: float) -> int:
        """The further columns may cost as much as the sample's rows do, so a higher rate buys more."""
        return self.fewest_columns + int(rate / self.cost_of_a_column)


class Frame(Protocol[R]):
    """All the cases that a sample may be drawn from. A row with a frequency is that many cases."""

    @property
    def n_cases(self) -> int: ...

    @property
    def sampling_costs(self) -> SamplingCosts: ...

    def random_rows(self, n_cases: int, random: np.random.Generator, *, then: int = 0) -> R:
        """A simple random sample of cases. `then` tells the size of a `draw` that will follow."""

    def count_cube(self, plan: CubePlan) -> Cube: ...

    def draw(
        self, plan: CubePlan, strata: Cube, wanted: NDArray[np.int64], random: np.random.Generator
    ) -> tuple[R, NDArray[np.int32]]:
        """`wanted` cases at random from each cell of `strata`, the cube of `plan`; and each row's cell."""
