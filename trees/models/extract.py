"""A node's rows, or scores in another format. They come from the upload, so for a large one it is a job."""

from datetime import timedelta
from pathlib import Path
from typing import Self

from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import pre_delete
from django.urls import reverse
from django.utils import timezone

from trees.base.progress import Progress, within
from trees.engine import wait_for_engine
from trees.models.access import AnyUser
from trees.models.dataset import Dataset
from trees.models.export import fingerprint_of
from trees.models.job import one_at_a_time
from trees.models.run import Run
from trees.models.scoring import Scoring
from trees.models.stored_rows import with_cells
from trees.models.work import FileWork, WorkQuerySet, remove_files
from trees.reports.verdict import named_trees

KEPT_FOR = timedelta(hours=1)
# Up to these sizes, reading and writing take about a second at most, and a request may do them.
QUICK_BYTES, QUICK_CELLS = 2_000_000, 1_000_000


def is_quick(dataset: Dataset) -> bool:
    return dataset.size <= QUICK_BYTES and (dataset.n_rows or 0) * (dataset.n_columns or 0) <= QUICK_CELLS


def write_node_rows(run: Run, side: int, node: int, path: Path, progress: Progress) -> None:
    import numpy as np

    from trees.exports.rows_file import write_rows
    from trees.scoring.scored import leaves_of
    from trees.sources.prepared.tables import with_own_cells
    from trees.sources.values.decoding import cells_of

    result = run.result(candidates=False)
    tree = named_trees(result)[side][1].tree
    table = with_own_cells(with_cells(run.dataset, run.table(), within(progress, 0, 0.7)), result.settings)
    reached = np.isin(leaves_of(tree, table), [below.id for below in tree.nodes[node].walk()])
    write_rows(path, cells_of(table).take(np.flatnonzero(reached)), progress=within(progress, 0.7, 1))


class ExtractQuerySet(WorkQuerySet["Extract"]):
    """Starts extracts, and clears away old ones."""

    def visible_to(self, user: AnyUser) -> Self:
        """Scores show something of two datasets, so both must let the user in."""
        return self._guarded_by(user, "dataset__", "run__dataset__").with_dataset()

    def start(self, run: Run, side: int, node: int, owner: User) -> "Extract":
        return self._start(run, owner, run=run, side=side, node=node, scoring=None)

    def start_scores(self, scoring: Scoring, ending: str, owner: User) -> "Extract":
        """Made afresh once the run has other names or another cut-off."""
        state = fingerprint_of(scoring.run, scoring.reading)
        asked = {"run": scoring.run, "side": 0, "node": 0, "ending": ending, "fingerprint": state}
        return self._start(scoring, owner, scoring=scoring, **asked)

    def _start(self, origin: Run | Scoring, owner: User, **asked: object) -> "Extract":
        self.filter(ended__lt=timezone.now() - KEPT_FOR).delete()
        with one_at_a_time(owner):
            defaults = {"dataset_id": origin.dataset_id, "reading": origin.reading}
            return self.start_once(defaults, owner=owner, **asked)


class Extract(FileWork):
    """One user's download of a node's rows, or a `scoring`'s. `side` is the tree's position on the page."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="extracts")
    side = models.PositiveSmallIntegerField()
    node = models.PositiveIntegerField()
    scoring = models.ForeignKey(Scoring, models.CASCADE, null=True, blank=True, related_name="extracts")
    ending = models.CharField(max_length=16, default=".csv")
    fingerprint = models.CharField(max_length=64, blank=True, editable=False)

    objects = ExtractQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Scores as a {self.ending} file" if self.scoring_id else f"Rows of node {self.node}"

    def get_absolute_url(self) -> str:
        return reverse("extract", args=[self.pk])

    @property
    def file_url(self) -> str:
        if self.scoring_id:
            return reverse("scoring-file", args=[self.scoring_id, self.ending[1:]])
        return reverse("node-rows", args=[self.run_id, self.side, self.node])

    @property
    def file_stem(self) -> str:
        return f"rows-{self.pk}"

    def perform(self, progress: Progress) -> None:
        wait_for_engine(progress)
        with self._writing() as path:
            if self.scoring:
                self.scoring.write(path, progress)
            else:
                write_node_rows(self.run, self.side, self.node, path, progress)
            self.finish(size=path.stat().st_size)

    def _path(self, claim: int) -> Path:
        return super()._path(claim).with_suffix(self.ending)


pre_delete.connect(remove_files, sender=Extract)
