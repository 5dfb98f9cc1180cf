"""Drawing a sample from a database with no pass beforehand.

Random rows come first, and a pilot on them chooses the cube's columns. One pass then reads just those, and
the design goes ahead as usual.
"""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import NamedTuple

import numpy as np

from sampling.designs import MAX_PILOT
from trees.base.errors import InputError
from trees.base.progress import Progress, within
from trees.growing.settings import Settings
from trees.sampled.drawing import SampleRequest, draw_sample
from trees.sampled.pilot import choose_predictors
from trees.sampled.sample import Sample
from trees.sources.costs import CUBE_COSTS
from trees.sources.memory.source import MemorySource
from trees.sources.plan import Plan, make_plan, with_real_names
from trees.sources.population import SamplingFrame, Source
from trees.sources.sql.pool import NeedsEveryColumnError, Pool, PoolGrewError
from trees.sources.sql.reader import until_settled
from trees.sources.sql.source import SqlSource

# The pool holds the sample and a second that judges it. With fewer rows, its cut points would be rough.
_SAMPLES_IN_POOL, _SMALLEST_POOL = 2, 5_000
# Past this share of the rows, they may as well all be read.
_GREATEST_CHANCE = 0.6
_MOST_ATTEMPTS = 3


class Drawing(NamedTuple):
    """A sample, with what it was drawn from and what it cost."""

    plan: Plan
    frame: SamplingFrame
    sample: Sample
    seconds: float
    scans: int
    notes: Sequence[str] = ()  # on reading it, if the source has not been read
    caveats: Sequence[str] = ()


def can_scout(source: Source, settings: Settings) -> bool:
    """Some runs need every column of every row before they can tell which rows or cells there are."""
    needs_all = settings.frequency or settings.missing == "drop" or settings.design == "paper"
    if needs_all or settings.holdout or settings.folds or not isinstance(settings.rate, float):
        return False
    return isinstance(source, SqlSource) and source.route == "stream"


def scout(source: Source, settings: Settings, progress: Progress) -> Drawing | None:
    """None where the sample must be drawn from all the rows."""
    if not (can_scout(source, settings) and isinstance(source, SqlSource)):
        return None
    with suppress(NeedsEveryColumnError):
        return until_settled(partial(_scout, source, settings, progress, perf_counter()))
    return None


def _scout(source: SqlSource, settings: Settings, progress: Progress, start: float) -> Drawing:
    request, names = SampleRequest.of(settings), settings.columns_to_read()
    progress("Drawing the sample", 0.0)
    chance = max(_SAMPLES_IN_POOL * request.rate, _SMALLEST_POOL / source.n_rows)
    if chance > _GREATEST_CHANCE:
        raise NeedsEveryColumnError
    pool = source.pool(names, chance, np.random.default_rng([settings.seed, 6]))
    whole = list(dict.fromkeys([*_columns_to_count(pool, settings, request), *pool.doubtful()]))
    pool.complete(whole, within(progress, 0.2, 0.9))
    for _ in range(_MOST_ATTEMPTS):
        plan = make_plan(settings, pool.fields(), pool.categories, MemorySource(pool.glimpse.table))
        frame = pool.select(plan.selection)
        with suppress(PoolGrewError):
            sample = draw_sample(frame, request).ready()
            caveats = []
            if any(coding.variable.name not in whole for coding in plan.selection.predictors):
                caveats.append(
                    "In the sampled tree, predictors outside the cube have the labels and cut points of "
                    f"{len(pool.order):,} random rows."
                )
            return Drawing(plan, frame, sample, perf_counter() - start, pool.scans, pool.notes, caveats)
    raise NeedsEveryColumnError


def _columns_to_count(pool: Pool, settings: Settings, request: SampleRequest) -> list[str]:
    """The target, any weight, and the predictors that are worth most in the pool."""
    seen = MemorySource(pool.glimpse.table)
    settings = with_real_names(settings, seen.fields())
    try:
        # They may name a class that these rows lack.
        plan = make_plan(settings.replace(focus=None, costs=()), seen.fields(), seen.categories, seen)
        frame = seen.select(plan.selection)
    except InputError:
        raise NeedsEveryColumnError from None
    predictors, chosen = plan.selection.predictors, []
    if request.design == "balanced":
        pilot = np.sort(pool.order[frame.rows.classes[pool.order] >= 0][:MAX_PILOT])
        rows = frame.rows.take(pilot, np.ones(len(pilot), np.int64))
        share = len(pilot) / frame.n_cases * seen.table.n_rows / pool.glimpse.n_rows
        chosen = [
            predictors[i] for i in choose_predictors(rows, share, request.rough, CUBE_COSTS, request.rate)
        ]
    # A predictor that is never missing shows that a row takes part.
    if all(coding.field.n_missing for coding in chosen):
        chosen.append(min(predictors, key=lambda coding: coding.field.n_missing))
    return [coding.field.name for coding in (plan.selection.target, plan.selection.weight, *chosen) if coding]
