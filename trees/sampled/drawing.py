"""The three sampling designs, carried out on a population."""

from functools import partial

import numpy as np

from sampling.cube import Layout
from sampling.designs import fitting_depths, one_each_then_proportional, rounded_share
from trees.base.errors import InputError
from trees.counting.pooling import pooled_by
from trees.counting.rows import Rows
from trees.growing.settings import Settings
from trees.sampled.pilot import MAX_PILOT, plan_cube, slot_counts
from trees.sampled.sample import Sample
from trees.sources.population import CubePlan, Population

# With less than this share of the rows asked for, the paper's design has collapsed.
_COLLAPSE = 0.5
# The balanced cube is cut down if it turns out to have more cells than this, against the pilot's guess.
_MAX_CELLS_PER_ROW = 2
# Rows are drawn from coarser cells, or the row that each is owed would make the weights very uneven.
_ROWS_PER_STRATUM = 5


def settings_of_the_draw(settings: Settings) -> Settings:
    """All that a sample depends on besides its rows, so that one sample serves many trees."""
    kept = settings.model_dump(
        include={"target", "rate", "design", "seed", "method", "bonferroni", "first_split"}
    )
    # More levels than four hardly change which predictors the cube takes.
    return Settings(**kept, max_depth=4 if settings.max_depth > 3 else 3)


def sample_size(rate: float, n_cases: int) -> int:
    size = int(rounded_share(rate, n_cases))
    if size == 0:
        raise InputError(
            f"A rate of {100 * rate:g}% takes no rows at all out of {n_cases:,}. Raise the rate.", "rate"
        )
    return size


def check_room_for_classes(size: int, n_classes: int) -> None:
    """The balanced design takes a row from each."""
    if n_classes > size:
        raise InputError(
            f"A sample of {size:,} cannot hold a row from each of the target's {n_classes:,} classes. "
            "Raise the rate, or grow the full tree alone.",
            "rate",
        )


def draw_sample(population: Population, settings: Settings) -> Sample:
    settings = settings_of_the_draw(settings)
    size = sample_size(settings.share, population.n_cases)
    design = {"balanced": _balanced, "paper": _paper, "simple": _simple}[settings.design]
    return design(population, settings, size, np.random.default_rng(settings.seed))


def _equally_weighted(rows: Rows, size: int, population: Population) -> Rows:
    return rows.weighted(np.full(len(rows), population.n_cases / size))


def _simple(population: Population, settings: Settings, size: int, random: np.random.Generator) -> Sample:
    rows = _equally_weighted(population.random_rows(size, random), size, population)
    return Sample(rows, size, population.efficiency, is_everything=size == population.n_cases)


def _paper(population: Population, settings: Settings, size: int, random: np.random.Generator) -> Sample:
    columns = tuple(range(len(population.schema.predictors)))
    plan = CubePlan(Layout(slot_counts(population.schema, ()), (columns,)))
    cube = population.count_cube(plan)
    wanted = rounded_share(settings.share, cube.sizes)
    obtained = int(wanted.sum())
    if obtained < _COLLAPSE * size:
        raise InputError(
            f"The paper's design obtained {obtained:,} of the {size:,} rows asked for: "
            f"{len(columns)} predictors make {len(cube):,} cells, and the share of "
            f"{np.count_nonzero(wanted == 0):,} of them rounds to zero. "
            "Use the balanced design, fewer predictors or a higher rate.",
            "design",
        )
    rows, _ = population.draw(plan, cube, wanted, random)
    rows = _equally_weighted(rows, obtained, population)
    is_everything = obtained == population.n_cases
    return Sample(rows, obtained, population.efficiency, len(cube), columns, is_everything=is_everything)


def _balanced(population: Population, settings: Settings, size: int, random: np.random.Generator) -> Sample:
    pilot = population.random_rows(min(size, MAX_PILOT), random, then=size)
    plan = plan_cube(pilot, population, settings, size)
    counted, pool = population.count_cube(plan), partial(pooled_by, population.schema)
    # The target comes first in a branch, and then the predictor that tells the branches apart.
    cube = counted.rolled_up(fitting_depths(counted, _MAX_CELLS_PER_ROW * size, 1 + len(plan.paths[0])), pool)
    n_strata = size // _ROWS_PER_STRATUM if population.sampling_costs.has_fine_strata else 0
    strata = counted.rolled_up(fitting_depths(counted, n_strata, 1), pool)
    check_room_for_classes(size, len(strata))
    wanted = one_each_then_proportional(strata.sizes, size, random)
    rows, drawn_from = population.draw(plan._replace(layout=strata.layout), strata, wanted, random)
    return Sample(
        rows.weighted((strata.sizes / wanted)[drawn_from]),
        size,
        population.efficiency,
        len(cube),
        tuple(column for column in cube.layout.columns if column < len(population.schema.predictors)),
        cube,
        plan.paths,
        is_everything=size == population.n_cases,
    )
