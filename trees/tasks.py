"""The Celery task that performs a job, and the worker's start and stop."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from celery import shared_task
from celery.signals import worker_init, worker_process_init, worker_ready, worker_shutting_down
from celery.worker.request import Request
from django.apps import apps
from django.conf import settings
from django.db import close_old_connections, connection

from trees.base.errors import InputError
from trees.base.progress import Progress, repeating
from trees.broker import broker_answers
from trees.engine import start_engine
from trees.models.faults import DISK_FULL, LOST_DATABASE, is_disk_full
from trees.models.job import Job, Lease, SupersededError
from trees.models.queue import due_jobs
from trees.models.stored_rows import holder_of, mend
from trees.sources.checksums import DamagedError
from trees.supervisor import NAME_VARIABLE, supervisor

logger = logging.getLogger(__name__)

# Each report is a write to the database, and is also how a process learns of a cancellation.
REPORT_SECONDS = 0.2
_STILL_DAMAGED = (
    "The stored table is damaged each time that it is read again. Have the server's disk checked."
)


class _JobRequest(Request):  # type: ignore[misc]
    def acknowledge(self) -> None:
        """Celery calls this in the main process when a task has ended, and so a process is free."""
        super().acknowledge()
        supervisor.wake()


@shared_task(Request=_JobRequest)
def perform_job(kind: str, pk: int) -> None:
    """A task that comes before its job's turn is dropped, and the supervisor sends another in time."""
    close_old_connections()
    worker = os.environ[NAME_VARIABLE]
    if any((due.kind, due.pk) == (kind, pk) for due in due_jobs(worker)):
        perform(kind, pk, worker)
        # Celery hands out no task while the broker is away, so a busy process helps itself.
        while not broker_answers() and (due := due_jobs(worker)):
            perform(due[0].kind, due[0].pk, worker)


def perform(kind: str, pk: int, worker: str = "") -> None:
    """Make one attempt at a job, unless another process has claimed it."""
    job: Job | None = apps.get_model(kind).objects.filter(pk=pk).first()
    if job is None or not (lease := _claim(job, worker)):
        return
    try:
        _perform(job)
    except SupersededError:
        pass
    except DamagedError as error:
        _with_retries(partial(_meet_damage, job, error))
    except Exception as error:
        if reason := _reason(job, error):
            _with_retries(partial(job.fail, reason))
    finally:
        _with_retries(lease.release)


def _perform(job: Job) -> None:
    from trees.sources.opening import SharedProgress

    progress = SharedProgress(_reporter(job))
    with repeating(progress.repeat):
        job.perform(progress)


def _claim(job: Job, worker: str) -> Lease | None:
    """The database may store a claim and go away before it answers. That lease would hold this process."""

    def release_unheard() -> None:
        for lease in Lease.objects.filter(worker=worker, pid=os.getpid()):
            lease.release()

    try:
        return job.claim(worker)
    except LOST_DATABASE:
        _with_retries(release_unheard)
        return None


def _meet_damage(job: Job, error: DamagedError) -> None:
    """The job waits while its table is read again."""
    if (dataset := holder_of(error)) and (remedy := mend(dataset, error)):
        job.fail(remedy)
    else:
        job.try_again(_STILL_DAMAGED)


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


def _with_retries(write: Callable[[], None]) -> None:
    """Waits for a database that is away."""
    while True:
        with suppress(*LOST_DATABASE):
            return write()
        connection.close()
        time.sleep(settings.HEARTBEAT_SECONDS / 4)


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
def _start_supervising(sender: Any, **kwargs: Any) -> None:
    supervisor.start(sender)


@worker_ready.connect
def _replace_processes_promptly(sender: Any, **kwargs: Any) -> None:
    """Celery's event loop looks for dead processes only every five seconds."""
    if sender.hub:
        sender.hub.call_repeatedly(settings.HEARTBEAT_SECONDS / 2, sender.pool.maintain_pool)


@worker_shutting_down.connect
def _stop_supervising(**kwargs: Any) -> None:
    supervisor.stop()


@worker_process_init.connect
def _prepare_process(**kwargs: Any) -> None:
    start_engine()
