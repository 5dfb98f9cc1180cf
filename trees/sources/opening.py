"""Wherever the data is -> something that a run can use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from trees.base.errors import InputError
from trees.base.progress import Progress, no_progress
from trees.sources.columns import Table
from trees.sources.options import NO_OPTIONS, ReadOptions
from trees.sources.sql.address import DEFAULT_TIME_LIMIT, Address, is_address, is_sqlite
from trees.sources.sql.connect import open_session
from trees.sources.sql.snapshot import take_snapshot
from trees.sources.sql.source import SqlSource


class SharedProgress:
    """Progress that remembers its last report, to repeat it while a query or a kernel runs.

    Give the same one to `open_source` and to the run, so that what is repeated is the run's stage.
    """

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._last = ("Opening the data", 0.0)

    def __call__(self, stage: str, share: float) -> None:
        self._last = (stage, share)
        self.repeat()

    def held(self, stage: str, share: float) -> None:
        """For a stage whose place in the whole is not known: the share stays as it was."""
        self(stage, self._last[1])

    def repeat(self) -> None:
        self._progress(*self._last)


@contextmanager
def open_source(
    location: Any,
    *,
    read: ReadOptions = NO_OPTIONS,
    table: str | None = None,
    query: str | None = None,
    snapshot: bool = False,
    time_limit: float = DEFAULT_TIME_LIMIT,
    progress: Progress = no_progress,
    keep_cells: bool = False,
) -> Iterator[Table | SqlSource]:
    """`location` is a frame, a file's path, or a database's URL or Address."""
    if is_address(location):
        location = Address.parse(location)
    elif isinstance(location, str | os.PathLike) and is_sqlite(location):
        location = Address.of_file(location)
    if not isinstance(location, Address):
        if table or query:
            raise InputError(
                "A table or a query needs a database's address, such as mysql://user@host/database."
            )
        is_path = isinstance(location, str | os.PathLike)
        if is_path and "://" in str(location):
            Address.parse(str(location))  # refuses it, where a missing file's message would show its password
        # These load numba, which a look at a database does not need.
        from trees.sources.frames import read_frame
        from trees.sources.readers.files import read_file

        if is_path:
            yield read_file(Path(location), read, progress, keep_cells=keep_cells)
        else:
            yield read_frame(location, keep_cells=keep_cells)
        return

    shared = progress if isinstance(progress, SharedProgress) else SharedProgress(progress)
    with open_session(location, time_limit=time_limit, heartbeat=shared.repeat) as session:
        shared("Looking at the columns", 0.0)
        relation = session.relation(table, query)
        if not snapshot:
            yield SqlSource(session, relation, read, progress=shared.held)
            return
        copy = take_snapshot(session, relation, read, shared, keep_cells=keep_cells)
    yield copy
