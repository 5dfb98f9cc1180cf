"""A run's sample, drawn again and held against the full data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sampling.audit import Distribution, possible_cells
from sampling.cube import Layout
from sampling.frame import CubePlan
from trees.analysis.growing import grow_tree
from trees.analysis.result import Result
from trees.analysis.run import prepare
from trees.base.errors import InputError
from trees.base.progress import Progress, no_progress, within
from trees.base.variable import MISSING, Variable
from trees.counting.binning import sorted_cut_points
from trees.counting.codes import Codes, recode
from trees.counting.rows import Rows
from trees.counting.tables import Counter, Schema
from trees.growing.settings import Settings
from trees.sampled.drawing import SampleRequest, draw_sample
from trees.sampled.pilot import slot_counts
from trees.sampled.sample import Sample
from trees.sampled.scouting import scout
from trees.sources.columns import Table
from trees.sources.data import as_source
from trees.sources.memory.encoding import scale_codes
from trees.sources.population import Population, Source
from trees.sources.prepared.tables import with_own_cells
from trees.tree.nodes import Tree
from trees.tree.relabelling import same_codes
from trees.tree.routes import Path
from trees.tree.summary import PAYLOAD, WEIGHT

_TARGET_INTERVALS = 10

Totals = NDArray[np.float64]  # a column's weights by slot, the last for MISSING


class CubeBranch(NamedTuple):
    """A part of the data with cube columns of its own."""

    path: Path
    columns: tuple[str, ...]
    filled: int
    possible: int


class AuditedColumn(NamedTuple):
    """A column's shares in the full data, the sample and a simple random sample."""

    variable: Variable  # a scale target is given cut points
    shares: Distribution  # by code, and last for missing values


@dataclass(frozen=True, eq=False)
class SampleAudit:
    """How closely a sample follows the full data, column by column, and how full its cube is."""

    branches: tuple[CubeBranch, ...]  # none for the simple design
    target: AuditedColumn
    predictors: tuple[AuditedColumn, ...]
    sample: Sample
    table: Table | None  # where the sample's rows came from, unless that is a database


def audit_sample(data: Table | Source, result: Result, progress: Progress = no_progress) -> SampleAudit:
    population, sample = draw_again(data, result, progress)
    progress("Drawing a simple random sample", 0.5)
    simple = population.random_rows(sample.n_cases, np.random.default_rng([result.settings.seed, 4]))
    progress("Counting the full data", 0.7)
    schema, target = population.schema, population.schema.target
    counters: tuple[Counter, ...] = (population, sample.rows, simple)
    tables = [counter.count([()]).totals[0] for counter in counters]
    if schema.is_scale:
        cuts = sorted_cut_points(np.sort(sample.rows.values), None, _TARGET_INTERVALS)
        target = Variable(target.name, "scale", target.kind, target.title, cuts=cuts)
        classes = [_full_intervals(population, cuts), _intervals(sample.rows, cuts), _intervals(simple, cuts)]
    else:
        classes = [np.append(table[schema.rows_of(0), PAYLOAD:].sum(axis=0), 0) for table in tables]
    predictors = tuple(
        AuditedColumn(
            variable, Distribution.of_totals(*(table[schema.rows_of(i), WEIGHT] for table in tables))
        )
        for i, variable in enumerate(schema.predictors)
    )
    audited = AuditedColumn(target, Distribution.of_totals(*classes))
    branches = tuple(_branches(sample, [*predictors, audited]))
    table = with_own_cells(data, result.settings) if isinstance(data, Table) else None
    return SampleAudit(branches, audited, predictors, sample, table)


def draw_again(data: Table | Source, result: Result, progress: Progress) -> tuple[Population, Sample]:
    """The run's own sample: the same seed draws it from the same data."""
    if not result.sampled:
        raise InputError("The run has no sample. Give it a rate.")
    source = as_source(data, result.settings)
    plan, population = prepare(source, result.settings, {}, progress)
    progress("Drawing the sample again", 0.2)
    scouted = scout(source, plan.settings, within(progress, 0.2, 0.5))
    if scouted and are_alike(grow_tree(scouted.sample, plan, no_progress), result.sampled.tree):
        return population, replace(scouted.sample, rows=_recoded(scouted.sample.rows, population.schema))
    sample = draw_sample(population, SampleRequest.of(plan.settings))
    if not are_alike(grow_tree(sample, plan, no_progress), result.sampled.tree):
        raise InputError(
            "The same seed no longer draws this run's sample: the data, or the order of their rows, "
            "have changed. Run it again."
        )
    return population, sample


def _recoded(rows: Rows, schema: Schema) -> Rows:
    """With the labels and cut points of all the rows, in place of the sample's own."""

    def codes(i: int, old: Variable, new: Variable) -> Codes:
        if new.level == "scale":
            return scale_codes(rows.numbers(i), new)
        new_codes = np.array([MISSING if code is None else code for code in same_codes(new, old)], np.int32)
        return recode(rows.codes[i], new_codes, new.n_codes)

    recoded = map(codes, range(len(rows.codes)), rows.schema.predictors, schema.predictors)
    return replace(rows, schema=schema, codes=list(recoded))


def tally(data: Table | Source, settings: Settings, progress: Progress) -> float:
    """One number from all the counts at the root, which moves when rows come, go or change their category."""
    population = prepare(
        as_source(data, settings), settings.replace(holdout=None, holdout_where=None), {}, progress
    )[1]
    totals = np.abs(population.count([()]).totals).ravel()
    # Unequal factors, or a row that leaves one cell for another would not show.
    return float(totals @ np.sqrt(np.arange(1, len(totals) + 1)))


def are_alike(one: Tree, other: Tree) -> bool:
    """Whether they were grown on the same rows, as far as their figures tell."""

    def figures(tree: Tree) -> list[float]:
        summaries = (node.summary for node in tree.nodes)
        # Where every split is exact, only the losing candidates tell one sample from another.
        statistics = [candidate.statistic for node in tree.nodes for candidate in node.candidates]
        return statistics + [figure for each in summaries for figure in (each.n, each.mean, *each.counts)]

    left, right = figures(one), figures(other)
    return len(left) == len(right) and np.allclose(left, right, atol=1e-4)


def _intervals(rows: Rows, cuts: tuple[float, ...]) -> Totals:
    weights = rows.weights if len(rows.weights) else None
    return np.bincount(np.searchsorted(cuts, rows.values), weights, len(cuts) + 2).astype(float)


def _full_intervals(population: Population, cuts: tuple[float, ...]) -> Totals:
    """Count tables hold no intervals of a scale target, but a cube of the target alone does."""
    layout = Layout(slot_counts(population.schema, cuts), ((len(population.schema.predictors),),))
    cube = population.count_cube(CubePlan(layout, target_cuts=cuts))
    return np.bincount(cube.keys, cube.totals[:, WEIGHT], len(cuts) + 2).astype(float)


def _branches(sample: Sample, columns: Sequence[AuditedColumn]) -> Iterator[CubeBranch]:
    """`columns` are numbered as a cube's are."""
    totals = [column.shares.full for column in columns]
    cube, chosen, filled = sample.cube, [sample.cube_columns], [sample.n_cells]
    if cube is not None:
        chosen = list(cube.layout.branches)
        filled = np.bincount(cube.layout.branch_of(cube.keys), minlength=len(chosen)).tolist()
        if sample.schema.is_scale:
            totals[-1] = np.ones(cube.layout.n_slots[-1] - 1)  # the cube has intervals of its own
    for path, positions, n_filled in zip(sample.paths, chosen, filled, strict=True):
        narrowed = {step.predictor: totals[step.predictor].take([*step.codes, *step.unseen]) for step in path}
        if positions:
            possible = possible_cells(narrowed.get(i, totals[i]) for i in positions)
            yield CubeBranch(path, tuple(columns[i].variable.name for i in positions), n_filled, possible)
