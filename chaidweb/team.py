"""A team's two kinds of process, which share MySQL, Redis and the home folder."""

import os
import signal
import sys

from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection

from chaidweb.serve import listen, set_up_django, web_server
from trees.base.errors import InputError

# The proxy tells the scheme, and the visitor's address. Without HTTPS, waitress drops these headers.
_BEHIND_PROXY = {"trusted_proxy": "*", "trusted_proxy_headers": "x-forwarded-proto x-forwarded-for"}


def web(host: str, port: int) -> None:
    _prepare()
    server = web_server(listen(host, port), **(_BEHIND_PROXY if settings.HTTPS else {}))
    # On this exception waitress lets the requests under way finish.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit())
    print(f"chaidweb is listening on {host}:{port}", flush=True)
    server.run()


def worker() -> None:
    _prepare()

    from chaidweb.celery import app

    app.start(["--quiet", "worker", "--without-mingle", "--without-gossip", "--without-heartbeat"])


def _prepare() -> None:
    if absent := [n for n in ("CHAIDWEB_DATABASE_URL", "CHAIDWEB_BROKER_URL") if not os.environ.get(n)]:
        raise InputError(f"Set {' and '.join(absent)}. On one machine, `chaidweb serve` needs neither.")
    set_up_django()
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise InputError(f"Cannot open the database of CHAIDWEB_DATABASE_URL: {error.args[-1]}") from None
    _migrate()


def _migrate() -> None:
    """Of the processes that start together, one migrates and the others wait for it."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT GET_LOCK(LEFT(CONCAT('migrate ', DATABASE()), 64), 3600)")
            if cursor.fetchone() != (1,):
                raise InputError("Another process has been updating the database for an hour.")
        call_command("migrate", interactive=False, verbosity=0)
    finally:
        connection.close()  # which frees the lock
