"""What Celery cannot do for a worker. Each method says why, and tests/faults shows it."""

import logging
import os
import signal
import socket
import threading
import time
import uuid
from contextlib import suppress
from typing import Any

import psutil
from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from trees.broker import send_task
from trees.models import Lease, Worker
from trees.models.faults import LOST_DATABASE
from trees.models.queue import Entry, due_jobs

logger = logging.getLogger(__name__)

NAME_VARIABLE = "CHAIDWEB_WORKER_NAME"  # tells the pool's processes in whose name to take leases
# A process has this long to notice that its job has ended, since replacing it takes seconds.
GRACE_HEARTBEATS = 1.5
ABANDONED_UPLOAD_SECONDS = 3600


class Supervisor:
    """A thread of the worker's main process, which keeps the database in step with Celery's pool."""

    def __init__(self) -> None:
        self._name = f"{socket.gethostname()[:64]}-{uuid.uuid4().hex[:12]}"
        self._is_stopping = False
        self._woken = threading.Event()
        self._checking = threading.Lock()
        self._connected_at = time.monotonic()
        self._kill_at: dict[int, float] = {}  # by lease, once its job has ended
        self._heartbeat_at = 0.0
        self._sent: set[Entry] = set()  # since the last heartbeat

    def start(self, celery_worker: Any) -> None:
        self._celery_worker = celery_worker
        os.environ[NAME_VARIABLE] = self._name
        self._try_check()
        threading.Thread(target=self._keep_checking, name="supervisor", daemon=True).start()

    def wake(self) -> None:
        """Send the jobs that are due, without waiting for the next heartbeat."""
        self._woken.set()

    def stop(self) -> None:
        """Hand back the running jobs, at the cost of no attempt. Celery would wait for them to end."""
        self._is_stopping = True
        with self._checking, suppress(*LOST_DATABASE):
            connection.close()  # this thread's may have been idle for days
            Worker.objects.filter(pk=self._name).delete()
            for lease in Lease.objects.filter(worker=self._name):
                if job := lease.running_job():
                    job.give_way()
                self._kill(lease)

    def _keep_checking(self) -> None:
        while True:
            self._woken.wait(self._heartbeat_at - time.monotonic())
            self._woken.clear()
            with self._checking:
                if self._is_stopping:
                    return
                self._try_check()

    def _try_check(self) -> None:
        try:
            if time.monotonic() >= self._heartbeat_at:
                self._heartbeat()
            self._send_due_jobs()
        except Exception as error:
            logger.warning("A heartbeat failed: %r", error, exc_info=not isinstance(error, LOST_DATABASE))
            connection.close()
            self._connected_at = time.monotonic()

    def _heartbeat(self) -> None:
        self._heartbeat_at = time.monotonic() + settings.HEARTBEAT_SECONDS
        self._sent.clear()
        Worker(self._name, processes=self._celery_worker.concurrency).save()
        leases = Lease.objects.filter(worker=self._name).in_bulk()
        self._kill_at = {pk: at for pk, at in self._kill_at.items() if pk in leases}
        for lease in leases.values():
            self._watch(lease)
        self._release_dead_workers()
        _remove_abandoned_uploads()

    def _watch(self, lease: Lease) -> None:
        """Celery measures memory only after a task, and its timers and revoking stop with the broker."""
        job, memory = lease.running_job(), memory_of(lease.pid)
        if job is None:
            deadline = time.monotonic() + GRACE_HEARTBEATS * settings.HEARTBEAT_SECONDS
            if time.monotonic() > self._kill_at.setdefault(lease.pk, deadline):
                self._kill(lease)
        elif (timezone.now() - lease.since).total_seconds() > settings.JOB_SECONDS:
            job.fail(_past(f"time limit of {settings.JOB_SECONDS:,} seconds (CHAIDWEB_JOB_SECONDS)"))
        elif memory is None:
            lease.release()
        elif memory > settings.JOB_MEMORY_MB << 20:
            job.fail(_past(f"memory limit of {settings.JOB_MEMORY_MB:,} MB (CHAIDWEB_JOB_MEMORY_MB)"))
            self._kill(lease)

    def _kill(self, lease: Lease) -> None:
        # A process gives up its lease before it takes another job, so the lock keeps it from moving on.
        with transaction.atomic():
            if Lease.objects.filter(pk=lease.pk).select_for_update().exists():
                self._celery_worker.pool.terminate_job(lease.pid, signal.SIGKILL)
        lease.release()

    def _release_dead_workers(self) -> None:
        """Celery cannot tell a dead worker from a slow task, and would wait for an hour."""
        if time.monotonic() - self._connected_at < settings.LEASE_SECONDS:
            return  # the database may have been away, and the others need time to report again
        for lease in Lease.objects.exclude(worker__in=Worker.objects.alive().values("pk")):
            lease.release()
        for dead in Worker.objects.exclude(pk__in=Worker.objects.alive()):
            Worker.objects.filter(pk=dead.pk, seen=dead.seen).delete()

    def _send_due_jobs(self) -> None:
        """Their first task came before their turn, or the broker has lost it."""
        for job in due_jobs(self._name):
            if job not in self._sent:
                send_task(job.kind, job.pk)
                self._sent.add(job)


def memory_of(pid: int) -> int | None:
    """A child process's resident bytes that no file backs, or None if it has died."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        if process.ppid() == os.getpid() and process.status() != psutil.STATUS_ZOMBIE:
            memory = process.memory_info()
            return int(memory.rss - getattr(memory, "shared", 0))
    return None


def _past(limit: str) -> str:
    return f"The work passed the {limit}. Try fewer columns or rows, or have the limit raised."


def _remove_abandoned_uploads() -> None:
    for path in settings.FILE_UPLOAD_TEMP_DIR.iterdir():
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > ABANDONED_UPLOAD_SECONDS:
                path.unlink()


supervisor = Supervisor()
