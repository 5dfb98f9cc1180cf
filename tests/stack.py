"""A team's installation as real processes: MariaDB, Redis, `chaidweb web` and workers.

with Stack(workers=2) as stack:
    client = stack.add_user("ada")
    run = client.start_run(client.upload(text), target="left")
    stack.workers[0].kill()
    client.wait(run)
"""

import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlsplit

import lxml.html
import psutil
import pytest
import requests
from django.contrib.auth.hashers import PBKDF2PasswordHasher

from tests.servers import MariaDB, Redis, free_port, serve_or_skip

ROOT = Path(__file__).parent.parent
CHAIDWEB = [sys.executable, "-m", "chaidweb"]
PASSWORD = "correct horse 말 battery"


def wait_until(condition, seconds=120, pause=0.05):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} seconds"
        time.sleep(pause)
    return value


def environment_with(**variables):
    """This process's environment, with these in place of the product's own variables."""
    ours = ("CHAIDWEB_", "DJANGO_", "CELERY_")
    return {name: value for name, value in os.environ.items() if not name.startswith(ours)} | variables


class Service:
    """A command in a process group of its own, as in a container."""

    process = None

    def __init__(self, command, environment, log):
        self.command, self.environment, self.log = command, environment, log

    def start(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                self.command, cwd=ROOT, env=self.environment, stdout=log, stderr=log, start_new_session=True
            )
        return self

    def kill(self):
        """SIGKILL, for its children too."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait(30)
            self.process = None

    def terminate(self):
        """Ask it to stop, and return its exit code."""
        self.process.terminate()
        return self.process.wait(60)

    def restart(self):
        self.kill()
        return self.start()

    @property
    def pool(self):
        """A worker's processes that run tasks."""
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if "spawn_main" in " ".join(child.cmdline())]


class Web(Service):
    def __init__(self, command, environment, log, port):
        super().__init__(command, environment, log)
        self.url = f"http://127.0.0.1:{port}"

    def start(self):
        super().start()
        wait_until(self._answers)
        return self

    def _answers(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(requests.ConnectionError):
            return Client(self.url).get("/health/?only=web") is not None


class Client:
    """A browser without scripts. Jobs are named by their paths, such as /runs/3/."""

    def __init__(self, url):
        self.url, self.session = url, requests.Session()
        self.session.trust_env = False

    def get(self, path, **options):
        return self.session.get(self.url + path, **{"timeout": 60} | options)

    def post(self, path, data=None, **options):
        token = next((cookie.value for cookie in self.session.cookies if "csrf" in cookie.name), "")
        headers = {"X-CSRFToken": token} | options.pop("headers", {})
        return self.session.post(self.url + path, data, headers=headers, **{"timeout": 60} | options)

    def sign_in(self, name, password=PASSWORD):
        self.get("/sign-in/")
        response = self.post("/sign-in/", {"username": name, "password": password}, allow_redirects=False)
        assert response.status_code == 302, response.text
        return self

    def upload(self, content, name="plans.csv", wait=True):
        response = self.post("/upload/", files={"file": (name, content)})
        assert response.status_code == 201, response.text
        dataset = response.json()["url"]
        if wait:
            assert self.wait(dataset) == "done", self.get(dataset).text
        return dataset

    def start_run(self, dataset, target, **fields):
        """Send the run form as it comes, with these changes. The rate is in percent."""
        page = lxml.html.fromstring(self.get(f"{dataset}runs/new/").text)
        form = next(form for form in page.forms if "target" in form.inputs)
        changes = {"target": target, **fields}
        data = [pair for pair in form.form_values() if pair[0] not in changes] + list(changes.items())
        response = self.post(f"{dataset}runs/new/", data, allow_redirects=False)
        assert response.status_code == 302, response.text
        return urlsplit(response.headers["Location"]).path

    def status(self, job):
        response = self.get(f"{job}status/")
        response.raise_for_status()
        state = response.json()
        if not state["ended"]:
            return "unfinished"
        return "failed" if state.get("error") else "done" if state["share"] == 1 else "cancelled"

    def wait(self, job, seconds=120):
        """The status that the job ends with."""
        return wait_until(lambda: (now := self.status(job)) != "unfinished" and now, seconds)


class Stack:
    """`database` and `broker` have stop() and start(). `web` and `workers` are services."""

    def __init__(self, workers=1, **environment):
        self._n_workers, self._extra = workers, environment

    def __enter__(self):
        with ExitStack() as self._cleanup:
            self.folder = Path(self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="chaidweb-")))
            self.home = self.folder / "home"
            self.database = self._cleanup.enter_context(MariaDB())
            self.broker = self._cleanup.enter_context(Redis())
            common = environment_with(
                CHAIDWEB_HOME=str(self.home),
                CHAIDWEB_DATABASE_URL=self.database.url,
                CHAIDWEB_BROKER_URL=self.broker.url,
                CHAIDWEB_SECRET_KEY=secrets.token_hex(32),
                CHAIDWEB_WORKERS="1",
            )
            self.environment, self.workers = common | self._extra, []
            for _ in range(self._n_workers):
                self.add_worker()
            port = free_port()
            command = [*CHAIDWEB, "web", "--port", str(port)]
            self.web = Web(command, self.environment, self.folder / "web.log", port)
            self._cleanup.callback(self.web.kill)
            self.url = self.web.start().url
            self._cleanup = self._cleanup.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def add_worker(self, **environment):
        log = self.folder / f"worker-{len(self.workers)}.log"
        worker = Service([*CHAIDWEB, "worker"], self.environment | environment, log)
        self._cleanup.callback(worker.kill)
        self.workers.append(worker.start())
        return worker

    def add_user(self, name, admin=False):
        """Make an account, and return a client that is signed in to it."""
        password = PBKDF2PasswordHasher().encode(PASSWORD, secrets.token_hex(16), iterations=1)
        with self.database.connect() as connection, connection.cursor() as cursor:
            cursor.execute(
                "INSERT INTO auth_user (username, password, is_staff, is_superuser, is_active, first_name,"
                " last_name, email, date_joined) VALUES (%s, %s, %s, %s, 1, '', '', '', UTC_TIMESTAMP())",
                [name, password, admin, admin],
            )
        return Client(self.url).sign_in(name)

    def command(self, *arguments):
        """Run another `chaidweb` command on this installation."""
        command = [*CHAIDWEB, *arguments]
        return subprocess.run(command, cwd=ROOT, env=self.environment, capture_output=True, text=True)

    @property
    def logs(self):
        return "\n".join(f"{log.name}:\n{log.read_text()}" for log in sorted(self.folder.glob("*.log")))


@pytest.fixture(scope="module")
def stack():
    """With one worker. A test starts again whatever it has stopped."""
    yield from serve_or_skip(Stack())
