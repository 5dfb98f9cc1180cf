"""A run's sample held against the full data, and kept as a file. It may scan a database, so it is a job."""

from pathlib import Path
from typing import Any, Self

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models.signals import pre_delete
from django.dispatch import receiver
from django.urls import reverse

from trees.chaid.progress import Progress, within
from trees.engine import wait_for_engine
from trees.models.dataset import Dataset
from trees.models.job import Job, JobQuerySet
from trees.models.run import Run


class AuditQuerySet(JobQuerySet["Audit"]):
    def visible_to(self, user: AbstractBaseUser | AnonymousUser) -> Self:
        return self.filter(run__in=Run.objects.visible_to(user).values("pk")).brief()

    def start(self, run: Run) -> "Audit":
        return self.start_once({"owner_id": run.owner_id, "dataset_id": run.dataset_id}, run=run)


class Audit(Job):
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
        """Each attempt has its own, so that an overtaken one cannot spoil the file in use."""
        return self.dataset.folder / f"sample-{self.run_id}-{self.claims}.csv"

    def perform(self, progress: Progress) -> None:
        from trees.analysis.audit import audit_sample
        from trees.exports.audit_page import audit_to_dict
        from trees.exports.sample_file import write_sample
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


@receiver(pre_delete, sender=Audit)
def _remove_files(instance: Audit, **kwargs: Any) -> None:
    instance.dataset.remove_on_commit(f"sample-{instance.run_id}-*.csv")
