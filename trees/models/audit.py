"""A run's sample held against the full data, and kept as a file. It may scan a database, so it is a job."""

from pathlib import Path
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.urls import reverse

from trees.chaid.progress import Progress, within
from trees.engine import wait_for_engine
from trees.models.access import Guarded
from trees.models.dataset import Dataset, WorkQuerySet
from trees.models.job import Job
from trees.models.run import Run


class AuditQuerySet(WorkQuerySet["Audit"]):
    def start(self, run: Run, owner: User) -> "Audit":
        return self.start_once({"owner": owner, "dataset_id": run.dataset_id}, run=run)


class Audit(Guarded, Job):
    LARGE_FIELDS = ("content",)

    run = models.OneToOneField(Run, on_delete=models.CASCADE, related_name="audit")
    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="audits")
    content: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict, blank=True)

    objects = AuditQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Audit of run {self.run_id}"

    def get_absolute_url(self) -> str:
        return reverse("run-audit", args=[self.run_id])

    @property
    def waits_for(self) -> Job | None:
        return self.dataset if self.dataset.is_unfinished else None

    @property
    def sample_path(self) -> Path:
        return self._path(self.claims)

    def perform(self, progress: Progress) -> None:
        from trees.analysis.audit import audit_sample
        from trees.exports.files.sample_file import write_sample
        from trees.exports.pages.audit_page import audit_to_dict
        from trees.sources.opening import SharedProgress

        result, path = self.run.result(), self.sample_path
        wait_for_engine(progress)
        shared = SharedProgress(within(progress, 0, 0.9))
        with self.dataset.open(shared) as source:
            audit = audit_sample(source, result, shared)
        progress("Writing the sample", 0.9)
        try:
            write_sample(audit, path)
            self.finish(content=audit_to_dict(audit))
        except Exception:
            path.unlink(missing_ok=True)
            raise

    def discard(self, claim: int) -> None:
        if not (self.is_done and claim == self.claims):
            self._path(claim).unlink(missing_ok=True)

    def _path(self, claim: int) -> Path:
        """Each attempt has its own, so that an overtaken one cannot spoil the file in use."""
        return self.dataset.folder / f"sample-{self.run_id}-{claim}.csv"


@receiver(pre_delete, sender=Audit)
def _remove_files(instance: Audit, **kwargs: Any) -> None:
    instance.dataset.remove_on_commit(f"sample-{instance.run_id}-*.csv")
