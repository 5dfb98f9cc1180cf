"""Fixtures that start a real `chaidweb serve`, and its static files for pages made in this process."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import hypothesis
import pytest

from chaidweb import assets

ROOT = Path(__file__).parent.parent

# Seeded, and with no time limit, since an example may be the one that compiles a kernel.
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


class Server:
    """`chaidweb serve` on a free port, in its own process group, as a terminal would run it."""

    def __init__(self, home, **environment):
        self.home = home
        self.environment = {**os.environ, "CHAIDWEB_HOME": str(home), **environment}
        self.log = home.with_suffix(".log")

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "chaidweb", "serve", "--port", "0", "--no-browser"],
                cwd=ROOT,
                env=self.environment,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                start_new_session=True,
            )
        for line in self.process.stdout:
            if found := re.search(r"(http://[^/]+)\S+", line):
                self.printed_link, self.url = found[0], found[1]
                return self
        raise AssertionError(f"The server did not start:\n{self.log.read_text()}")

    @property
    def link(self):
        """A new one each time, as a link works once."""
        return self.command("link").stdout.strip()

    def command(self, *arguments):
        """Run another `chaidweb` command on the same home folder."""
        command = [sys.executable, "-m", "chaidweb", *arguments]
        return subprocess.run(command, cwd=ROOT, env=self.environment, capture_output=True, text=True)

    def interrupt(self):
        """Press Ctrl-C, and return the exit code."""
        os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(30)

    def close(self):
        try:
            if self.process.poll() is None:
                self.interrupt()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.stdout.close()


@pytest.fixture(scope="session", autouse=True)
def static_files():
    assets.collect()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for all the tests that leave it running."""
    server = Server(tmp_path_factory.mktemp("server") / "home").start()
    yield server
    server.close()


@pytest.fixture
def own_server(tmp_path):
    """A server that the test may stop and start."""
    server = Server(tmp_path / "home", CHAIDWEB_WORKERS="1").start()
    yield server
    server.close()
