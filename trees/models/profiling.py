"""Profiling a run's segments. It reads every row, so it is a job; its answer stays with the run."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from django.contrib.auth.models import User
from django.db import models, transaction
from django.urls import reverse

from trees.analysis.result import Result
from trees.base.progress import Progress
from trees.engine import wait_for_engine
from trees.models.job import one_at_a_time
from trees.models.run import Run
from trees.models.work import Work, WorkQuerySet

if TYPE_CHECKING:
    from trees.sources.columns import Table
    from trees.sources.sql.source import SqlSource

# Of a table that stays in its database, about this many random rows are profiled.
ROWS_IN_PLACE = 200_000


def _read_by(result: Result) -> list[str]:
    """The columns that the tree's splits and expressions read."""
    return [each.name for each in result.tree.routed_by.values()] + [each.name for each in result.inputs]


class ProfilingQuerySet(WorkQuerySet["Profiling"]):
    """Starts profilings. A run has at most one."""

    def start(self, run: Run, columns: list[str], owner: User) -> "Profiling":
        """Other columns overtake those that are being profiled."""
        defaults = {"owner": owner, **run.same_rows, "columns": columns}
        with one_at_a_time(owner):
            job, is_new = self.get_or_create(defaults, run=run)
            if is_new:
                job.send()
            elif job.columns != columns or not job.is_unfinished:
                job.restart(columns=columns)
        return job


class Profiling(Work):
    """The run keeps its earlier profile until this one is done."""

    run = models.OneToOneField(Run, on_delete=models.CASCADE, related_name="profiling")
    columns = models.JSONField(default=list)

    objects = ProfilingQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Profile of run {self.run_id}"

    def get_absolute_url(self) -> str:
        return reverse("run-segments", args=[self.run_id]) + "#profile"

    def perform(self, progress: Progress) -> None:
        from trees.scoring.profiling import profile
        from trees.scoring.scored import score
        from trees.sources.columns import Table
        from trees.sources.opening import SharedProgress

        wait_for_engine(progress)
        result = self._with_corrections(self.run.result(candidates=False))
        with self.open(SharedProgress(progress)) as source:
            table, notes = (source, ()) if isinstance(source, Table) else self._some_rows(source, result)
        found = profile(result, table, score(result, table), self.columns, progress)
        with transaction.atomic():
            self.finish()
            self.run.set_profile(replace(found, notes=(*notes, *found.notes)))

    def _with_corrections(self, result: Result) -> Result:
        """A column that the tree had no use for is read as the dataset has it now."""
        tree, now = result.tree, self.dataset.corrections
        used = {tree.target.name, *_read_by(result)}
        corrected = {name: now[name] for name in self.columns if now.get(name) and name not in used}
        return replace(result, settings=result.settings.replace(columns=result.settings.columns | corrected))

    def _some_rows(self, source: "SqlSource", result: Result) -> tuple["Table", tuple[str, ...]]:
        settings = result.settings
        needed = {*self.columns, settings.frequency, settings.weight, *_read_by(result)}
        names = [name for name in source.names if name in needed]
        seen = source.glimpse(ROWS_IN_PLACE, names, np.random.default_rng(settings.seed))
        note = f"The profile is of {seen.table.n_rows:,} random rows of the database’s table."
        return seen.table, () if seen.is_whole else (note,)
