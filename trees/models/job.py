"""The life cycle of queued work: queued, running, then done, failed or cancelled.

The database is the record. Every change of status is one conditional UPDATE, so a job's task may arrive
twice, or late, and the work still ends once.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, Self, TypeVar

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.db import models, transaction
from django.utils import timezone

from trees.base.progress import Progress
from trees.broker import send_task
from trees.models.worker import Worker

# Work that has been cut off this often is taken to be the cause, and is not tried again.
MAX_ATTEMPTS = 3
_CUT_OFF = (
    f"The work was cut off on each of {MAX_ATTEMPTS} attempts: its worker died, "
    "perhaps for lack of memory, or could not store the result."
)
# A quick job may have ended before the second click arrives.
DOUBLE_CLICK = timedelta(seconds=2)


class Status(models.TextChoices):
    """Where a job is in its life cycle."""

    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (Status.QUEUED, Status.RUNNING)
UNSUCCESSFUL = (Status.FAILED, Status.CANCELLED)
_WAITING = {"status": Status.QUEUED, "stage": "", "share": 0}

J = TypeVar("J", bound="Job")


class SupersededError(Exception):
    """The job was cancelled, deleted or queued again while this attempt ran."""


@contextmanager
def one_at_a_time(owner: User) -> Iterator[None]:
    """A transaction for which the user's other requests wait, so that the second sees what the first made."""
    with transaction.atomic():
        User.objects.select_for_update().values("pk").get(pk=owner.pk)
        yield


class JobQuerySet(models.QuerySet[J]):
    """Finding and submitting jobs of one kind."""

    def brief(self) -> Self:
        """Without the large JSON, which then loads on first use."""
        return self.defer(*self.model.LARGE_FIELDS)

    def ready(self) -> Self:
        """Queued, and waiting for nothing but a worker."""
        queued = self.filter(status=Status.QUEUED)
        for needed in ("dataset", "second"):  # a comparison's second run may still be growing
            if hasattr(self.model, needed):
                queued = queued.exclude(**{f"{needed}__status__in": UNFINISHED})
        return queued

    def running(self) -> Self:
        return self.filter(status=Status.RUNNING)

    def submit(self, owner: User, defaults: dict[str, Any] | None = None, **asked: Any) -> J:
        """A new job, unless the owner has one that `asked` the same and is unfinished or only just made."""
        is_fresh = models.Q(status__in=UNFINISHED) | models.Q(created__gt=timezone.now() - DOUBLE_CLICK)
        relations = {name: asked[name] for name in asked if self.model._meta.get_field(name).is_relation}
        with one_at_a_time(owner):
            for job in self.filter(is_fresh, owner=owner, **relations).exclude(status=Status.CANCELLED):
                # Compared here, as a database may ignore case.
                if all(getattr(job, name) == asked[name] for name in asked if name not in relations):
                    return job
            job = self.create(owner=owner, **asked, **defaults or {})
            job.send()
        return job

    def start_once(self, defaults: dict[str, Any], **identity: Any) -> J:
        """Asking again starts nothing new, unless the job has failed or been cancelled."""
        job, is_new = self.get_or_create(defaults, **identity)
        if is_new:
            job.send()
        elif job.status in UNSUCCESSFUL:
            job.restart()
        return job


class Job(models.Model):
    """Work that a worker does in the background. A kind of job is a subclass that writes `perform`."""

    LARGE_FIELDS: tuple[str, ...] = ()  # which lists and status checks do not load
    IS_LONG = False  # a long job is taken after its owner's others, and gives way between its steps

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE)
    status = models.CharField(max_length=16, choices=Status, default=Status.QUEUED, db_index=True)
    stage = models.TextField(blank=True)
    share = models.FloatField("share done", default=0)
    error = models.TextField(blank=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    # Rises with each claim and never falls, so that an overtaken attempt can write nothing.
    claims = models.PositiveIntegerField(default=0, editable=False)
    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True, blank=True)
    ended = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True
        ordering = ("-pk",)

    @property
    def is_unfinished(self) -> bool:
        return self.status in UNFINISHED

    @property
    def is_done(self) -> bool:
        return self.status == Status.DONE

    @property
    def doing(self) -> str:
        """What to tell someone who waits for it."""
        if self.is_unfinished and not Worker.objects.alive().exists():
            return "No worker is running. The work is kept, and starts as soon as one does."
        return "Waiting for a free worker" if self.status == Status.QUEUED else self.stage or "Starting"

    @property
    def so_far(self) -> str:
        """A name for what its page shows before it ends, if anything. The page reloads when that changes."""
        return ""

    @property
    def waits_for(self) -> "Job | None":
        """An unfinished job that must end first."""
        return None

    def perform(self, progress: Progress) -> None:
        """Do the work, in a worker, and end by calling `finish`."""
        raise NotImplementedError

    def discard(self, claim: int) -> None:
        """Remove what an attempt that is over has written, unless it is the job's result."""

    def send(self) -> None:
        # The worker may be quicker than the commit, and would then find no job.
        transaction.on_commit(lambda: send_task(self._meta.label, self.pk))

    def claim(self, worker: str = "") -> "Lease | None":
        """Take a queued job for this process. Of all who try, one gets a lease."""
        if self.waits_for:
            return None
        with transaction.atomic():
            if not self._change(
                self._row().filter(status=Status.QUEUED, claims=self.claims),
                status=Status.RUNNING,
                attempts=models.F("attempts") + 1,
                claims=self.claims + 1,
                started=timezone.now(),
            ):
                return None
            self.refresh_from_db()  # it may have been restarted with other options since it was fetched
            return Lease.objects.create(
                worker=worker, pid=os.getpid(), kind=self._meta.label, number=self.pk, claim=self.claims
            )

    def give_way(self) -> None:
        """Go to the back of the queue, which costs no attempt."""
        self._attempt().update(**_WAITING, attempts=models.F("attempts") - 1, started=timezone.now())

    def report(self, stage: str, share: float) -> None:
        if not self._change(self._attempt(), stage=stage, share=share):
            raise SupersededError

    def finish(self, **outcome: Any) -> None:
        if not self._end(self._attempt(), status=Status.DONE, share=1, **outcome):
            raise SupersededError

    def fail(self, reason: str) -> None:
        self._end(self._attempt(), status=Status.FAILED, error=reason)

    def try_again(self, reason: str) -> None:
        """Queue another attempt or, after the last, fail for this reason."""
        if self.attempts < MAX_ATTEMPTS:
            self._change(self._attempt(), **_WAITING)
        else:
            self.fail(reason)

    def cancel(self) -> None:
        """End the job now. Its process stops at its next report, or else is killed."""
        self._end(self._row().filter(status__in=UNFINISHED), status=Status.CANCELLED)

    def restart(self, **changes: Any) -> None:
        """Queue the job afresh, overtaking any attempt that is under way."""
        self._change(self._row(), **_WAITING, error="", attempts=0, started=None, ended=None, **changes)
        self.send()

    def _renew(self) -> None:
        """A step has been stored for good, so the time limit and the count of attempts begin again."""
        self._attempt().update(attempts=1)
        Lease.objects.filter(kind=self._meta.label, number=self.pk, claim=self.claims).update(
            since=timezone.now()
        )

    def _row(self) -> models.QuerySet[Self]:
        return type(self)._default_manager.filter(pk=self.pk)

    def _attempt(self) -> models.QuerySet[Self]:
        """The job's row, for as long as this attempt may write to it."""
        return self._row().filter(status=Status.RUNNING, claims=self.claims)

    def _end(self, row: models.QuerySet[Self], **changes: Any) -> bool:
        return self._change(row, stage="", ended=timezone.now(), **changes)

    def _change(self, row: models.QuerySet[Self], **changes: Any) -> bool:
        if not row.update(**changes):
            return False
        for name, value in changes.items():
            setattr(self, name, value)
        return True


class Lease(models.Model):
    """Which process holds an attempt. It has no foreign key, as a process may outlast a deleted job."""

    worker = models.CharField(max_length=100)
    pid = models.PositiveIntegerField()
    kind = models.CharField(max_length=32)  # the label of the job's model
    number = models.PositiveBigIntegerField()  # the job's key
    claim = models.PositiveIntegerField()
    since = models.DateTimeField(default=timezone.now)  # the time limit counts from here

    def __str__(self) -> str:
        return f"{self.kind} {self.number} on {self.worker}"

    def running_job(self) -> Job | None:
        """None once the attempt has ended or been overtaken."""
        return self._job().running().filter(claims=self.claim).first()

    def release(self) -> None:
        """Call it when the attempt is over, however it ended. A job that is still running is queued again."""
        if job := self.running_job():
            job.try_again(_CUT_OFF)
        if job := self._job().first():
            job.discard(self.claim)
        Lease.objects.filter(pk=self.pk).delete()

    def _job(self) -> JobQuerySet[Job]:
        jobs: JobQuerySet[Job] = apps.get_model(self.kind).objects.brief()
        return jobs.filter(pk=self.number)
