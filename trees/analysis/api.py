"""The Python interface."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from trees.analysis.growing import timed
from trees.analysis.result import Result
from trees.analysis.run import run_analysis
from trees.chaid.progress import Progress, no_progress
from trees.chaid.settings import Settings
from trees.sources.files import read_file
from trees.sources.frames import read_frame
from trees.sources.options import ReadOptions


def analyze(
    data: Any,
    settings: Settings | Mapping[str, Any] | None = None,
    *,
    read: ReadOptions | Mapping[str, Any] | None = None,
    progress: Progress = no_progress,
    **changes: Any,
) -> Result:
    """Grow a CHAID tree on a pandas, Polars or Arrow table, or on the file at a path.

    Settings come as keywords, which override `settings`. `read` says how to read a file.
    """
    chosen = Settings.parse({**dict(settings or {}), **changes})
    seconds: dict[str, float] = {}
    with timed(seconds, "read"):
        if isinstance(data, str | os.PathLike):
            options = read if isinstance(read, ReadOptions) else ReadOptions.parse(read or {})
            table = read_file(Path(data), options, progress)
        else:
            table = read_frame(data)
    result = run_analysis(table, chosen, progress)
    return replace(result, seconds={**seconds, **result.seconds})
