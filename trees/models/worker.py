"""The workers that are at work."""

from datetime import timedelta
from typing import Self

from django.conf import settings
from django.db import models
from django.utils import timezone


class WorkerQuerySet(models.QuerySet["Worker"]):
    """Tells the living workers from the dead."""

    def alive(self) -> Self:
        return self.filter(seen__gte=timezone.now() - timedelta(seconds=settings.LEASE_SECONDS))


class Worker(models.Model):
    """A Celery worker's latest heartbeat. Celery's own heartbeats would stop with the broker."""

    name = models.CharField(max_length=100, primary_key=True)  # new at each start
    seen = models.DateTimeField(default=timezone.now)
    processes = models.PositiveSmallIntegerField(default=1)

    objects = WorkerQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name
