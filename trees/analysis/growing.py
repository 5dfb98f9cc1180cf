"""Growing a run's trees on one population, timed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from time import perf_counter

from trees.analysis.result import Grown, Result, SampleFacts
from trees.analysis.validation import fourth_powers
from trees.base.memo import Memo
from trees.base.progress import Progress, within
from trees.counting.members import MemberCounter
from trees.counting.tables import Counter
from trees.growing.editing import grow_edited
from trees.growing.grower import Grower
from trees.growing.methods import METHODS
from trees.growing.replaced import knows_its_edits
from trees.growing.settings import Settings
from trees.sampled.drawing import SampleRequest, draw_sample
from trees.sampled.sample import Sample
from trees.sampled.scouting import Drawing
from trees.sampled.verification import GuidedCounter
from trees.sources.plan import Plan
from trees.sources.population import Population, SamplingFrame
from trees.sources.sql.spooled_population import SpooledPopulation
from trees.tree.assessment import on_training_rows
from trees.tree.nodes import Node, Tree


@contextmanager
def timed(seconds: dict[str, float], stage: str) -> Iterator[None]:
    start = perf_counter()
    yield
    seconds[stage] = seconds.get(stage, 0.0) + perf_counter() - start


def without_trees(frame: SamplingFrame, plan: Plan) -> Result:
    dropped = tuple(frame.dropped)
    return Result(
        plan.settings, frame.n_cases, None, left_out=plan.left_out, dropped=dropped, notes=plan.notes
    )


def fetched_in(population: Population) -> tuple[float, int]:
    """The seconds and scans that brought its rows from a database. Each tree that needs them is charged."""
    return (population.fetching, 1) if isinstance(population, SpooledPopulation) else (0.0, 0)


def draw_from(population: Population, plan: Plan, progress: Progress, memo: Memo | None = None) -> Drawing:
    """A sample that the memo has kept is charged what it cost to draw, so that times stay comparable."""
    progress("Drawing the sample", 0.0)
    return Drawing(
        plan, population, *(memo or Memo()).call(_timed_draw, population, SampleRequest.of(plan.settings))
    )


def with_sampled(drawing: Drawing, progress: Progress) -> Result:
    """A result that has the sampled tree alone."""
    plan, frame, sample, seconds, scans, *_ = drawing
    sampled = grow_on_sample(sample, plan, seconds, scans, within(progress, 0.6, 1))
    return replace(without_trees(frame, plan), sampled=sampled, sample=_facts_of(sample))


def grow_again(plan: Plan, population: Population, settings: Settings, progress: Progress) -> Result:
    """The work of one `Repeat`: the sampled tree and the full one, as far as the settings ask for them."""
    plan = replace(plan, settings=settings)
    result = without_trees(population, plan)
    if settings.rate:
        result = with_sampled(draw_from(population, plan, progress), progress)
    return result if settings.full == "skip" else replace(result, full=grow_full(population, plan, progress))


def grow_tree(counter: Counter, plan: Plan, progress: Progress) -> Tree:
    return Grower(counter.schema, plan.settings).grow(counter, progress)


def grow_full(population: Population, plan: Plan, progress: Progress) -> Grown:
    seconds: dict[str, float] = {}
    before = population.scans
    with timed(seconds, "total"), timed(seconds, "grow"):
        tree = grow_tree(population, plan, within(progress, 0, 1, "Growing the full tree, "))
    return _assessed(tree, seconds, population.scans - before, population)


def _timed_draw(population: Population, request: SampleRequest) -> tuple[Sample, float, int]:
    start, before = perf_counter(), population.scans
    sample = draw_sample(population, request).ready()
    fetching, scans = fetched_in(population)
    return sample, fetching + perf_counter() - start, scans + population.scans - before


def grow_on_sample(sample: Sample, plan: Plan, drawing: float, scans: int, progress: Progress) -> Grown:
    """It took `drawing` seconds and so many scans to draw."""
    seconds = {"sample": drawing, "total": drawing}
    with timed(seconds, "total"), timed(seconds, "grow"):
        tree = grow_tree(sample, plan, within(progress, 0, 1, "Growing the sampled tree, "))
    return Grown(tree, seconds, scans, on_training_rows(tree, fourth_powers(tree, sample.rows)))


def grow_verified(
    population: Population, plan: Plan, sampled: Grown, drawing: Drawing, progress: Progress
) -> Grown:
    """The full tree, by way of the sampled one. Its total includes that one's, its scans only its own."""
    schema, settings = population.schema, plan.settings
    seconds = {"sample": sampled.seconds["total"], "total": sampled.seconds["total"]}
    before, grower = population.scans, Grower(schema, settings)
    with timed(seconds, "total"), timed(seconds, "grow"):
        counter: Counter = population  # rows that are in memory take no further scans, and need no guide
        if settings.growing.statistics == "tables" and drawing.frame is population:
            counter = GuidedCounter(population, drawing.sample, sampled.tree.root, grower, settings.max_depth)
        tree = grower.grow(counter, within(progress, 0, 1, "Verifying the tree, "))
    is_paid = drawing.frame is population
    return _assessed(tree, seconds, population.scans - before, population, is_paid=is_paid)


def grow_with_edits(
    population: Population, plan: Plan, progress: Progress, memo: Memo | None, before: Tree | None
) -> Grown:
    """`before` is the tree that the last edit is made to. It is of use only if it was grown on these rows."""
    seconds: dict[str, float] = {}
    scans = population.scans
    if before and not (is_of(before, population) and knows_its_edits(before)):
        before = None
    with timed(seconds, "total"), timed(seconds, "grow"):
        progress("Making the edit" if before else "Growing the tree and making its edits", 0.0)
        counter = counter_for_edits(population, plan.settings, memo)
        tree = grow_edited(counter, plan.settings, before and replace(before, root=_bare(before.root)))
    return _assessed(tree, seconds, population.scans - scans, population)


def is_of(tree: Tree, population: Population) -> bool:
    """Whether the tree's codes are those of these rows."""
    return (tree.target, tree.predictors) == (population.schema.target, population.schema.predictors)


def counter_for_edits(population: Population, settings: Settings, memo: Memo | None) -> Counter:
    """What a method has sorted for one edit serves the next."""
    counter = (memo or Memo()).call(_counter_of, settings.method, population)
    if isinstance(counter, MemberCounter):
        counter.forget()
    return counter


def _counter_of(method: str, population: Population) -> Counter:
    return METHODS[method].counter(population)


def _bare(node: Node) -> Node:
    """As it was grown, without what was added afterwards."""
    children = tuple(map(_bare, node.children))
    return node._replace(children=children, name="", test=None, bounds=(), recurrence=None)


def _facts_of(sample: Sample) -> SampleFacts:
    names = tuple(sample.schema.predictors[column].name for column in sample.cube_columns)
    return SampleFacts(sample.n_cases, names, sample.n_cells)


def _assessed(
    tree: Tree, seconds: dict[str, float], scans: int, population: Population, *, is_paid: bool = False
) -> Grown:
    """`is_paid`: whether fetching the rows is already among the `seconds`."""
    fetching, n_passes = (0.0, 0) if is_paid else fetched_in(population)
    seconds = seconds | {stage: seconds[stage] + fetching for stage in ("grow", "total")}
    return Grown(tree, seconds, scans + n_passes, on_training_rows(tree, fourth_powers(tree, population)))
