"""A run's tree applied to a dataset: a summary, and the scored rows as a file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import pre_delete
from django.urls import reverse

from trees.analysis.result import Result
from trees.base.progress import Progress, within
from trees.engine import wait_for_engine
from trees.models.access import AnyUser
from trees.models.dataset import Dataset
from trees.models.job import Status, one_at_a_time
from trees.models.run import Run
from trees.models.stored_rows import has_older_reading, with_cells
from trees.models.work import FileWork, WorkQuerySet, remove_files
from trees.sources.options import ReadOptions
from trees.tree.nodes import Tree
from trees.tree.profits import decisions

if TYPE_CHECKING:
    from trees.analysis.trend import Trend


class ScoringQuerySet(WorkQuerySet["Scoring"]):
    """Finds and starts scorings."""

    def visible_to(self, user: AnyUser) -> Self:
        """It shows something of two datasets, so both must let the user in."""
        return self._guarded_by(user, "dataset__", "run__dataset__").with_dataset()

    def start(self, run: Run, dataset: Dataset, owner: User) -> "Scoring":
        """Asking again scores afresh, as the dataset may have been read again. Each user has their own."""
        with one_at_a_time(owner):
            scoring = self.filter(run=run, dataset=dataset, owner=owner).brief().first()
            if scoring is None:
                return self.submit(owner, run=run, dataset=dataset)
            if not scoring.is_unfinished:
                scoring.restart(size=0, reading=None)
        return scoring


class Scoring(FileWork):
    """A run's tree applied to a dataset, which need not be the run's own."""

    LARGE_FIELDS = ("content",)

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="scorings")
    content: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict, blank=True)

    objects = ScoringQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Scores for {self.dataset}"

    def get_absolute_url(self) -> str:
        return reverse("scoring", args=[self.pk])

    @property
    def file_stem(self) -> str:
        return f"scored-{self.pk}"

    @property
    def has_own_cells(self) -> bool:
        """Release 0.1 wrote values as they were read, and kept no record of the names that it wrote."""
        return "names" in self.content

    @property
    def has_old_decisions(self) -> bool:
        """Whether the run's profits or cut-off now decide otherwise than the file says."""
        return bool(self.content.get("decisions") != _decisions(self.run.result_to_show().tree))

    def renamed_file(self) -> Iterator[bytes] | None:
        """The file with the names that its segments have now. None if it has those already."""
        from trees.exports.rows.renaming import renamed

        if self.content.get("names") == self.run.names:
            return None
        return renamed(self.path, self.run.result(candidates=False).tree)

    def perform(self, progress: Progress) -> None:
        self.hold_to_reading()
        wait_for_engine(progress)
        with self._writing() as path:
            content = self.write(path, progress)
            self.finish(content=content, size=path.stat().st_size)

    def write(self, path: Path, progress: Progress) -> dict[str, Any]:
        """Scores the rows into a file, in the format of its ending. Returns the summary."""
        from trees.exports.rows.writing import write_rows
        from trees.scoring.predicting import score_cells, score_file
        from trees.sources.values.decoding import cells_of

        self.hold_to_reading()
        result, reading = self.run.result(candidates=False), within(progress, 0, 0.7)
        options = ReadOptions.parse(self.dataset.options)
        # As the command line would, so that both give one file.
        if self.dataset.upload and not has_older_reading(self.dataset):
            scored, table = score_file(result, self.dataset.checked_upload(), options, reading)
        else:
            table = with_cells(self.dataset, self.table(), reading)
            scored = score_cells(result, table, options.missing if self.dataset.upload else ())
        write_rows(path, cells_of(table), list(scored.columns().values()), within(progress, 0.7, 1))
        summary = scored.to_dict()
        if summary["assessment"]:  # half of its size, and pages work them out for the class of interest
            del summary["assessment"]["gains"]
        return summary | {"names": self.run.names, "decisions": _decisions(result.tree)}


def trend_over(result: Result, scorings: Sequence[int]) -> "Trend":
    """The tree over the finished scorings with these ids, in this order."""
    from trees.analysis.trend import Trend  # slow to import

    done = Scoring.objects.filter(pk__in=scorings, status=Status.DONE)
    found = {pk: (name, content) for pk, name, content in done.values_list("pk", "dataset__name", "content")}
    return Trend.of(result, [found[pk] for pk in scorings if pk in found])


def _decisions(tree: Tree) -> list[str] | None:
    return decisions(tree) if tree.policy else None


pre_delete.connect(remove_files, sender=Scoring)
