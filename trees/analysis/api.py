"""The Python interface."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from trees.analysis.growing import timed
from trees.analysis.result import Result
from trees.analysis.run import run_analysis
from trees.chaid.progress import Progress, no_progress
from trees.chaid.settings import Settings
from trees.sources.opening import SharedProgress, open_source
from trees.sources.options import ReadOptions
from trees.sources.sql.address import DEFAULT_TIME_LIMIT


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
    """Grow a CHAID tree on a pandas, Polars or Arrow table, the file at a path, or a database at a URL.

    Settings come as keywords, which override `settings`. `read` says how to read the data. A database needs
    a `table` or a `query`, and does the counting itself unless a `snapshot` is asked for.
    """
    chosen = Settings.parse({**dict(settings or {}), **changes})
    options = read if isinstance(read, ReadOptions) else ReadOptions.parse(read or {})
    shared = SharedProgress(progress)
    opening = open_source(
        data,
        read=options,
        table=table,
        query=query,
        snapshot=snapshot,
        time_limit=time_limit,
        progress=shared,
    )
    seconds: dict[str, float] = {}
    with ExitStack() as stack:
        with timed(seconds, "read"):
            source = stack.enter_context(opening)
        result = run_analysis(source, chosen, shared)
    return replace(result, seconds={**result.seconds, "read": seconds["read"] + result.seconds["read"]})
