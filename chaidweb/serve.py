"""The whole application in one command: web server and Celery worker, on loopback."""

import errno
import fcntl
import gc
import os
import signal
import socket
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

import django
import waitress
from billiard.process import active_children
from billiard.util import get_logger as get_pool_logger
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from chaidweb.environment import home_folder
from chaidweb.link_command import link_command
from trees.base.errors import InputError
from trees.exports.formats import FORMATS

HOST = "127.0.0.1"
DEFAULT_PORTS = range(8000, 8100)
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# What views import on first use, so that other commands start without it.
LATE_IMPORTS = ("trees.analysis.api", "trees.exports.rows.writing", "trees.reports.pages.experiment_page")


def serve(port: int | None, open_browser: bool) -> None:
    """Serve until interrupted, then end the process. Without a port, take the first free one from 8000."""
    home = home_folder()
    with _lock(home), listen(HOST, port) as listener:
        _set_up_for_owner()
        call_command("migrate", interactive=False, verbosity=0)
        _clear_after_last_server()
        (home / "port").write_text(str(listener.getsockname()[1]))
        threading.Thread(target=web_server(listener).run, name="web", daemon=True).start()
        link = sign_in_link()
        print(
            f"chaidweb is running, with its data in {home}\n"
            f"Open this link within {settings.SESAME_MAX_AGE // 60} minutes to sign in:\n\n    {link}\n\n"
            f"For a new one, run: {link_command()}\nCtrl-C stops the server.",
            flush=True,
        )
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()
        worker = threading.Thread(target=_work, name="worker", daemon=True)
        worker.start()
        _exit(_wait_for_stop(worker))


def sign_in_link() -> str:
    """A fresh link to the server that was last started on this home folder."""
    home = home_folder()
    _set_up_for_owner()

    from chaidweb.accounts import owner_sign_in_path

    if os.environ.get("CHAIDWEB_DATABASE_URL") and not (home / "port").exists():
        return owner_sign_in_path()  # a team's address is known to its proxy alone
    if not (home / "port").exists():
        raise InputError(f"No server has been started on {home}. Run `chaidweb serve`, which prints a link.")
    return f"http://{HOST}:{(home / 'port').read_text()}{owner_sign_in_path()}"


def owner_token() -> str:
    """A new one. It may be asked for before a server of this release has been started."""
    set_up_django()
    if not settings.SIGN_IN_LINK:
        raise InputError("A team has no local owner. Sign in, and make a token under API in the header.")

    from chaidweb.accounts import local_owner
    from chaidweb.models import Token

    if Token._meta.db_table not in connection.introspection.table_names():
        with _lock(home_folder()):
            call_command("migrate", interactive=False, verbosity=0)
    return Token.objects.issue(local_owner(), "From the command line")


def _set_up_for_owner() -> None:
    set_up_django()
    if not settings.SIGN_IN_LINK:
        raise InputError(
            "A team signs in by password: use `chaidweb web` and `chaidweb manage createsuperuser`. "
            "To allow the owner's link all the same, set CHAIDWEB_SIGN_IN_LINK=true."
        )


def set_up_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "chaidweb.settings"
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # or every worker process would repeat them
    # The pool's tracker removes the semaphores that `_exit` leaves, and need not say so.
    filters = [os.environ.get("PYTHONWARNINGS"), "ignore:semaphore_tracker"]
    os.environ["PYTHONWARNINGS"] = ",".join(filter(None, filters))
    django.setup()


@contextmanager
def _lock(home: Path) -> Iterator[None]:
    """A second server on the same folder would take over the first one's runs."""
    with (home / "serve.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"chaidweb is already running on {home}. For a link to it, run: {link_command()}"
            ) from None
        yield


def _clear_after_last_server() -> None:
    """With the folder locked, no upload and no job can still be under way."""
    from trees.models import Lease, Worker

    for upload in settings.FILE_UPLOAD_TEMP_DIR.iterdir():
        upload.unlink()
    for lease in Lease.objects.all():
        lease.release()
    Worker.objects.all().delete()


def listen(host: str, port: int | None) -> socket.socket:
    if port is not None and not 0 <= port <= 65535:
        raise InputError(f"The port must be between 0 and 65535, not {port}.")
    for candidate in DEFAULT_PORTS if port is None else [port]:
        try:
            return socket.create_server((host, candidate))
        except OSError as error:
            reason = "it is in use" if error.errno == errno.EADDRINUSE else error.strerror
    raise InputError(f"Cannot listen on port {candidate}: {reason}. Choose another with --port.")


def web_server(listener: socket.socket, **options: str) -> Any:
    from django.core.signals import request_finished

    from chaidweb.memory import Tidier
    from chaidweb.outages import Channel
    from chaidweb.wsgi import application

    import_module(settings.ROOT_URLCONF)  # here, as the sign-in link needs it while the thread runs
    loading = threading.Thread(target=_import_ahead, name="imports", daemon=True)
    loading.start()
    request_finished.connect(Tidier(), weak=False)

    def once_loaded(*request: Any) -> Any:
        loading.join()  # two threads that import the same packages can deadlock
        return application(*request)

    server = waitress.create_server(
        once_loaded,
        sockets=[listener.dup()],
        threads=8,
        max_request_body_size=settings.MAX_UPLOAD_BYTES + 2**20,  # room for the rest of the form
        **options,
    )
    server.channel_class = Channel
    return server


def _import_ahead() -> None:
    for module in LATE_IMPORTS:
        import_module(module)
    for each in FORMATS.values():
        each.load()
    # Or each full collection would go through all that is loaded, in the middle of a request.
    gc.freeze()


def _work() -> None:
    from chaidweb.celery import app

    # Worker processes inherit this, so that Ctrl-C cannot break into their start-up.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    app.WorkController(pool_cls="prefork", without_mingle=True, without_gossip=True).start()


def _wait_for_stop(worker: threading.Thread) -> int:
    """The exit code: 0 after a signal to stop, 1 if the worker gave up."""
    received: list[int] = []
    for number in STOP_SIGNALS:
        signal.signal(number, lambda number, frame: received.append(number))
    while worker.is_alive() and not received:
        worker.join(0.05)
    return 0 if received else 1


def _exit(code: int) -> NoReturn:
    """Skip Celery's shutdown, which takes seconds and can hang. Jobs are made to survive a kill."""
    from trees.supervisor import supervisor

    get_pool_logger().disabled = True  # it would report each killed process as an error
    try:
        supervisor.stop()
        for child in active_children():
            with suppress(ProcessLookupError):
                os.kill(child.pid, signal.SIGKILL)
    finally:
        os._exit(code)
