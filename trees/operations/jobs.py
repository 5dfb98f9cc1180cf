"""Finding, cancelling and deleting jobs of any kind."""

from typing import Any, TypeVar, cast

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.shortcuts import get_object_or_404

from trees.models import (
    Access,
    Audit,
    Comparison,
    Contest,
    Dataset,
    Experiment,
    Export,
    Extract,
    Lookup,
    Profiling,
    Resampling,
    Run,
    Scoring,
)
from trees.models.access import AnyUser

AnyJob = (
    Audit
    | Comparison
    | Contest
    | Dataset
    | Experiment
    | Export
    | Extract
    | Lookup
    | Profiling
    | Resampling
    | Run
    | Scoring
)
JobModel = type[AnyJob]
Found = TypeVar("Found", bound=AnyJob)


def find(user: AnyUser, model: type[Found], needed: Access = Access.VIEW, **lookups: Any) -> Found:
    """What the user may not see does not exist for them. What they may only see is refused."""
    job: Any = get_object_or_404(model.objects.visible_to(user), **lookups)
    require(job, needed)
    return cast(Found, job)


def require(job: AnyJob, needed: Access) -> None:
    """For a job that `find` gave."""
    if job.access < needed:
        raise PermissionDenied


def cancel_job(user: User, model: type[Found], job_id: int) -> Found:
    job = find(user, model, Access.CHANGE, pk=job_id)
    job.cancel()
    return job


def delete_job(user: User, model: JobModel, job_id: int) -> None:
    """With its files, and all the work that was done on it."""
    find(user, model, Access.CHANGE, pk=job_id).delete()
