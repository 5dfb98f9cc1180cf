"""The Python interface."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from time import perf_counter
from typing import Any

from trees.analysis.audit import SampleAudit, audit_sample
from trees.analysis.contest import MethodComparison, run_contest
from trees.analysis.experiment import ExperimentResult, run_experiment
from trees.analysis.experiment_plan import ExperimentPlan
from trees.analysis.growing import timed
from trees.analysis.result import Result
from trees.analysis.run import run_analysis
from trees.base.progress import Progress, no_progress, repeating
from trees.growing.settings import Settings, overridden
from trees.sources.columns import Table
from trees.sources.data import as_source, facts_of
from trees.sources.opening import SharedProgress, open_source
from trees.sources.options import ReadOptions
from trees.sources.population import Source
from trees.sources.sql.address import DEFAULT_TIME_LIMIT

_OPENING = ("table", "query", "snapshot", "time_limit")


def analyze(
    data: Any,
    settings: Settings | Mapping[str, Any] | None = None,
    *,
    read: ReadOptions | Mapping[str, Any] | None = None,
    table: str | None = None,
    query: str | None = None,
    snapshot: bool = False,
    time_limit: float = DEFAULT_TIME_LIMIT,
    progress: Progress = no_progress,
    **changes: Any,
) -> Result:
    """Grow a tree on a pandas, Polars or Arrow table, the file at a path, or a database at a URL.

    Settings come as keywords, which override `settings`. `read` says how to read the data. A database needs
    a `table` or a `query`, and is worked in place unless a `snapshot` is asked for.
    """
    chosen = Settings.parse(overridden(dict(settings or {}), changes))
    opening = {"read": read, "table": table, "query": query, "snapshot": snapshot, "time_limit": time_limit}
    with analyzed(data, chosen, SharedProgress(progress), **opening) as (_, result):
        return result


def audit(
    data: Any,
    result: Result,
    *,
    read: ReadOptions | Mapping[str, Any] | None = None,
    progress: Progress = no_progress,
    **opening: Any,
) -> SampleAudit:
    """Draw a result's sample again and hold it against the full data, which are given as to `analyze`."""
    shared = SharedProgress(progress)
    with _opened(data, shared, read=read, keep_cells=True, **opening) as (source, _):
        return audit_sample(source, result, shared)


def sweep(
    data: Any,
    settings: Settings | Mapping[str, Any] | None = None,
    *,
    read: ReadOptions | Mapping[str, Any] | None = None,
    progress: Progress = no_progress,
    **keywords: Any,
) -> ExperimentResult:
    """Compare many sampled trees with the full one, and time them.

    It takes the arguments of `analyze`, and `rates`, `designs`, `repeats`, `by` and `counts`.
    """
    varied, opening = (_taken(keywords, names) for names in (ExperimentPlan.model_fields, _OPENING))
    chosen = Settings.parse(overridden(dict(settings or {}), keywords))
    plan, shared = ExperimentPlan.parse(varied, chosen), SharedProgress(progress)
    with _opened(data, shared, read=read, **opening) as (source, seconds):
        source = as_source(source, chosen)
        rows = [row for row, _ in run_experiment(source, chosen, plan, seconds, shared)]
        base = [f"Base: {found}."] if (found := facts_of(source).base) else []
        return ExperimentResult(chosen, plan, rows, seconds, (*base, *source.notes))


def compare_methods(
    data: Any,
    settings: Settings | Mapping[str, Any] | None = None,
    *,
    read: ReadOptions | Mapping[str, Any] | None = None,
    progress: Progress = no_progress,
    **keywords: Any,
) -> MethodComparison:
    """Test every method that suits the target on the same rows. It takes the arguments of `analyze`."""
    opening, shared = _taken(keywords, _OPENING), SharedProgress(progress)
    chosen = Settings.parse(overridden(dict(settings or {}), keywords))
    with _opened(data, shared, read=read, **opening) as (source, _):
        return run_contest(source, chosen, shared)


def _taken(keywords: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    return {name: keywords.pop(name) for name in names if name in keywords}


@contextmanager
def analyzed(
    data: Any, settings: Settings, progress: SharedProgress, **opening: Any
) -> Iterator[tuple[Table | Source, Result]]:
    """The result, with its source still open."""
    started = perf_counter()
    with _opened(data, progress, **opening) as (source, seconds):
        result = run_analysis(source, settings, progress, started=started)
        reading = seconds["read"] + result.seconds.get("read", 0)
        yield source, replace(result, seconds={**result.seconds, "read": reading})


@contextmanager
def _opened(
    data: Any, progress: SharedProgress, read: ReadOptions | Mapping[str, Any] | None = None, **opening: Any
) -> Iterator[tuple[Table | Source, dict[str, float]]]:
    """The source, and the time that it took to open."""
    options = read if isinstance(read, ReadOptions) else ReadOptions.parse(read or {})
    seconds: dict[str, float] = {}
    with repeating(progress.repeat), ExitStack() as stack:
        with timed(seconds, "read"):
            source = stack.enter_context(open_source(data, read=options, progress=progress, **opening))
        yield source, seconds
