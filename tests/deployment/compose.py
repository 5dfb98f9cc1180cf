"""docker-compose.yml without Docker: its commands and variables, as processes on loopback."""

import json
import os
import secrets
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from tests.servers import MariaDB, find_program, free_port
from tests.stack import ROOT, Service, environment_with, wait_until

SECRETS = ("CHAIDWEB_SECRET_KEY", "DATABASE_PASSWORD", "BROKER_PASSWORD")


def write_project(folder, filled=SECRETS):
    """The Compose file, beside the example's .env with these secrets filled in."""
    folder.mkdir(exist_ok=True)
    shutil.copy(ROOT / "docker-compose.yml", folder)
    text = (ROOT / ".env.example").read_text()
    for name in filled:
        text = text.replace(f"{name}=\n", f"{name}={secrets.token_hex(32)}\n")
    (folder / ".env").write_text(text)
    return folder


def validate(project):
    command = [find_program("docker-compose"), "config", "--format", "json"]
    return subprocess.run(command, cwd=project, env={}, capture_output=True, text=True)


def documented(heading):
    """The lines of the first shell block under a heading of docs/deployment.md."""
    section = (ROOT / "docs/deployment.md").read_text().split(f"\n## {heading}\n")[1]
    return section.split("```sh\n")[1].split("```")[0].splitlines()


class Compose(ExitStack):
    """One installation, whose volumes start empty. Only addresses and paths differ from the file's."""

    def __init__(self, project, folder):
        super().__init__()
        self.project, self.folder, self.running = project, folder, {}
        self.services = json.loads(validate(project).stdout)["services"]
        folder.mkdir()

    def __enter__(self):
        database = self.services["database"]
        self.database = self.enter_context(MariaDB(*database["command"][1:]))
        self._make_account(**database["environment"])
        self.ports = {"8000": str(free_port()), "6379": str(free_port()), "3306": str(self.database.port)}
        self.url = f"http://127.0.0.1:{self.ports['8000']}"
        (self.folder / ".my.cnf").write_text(f"[client]\nport={self.database.port}\n")
        return self

    def _make_account(self, **variables):
        """What the MySQL image does at its first start."""
        name, user, password = (variables[f"MYSQL_{key}"] for key in ("DATABASE", "USER", "PASSWORD"))
        self.database.execute(f"CREATE DATABASE {name}")
        self.database.execute(f"GRANT ALL ON {name}.* TO {user}@'%' IDENTIFIED BY '{password}'")

    def _local(self, word):
        for host, port in (("database", "3306"), ("broker", "6379"), ("127.0.0.1", "8000")):
            word = word.replace(f"{host}:{port}", f"127.0.0.1:{self.ports[port]}")
        return {**self.ports, "0.0.0.0": "127.0.0.1"}.get(word, word)

    def environment(self, name):
        service = self.services[name]
        volumes = {each["target"]: self.folder / each["source"] for each in service.get("volumes", [])}
        for volume in volumes.values():
            volume.mkdir(exist_ok=True)
        variables = {key: str(volumes.get(v) or self._local(v)) for key, v in service["environment"].items()}
        if name == "database":
            variables["HOME"] = str(self.folder)  # where its clients read the port
        return environment_with(PATH=f"{Path(sys.executable).parent}:{os.environ['PATH']}", **variables)

    def execute(self, name, words, variables=None, **options):
        environment = self.environment(name) | (variables or {})
        return subprocess.run(list(map(self._local, words)), env=environment, capture_output=True, **options)

    def is_healthy(self, name):
        if service := self.running.get(name):
            assert service.process.poll() is None, service.log.read_text()
        return self.execute(name, self.services[name]["healthcheck"]["test"][1:]).returncode == 0

    def up(self, *names):
        for name in set(names) - {"database"}:
            words = list(map(self._local, self.services[name]["command"]))
            if name == "broker":
                words += ["--bind", "127.0.0.1", "--port", self.ports["6379"]]
            self.running[name] = Service(words, self.environment(name), self.folder / f"{name}.log").start()
            self.callback(self.running[name].kill)
        for name in names:
            wait_until(lambda name=name: self.is_healthy(name), pause=0.5)

    def type(self, line, **variables):
        """Do what a `docker compose` line of the docs does."""
        verb, *words = shlex.split(line.removeprefix("docker compose "))
        while words[0].startswith("-"):
            del words[0]
        if verb in ("up", "start"):
            self.up(*words)
        elif verb == "stop":
            assert [self.running[name].terminate() for name in words] == [0] * len(words)
        else:
            assert verb in ("exec", "run")
            sign, file = words[-2], self.project / words[-1]
            command = words[1:-2] if sign in ("<", ">") else words[1:]
            done = self.execute(words[0], command, variables, input=file.read_bytes() if sign == "<" else b"")
            assert done.returncode == 0, done.stderr.decode()
            if sign == ">":
                file.write_bytes(done.stdout)
