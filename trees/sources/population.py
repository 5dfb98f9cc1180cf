"""What a run needs from a source, be it a table in memory or in a database."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from sampling.frame import Frame
from trees.counting.rows import RowCounter, Rows
from trees.counting.tables import Schema
from trees.growing.settings import Settings
from trees.sources.columns import Field, Table
from trees.sources.selection import Selection
from trees.sources.variables import Coding
from trees.tree.crossing import Crossed
from trees.tree.routes import Path


class Part(NamedTuple):
    """Some of the cases, once each has been assigned at random to a fold."""

    shares: tuple[float, ...]  # of each fold; they sum to 1
    seed: int  # the same shares and seed give the same folds
    folds: tuple[int, ...]  # those that make up this part
    # With no shares, a condition has picked the rows of fold 1. Its source gives the column that marks them.
    marks: Coding | None = None


Drawn = tuple[Rows, NDArray[np.int32]]  # a sample, and the stratum of each of its rows


class Glimpse(NamedTuple):
    """Some rows of a source, taken at random."""

    table: Table
    n_rows: int  # in the source
    is_counted: bool = True  # or else `n_rows` is an estimate
    scans: int = 0  # the passes that it took

    @property
    def is_whole(self) -> bool:
        return self.is_counted and self.table.n_rows == self.n_rows


class ScanCost(NamedTuple):
    """Estimated seconds to count the full data's tables."""

    each: float  # for every scan
    once: float = math.inf  # by a route that scans once, however many levels there are

    def seconds(self, n_scans: float) -> float:
        return min(self.each * n_scans, self.once)


class SamplingFrame(Frame[Rows], Protocol):
    """The rows that take part in a run, to be sampled. A cube's totals are as in a count table."""

    @property
    def schema(self) -> Schema: ...

    @property
    def efficiency(self) -> float:
        """Kish's effective size over the weighted size."""

    @property
    def dropped(self) -> Sequence[tuple[str, int]]:
        """Why rows take no part, and how many."""

    @property
    def n_rounded(self) -> int:
        """Rows whose frequency was not a whole number."""


class Population(RowCounter, SamplingFrame, Protocol):
    """The same, to be counted too."""

    @property
    def scans(self) -> int:
        """Passes made over the rows so far."""

    def scan_cost(self) -> ScanCost:
        """From a trial on a few rows."""

    def cross(self, left: Sequence[Path], right: Sequence[Path]) -> Crossed:
        """Totals by the leaves of two trees."""

    def fourth_powers(self, paths: Sequence[Path], means: Sequence[float]) -> float:
        """The weighted sum, over the leaves' rows, of (scale target - its leaf's mean) ** 4."""

    def expect(self, settings: Settings) -> None:
        """Gets ready for such a run. It may change how soon the rows are counted, but nothing else."""


class Source(Protocol):
    """A table, wherever it is kept: its columns, and any selection of its rows."""

    def fields(self, names: Sequence[str] | None = None) -> Mapping[str, Field]:
        """Those named, if they all exist; else all of them."""

    @property
    def notes(self) -> Sequence[str]:
        """What was decided in reading it."""

    def glimpse(self, n_rows: int, names: Sequence[str] | None, random: np.random.Generator) -> Glimpse:
        """About so many rows, each as likely as any other. `names` are as for `fields`."""

    def peek(self, names: Sequence[str], n_rows: int) -> Table:
        """Up to about so many random rows, the same each time, of columns whose fields were asked for."""

    @property
    def weight_cases(self) -> Mapping[str, str]:
        """The column that the file itself weights its cases by, if any, as a `frequency` or a `weight`."""

    def is_slow(self, names: Sequence[str] | None) -> bool:
        """A guess, which costs nothing, at whether a full tree on these columns takes over a second."""

    def categories(self, name: str) -> Field:
        """The field with labels, even if it has many numbers, and only those labels that have rows."""

    def select(self, selection: Selection, part: Part | None = None) -> Population:
        """Cut points still to be found come from the part. The weights' scale does not."""
