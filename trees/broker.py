"""Sending a job's task to Celery's broker."""

import logging
from concurrent.futures import ThreadPoolExecutor
from threading import BoundedSemaphore

from celery import current_app
from django.conf import settings

logger = logging.getLogger(__name__)

PING_SECONDS = 2

# Celery would make the caller wait for a broker that hangs, so a thread does the sending.
_sender = ThreadPoolExecutor(1, "send")
_backlog = BoundedSemaphore(16)


def send_task(kind: str, pk: int) -> None:
    """Never waits or fails. If the task is lost, a supervisor sends it again."""
    if _backlog.acquire(blocking=False):
        _sender.submit(_send, kind, pk)


def _send(kind: str, pk: int) -> None:
    try:
        current_app.send_task("trees.tasks.perform_job", (kind, pk), retry=False, ignore_result=True)
    except Exception as error:
        logger.warning("The broker took no message, so queued work waits for it: %s", error)
    finally:
        _backlog.release()


def broker_answers() -> bool:
    if settings.CELERY_BROKER_URL.startswith("memory:"):
        return True  # it lives in the server's own process

    from redis import Redis, RedisError

    try:
        with Redis.from_url(settings.CELERY_BROKER_URL, socket_timeout=PING_SECONDS) as redis:
            return bool(redis.ping())
    except RedisError:
        return False
