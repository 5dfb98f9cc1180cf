"""The Compose file, and the commands that docs/deployment.md gives for it."""

import json
import shutil

import pytest

from tests.deployment.compose import SECRETS, Compose, documented, validate, write_project
from tests.stack import PASSWORD, ROOT, Client

PROGRAMS = ("docker-compose", "mariadb-install-db", "mysqldump", "redis-server")
pytestmark = pytest.mark.skipif(not all(map(shutil.which, PROGRAMS)), reason=f"needs {', '.join(PROGRAMS)}")

SURVEY = ("요금제,해지\n" + "기본 😀,예\n고급 😎,아니오\n" * 200).encode()


def behind_proxy(compose):
    """A client whose requests arrive as they would from a proxy that ends TLS."""
    client = Client(compose.url)
    client.session.headers.update(
        {"X-Forwarded-Proto": "https", "Origin": compose.url.replace("http", "https")}
    )
    send = client.session.request

    def request(*arguments, **options):
        for cookie in client.session.cookies:
            cookie.secure = False
        return send(*arguments, **options)

    client.session.request = request
    return client


def test_only_the_web_port_is_published_and_every_service_is_checked(tmp_path):
    done = validate(write_project(tmp_path))

    assert (done.returncode, done.stderr) == (0, "")
    services = json.loads(done.stdout)["services"]
    ports = [(name, port["host_ip"]) for name, each in services.items() for port in each.get("ports", [])]
    assert ports == [("web", "127.0.0.1")]
    assert {name for name in services if "healthcheck" in services[name]} == set(services)
    assert services["web"]["volumes"] == services["worker"]["volumes"]
    assert services["web"]["user"] == services["worker"]["user"] == "chaidweb"
    assert "\nUSER chaidweb\n" in (ROOT / "Dockerfile").read_text()


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(tmp_path, secret):
    done = validate(write_project(tmp_path, filled=set(SECRETS) - {secret}))

    assert done.returncode != 0
    assert secret in done.stderr


def test_it_runs_from_first_account_to_a_result_which_a_backup_restores_elsewhere(tmp_path):
    project = write_project(tmp_path / "project")
    with Compose(project, tmp_path / "first") as first:
        first.up("database", "broker")
        first.up("web", "worker")
        (command,) = documented("First account")
        first.type(f"{command} --noinput --username 관리자 --email ''", DJANGO_SUPERUSER_PASSWORD=PASSWORD)
        plain = Client(first.url).get("/sign-in/", allow_redirects=False)
        assert plain.headers["Location"].startswith("https://")
        client = behind_proxy(first).sign_in("관리자")
        dataset = client.upload(SURVEY, "설문 📊.csv")
        run = client.start_run(dataset, "해지", rate="50")
        assert client.wait(run) == "done"
        assert client.get("/health/").status_code == 200
        result = client.get(f"{run}result.json").json()
        for line in documented("Backup"):
            first.type(line)
    shutil.rmtree(tmp_path / "first")

    with Compose(project, tmp_path / "second") as second:
        for line in documented("Restore"):
            second.type(line)

        client = behind_proxy(second).sign_in("관리자")
        assert client.get(run).status_code == 200
        assert "기본 😀" in client.get(f"{run}segments/").text
        assert client.get(f"{run}result.json").json() == result
        assert "설문 📊.csv" in client.get(dataset).text
        assert client.get(f"{dataset}original/").content == SURVEY
        assert client.wait(client.start_run(dataset, "요금제")) == "done"
