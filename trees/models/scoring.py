"""A run's tree applied to a dataset: a summary, and the scored rows as a file."""

from typing import Any, Self

from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import pre_delete
from django.urls import reverse

from trees.chaid.progress import Progress
from trees.engine import wait_for_engine
from trees.models.access import AnyUser
from trees.models.dataset import Dataset
from trees.models.job import one_at_a_time
from trees.models.run import Run
from trees.models.work import FileWork, WorkQuerySet, remove_files


class ScoringQuerySet(WorkQuerySet["Scoring"]):
    def visible_to(self, user: AnyUser) -> Self:
        """It shows something of two datasets, so both must let the user in."""
        return self._guarded_by(user, "dataset__", "run__dataset__").with_dataset()

    def start(self, run: Run, dataset: Dataset, owner: User) -> "Scoring":
        """Asking again scores afresh, as the dataset may have been read again. Each user has their own."""
        with one_at_a_time(owner):
            scoring, is_new = self.get_or_create(run=run, dataset=dataset, owner=owner)
            if is_new:
                scoring.send()
            elif not scoring.is_unfinished:
                scoring.restart(size=0)
        return scoring


class Scoring(FileWork):
    """Its dataset is the one scored, which need not be the run's."""

    LARGE_FIELDS = ("content",)

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="scorings")
    content: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict, blank=True)
    size = models.PositiveBigIntegerField(default=0)  # of the file, in bytes

    objects = ScoringQuerySet.as_manager()

    class Meta(FileWork.Meta):
        constraints = (
            models.UniqueConstraint(fields=["run", "dataset", "owner"], name="one_scoring_of_a_dataset"),
        )

    def __str__(self) -> str:
        return f"Scores for {self.dataset}"

    def get_absolute_url(self) -> str:
        return reverse("scoring", args=[self.pk])

    @property
    def file_stem(self) -> str:
        return f"scored-{self.pk}"

    def perform(self, progress: Progress) -> None:
        from trees.analysis.scoring import score
        from trees.exports.files.csv_file import write_csv

        for earlier in range(self.claims):
            self._path(earlier).unlink(missing_ok=True)
        table = self.dataset.load()
        wait_for_engine(progress)
        progress("Scoring the rows", 0.1)
        scored = score(self.run.result(rivals=False), table)
        progress("Writing the scored file", 0.4)
        with self._writing() as path:
            write_csv(path, table, extra=list(scored.columns().values()))
            self.finish(content=scored.to_dict(), size=path.stat().st_size)


pre_delete.connect(remove_files, sender=Scoring)
