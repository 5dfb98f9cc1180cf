"""The source that a command applies a result to."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from chaidweb.cli import flags
from trees.base.progress import Progress

if TYPE_CHECKING:
    from trees.analysis.result import Result
    from trees.scoring.scored import Scored
    from trees.sources.columns import Table


class ScoredSource:
    """A file, or a database whose rows are copied. Making one checks its flags, and reads nothing."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self._location, self._options = flags.location(arguments), flags.source_options(arguments)
        is_path = isinstance(self._location, str) and "://" not in self._location
        self.file = Path(arguments.source) if is_path and not (arguments.table or arguments.query) else None

    def scored_by(self, result: "Result", progress: Progress) -> tuple["Scored", "Table"]:
        from trees.scoring.predicting import score_cells, score_file
        from trees.sources.columns import Table
        from trees.sources.opening import open_source

        read, options = self._options["read"], {**self._options, "snapshot": True}
        if self.file:
            return score_file(result, self.file, read, progress)
        with open_source(self._location, progress=progress, keep_cells=True, **options) as copy:
            assert isinstance(copy, Table)
            return score_cells(result, copy, read.missing), copy
