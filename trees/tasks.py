"""What a worker's processes do: take queued jobs, each through its life cycle."""

import logging
import os
import time
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from celery import shared_task
from celery.signals import worker_init, worker_process_init, worker_ready, worker_shutting_down
from django.apps import apps
from django.conf import settings
from django.db import connection

from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.engine import start_engine
from trees.models import Worker
from trees.models.faults import DISK_FULL, LOST_DATABASE, is_disk_full
from trees.models.job import Job, SupersededError
from trees.models.queue import next_job
from trees.models.stored_rows import holder_of, mend
from trees.sources.checksums import DamagedError
from trees.supervisor import NAME_VARIABLE, supervisor

logger = logging.getLogger(__name__)

T = TypeVar("T")

# Each report is a write to the database, and is also how a process learns of a cancellation.
REPORT_SECONDS = 0.2


@shared_task
def work() -> None:
    """Take jobs until none is ready. A lease in the name of a worker that is not alive would not hold."""
    name = os.environ[NAME_VARIABLE]
    while entry := _patiently(lambda: Worker.objects.alive().filter(pk=name).exists() and next_job()):
        try:
            perform(entry.kind, entry.pk, name)
        except LOST_DATABASE:
            _pause()


def perform(model: str, pk: int, worker: str = "") -> None:
    job: Job | None = apps.get_model(model).objects.filter(pk=pk).first()
    if job is None:
        return
    try:
        if job.claim(worker):
            _attempt(job)
    finally:
        # If the job has not ended, it now has no lease, and the next beat queues it again.
        _patiently(job.release)


def _attempt(job: Job) -> None:
    try:
        job.perform(_reporter(job))
    except SupersededError:
        pass
    except DamagedError as error:
        _patiently(partial(_meet_damage, job, error))
    except Exception as error:
        if reason := _reason(job, error):
            _patiently(lambda: job.fail(reason))


def _meet_damage(job: Job, error: DamagedError) -> None:
    """The job waits while its table is read again."""
    if (dataset := holder_of(error)) and (remedy := mend(dataset, error)):
        job.fail(remedy)
    else:
        job.try_again(
            "The stored table is damaged each time that it is read again. Have the server's disk checked."
        )


def _reason(job: Job, error: Exception) -> str | None:
    """What to tell the user, or None if another attempt may do better."""
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The worker ran out of memory. Try fewer columns or rows."
    logger.exception("%s %s was stopped", job._meta.label, job.pk)
    if isinstance(error, LOST_DATABASE):
        return None
    cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
    return f"An unexpected error stopped the work ({cause}). The server's log has the details."


def _patiently(action: Callable[[], T]) -> T:
    """Waits for a database that is away."""
    while True:
        try:
            return action()
        except LOST_DATABASE:
            _pause()


def _pause() -> None:
    connection.close()
    time.sleep(settings.BEAT_SECONDS / 4)


def _reporter(job: Job) -> Progress:
    due, last_stage = 0.0, ""

    def progress(stage: str, share: float) -> None:
        nonlocal due, last_stage
        if stage != last_stage or time.monotonic() >= due:
            try:
                job.report(stage, share)
            except LOST_DATABASE:  # the work itself does not need it
                connection.close()
            due, last_stage = time.monotonic() + REPORT_SECONDS, stage

    return progress


@worker_init.connect
def _start_supervising(**kwargs: Any) -> None:
    supervisor.start()


@worker_ready.connect
def _replace_processes_promptly(sender: Any, **kwargs: Any) -> None:
    """Celery's event loop looks for dead processes only every five seconds."""
    if sender.hub:
        sender.hub.call_repeatedly(settings.BEAT_SECONDS / 2, sender.pool.maintain_pool)


@worker_shutting_down.connect
def _stop_supervising(**kwargs: Any) -> None:
    supervisor.retire()


@worker_process_init.connect
def _prepare_process(**kwargs: Any) -> None:
    start_engine()
