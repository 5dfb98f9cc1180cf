"""The order in which queued jobs of all kinds are taken."""

from collections import Counter
from collections.abc import Callable
from datetime import datetime
from typing import Any, NamedTuple

from django.apps import apps
from django.db import models

from trees.models.job import Job, JobQuerySet, Status

# Each resumption warms up again, so a long job keeps its process this long, before a job of either sort.
SHORT_TURN_SECONDS, LONG_TURN_SECONDS = 1, 30


class Entry(NamedTuple):
    is_long: bool
    created: datetime
    kind: str
    pk: int
    owner: int


def all_jobs() -> list[JobQuerySet[Job]]:
    kinds: list[Any] = [model for model in apps.get_models() if issubclass(model, Job)]
    return [kind.objects.order_by() for kind in kinds if not kind._meta.proxy]


def waiting() -> list[Entry]:
    """The jobs that could start now."""
    return _entries(JobQuerySet.ready)


def next_job() -> Entry | None:
    """Of the owner with the fewest jobs running, and then the one served longest ago."""
    entries = waiting()
    owners = {entry.owner for entry in entries}
    if len(owners) < 2:
        return min(entries, default=None)
    running, served = _running_by_owner(), dict.fromkeys(owners, 0.0)
    for jobs in all_jobs():
        begun = jobs.filter(owner__in=owners, started__isnull=False).values_list("owner")
        for owner, last in begun.annotate(models.Max("started")):
            served[owner] = max(served[owner], last.timestamp())
    return min(entries, key=lambda entry: (running[entry.owner], served[entry.owner], entry))


def should_give_way(job: Job, seconds: float) -> bool:
    """Whether a long job that has run for `seconds` holds up one that would be taken before it."""
    if seconds < SHORT_TURN_SECONDS or not (entries := waiting()):
        return False
    running = _running_by_owner()
    return any(
        not entry.is_long
        if entry.owner == job.owner_id
        else running[entry.owner] < running[job.owner_id]
        and (not entry.is_long or seconds >= LONG_TURN_SECONDS)
        for entry in entries
    )


def _running_by_owner() -> Counter[int]:
    return Counter(entry.owner for entry in _entries(lambda jobs: jobs.filter(status=Status.RUNNING)))


def _entries(choose: Callable[[JobQuerySet[Job]], JobQuerySet[Job]]) -> list[Entry]:
    first, *others = (
        choose(jobs).values_list(
            models.Value(jobs.model.IS_LONG), "created", models.Value(jobs.model._meta.label), "pk", "owner"
        )
        for jobs in all_jobs()
    )
    return [Entry(*row) for row in first.union(*others, all=True)]
