"""What a run needs from a source, be it a table in memory or in a database."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from sampling.cube import Cube, Layout
from trees.counting.rows import Rows
from trees.counting.tables import Counter
from trees.sources.columns import Field
from trees.sources.plan import Plan
from trees.tree.nodes import Path


class CubePlan(NamedTuple):
    """A cube to count. Its columns are the predictors, by position, and after them the target."""

    layout: Layout
    paths: Sequence[Path] = ((),)  # the layout's branches: leaves of one tree, between them taking every row
    target_cuts: tuple[float, ...] = ()  # the intervals of a scale target


class Part(NamedTuple):
    """Some of the cases, after they have all been dealt at random into piles."""

    shares: tuple[float, ...]  # of each pile; they sum to 1
    seed: int  # the same shares and seed deal the same piles
    piles: tuple[int, ...]  # those that make up this part


class SamplingCosts(NamedTuple):
    """How fine a source can afford the balanced design to be."""

    has_fine_strata: bool  # else the strata are few and large, and one plain random filter fills them
    fewest_columns: int = 64  # predictors that a branch of the cube may have at any rate
    cost_of_a_column: float = 1.0  # as a share of the time to fetch every row
    most_keys: int = 2**60  # the cube's cells, empty ones included

    def most_columns(self, rate: float) -> int:
        """The further columns may cost as much as the sample's rows do, so a higher rate buys more."""
        return self.fewest_columns + int(rate / self.cost_of_a_column)


Drawn = tuple[Rows, NDArray[np.int32]]  # a sample, and the stratum of each of its rows


class ScanCost(NamedTuple):
    """Estimated seconds to count the full data's tables."""

    each: float  # for every scan
    once: float = math.inf  # by a route that scans once, however many levels there are

    def seconds(self, n_scans: float) -> float:
        return min(self.each * n_scans, self.once)


class Population(Counter, Protocol):
    """The rows that take part in a run. A row with a frequency is that many *cases*."""

    @property
    def n_cases(self) -> int: ...

    @property
    def efficiency(self) -> float:
        """Kish's effective size over the weighted size."""

    @property
    def dropped(self) -> Sequence[tuple[str, int]]:
        """Why rows take no part, and how many."""

    @property
    def n_rounded(self) -> int:
        """Rows whose frequency was not a whole number."""

    @property
    def sampling_costs(self) -> SamplingCosts: ...

    @property
    def scans(self) -> int:
        """Passes made over the rows so far."""

    def scan_cost(self) -> ScanCost:
        """From a trial on a few rows."""

    def cross(self, left: Sequence[Path], right: Sequence[Path]) -> NDArray[np.float64]:
        """Totals by the leaves of two trees: (len(left), len(right), Schema.width)."""

    def fourth_powers(self, paths: Sequence[Path], means: Sequence[float]) -> float:
        """The weighted sum, over the leaves' rows, of (scale target - its leaf's mean) ** 4."""

    def random_rows(self, n_cases: int, random: np.random.Generator, *, then: int = 0) -> Rows:
        """A simple random sample of cases. `then` tells the size of a `draw` that will follow."""

    def count_cube(self, plan: CubePlan) -> Cube:
        """Its totals are WEIGHT and SQUARES, and then a scale target's mean and spread; see `tables.py`."""

    def draw(
        self, plan: CubePlan, strata: Cube, wanted: NDArray[np.int64], random: np.random.Generator
    ) -> Drawn:
        """`wanted` cases at random from each cell of `strata`, which is the cube of `plan`."""


class Source(Protocol):
    def fields(self, names: Sequence[str] | None = None) -> Mapping[str, Field]:
        """Those named, if they all exist; else all of them."""

    @property
    def notes(self) -> Sequence[str]:
        """What was decided in reading it."""

    def categories(self, name: str) -> Field:
        """The field with labels, even if it has many numbers, and only those labels that have rows."""

    def select(self, plan: Plan, part: Part | None = None) -> Population:
        """Cut points still to be found come from the part. The weights' scale does not."""
