"""The one function behind the web form, the command line and Python."""

from dataclasses import replace
from functools import partial
from importlib import import_module

from trees.analysis.growing import facts_of, grow_full, grow_sampled, grow_verified, grow_with_edits, timed
from trees.analysis.memo import Memo
from trees.analysis.result import Result
from trees.analysis.validation import Validator, fold_parts, holdout_parts
from trees.analysis.warnings import warnings_about
from trees.base.progress import COMPILING, Progress, no_progress, within
from trees.counting.kernels import compiler
from trees.counting.tables import Schema
from trees.growing.editing import with_edit_cuts
from trees.growing.settings import Settings
from trees.sampled.advice import advise, propose_rate
from trees.sampled.sample import Sample
from trees.sampled.trust import with_trust
from trees.sources.columns import Table
from trees.sources.data import as_source
from trees.sources.plan import Plan, make_plan
from trees.sources.population import Part, Population, Source
from trees.tree.comparison import TreeComparison, compare
from trees.tree.nodes import Tree


def run_analysis(
    data: Table | Source, settings: Settings, progress: Progress = no_progress, memo: Memo | None = None
) -> Result:
    """`memo` is one that earlier runs on this very table have used."""
    source = as_source(data)
    seconds: dict[str, float] = {}
    plan, population = prepare(source, settings, seconds, progress, memo)
    growing_ends = 0.95 / (1 + (settings.folds or 0))
    if settings.rate == "auto":
        with timed(seconds, "advise"):
            rate, expected_kept = propose_rate(population, plan, within(progress, 0, 0.02))
        plan = replace(plan, settings=plan.settings.replace(rate=rate))
    usual = population.schema
    if (finer := with_edit_cuts(usual, settings.edits)) != usual:
        with timed(seconds, "prepare"):
            population = source.select(plan.with_cuts(finer), _training_part(settings))
    result, sample = _grown(population, plan, usual, within(progress, 0.02, growing_ends), memo)
    if settings.rate == "auto" and result.sampled:
        with timed(seconds, "advise"):
            result = replace(result, advice=advise(rate, expected_kept, result.sampled, population))
    if sample and result.sampled:
        with timed(seconds, "trust"):
            progress("Checking the estimates", growing_ends)
            tree = with_trust(result.sampled.tree, sample, population, plan.settings)
            result = replace(result, sampled=result.sampled.with_tree(tree))
    if result.full and result.sampled:
        with timed(seconds, "compare"):
            progress("Comparing the trees", growing_ends)
            result = replace(result, comparison=compare_on(population, result.full.tree, result.sampled.tree))
    if settings.holdout or settings.folds:
        with timed(seconds, "validate"):
            result = _validated(
                result, source, plan.with_cuts(population.schema), within(progress, growing_ends, 1)
            )
    warnings = tuple(warnings_about(result, population.n_rounded))
    return replace(result, warnings=warnings, notes=tuple(source.notes), seconds=seconds)


def prepare(
    source: Source,
    settings: Settings,
    seconds: dict[str, float],
    progress: Progress,
    memo: Memo | None = None,
) -> tuple[Plan, Population]:
    """The rows to grow on, coded. It adds its times to `seconds`."""
    with timed(seconds, "read"):
        progress("Looking at the columns", 0.0)
        fields = source.fields(settings.named_columns() if settings.predictors else None)
    with timed(seconds, "prepare"):
        plan = make_plan(settings, fields, source.categories)
    with timed(seconds, "compile"):
        if not compiler.is_cached():
            progress(COMPILING, 0.0)
        compiler.warm_up()
        if settings.rate:
            import_module("pandas")  # Arrow would, on its first array, in the sample's time
    with timed(seconds, "prepare"):
        progress("Preparing the columns", 0.0)
        select = partial(source.select, plan, _training_part(settings))
        return plan, memo.rows(plan.settings, select) if memo else select()


def _training_part(settings: Settings) -> Part | None:
    return holdout_parts(settings)[0] if settings.holdout else None


def compare_on(population: Population, full: Tree, sampled: Tree) -> TreeComparison:
    crossed = population.cross([leaf.path for leaf in full.leaves], [leaf.path for leaf in sampled.leaves])
    return compare(full, sampled, crossed)


def _grown(
    population: Population, plan: Plan, usual: Schema, progress: Progress, memo: Memo | None = None
) -> tuple[Result, Sample | None]:
    """`usual` is the population's schema, less any cut points that edits add."""
    settings, sample = plan.settings, None
    result = Result(
        settings, population.n_cases, None, left_out=plan.left_out, dropped=tuple(population.dropped)
    )
    halfway = 0.0 if settings.rate is None else 1.0 if settings.full == "skip" else 0.4
    if settings.rate is not None:
        sampled, sample = grow_sampled(population, plan, within(progress, 0, halfway), memo)
        result = replace(result, sampled=sampled, sample=facts_of(sample))
        if settings.full == "verify":
            verified = grow_verified(population, plan, sampled, sample, within(progress, halfway, 1))
            result = replace(result, full=verified)
    if settings.edits:
        result = replace(result, full=grow_with_edits(population, usual, plan, progress))
    elif settings.full == "grow":
        result = replace(result, full=grow_full(population, plan, within(progress, halfway, 1)))
    return result, sample


def _validated(result: Result, source: Source, plan: Plan, progress: Progress) -> Result:
    """Each fold does all that the run did, its sampling included."""
    full, sampled = (Validator(grown) if grown else None for grown in (result.full, result.sampled))
    parts = fold_parts(plan.settings) if plan.settings.folds else [(None, holdout_parts(plan.settings)[1])]
    for i, (training, test) in enumerate(parts):
        progress(f"Testing on fold {i + 1} of {len(parts)}" if training else "Testing", i / len(parts))
        rows = source.select(plan, test)
        fold = training and _grown(source.select(plan, training), plan, rows.schema, no_progress)[0]
        if full:
            full.add(rows, fold.full.tree if fold and fold.full else None)
        if sampled:
            sampled.add(rows, fold.sampled.tree if fold and fold.sampled else None)
    return replace(
        result, full=full.finished() if full else None, sampled=sampled.finished() if sampled else None
    )
