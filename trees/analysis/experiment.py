"""Experiments: many sampled trees against the full one, by rate, by predictors or by rows."""

from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from trees.analysis.experiment_plan import ExperimentPlan
from trees.analysis.growing import grow_again, grow_full, grow_tree, timed, with_sampled
from trees.analysis.result import Grown, Result
from trees.analysis.run import compare_on, prepare
from trees.analysis.warnings import warnings_about
from trees.base.errors import InputError
from trees.base.progress import Progress, no_progress, within
from trees.growing.repeats import Repeat, held_at, repeated
from trees.growing.settings import Settings
from trees.sampled.scouting import scout
from trees.sources.columns import Table
from trees.sources.data import as_source, facts_of
from trees.sources.memory.population import MemoryPopulation
from trees.sources.plan import Plan
from trees.sources.population import Part, Population, Source

FORMAT = 1
# The full tree is timed this often, unless that would take longer than this.
_FULL_TIMINGS, _FULL_SECONDS = 5, 1.0


@dataclass(frozen=True, slots=True)
class Row:
    """One tree of an experiment: a sampled one or, with no rate, the full one that those after it face."""

    count: int | None  # the predictors or rows asked for; None by rate
    full_rows: int
    rate: float | None = None
    design: str | None = None
    seed: int | None = None
    rows: int = 0
    order: list[str] = field(default_factory=list)
    verdict: str | None = None  # a comparison's, or `collapsed`
    levels: list[int] = field(default_factory=list)
    splits_kept: float | None = None
    seconds: Mapping[str, float] = field(default_factory=dict)
    problem: str | None = None  # why there is no tree


@dataclass(frozen=True, slots=True)
class ExperimentResult:
    """What an experiment found: a row for each of its trees."""

    settings: Settings
    plan: ExperimentPlan
    rows: list[Row]
    seconds: Mapping[str, float]  # in no row's time: `read`, `prepare`, `compile`, `warm-up`, `compare`
    notes: tuple[str, ...] = ()  # what was decided in reading the source

    def to_dict(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "settings": self.settings.to_dict(),
            **self.plan.model_dump(mode="json"),
            "seconds": dict(self.seconds),
            "notes": list(self.notes),
            "full": [asdict(row) for row in self.rows if row.rate is None],
            "runs": [asdict(row) for row in self.rows if row.rate is not None],
        }


def run_experiment(
    data: Table | Source,
    settings: Settings,
    experiment: ExperimentPlan,
    seconds: dict[str, float],
    progress: Progress = no_progress,
    done: int = 0,
) -> Iterator[tuple[Row, Result | None]]:
    """Each row as it finishes, after the first `done`. Times that belong to no row are added to `seconds`."""
    source = as_source(data, settings)
    settings = settings.replace(
        rate=None, full="grow", holdout=None, holdout_where=None, folds=None, stability=None
    )
    whole = prepare(source, settings, seconds, within(progress, 0, 0))
    with timed(seconds, "prepare"):
        ranking = _strongest_first(*whole) if experiment.by == "predictors" else []
    counts = [None] if experiment.by == "rate" else experiment.counts_up_to(len(ranking) or whole[1].n_cases)
    draws = list(product(experiment.rates, experiment.designs, range(experiment.repeats)))
    size, first = 1 + len(draws), done // (1 + len(draws))

    for group, count in enumerate(counts[first:], first):
        step = within(progress, group / len(counts), (group + 1) / len(counts))
        step = within(step, 0, 1, f"{count:,} {experiment.by}: " if count else "")
        with timed(seconds, "prepare"):
            plan, population, note = _narrowed(source, *whole, count, ranking)
        # A sample of a whole table is drawn from the source again, as a run's would be.
        afresh = None if note and experiment.by == "rows" else source
        if group == first:
            with timed(seconds, "warm-up"):
                _warm_up(population, plan, experiment, held_at(step, "Warming up", 0))
        full, counted = _typical_full(population, plan, held_at(step, "Timing the full tree", 0))
        alone = Result(
            plan.settings,
            population.n_cases,
            full,
            left_out=plan.left_out,
            dropped=tuple(population.dropped),
            notes=(*plan.notes, *source.notes, *note),
        ).prepared(facts_of(source))
        if group * size >= done:
            yield _with_row(alone, Row(count, population.n_cases), population)
        seeds = ((settings.seed + group * len(draws) + i) % 2**63 for i in range(len(draws)))
        repeats = [
            Repeat(
                f"Drawing {100 * rate:g}% samples",
                plan.settings.replace(rate=rate, design=design, seed=seed, full="skip"),
                partial(copy, population),
            )
            for (rate, design, _), seed in zip(draws, seeds, strict=True)
        ]
        n_done = max(0, done - group * size - 1)
        outcomes = repeated(
            repeats, partial(_sampled_or_why, afresh, plan), within(step, 1 / size, 1), n_done
        )
        for (_, asked, _), outcome in zip(repeats[n_done:], outcomes, strict=True):
            row = Row(count, population.n_cases, asked.share, asked.design, asked.seed)
            if isinstance(outcome, str):
                yield replace(row, verdict="collapsed", problem=outcome), None
                continue
            with timed(seconds, "compare"):
                comparison = compare_on(counted, full.tree, outcome.tree)
            both = replace(
                outcome,
                settings=asked.replace(full="grow"),
                full=full,
                comparison=comparison,
                notes=alone.notes,
            )
            yield _with_row(both, row, population)


def _sampled_or_why(
    source: Source | None, plan: Plan, population: Population, settings: Settings, progress: Progress
) -> Result | str:
    try:
        if source and (drawing := scout(source, settings, progress)):
            return with_sampled(drawing, progress)
        return grow_again(plan, population, settings, progress)
    except InputError as error:
        return str(error)


def _strongest_first(plan: Plan, population: Population) -> list[str]:
    """By their strength at the root. A forced first split leads, as every tree needs it."""
    stump = plan.settings.replace(max_depth=1, min_parent=1, first_split=None)
    tree = grow_tree(copy(population), replace(plan, settings=stump), no_progress)
    strengths = {tree.predictors[each.predictor].name: each.strength for each in tree.root.candidates}
    names = (predictor.name for predictor in tree.predictors)
    return sorted(names, key=lambda name: (name != plan.settings.first_split, -strengths.get(name, 0.0)))


def _narrowed(
    source: Source, plan: Plan, population: Population, count: int | None, ranking: list[str]
) -> tuple[Plan, Population, tuple[str, ...]]:
    """To `count` predictors of the ranking or, without one, to about that many rows; and a note of it."""
    if count is None or count == (len(ranking) or population.n_cases):
        return plan, population, ()
    if ranking:
        kept = [name for name in plan.settings.predictors or () if name in ranking[:count]]
        note = f"The experiment took the {count:,} strongest of {len(ranking):,} predictors."
        return *prepare(source, plan.settings.replace(predictors=kept), {}, no_progress), (note,)
    share = count / population.n_cases
    part = source.select(plan.selection, Part((share, 1 - share), plan.settings.seed, (0,)))
    if isinstance(part, MemoryPopulation):
        # A part only masks the other rows, and passing over those would be timed too.
        rows = part.random_rows(part.n_cases, np.random.default_rng(0))
        part = MemoryPopulation(rows, part.n_cases, part.dropped, part.n_rounded)
    part.expect(plan.settings)
    return plan, part, (f"The experiment took {part.n_cases:,} of {population.n_cases:,} rows at random.",)


def _warm_up(population: Population, plan: Plan, experiment: ExperimentPlan, progress: Progress) -> None:
    """First calls in a process are slow, and memory-mapped pages are cold."""
    grow_full(copy(population), plan, progress)
    for design in experiment.designs:
        settings = plan.settings.replace(rate=max(experiment.rates), design=design, full="skip")
        _sampled_or_why(None, plan, copy(population), settings, progress)


def _typical_full(population: Population, plan: Plan, progress: Progress) -> tuple[Grown, Population]:
    """The growing that took the median time, and a population that has been counted.

    Every timed tree gets an unused copy, since a population may keep the rows that it has fetched.
    """
    grown: list[Grown] = []
    while True:
        counted = copy(population)
        grown.append(grow_full(counted, plan, progress))
        if len(grown) == _FULL_TIMINGS or sum(each.seconds["total"] for each in grown) > _FULL_SECONDS:
            return sorted(grown, key=lambda each: each.seconds["total"])[(len(grown) - 1) // 2], counted


def _with_row(result: Result, row: Row, population: Population) -> tuple[Row, Result]:
    grown = result.sampled or result.full
    assert grown
    rows = result.sample.rows if result.sample else row.full_rows
    row = replace(row, rows=rows, order=list(grown.tree.order), seconds=dict(grown.seconds))
    if found := result.comparison:
        row = replace(row, verdict=found.verdict, levels=list(found.levels), splits_kept=found.splits_kept)
    return row, replace(result, warnings=tuple(warnings_about(result, population.n_rounded)))
