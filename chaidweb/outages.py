"""What a visitor is told when the database is away or the disk is full."""

import json
import os
import sys
from contextlib import suppress
from pathlib import Path

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults
from waitress.buffers import FileBasedBuffer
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


class _DiskFullParser(HTTPRequestParser):  # type: ignore[misc]
    """waitress stores a large request before Django sees it, and would hang up if the disk is full."""

    def received(self, data: bytes) -> int:
        try:
            return int(super().received(data))
        except OSError as error:
            if not is_disk_full(error):
                raise
            with suppress(OSError):  # closing writes out what the disk has refused
                self.close()
            # The rest is read and dropped, as a browser hears no answer until it has sent everything.
            self.body_rcv.buf = FileBasedBuffer(Path(os.devnull).open("wb"))  # noqa: SIM115
            self.error = _DiskFullError("")
            return int(super().received(data))


class Channel(HTTPChannel):  # type: ignore[misc]
    """A connection to waitress that answers an upload onto a full disk."""

    parser_class = _DiskFullParser
