"""Fair scheduling: whose turn it is, among the queued jobs of all kinds.

Celery's priorities cannot give this order. They are fixed when a task is sent, whereas an owner's turn
depends on what runs now, and the broker of `chaidweb serve` has none.
"""

import time
from collections import Counter
from collections.abc import Callable
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.db import models
from django.utils import timezone

from trees.models.job import Job, JobQuerySet, Lease, Status
from trees.models.worker import Worker

# Resuming takes time, so a long job keeps its process for this long before it gives way.
SECONDS_BEFORE_A_SHORT_JOB = 1
SECONDS_BEFORE_A_LONG_JOB = 30

Choice = Callable[[JobQuerySet[Job]], JobQuerySet[Job]]


class Entry(NamedTuple):
    """A job of any kind. One owner's entries sort in the order in which they are taken."""

    is_long: bool
    created: datetime
    kind: str
    pk: int
    owner: int


def due_jobs(worker: str) -> list[Entry]:
    """The next job for each free process of all workers, as long as `worker` is alive to hold a lease."""
    processes = dict(Worker.objects.alive().values_list("name", "processes"))
    if worker not in processes:
        return []
    return next_jobs(sum(processes.values()) - Lease.objects.filter(worker__in=processes).count())


def next_jobs(limit: int) -> list[Entry]:
    """In turn: each is of the owner with the fewest jobs running, and then of the one served longest ago."""
    if limit <= 0:
        return []
    waiting = _entries(JobQuerySet.ready)
    owners = {entry.owner for entry in waiting}
    if len(owners) < 2:
        return sorted(waiting)[:limit]
    running, served = _running_by_owner(), _last_served(owners)
    chosen: list[Entry] = []
    while waiting and len(chosen) < limit:
        first = min(waiting, key=lambda entry: (running[entry.owner], served[entry.owner], entry))
        waiting.remove(first)
        chosen.append(first)
        running[first.owner] += 1
        served[first.owner] = time.time()
    return chosen


def should_give_way(job: Job, seconds: float) -> bool:
    """Whether a long job that has run for `seconds` should go back to the queue before its next step."""
    if job.started and (timezone.now() - job.started).total_seconds() > settings.JOB_SECONDS / 2:
        return True  # the time limit is for one step, but Celery counts from the start of the task
    if seconds < SECONDS_BEFORE_A_SHORT_JOB or not (waiting := _entries(JobQuerySet.ready)):
        return False
    running = _running_by_owner()

    def comes_first(entry: Entry) -> bool:
        if entry.owner == job.owner_id:
            return not entry.is_long
        has_waited_enough = not entry.is_long or seconds >= SECONDS_BEFORE_A_LONG_JOB
        return has_waited_enough and running[entry.owner] < running[job.owner_id]

    return any(map(comes_first, waiting))


def waiting_of(owner: User) -> set[Entry]:
    """With those that wait for their dataset."""
    return {entry for entry in _entries(_queued) if entry.owner == owner.pk}


def _queued(jobs: JobQuerySet[Job]) -> JobQuerySet[Job]:
    return jobs.filter(status=Status.QUEUED)


def _running_by_owner() -> Counter[int]:
    return Counter(entry.owner for entry in _entries(JobQuerySet.running))


def _last_served(owners: set[int]) -> dict[int, float]:
    served = dict.fromkeys(owners, 0.0)
    for jobs in _all_jobs():
        begun = jobs.filter(owner__in=owners, started__isnull=False).values_list("owner")
        for owner, last in begun.annotate(models.Max("started")):
            served[owner] = max(served[owner], last.timestamp())
    return served


def _entries(choose: Choice) -> list[Entry]:
    return [Entry(*row) for row in _of_all_kinds(choose).all()]


@cache  # building the query takes longer than running it
def _of_all_kinds(choose: Choice) -> models.QuerySet[Job, Any]:
    first, *others = (
        choose(jobs).values_list(
            models.Value(jobs.model.IS_LONG), "created", models.Value(jobs.model._meta.label), "pk", "owner"
        )
        for jobs in _all_jobs()
    )
    return first.union(*others, all=True)


def _all_jobs() -> list[JobQuerySet[Job]]:
    kinds: list[Any] = [model for model in apps.get_models() if issubclass(model, Job)]
    return [kind.objects.order_by() for kind in kinds if not kind._meta.proxy]
