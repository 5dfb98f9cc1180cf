"""The one Celery task, which takes any job through its life cycle."""

import logging
import time
from typing import Any

from billiard.exceptions import WorkerLostError
from celery import shared_task
from celery.signals import task_failure, worker_process_init
from django.apps import apps

from trees.chaid.errors import InputError
from trees.chaid.progress import Progress
from trees.engine import start_engine
from trees.models.job import Job, JobQuerySet, SupersededError

logger = logging.getLogger(__name__)

# Each report is a write to the database, and is also how a worker learns of a cancellation.
REPORT_SECONDS = 0.2


@shared_task
def perform(model: str, pk: int) -> None:
    job = _find(model, pk).first()
    if job is None:
        return
    _attempt(job)
    # Done here, because a worker process cannot reach the in-process broker to send them.
    for jobs in job.dependents:
        for waiting in jobs.queued().values_list("pk", flat=True):
            perform(jobs.model._meta.label, waiting)


def _attempt(job: Job) -> None:
    if not job.claim():
        return
    try:
        job.perform(_reporter(job))
    except SupersededError:
        pass
    except InputError as error:
        job.fail(str(error))
    except MemoryError:
        job.fail("The worker ran out of memory. Try fewer columns or rows.")
    except Exception as error:
        logger.exception("%s %s failed", job._meta.label, job.pk)
        cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
        job.fail(f"An unexpected error stopped the work ({cause}). The server's log has the details.")


@worker_process_init.connect
def _prepare_process(**kwargs: Any) -> None:
    start_engine()


@task_failure.connect
def _resume_lost_job(exception: BaseException, args: tuple[str, int], **kwargs: Any) -> None:
    """Celery sends this from the main process when a worker process dies under a task."""
    if isinstance(exception, WorkerLostError) and (job := _find(*args).first()):
        for jobs in (_find(*args), *job.dependents):
            jobs.resume()


def _find(model: str, pk: int) -> JobQuerySet[Job]:
    jobs: JobQuerySet[Job] = apps.get_model(model).objects.filter(pk=pk)
    return jobs


def _reporter(job: Job) -> Progress:
    due = 0.0

    def progress(stage: str, share: float) -> None:
        nonlocal due
        if stage != job.stage or time.monotonic() >= due:
            job.report(stage, share)
            due = time.monotonic() + REPORT_SECONDS

    return progress
