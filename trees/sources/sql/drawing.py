"""Drawing an exact number of cases from each stratum of a table in a database.

Ranking each stratum's rows there would sort the whole table. Instead a random filter takes somewhat more
than is wanted, in one plain pass, and the surplus is dropped here. That too is a simple random sample.
"""

import math

import numpy as np
from numpy.typing import NDArray

from sampling.allocation import ample_chances
from sampling.cube import Cube
from sampling.frame import CubePlan
from trees.counting.rows import Rows
from trees.sources.memory.cubes import cells_of
from trees.sources.memory.population import MemoryPopulation
from trees.sources.population import Drawn
from trees.sources.sql.coded_rows import fetch_rows
from trees.sources.sql.selection import Selected

# Coding one column of every row costs about as much as fetching this share of the rows.
COST_OF_A_COLUMN = 0.04


def filtered(
    chosen: Selected, chance: float, random: np.random.Generator, whole: str | None = None
) -> Rows | None:
    """The rows with a case that passes a filter of this chance, and all the rows where `whole` holds."""
    seed = int(random.integers(2**31))
    condition = _random_filter(chosen, chance, seed) + (f" OR {whole}" if whole else "")
    return fetch_rows(chosen, condition, seed)


def _random_filter(chosen: Selected, chance: float, seed: int) -> str:
    dialect = chosen.session.dialect
    bar = dialect.number(chance)
    if chosen.frequency and chance < 1:
        # GREATEST, because PostgreSQL takes underflow for an error.
        bar = f"1 - EXP(GREATEST(-50, {dialect.number(math.log1p(-chance))} * {chosen.frequency}))"
    return f"{dialect.random(seed)} < {bar}"


def passed(rows: Rows, chances: NDArray[np.float64], random: np.random.Generator) -> MemoryPopulation:
    """The cases that passed the filter, given that at least one in each of these rows did."""
    if not len(rows.frequencies):
        return MemoryPopulation(rows, len(rows))
    cases = rows.frequencies.astype(np.int64)
    with np.errstate(divide="ignore"):
        log_miss = np.log1p(-chances)
    before_first = np.log1p(random.random(len(rows)) * np.expm1(cases * log_miss)) / log_miss
    repeats = 1 + random.binomial((cases - 1 - before_first.astype(np.int64)).clip(0), chances)
    return MemoryPopulation(rows.take(np.arange(len(rows)), repeats), int(repeats.sum()))


def try_draw(
    chosen: Selected,
    plan: CubePlan,
    key: str,
    strata: Cube,
    wanted: NDArray[np.int64],
    random: np.random.Generator,
) -> Drawn | None:
    """As `Population.draw`, or None if the filter fell short. `key` is SQL for a row's stratum in `plan`."""
    needed = ample_chances(strata.sizes, wanted)
    chance = _cheapest_chance(needed, strata.sizes)
    keys = ", ".join(map(str, strata.keys[needed > chance].tolist()))
    rows = filtered(chosen, chance, random, f"{key} IN ({keys})" if keys else None)
    used = np.where(needed > chance, 1.0, chance)
    return None if rows is None else trimmed(rows, plan, strata, used, wanted, random)


def trimmed(
    rows: Rows,
    plan: CubePlan,
    strata: Cube,
    chances: NDArray[np.float64],
    wanted: NDArray[np.int64],
    random: np.random.Generator,
) -> Drawn | None:
    """What is wanted of rows that passed a filter with each stratum's chance; None if they are too few."""
    stratum = cells_of(rows, plan, strata.keys)
    return passed(rows, chances[stratum], random).trimmed(stratum, wanted, random)


def _cheapest_chance(needed: NDArray[np.float64], sizes: NDArray[np.int64]) -> float:
    """One chance serves all strata but those that need a higher one, which are small and are taken whole."""
    order = needed.argsort()
    filtered_rows, n_rows = sizes[order].cumsum(), sizes.sum()
    costs = needed[order] * filtered_rows + (n_rows - filtered_rows) + COST_OF_A_COLUMN * n_rows
    costs[-1] -= COST_OF_A_COLUMN * n_rows
    return float(needed[order][costs.argmin()])
