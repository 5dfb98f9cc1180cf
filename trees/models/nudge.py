"""The only message that workers get: look at the queue."""

import logging
from concurrent.futures import ThreadPoolExecutor
from threading import BoundedSemaphore

from celery import current_app

logger = logging.getLogger(__name__)

# Sent from a thread, so that no request and no beat waits on a broker that is away.
_sender = ThreadPoolExecutor(1, "nudge")
_backlog = BoundedSemaphore(16)


def nudge() -> None:
    """It may be lost: the next beat of an idle worker makes up for it."""
    if _backlog.acquire(blocking=False):
        _sender.submit(_send)


def _send() -> None:
    try:
        current_app.send_task("trees.tasks.work", retry=False, ignore_result=True)
    except Exception as error:
        logger.warning("The broker took no message, so queued work waits for it: %s", error)
    finally:
        _backlog.release()
