"""Holding users to their quotas. Reading, cancelling and deleting are never refused."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.auth.models import User
from django.template.defaultfilters import filesizeformat

from trees.base.errors import InputError
from trees.models.job import one_at_a_time
from trees.models.queue import waiting_of
from trees.models.quota import GB, Quota
from trees.models.storage import recorded_bytes


class QuotaError(InputError):
    """The request is sound, but its user has no room for it now."""


@contextmanager
def within_quota(user: User, stored_for: User | None = None) -> Iterator[None]:
    """Undoes the block if it has queued a job past a quota. Asking for work that exists is never refused.

    `stored_for` is the user whose storage the job will fill: the owner of the dataset that gets a file.
    """
    with one_at_a_time(user):
        before = waiting_of(user)
        yield
        if new := waiting_of(user) - before:
            _check_jobs(user, len(before), len(new))
            if stored_for:
                check_storage(user, stored_for)


def check_upload(user: User, size: int, n_jobs: int = 1) -> None:
    """Before the file is kept, as copying it takes too long for a transaction."""
    _check_jobs(user, len(waiting_of(user)), n_jobs)
    check_storage(user, user, size)


def _check_jobs(user: User, n_waiting: int, n_new: int) -> None:
    most = Quota.of(user).waiting_jobs
    if most is not None and n_waiting + n_new > most:
        raise QuotaError(
            f"Your quota is {most:,} waiting jobs, and you have {n_waiting:,}. "
            "Let some start, cancel some, or ask an administrator for more."
        )


def check_storage(user: User, owner: User, size: int = 1) -> None:
    """A worker's file has no size yet, so any room at all will do for it."""
    most = Quota.of(owner).storage_gb
    if most is None or (used := recorded_bytes(owner)) + size <= most * GB:
        return
    if owner != user:
        raise QuotaError(
            f"The file would count for {owner}, who owns the dataset and whose storage quota is used up. "
            "Ask them to make room, or an administrator for more."
        )
    needed = f"The file takes {filesizeformat(size)}. " if size > 1 else ""
    raise QuotaError(
        f"{needed}Your storage quota is {filesizeformat(most * GB)}, and you use {filesizeformat(used)}. "
        "Delete datasets, scored files or imported results, or ask an administrator for more."
    )
