"""Whether the database, the broker and a worker are there. Anyone may ask, so it names no cause."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

from django.contrib.auth.decorators import login_not_required
from django.db import close_old_connections, connection
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from trees.broker import broker_answers
from trees.models import Worker

TIMEOUT_SECONDS = 2


def _database() -> bool:
    close_old_connections()
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1")
    return True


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


_PROBES = {"database": _Probe(_database), "broker": _Probe(broker_answers), "worker": _Probe(_worker)}


@login_not_required
@never_cache
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    parts = {"web": True}
    if request.GET.get("only") != "web":
        asked = {name: probe.ask() for name, probe in _PROBES.items()}
        done, _ = wait(asked.values(), TIMEOUT_SECONDS)
        for name, answer in asked.items():
            parts[name] = answer in done and not answer.exception() and answer.result()
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)
