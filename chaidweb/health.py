"""Whether the database, the broker and a worker are there. Anyone may ask, so it names no cause."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import close_old_connections, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from redis import Redis

from trees.models import Worker

PATIENCE_SECONDS = 2


def _database() -> bool:
    close_old_connections()
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return True


def _broker() -> bool:
    if settings.CELERY_BROKER_URL.startswith("memory:"):
        return True  # it lives in this process
    with Redis.from_url(settings.CELERY_BROKER_URL, socket_timeout=PATIENCE_SECONDS) as redis:
        return bool(redis.ping())


def _worker() -> bool:
    close_old_connections()
    return Worker.objects.alive().exists()


class _Probe:
    """A check on a thread of its own, so that a server that hangs holds up no more than that thread."""

    def __init__(self, check: Callable[[], bool]) -> None:
        self._check = check
        self._thread = ThreadPoolExecutor(1, "health")
        self._latest: Future[bool] | None = None

    def ask(self) -> Future[bool]:
        if self._latest is None or self._latest.done():
            self._latest = self._thread.submit(self._check)
        return self._latest


_PROBES = {"database": _Probe(_database), "broker": _Probe(_broker), "worker": _Probe(_worker)}


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    parts = {"web": True}
    if request.GET.get("only") != "web":
        asked = {name: probe.ask() for name, probe in _PROBES.items()}
        done, _ = wait(asked.values(), PATIENCE_SECONDS)
        parts |= {name: it in done and not it.exception() and it.result() for name, it in asked.items()}
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)
