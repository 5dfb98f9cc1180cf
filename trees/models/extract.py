"""The rows that reach a node, as a file. They come from the upload, so for a large one it is a job."""

from pathlib import Path

from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import pre_delete
from django.urls import reverse

from trees.base.progress import Progress, within
from trees.engine import wait_for_engine
from trees.models.dataset import Dataset
from trees.models.job import one_at_a_time
from trees.models.run import Run
from trees.models.stored_rows import with_cells
from trees.models.work import FileWork, WorkQuerySet, remove_files
from trees.reports.origins import named_trees

# Up to these sizes, reading and writing take about a second at most, and a request may do them.
QUICK_BYTES, QUICK_CELLS = 2_000_000, 1_000_000


def is_quick(dataset: Dataset) -> bool:
    return dataset.size <= QUICK_BYTES and (dataset.n_rows or 0) * (dataset.n_columns or 0) <= QUICK_CELLS


def write_node_rows(run: Run, side: int, node: int, path: Path, progress: Progress) -> None:
    import numpy as np

    from trees.exports.rows.writing import write_rows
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

    def start(self, run: Run, side: int, node: int, owner: User) -> "Extract":
        self.clear_old()
        with one_at_a_time(owner):
            return self.start_once(run.same_rows, run=run, side=side, node=node, owner=owner)


class Extract(FileWork):
    """One user's download of a node's rows. `side` is the position of the node's tree on the page."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="extracts")
    side = models.PositiveSmallIntegerField()
    node = models.PositiveIntegerField()

    objects = ExtractQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Rows of node {self.node}"

    def get_absolute_url(self) -> str:
        return reverse("extract", args=[self.pk])

    @property
    def file_stem(self) -> str:
        return f"rows-{self.pk}"

    def perform(self, progress: Progress) -> None:
        wait_for_engine(progress)
        with self._writing() as path:
            write_node_rows(self.run, self.side, self.node, path, progress)
            self.finish(size=path.stat().st_size)


pre_delete.connect(remove_files, sender=Extract)
