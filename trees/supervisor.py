"""The beat of a worker's main process, which goes on while a kernel or a query holds a child."""

import logging
import os
import socket
import threading
import time
import uuid
from contextlib import suppress
from datetime import timedelta

import psutil
from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from trees.models import Lease, Status, Worker
from trees.models.faults import LOST_DATABASE
from trees.models.nudge import nudge
from trees.models.queue import all_jobs, waiting

logger = logging.getLogger(__name__)

NAME_VARIABLE = "CHAIDWEB_WORKER_NAME"  # how the children learn it
# A process is given this many beats to notice a cancellation, since replacing it takes seconds.
GRACE_BEATS = 2
BROKEN_OFF_SECONDS = 3600  # an upload that has not grown for this long


class Supervisor:
    def __init__(self) -> None:
        self.name = f"{socket.gethostname()[:64]}-{uuid.uuid4().hex[:12]}"
        self._retired = threading.Event()
        self._beating = threading.Lock()
        self._in_touch_since = time.monotonic()
        self._unwanted: dict[int, int] = {}  # by lease, the beats since its attempt was ended

    def start(self) -> None:
        os.environ[NAME_VARIABLE] = self.name
        self._try_beat()
        threading.Thread(target=self._keep_beating, name="beat", daemon=True).start()

    def retire(self) -> None:
        """Stop on purpose: the jobs under way go back to the queue, at the cost of no attempt."""
        self._retired.set()
        with self._beating, suppress(*LOST_DATABASE):
            connection.close()  # this thread's may have been idle for days
            Worker.objects.filter(pk=self.name).delete()
            for lease in Lease.objects.filter(worker=self.name):
                if job := lease.job(claims=lease.claim):
                    job.give_way()
                _kill(lease)

    def _keep_beating(self) -> None:
        while not self._retired.wait(settings.BEAT_SECONDS):
            with self._beating:
                if not self._retired.is_set():
                    self._try_beat()

    def _try_beat(self) -> None:
        try:
            self._beat()
        except Exception as error:
            logger.warning("A beat failed: %r", error, exc_info=not isinstance(error, LOST_DATABASE))
            connection.close()
            self._in_touch_since = time.monotonic()

    def _beat(self) -> None:
        Worker(self.name, timezone.now()).save()
        leases = list(Lease.objects.filter(worker=self.name))
        self._unwanted = {lease.pk: self._unwanted.get(lease.pk, 0) for lease in leases}
        for lease in leases:
            self._watch(lease)
        # After the database has been away, the others need time to report again.
        if time.monotonic() - self._in_touch_since > settings.LEASE_SECONDS:
            _forget_the_dead()
        for jobs in all_jobs():
            jobs.recover()
        for _ in waiting()[: max(0, settings.CELERY_WORKER_CONCURRENCY - len(leases))]:
            nudge()
        _clear_broken_uploads()

    def _watch(self, lease: Lease) -> None:
        memory = _memory(lease)
        if memory is None:
            lease.release()
        elif job := lease.job(status=Status.RUNNING, claims=lease.claim):
            if reason := _exceeded(lease, memory):
                job.fail(reason)
                _kill(lease)
        else:
            self._unwanted[lease.pk] += 1
            if self._unwanted[lease.pk] > GRACE_BEATS:
                _kill(lease)


def _process(lease: Lease) -> psutil.Process:
    process = psutil.Process(lease.pid)
    if process.ppid() != os.getpid() or process.status() == psutil.STATUS_ZOMBIE:
        raise psutil.NoSuchProcess(lease.pid)
    return process


def _memory(lease: Lease) -> int | None:
    """The resident bytes that no file backs, or None if the process is gone."""
    try:
        memory = _process(lease).memory_info()
    except psutil.NoSuchProcess:
        return None
    return int(memory.rss - getattr(memory, "shared", 0))


def _exceeded(lease: Lease, memory: int) -> str | None:
    if timezone.now() - lease.since > timedelta(seconds=settings.JOB_SECONDS):
        limit = f"time limit of {settings.JOB_SECONDS:,} seconds (CHAIDWEB_JOB_SECONDS)"
    elif memory > settings.JOB_MEMORY_MB << 20:
        limit = f"memory limit of {settings.JOB_MEMORY_MB:,} MB (CHAIDWEB_JOB_MEMORY_MB)"
    else:
        return None
    return f"The work passed the {limit}. Try fewer columns or rows, or have the limit raised."


def _kill(lease: Lease) -> None:
    # A process gives up its lease before it takes another job, so the lock keeps it from moving on.
    with transaction.atomic():
        if Lease.objects.filter(pk=lease.pk).select_for_update().exists():
            with suppress(psutil.NoSuchProcess):
                process = _process(lease)
                for each in (*process.children(recursive=True), process):  # Spark's driver is a child
                    with suppress(psutil.NoSuchProcess):
                        each.kill()
    lease.release()


def _forget_the_dead() -> None:
    for lease in Lease.objects.exclude(worker__in=Worker.objects.alive().values("pk")):
        lease.release()
    for dead in Worker.objects.exclude(pk__in=Worker.objects.alive()):
        Worker.objects.filter(pk=dead.pk, seen=dead.seen).delete()


def _clear_broken_uploads() -> None:
    for path in settings.FILE_UPLOAD_TEMP_DIR.iterdir():
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > BROKEN_OFF_SECONDS:
                path.unlink()


supervisor = Supervisor()
