"""What a visitor is told when the database is away or the disk is full."""

import json
import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from trees.models.faults import DISK_FULL, LOST_DATABASE, is_disk_full

DATABASE_AWAY = "The database does not answer just now. Nothing is lost. Try again in a moment."


def server_error(request: HttpRequest) -> HttpResponse:
    """The handler of last resort, as only it sees the errors of middleware too."""
    error = sys.exception()
    if is_disk_full(error):
        status, message = 507, DISK_FULL
    elif isinstance(error, LOST_DATABASE):
        status, message = 503, DATABASE_AWAY
    else:
        return defaults.server_error(request)
    headers = {"Retry-After": "5"}
    if "text/html" not in request.headers.get("Accept", ""):  # a page's script
        return JsonResponse({"error": message}, status=status, headers=headers)
    # Without the request, whose user is in the database.
    return HttpResponse(render_to_string("outage.html", {"message": message}), status=status, headers=headers)


class _DiskFullError(Error):  # type: ignore[misc]
    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        body = json.dumps({"error": DISK_FULL}).encode()
        return "507 Insufficient Storage", [("Content-Type", "application/json")], body


class _Parser(HTTPRequestParser):  # type: ignore[misc]
    n_received = 0
    is_lost = False

    def received(self, data: bytes) -> int:
        if not self.headers_finished or self.chunked:
            return int(super().received(data))
        self.n_received += len(data)
        if not self.is_lost:
            try:
                return int(super().received(data))
            except OSError as error:
                if not is_disk_full(error):
                    raise
                self.is_lost = True
        # The rest is read and dropped, as a browser hears no answer until it has sent everything.
        if self.n_received >= self.content_length:
            self.error, self.completed = _DiskFullError(""), True
        return len(data)

    def close(self) -> None:
        try:
            super().close()
        except OSError:  # closing writes out what the disk has refused
            if not self.is_lost:
                raise


class Channel(HTTPChannel):  # type: ignore[misc]
    """waitress stores a large request before Django sees it, and would hang up if the disk is full."""

    parser_class = _Parser
