"""What the environment configures, and how a mistake in it is reported."""

import re
import secrets
import subprocess
import sys

import pytest

from chaidweb import environment
from tests.servers import free_port
from tests.stack import ROOT, environment_with
from trees.base.errors import InputError


@pytest.fixture
def start(tmp_path):
    def start(*words, **changes):
        variables = {
            "HOME": str(tmp_path),
            "DATABASE_URL": f"mysql://team:hunter2@127.0.0.1:{free_port()}/team",
            "BROKER_URL": f"redis://127.0.0.1:{free_port()}/0",
            "SECRET_KEY": secrets.token_hex(32),
        }
        named = environment_with(**{f"CHAIDWEB_{key}": text for key, text in (variables | changes).items()})
        return subprocess.run([sys.executable, *words], cwd=ROOT, env=named, capture_output=True, text=True)

    return start


@pytest.mark.parametrize(
    ("command", "changes", "message"),
    [
        ("-m chaidweb web", {"SECRET_KEY": ""}, "CHAIDWEB_SECRET_KEY is not set"),
        ("-m chaidweb worker", {"SECRET_KEY": "change-me"}, "CHAIDWEB_SECRET_KEY is too weak"),
        ("manage.py migrate", {"SECRET_KEY": "ab" * 40}, "CHAIDWEB_SECRET_KEY is too weak"),
        ("-m chaidweb web", {"BROKER_URL": ""}, "Set CHAIDWEB_BROKER_URL"),
        ("-m chaidweb worker", {"BROKER_URL": "127.0.0.1"}, "CHAIDWEB_BROKER_URL must look like"),
        ("-m chaidweb web", {}, "Cannot open the database"),
    ],
)
def test_a_mistake_stops_the_start_with_one_line(start, command, changes, message):
    done = start(*command.split(), **changes)

    assert done.returncode == 1
    (line,) = done.stderr.splitlines()
    assert message in line
    assert "hunter2" not in line


@pytest.mark.parametrize(
    "url", ["postgresql://a:hunter2@db/team", "mysql://a:hunter2@db", "mysql://a:hunter2/x@db/team", "team"]
)
def test_a_wrong_database_url_is_refused_without_being_repeated(monkeypatch, url):
    monkeypatch.setenv("CHAIDWEB_DATABASE_URL", url)

    with pytest.raises(InputError, match="must look like") as refusal:
        environment.database()

    assert "hunter2" not in str(refusal.value)


def test_the_deployment_check_is_clean_with_https_and_only_then(start, mariadb):
    check = ("manage.py", "check", "--deploy", "--database", "default", "--fail-level", "WARNING")
    team = {"DATABASE_URL": mariadb.url, "ALLOWED_HOSTS": "trees.example.org"}

    secure = start(*check, **team, HTTPS="true")

    assert (secure.returncode, secure.stderr) == (0, "")
    assert "security.W008" in start(*check, **team).stderr


def test_every_variable_is_documented():
    source = "".join((ROOT / "chaidweb" / name).read_text() for name in ("settings.py", "environment.py"))
    page = (ROOT / "docs/deployment.md").read_text()

    assert {name for name in re.findall(r"CHAIDWEB_\w+", source) if f"| `{name}` |" not in page} == set()
