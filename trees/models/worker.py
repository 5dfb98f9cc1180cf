"""The workers that are at work, and which attempt each of their processes holds."""

from datetime import timedelta
from typing import TYPE_CHECKING, Any, Self

from django.apps import apps
from django.conf import settings
from django.db import models
from django.utils import timezone

if TYPE_CHECKING:
    from trees.models.job import Job


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> Self:
        """Those that have reported recently."""
        return self.filter(seen__gte=timezone.now() - timedelta(seconds=settings.LEASE_SECONDS))


class Worker(models.Model):
    name = models.CharField(max_length=100, primary_key=True)  # new at each start
    seen = models.DateTimeField(default=timezone.now)

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name


class Lease(models.Model):
    """Holds while its worker is alive. It has no foreign key, as a process may outlast a deleted job."""

    worker = models.CharField(max_length=100)
    pid = models.PositiveIntegerField()
    kind = models.CharField(max_length=32)  # the label of the job's model
    number = models.PositiveBigIntegerField()  # the job's key
    claim = models.PositiveIntegerField()
    since = models.DateTimeField(default=timezone.now)  # the time limit counts from here

    def __str__(self) -> str:
        return f"{self.kind} {self.number} on {self.worker}"

    def job(self, **conditions: Any) -> "Job | None":
        jobs = apps.get_model(self.kind).objects.brief()
        job: Job | None = jobs.filter(pk=self.number, **conditions).first()
        return job

    def release(self) -> None:
        """Call it when the attempt is over, however it ended."""
        if job := self.job():
            job.discard(self.claim)
        Lease.objects.filter(pk=self.pk).delete()
