"""Growing a run's trees on one population, timed."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

from trees.analysis.drawing import draw_sample
from trees.analysis.result import Grown
from trees.analysis.sample import Sample
from trees.analysis.validation import fourth_powers
from trees.chaid.assessment import on_training_rows
from trees.chaid.grower import Grower
from trees.chaid.progress import Progress, within
from trees.chaid.tables import Counter
from trees.chaid.tree import Tree
from trees.sources.plan import Plan
from trees.sources.population import Population


@contextmanager
def timed(seconds: dict[str, float], stage: str) -> Iterator[None]:
    start = perf_counter()
    yield
    seconds[stage] = seconds.get(stage, 0.0) + perf_counter() - start


def grow_tree(counter: Counter, plan: Plan, progress: Progress) -> Tree:
    schema = counter.schema
    return Tree(
        schema.target, schema.predictors, Grower(schema, plan.settings).grow(counter, progress), plan.costs
    )


def grow_full(population: Population, plan: Plan, progress: Progress) -> Grown:
    seconds: dict[str, float] = {}
    before = population.scans
    with timed(seconds, "total"), timed(seconds, "grow"):
        tree = grow_tree(population, plan, within(progress, 0, 1, "Growing the full tree, "))
    scans = population.scans - before
    return Grown(tree, seconds, scans, on_training_rows(tree, fourth_powers(tree, population)))


def grow_sampled(population: Population, plan: Plan, progress: Progress) -> tuple[Grown, Sample]:
    seconds: dict[str, float] = {}
    before = population.scans
    with timed(seconds, "total"):
        with timed(seconds, "sample"):
            progress("Drawing the sample", 0.0)
            sample = draw_sample(population, plan.settings)
        with timed(seconds, "grow"):
            tree = grow_tree(sample, plan, within(progress, 0.6, 1, "Growing the sampled tree, "))
    training = on_training_rows(tree, fourth_powers(tree, sample.rows))
    return Grown(tree, seconds, population.scans - before, training), sample
