"""A run's tree applied to a dataset: a summary, and the scored rows as a file."""

from pathlib import Path
from typing import Any, Self

from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.urls import reverse

from trees.chaid.progress import Progress
from trees.engine import wait_for_engine
from trees.models.access import AnyUser, Guarded
from trees.models.dataset import Dataset, WorkQuerySet
from trees.models.job import Job
from trees.models.run import Run


class ScoringQuerySet(WorkQuerySet["Scoring"]):
    def visible_to(self, user: AnyUser) -> Self:
        """It shows something of two datasets, so both must let the user in."""
        return self._guarded_by(user, "dataset__", "run__dataset__").with_dataset()

    def start(self, run: Run, dataset: Dataset, owner: User) -> "Scoring":
        """Asking again scores afresh, as the dataset may have been read again. Each user has their own."""
        scoring, is_new = self.get_or_create(run=run, dataset=dataset, owner=owner)
        if is_new:
            scoring.send()
        else:
            scoring.restart(size=0)
        return scoring


class Scoring(Guarded, Job):
    LARGE_FIELDS = ("content",)

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="scorings")
    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="scorings")  # the one scored
    content: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict, blank=True)
    size = models.PositiveBigIntegerField(default=0)  # of the file, in bytes

    objects = ScoringQuerySet.as_manager()

    class Meta(Job.Meta):
        constraints = (
            models.UniqueConstraint(fields=["run", "dataset", "owner"], name="one_scoring_of_a_dataset"),
        )

    def __str__(self) -> str:
        return f"Scores for {self.dataset}"

    def get_absolute_url(self) -> str:
        return reverse("scoring", args=[self.pk])

    @property
    def waits_for(self) -> Job | None:
        return self.dataset if self.dataset.is_unfinished else None

    @property
    def path(self) -> Path:
        return self._path(self.claims)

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
        try:
            write_csv(self.path, table, extra=list(scored.columns().values()))
            self.finish(content=scored.to_dict(), size=self.path.stat().st_size)
        except Exception:
            self.path.unlink(missing_ok=True)
            raise

    def discard(self, claim: int) -> None:
        if not (self.is_done and claim == self.claims):
            self._path(claim).unlink(missing_ok=True)

    def _path(self, claim: int) -> Path:
        """Each attempt has its own, so that an overtaken one cannot spoil the file in use."""
        return self.dataset.folder / f"scored-{self.pk}-{claim}.csv"


@receiver(pre_delete, sender=Scoring)
def _remove_files(instance: Scoring, **kwargs: Any) -> None:
    instance.dataset.remove_on_commit(f"scored-{instance.pk}-*.csv")
