"""The one function behind the web form, the command line and Python."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from importlib import import_module
from time import perf_counter

from trees.analysis.first_look import TooFewRowsError, first_look
from trees.analysis.folds import CrossValidation, Test
from trees.analysis.growing import (
    draw_from,
    fetched_in,
    grow_full,
    grow_verified,
    grow_with_edits,
    timed,
    with_sampled,
    without_trees,
)
from trees.analysis.result import Result
from trees.analysis.stability import with_stability
from trees.analysis.validation import Validator, holdout_parts
from trees.analysis.warnings import warnings_about
from trees.base.collector import collecting_seldom
from trees.base.memo import Memo
from trees.base.progress import COMPILING, Progress, no_progress, within
from trees.base.settings import Preparation
from trees.counting.kernels import compiler
from trees.growing.repeats import held_at
from trees.growing.settings import Settings
from trees.sampled.advice import advise
from trees.sampled.pilot import rough_settings
from trees.sampled.rates import propose_rate
from trees.sampled.scouting import Drawing, can_scout, scout
from trees.sampled.trust import with_trust
from trees.sources.columns import Table
from trees.sources.data import as_source, facts_of
from trees.sources.plan import Plan, make_plan
from trees.sources.population import Part, Population, SamplingFrame, Source
from trees.tree.comparison import TreeComparison, compare
from trees.tree.nodes import PruningStep, Tree
from trees.tree.relabelling import leaf_paths


@collecting_seldom()
def run_analysis(
    data: Table | Source,
    settings: Settings,
    progress: Progress = no_progress,
    memo: Memo | None = None,
    *,
    on_tree: Callable[[Result], None] | None = None,
    started: float | None = None,
    before: Tree | None = None,
) -> Result:
    """`memo` is one that earlier runs on this very table have used.

    If the run is slow, `on_tree` is handed each earlier tree as a result of its own: the first look, and then
    the sampled tree. `started` is the `perf_counter` from which `Result.ready` counts; by default, now.
    `before` is the tree that all but the last of the settings' edits gave on this very table.
    """
    source, clock = as_source(data, settings), _Clock(perf_counter() if started is None else started)
    seconds: dict[str, float] = {}
    if on_tree and not source.is_slow(settings.columns_to_read()):
        on_tree = None
    if settings.first_look or (on_tree and not settings.edits):
        load_engine(settings, seconds, progress)
        try:
            look = first_look(source, settings, within(progress, 0, 1 if settings.first_look else 0))
        except TooFewRowsError:
            if settings.first_look:
                raise
        else:
            look = clock.stamped(
                replace(look, seconds=dict(seconds)).prepared(facts_of(source)), "first_look"
            )
            if settings.first_look or not on_tree:
                return look
            on_tree(look)
    growing_ends = 0.95 / (1 + (settings.folds or settings.stability or 0))
    halfway = 0.02 if settings.rate is None else growing_ends * (1.0 if settings.full == "skip" else 0.4)
    sampling = within(progress, 0.02, halfway)

    def finished(result: Result, frame: SamplingFrame, notes: Iterable[str]) -> Result:
        result = result.prepared(facts_of(source))
        warnings = tuple(warnings_about(result, frame.n_rounded))
        said = tuple(dict.fromkeys([*result.notes, *notes]))
        return replace(result, warnings=warnings, notes=said, seconds=dict(seconds))

    def sampled_alone(drawing: Drawing) -> Result:
        result = with_sampled(drawing, sampling)
        assert result.sampled
        with timed(seconds, "trust"):
            checking = held_at(progress, "Checking the estimates", halfway)
            tree = with_trust(result.tree, drawing.sample, drawing.frame, result.settings, checking)
        result = clock.stamped(replace(result, sampled=result.sampled.with_tree(tree)), "sampled")
        result = finished(result, drawing.frame, [*(drawing.notes or source.notes), *drawing.caveats])
        if on_tree and settings.full != "skip" and not settings.has_holdout:
            on_tree(
                replace(result, settings=result.settings.replace(full="skip", folds=None, stability=None))
            )
        return result

    result = None
    if can_scout(source, settings):
        load_engine(settings, seconds, progress)
    if drawing := scout(source, settings, within(sampling, 0, 0.6)):
        result = sampled_alone(drawing)
        if settings.full == "skip":
            return result
    plan, population = prepare(
        source, settings, seconds, within(progress, halfway, halfway) if result else progress, memo
    )
    if settings.rate == "auto":
        with timed(seconds, "advise"):
            rate, expected_kept = propose_rate(population, plan.settings, within(progress, 0, 0.02))
        plan = replace(plan, settings=plan.settings.replace(rate=rate))
    selection = plan.selection.with_cuts(population.schema)
    steps: tuple[PruningStep, ...] = ()
    folds = CrossValidation(source, selection)
    if settings.folds and "complexity" in settings.growing.settings.model_fields:
        with timed(seconds, "validate"):
            plan, steps = folds.choose_size(population, plan, within(progress, 0.02, 0.02))
    if not settings.rate:
        result = without_trees(population, plan)
    elif not result or result.settings != plan.settings:
        # All the rows may show other predictors or levels than the sample did. Both trees need the same.
        again = scout(source, plan.settings, sampling) if result or settings.rate == "auto" else None
        drawing = again or draw_from(population, plan, sampling, memo)
        result = sampled_alone(drawing)
    if settings.rate == "auto" and result.sampled:
        with timed(seconds, "advise"):
            advice = advise(rate, expected_kept, result.tree, result.sampled.seconds, population.scan_cost())
            result = replace(result, advice=advice)
    if settings.full != "skip":
        growing = within(progress, halfway, growing_ends)
        if settings.edits:
            full = grow_with_edits(population, plan, growing, memo, before)
        elif settings.full == "verify" and result.sampled and drawing:
            full = grow_verified(population, plan, result.sampled, drawing, growing)
        else:
            full = grow_full(population, plan, growing)
        result = clock.stamped(replace(result, full=full, left_out=plan.left_out), "full")
    if result.full and result.sampled:
        with timed(seconds, "compare"):
            progress("Comparing the trees", growing_ends)
            result = replace(result, comparison=compare_on(population, result.full.tree, result.sampled.tree))
    if steps:
        result = result.with_tree(replace(result.tree, pruning=steps))
    if settings.stability:
        with timed(seconds, "stability"):
            result = with_stability(result, population.in_memory(), within(progress, growing_ends, 1))
    if settings.folds:
        with timed(seconds, "validate"):
            result = _validated(result, folds.tests(plan, within(progress, growing_ends, 1)))
    elif settings.has_holdout:
        with timed(seconds, "validate"):
            progress("Testing", growing_ends)
            kept = memo if memo and settings.edits else Memo()  # one edit is likely to be followed by another
            rows = kept.call(source.select, selection, holdout_parts(plan.settings)[1], role="test")
            rows.expect(plan.settings)
            result = _validated(result, [Test(rows)])
    return finished(result, population, [*source.notes, *(drawing.caveats if drawing else ())])


class _Clock:
    """Notes when each of a run's trees is ready."""

    def __init__(self, started: float) -> None:
        self._started = started
        self._ready: dict[str, float] = {}

    def stamped(self, result: Result, tree: str) -> Result:
        self._ready[tree] = perf_counter() - self._started
        return replace(result, ready=dict(self._ready))


def load_engine(settings: Settings, seconds: dict[str, float], progress: Progress) -> None:
    with timed(seconds, "compile"):
        settings.growing.load_kernels()
        if settings.rate:
            rough_settings(settings).growing.load_kernels()
        if not compiler.is_cached():
            progress(COMPILING, 0.0)
        compiler.warm_up()
        if settings.rate:
            import_module("pandas")  # Arrow would, on its first array, in the sample's time


def prepare(
    source: Source,
    settings: Settings,
    seconds: dict[str, float],
    progress: Progress,
    memo: Memo | None = None,
) -> tuple[Plan, Population]:
    """The rows to grow on, coded. It adds its times to `seconds`."""
    if memo:
        memo.call(Preparation, *settings.preparation)  # another drops all that was made from this one's rows
    with timed(seconds, "read"):
        progress("Looking at the columns", 0.0)
        fields = source.fields(settings.columns_to_read())
    with timed(seconds, "prepare"):
        plan = make_plan(settings, fields, source.categories, source)
    load_engine(settings, seconds, progress)
    with timed(seconds, "prepare"):
        progress("Preparing the columns", 0.0)
        population = (memo or Memo()).call(source.select, plan.selection, _training_part(settings))
        population.expect(settings)
    if fetching := fetched_in(population)[0]:  # which is in the trees' own times
        seconds["read"] = max(0.0, seconds["read"] + seconds.pop("prepare") - fetching)
    return plan, population


def _training_part(settings: Settings) -> Part | None:
    return holdout_parts(settings)[0] if settings.has_holdout else None


def compare_on(population: Population, full: Tree, sampled: Tree) -> TreeComparison:
    crossed = population.cross([leaf.path for leaf in full.leaves], leaf_paths(sampled, full.predictors))
    return compare(full, sampled, crossed)


def _validated(result: Result, tests: Iterable[Test]) -> Result:
    full, sampled = (Validator(grown) if grown else None for grown in (result.full, result.sampled))
    for test in tests:
        if full:
            full.add(test.rows, test.full)
        if sampled:
            sampled.add(test.rows, test.sampled)
    return replace(
        result, full=full.finished() if full else None, sampled=sampled.finished() if sampled else None
    )
