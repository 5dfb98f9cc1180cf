"""A first look: a tree at once, from a few random rows of a table of any size."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from trees.analysis.growing import grow_on_sample, timed
from trees.analysis.result import Result, SampleFacts
from trees.analysis.warnings import warnings_about
from trees.base.errors import InputError
from trees.base.progress import Progress, within
from trees.counting.rows import Rows
from trees.growing.settings import Settings
from trees.sampled.sample import Sample
from trees.sampled.trust import with_bounds
from trees.sources.memory.source import MemorySource
from trees.sources.plan import Plan, make_plan, with_real_names
from trees.sources.population import Glimpse, Source

N_ROWS = 30_000
# Of those, this share is kept back to give the intervals, since the rows that chose a split flatter it.
_JUDGING = 1 / 3
# Where few rows take part, as when the target is mostly missing, up to this many are read to find enough.
_MOST_ROWS = 2_000_000


class TooFewRowsError(InputError):
    """The settings do not fit the rows of a first look, though they may fit all the rows."""


def first_look(source: Source, settings: Settings, progress: Progress) -> Result:
    """The result's settings leave out all that a first look does not do."""
    settings = settings.replace(
        first_look=True,
        rate=None,
        full="grow",
        holdout=None,
        holdout_where=None,
        folds=None,
        edits=(),
        stability=None,
    )
    random, seconds = np.random.default_rng([settings.seed, 5]), dict[str, float]()
    with timed(seconds, "sample"):
        progress("Taking a first look", 0.0)
        n_wanted = N_ROWS
        while True:
            glimpse = source.glimpse(n_wanted, settings.columns_to_read(), random)
            few = MemorySource(glimpse.table)
            plan = _plan(with_real_names(settings, few.fields()), few, glimpse)
            n_used = few.n_usable(plan.selection)
            if 2 * n_used >= N_ROWS or glimpse.is_whole or n_wanted >= _MOST_ROWS:
                break
            n_wanted = min(_MOST_ROWS, n_wanted * N_ROWS // max(1, n_used))
        seen, factor = few.select(plan.selection), glimpse.n_rows / glimpse.table.n_rows
        n_cases, judge = round(seen.n_cases * factor), None
        if glimpse.is_whole or n_used < 2:
            rows = seen.rows.weighted(np.full(len(seen.rows), factor))
        else:
            used = random.permutation(np.flatnonzero(seen.rows.classes >= 0))
            parts = np.split(used, [max(1, round(_JUDGING * len(used)))])
            judge, rows = (_standing_for(seen.rows, part, factor * len(used)) for part in parts)
        size = seen.n_cases if judge is None else int(rows.frequencies.sum() or len(rows))
        sample = Sample(rows, size, seen.efficiency, is_everything=glimpse.is_whole).ready()
    grown = grow_on_sample(sample, plan, seconds["sample"], glimpse.scans, within(progress, 0.5, 1))
    if judge is not None:
        grown = grown.with_tree(with_bounds(grown.tree, judge, len(judge) / (factor * n_used)))
    result = Result(
        plan.settings,
        n_cases,
        None,
        grown,
        SampleFacts(size, (), 1),
        left_out=plan.left_out,
        dropped=tuple((reason, round(n_rows * factor)) for reason, n_rows in seen.dropped),
        notes=(*plan.notes, *glimpse.table.notes),
        is_counted=glimpse.is_whole
        or (glimpse.is_counted and not seen.dropped and not plan.settings.frequency),
    )
    return replace(result, warnings=tuple(warnings_about(result, round(seen.n_rounded * factor))))


def _plan(settings: Settings, few: MemorySource, glimpse: Glimpse) -> Plan:
    try:
        plan = make_plan(settings, few.fields(), few.categories, few)
        if glimpse.table.n_rows * 2 > _MOST_ROWS:  # no further rows will be read
            few.cases(plan.selection)
    except InputError as error:
        if glimpse.is_whole:
            raise
        seen = f"A first look sees only {glimpse.table.n_rows:,} random rows."
        raise TooFewRowsError(f"{error} {seen}", error.field) from None
    return plan


def _standing_for(rows: Rows, positions: NDArray[np.int64], n_rows: float) -> Rows:
    """Those rows, weighted up to `n_rows`. A row's cases were drawn together, and so count as one."""
    cases = rows.frequencies[positions] if len(rows.frequencies) else np.ones(len(positions))
    taken = rows.take(positions, cases.astype(np.int64)).weighted(np.full(len(cases), n_rows / len(cases)))
    return replace(taken, squares=taken.squares * cases)
