"""The three sampling designs: simple, the paper's, and balanced."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from sampling.allocation import fitting_depths, one_each_then_proportional, rounded_share
from sampling.cube import Cube, Layout, Pool
from sampling.frame import CubePlan, Frame

R = TypeVar("R")

# More rows than these in a pilot hardly change the choice of a cube.
MAX_PILOT = 20_000
# With less than this share of the rows asked for, the paper's design has collapsed.
_COLLAPSE = 0.5
# The balanced cube is cut down if it turns out to have more cells than this, against the pilot's guess.
_MAX_CELLS_PER_ROW = 2
# Rows are drawn from coarser cells, or the row that each is owed would make the weights very uneven.
_ROWS_PER_STRATUM = 5


class DesignError(ValueError):
    """A sample cannot be drawn as asked. `setting` is the one to change: `rate` or `design`."""

    def __init__(self, message: str, setting: str) -> None:
        super().__init__(message)
        self.setting = setting


class Draw(NamedTuple, Generic[R]):
    """The rows that a design drew."""

    rows: R
    n_cases: int
    weights: NDArray[np.float64] | float  # the cases of the full data that each drawn case stands for
    cube: Cube | None = None
    paths: Sequence[tuple[Any, ...]] = ((),)  # the cube's branches
    fetched: tuple[int, ...] = ()  # as in the cube's plan


def sample_size(rate: float, n_cases: int) -> int:
    size = int(rounded_share(rate, n_cases))
    if size == 0:
        raise DesignError(
            f"A rate of {100 * rate:g}% takes no rows at all out of {n_cases:,}. Raise the rate.", "rate"
        )
    return size


def simple(frame: Frame[R], rate: float, random: np.random.Generator) -> Draw[R]:
    """The baseline: every set of cases is equally likely."""
    size = sample_size(rate, frame.n_cases)
    return Draw(frame.random_rows(size, random), size, frame.n_cases / size)


def paper(frame: Frame[R], rate: float, random: np.random.Generator, n_slots: tuple[int, ...]) -> Draw[R]:
    """Park and Cho's: a cell for each combination of all the predictors, and its rounded share from each.

    `n_slots` are those of the predictors, and last the target's.
    """
    size, predictors = sample_size(rate, frame.n_cases), tuple(range(len(n_slots) - 1))
    plan = CubePlan(Layout(n_slots, (predictors,)))
    cube = frame.count_cube(plan)
    wanted = rounded_share(rate, cube.sizes)
    obtained = int(wanted.sum())
    if obtained < _COLLAPSE * size:
        raise DesignError(
            f"The paper's design obtained {obtained:,} of the {size:,} rows asked for: "
            f"{len(predictors)} predictors make {len(cube):,} cells, and the share of "
            f"{np.count_nonzero(wanted == 0):,} of them rounds to zero. "
            "Use the balanced design, fewer predictors or a higher rate.",
            "design",
        )
    rows, _ = frame.draw(plan, cube, wanted, random)
    return Draw(rows, obtained, frame.n_cases / obtained, cube)


def balanced(
    frame: Frame[R],
    rate: float,
    random: np.random.Generator,
    planner: Callable[[R, int], CubePlan],
    pool: Pool,
) -> Draw[R]:
    """A cube of the target and the predictors that matter most, and at least one case from each stratum.

    `planner` chooses the cube from a pilot sample and the size of the sample to come.
    """
    size = sample_size(rate, frame.n_cases)
    plan = planner(frame.random_rows(min(size, MAX_PILOT), random, then=size), size)
    counted = frame.count_cube(plan)
    # The target comes first in a branch, and then the predictor that tells the branches apart.
    cube = counted.rolled_up(fitting_depths(counted, _MAX_CELLS_PER_ROW * size, 1 + len(plan.paths[0])), pool)
    n_strata = size // _ROWS_PER_STRATUM if frame.sampling_costs.has_fine_strata else 0
    strata = counted.rolled_up(fitting_depths(counted, n_strata, 1), pool)
    check_room_for_classes(size, len(strata))
    wanted = one_each_then_proportional(strata.sizes, size, random)
    rows, drawn_from = frame.draw(plan._replace(layout=strata.layout), strata, wanted, random)
    return Draw(rows, size, (strata.sizes / wanted)[drawn_from], cube, plan.paths, plan.fetched)


def check_room_for_classes(size: int, n_classes: int) -> None:
    """The balanced design takes a row from each."""
    if n_classes > size:
        raise DesignError(
            f"A sample of {size:,} cannot hold a row from each of the target's {n_classes:,} classes. "
            "Raise the rate, or take no sample.",
            "rate",
        )
