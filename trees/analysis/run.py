"""The one function behind the web form, the command line and Python."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from time import perf_counter

from trees.analysis.drawing import draw_sample
from trees.analysis.result import Grown, Result, SampleFacts
from trees.analysis.warnings import warnings_about
from trees.chaid import kernels
from trees.chaid.comparison import compare
from trees.chaid.grower import Grower
from trees.chaid.progress import Progress, no_progress
from trees.chaid.settings import Settings
from trees.chaid.tables import Counter
from trees.chaid.tree import Tree
from trees.sources.columns import Table
from trees.sources.memory.source import MemorySource
from trees.sources.plan import make_plan
from trees.sources.population import Source


@contextmanager
def timed(seconds: dict[str, float], stage: str) -> Iterator[None]:
    start = perf_counter()
    yield
    seconds[stage] = seconds.get(stage, 0.0) + perf_counter() - start


def run_analysis(data: Table | Source, settings: Settings, progress: Progress = no_progress) -> Result:
    source = MemorySource(data) if isinstance(data, Table) else data
    shared: dict[str, float] = {}
    with timed(shared, "prepare"):
        plan = make_plan(settings, source.fields, source.categories)
    settings = plan.settings
    with timed(shared, "compile"):
        if not kernels.is_cached():
            progress("Compiling the engine, which happens once and takes about 20 seconds", 0.0)
        kernels.warm_up()
    with timed(shared, "prepare"):
        progress("Preparing the columns", 0.0)
        population = source.select(plan)
    schema = population.schema

    def grow(counter: Counter, name: str, low: float, high: float) -> Tree:
        def report(stage: str, share: float) -> None:
            progress(f"Growing the {name} tree, {stage}", low + share * (high - low))

        return Tree(schema.target, schema.predictors, Grower(schema, settings).grow(counter, report))

    full = sampled = facts = comparison = None
    if settings.rate is not None:
        seconds: dict[str, float] = {}
        with timed(seconds, "total"):
            with timed(seconds, "sample"):
                progress("Drawing the sample", 0.1)
                sample = draw_sample(population, settings)
            with timed(seconds, "grow"):
                tree = grow(sample, "sampled", 0.35, 0.5)
        sampled = Grown(tree, seconds, population.scans)
        names = tuple(schema.predictors[column].name for column in sample.cube_columns)
        facts = SampleFacts(sample.n_cases, names, sample.n_cells)
    if settings.full == "grow":
        seconds, scans = {}, population.scans
        with timed(seconds, "total"), timed(seconds, "grow"):
            tree = grow(population, "full", 0.5, 0.95)
        full = Grown(tree, seconds, population.scans - scans)
    if full and sampled:
        with timed(shared, "compare"):
            progress("Comparing the trees", 0.95)
            crossed = population.cross(*([leaf.path for leaf in g.tree.leaves] for g in (full, sampled)))
            comparison = compare(full.tree, sampled.tree, crossed, schema.centre)
    result = Result(
        settings=settings,
        rows=population.n_cases,
        full=full,
        sampled=sampled,
        sample=facts,
        comparison=comparison,
        left_out=plan.left_out,
        dropped=tuple(population.dropped),
        notes=tuple(source.notes),
        seconds=shared,
    )
    return replace(result, warnings=tuple(warnings_about(result, population.n_rounded)))
