"""Drawing a run's sample, by one of the designs in `sampling`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple, Protocol, Self, cast

import numpy as np
from numpy.typing import NDArray

from sampling import designs
from trees.base.errors import InputError
from trees.base.settings import Design
from trees.counting.pooling import pooled_by
from trees.counting.rows import Rows
from trees.growing.settings import Settings
from trees.sampled.exact import Cells, ExactTables, Fetched
from trees.sampled.pilot import plan_cube, rough_settings, slot_counts
from trees.sampled.sample import Sample
from trees.sources.population import SamplingFrame
from trees.tree.routes import Path


class _Fetching(Protocol):
    """A frame whose cube is counted from fetched rows."""

    def tables(self, paths: Sequence[Path], predictors: Sequence[int]) -> NDArray[np.float64]:
        """As `Rows.tables`, in nodes that are told apart by the fetched predictors."""


class SampleRequest(NamedTuple):
    """All that a draw is told besides its rows. Equal requests therefore give the same sample."""

    rate: float
    design: Design
    seed: int
    rough: Settings  # for the pilot's tree

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.share, settings.design, settings.seed, rough_settings(settings))


@contextmanager
def design_errors_as_input() -> Iterator[None]:
    try:
        yield
    except designs.DesignError as error:
        raise InputError(str(error), error.setting) from None


def draw_sample(population: SamplingFrame, request: SampleRequest) -> Sample:
    with design_errors_as_input():
        rows, n_cases, weights, cube, paths, fetched = _drawn(population, request)
    in_cube = [column for column in cube.layout.columns if column < len(rows.codes)] if cube else []
    cells = cube if request.design == "balanced" else None
    exact: ExactTables | None = None
    if fetched:
        exact = Fetched(fetched, cast("_Fetching", population).tables)
    elif cells:
        exact = Cells(rows.schema, cells, paths)
    return Sample(
        rows.weighted(np.broadcast_to(weights, len(rows))),
        n_cases,
        population.efficiency,
        len(cube) if cube else 1,
        fetched or tuple(in_cube),
        cells,
        paths,
        is_everything=n_cases == population.n_cases,
        exact=exact,
    )


def _drawn(population: SamplingFrame, request: SampleRequest) -> designs.Draw[Rows]:
    schema, rate, random = population.schema, request.rate, np.random.default_rng(request.seed)
    if request.design == "simple":
        return designs.simple(population, rate, random)
    if request.design == "paper":
        return designs.paper(population, rate, random, slot_counts(schema, ()))
    planner = partial(plan_cube, population, request.rough)
    return designs.balanced(population, rate, random, planner, partial(pooled_by, schema))
