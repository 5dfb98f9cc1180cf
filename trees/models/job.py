"""The life cycle of queued work: queued, running, then done, failed or cancelled.

The table is the durable queue, and a task message only a nudge. Every change of status is one conditional
UPDATE, so a message may arrive twice, or late, and the work still ends once.
"""

from typing import Any, Self, TypeVar

from celery import current_app
from django.conf import settings
from django.db import models, transaction
from django.utils import timezone

from trees.chaid.progress import Progress

# Work that has been cut off this often is taken to be the cause, and is not tried again.
MAX_ATTEMPTS = 3


class Status(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


UNFINISHED = (Status.QUEUED, Status.RUNNING)
_WAITING = {"status": Status.QUEUED, "stage": "", "share": 0}

J = TypeVar("J", bound="Job")


class SupersededError(Exception):
    """The job was cancelled, deleted or queued again while this attempt ran."""


class JobQuerySet(models.QuerySet[J]):
    def brief(self) -> Self:
        """Without the large JSON, which then loads on first use."""
        return self.defer(*self.model.LARGE_FIELDS)

    def queued(self) -> Self:
        return self.filter(status=Status.QUEUED).order_by("pk")

    def start_once(self, defaults: dict[str, Any], **identity: Any) -> J:
        """Asking again starts nothing new, unless the last attempt came to nothing."""
        job, is_new = self.get_or_create(defaults, **identity)
        if is_new:
            job.send()
        elif job.status in (Status.FAILED, Status.CANCELLED):
            job.restart()
        return job

    def send(self) -> None:
        for job in self.queued().only("pk"):
            job.send()

    def resume(self) -> None:
        """Queue again the jobs whose worker is known to be gone."""
        running = self.filter(status=Status.RUNNING)
        for job in running.filter(attempts__gte=MAX_ATTEMPTS).brief():
            job.fail(f"The worker died on each of {MAX_ATTEMPTS} attempts. It may have run out of memory.")
        running.update(**_WAITING)
        self.send()

    def suspend(self) -> None:
        """Put back the jobs of a worker that was stopped on purpose, which costs them no attempt."""
        self.filter(status=Status.RUNNING).update(**_WAITING, attempts=models.F("attempts") - 1)


class Job(models.Model):
    LARGE_FIELDS: tuple[str, ...] = ()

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
    def waits_for(self) -> "Job | None":
        """An unfinished job that must end first, and that lists this one among its `dependents`."""
        return None

    @property
    def dependents(self) -> "list[JobQuerySet[Any]]":
        """The jobs that may be waiting for this one."""
        return []

    def perform(self, progress: Progress) -> None:
        """Do the work, in a worker, and end by calling `finish`."""
        raise NotImplementedError

    def send(self) -> None:
        # The worker may be quicker than the commit, and would then find no job.
        arguments = [self._meta.label, self.pk]
        transaction.on_commit(lambda: current_app.signature("trees.tasks.perform", arguments).delay())

    def claim(self) -> bool:
        """Take a queued job. Of all who try, one succeeds."""
        if self.waits_for:
            return False
        return self._change(
            self._row().filter(status=Status.QUEUED, claims=self.claims),
            status=Status.RUNNING,
            attempts=self.attempts + 1,
            claims=self.claims + 1,
            started=timezone.now(),
        )

    def report(self, stage: str, share: float) -> None:
        if not self._change(self._attempt(), stage=stage, share=share):
            raise SupersededError

    def finish(self, **outcome: Any) -> None:
        if not self._end(self._attempt(), status=Status.DONE, share=1, **outcome):
            raise SupersededError

    def fail(self, reason: str) -> None:
        self._end(self._attempt(), status=Status.FAILED, error=reason)

    def cancel(self) -> None:
        """End the job now. Its worker stops at its next report."""
        self._end(self._row().filter(status__in=UNFINISHED), status=Status.CANCELLED)
        for jobs in self.dependents:
            jobs.send()

    def restart(self, **changes: Any) -> None:
        """Queue the job afresh, overtaking any attempt that is under way."""
        self._change(self._row(), **_WAITING, error="", attempts=0, started=None, ended=None, **changes)
        self.send()

    def _row(self) -> models.QuerySet[Self]:
        return type(self)._default_manager.filter(pk=self.pk)

    def _attempt(self) -> models.QuerySet[Self]:
        return self._row().filter(status=Status.RUNNING, claims=self.claims)

    def _end(self, row: models.QuerySet[Self], **changes: Any) -> bool:
        return self._change(row, stage="", ended=timezone.now(), **changes)

    def _change(self, row: models.QuerySet[Self], **changes: Any) -> bool:
        if not row.update(**changes):
            return False
        for name, value in changes.items():
            setattr(self, name, value)
        return True
