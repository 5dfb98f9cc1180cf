"""`chaidweb web` and `chaidweb worker` as real processes."""

import signal

import pytest

from tests.servers import DATABASE
from tests.stack import Client, wait_until

WELL = {"web": True, "database": True, "broker": True, "worker": True}


def health(stack):
    response = Client(stack.url).get("/health/", timeout=10)
    assert response.status_code == (200 if response.json() == WELL else 503)
    return response.json()


@pytest.mark.parametrize(("name", "lost"), [("broker", ["broker"]), ("database", ["database", "worker"])])
def test_health_names_a_server_that_hangs_or_is_gone_and_then_recovers(stack, name, lost):
    server, ailing = getattr(stack, name), WELL | dict.fromkeys(lost, False)
    wait_until(lambda: health(stack) == WELL)

    try:
        server.process.send_signal(signal.SIGSTOP)
        wait_until(lambda: health(stack) == ailing, 20)
        server.stop()
        wait_until(lambda: health(stack) == ailing, 20)
        assert Client(stack.url).get("/health/?only=web").status_code == 200
    finally:
        server.stop()
        server.start()

    wait_until(lambda: health(stack) == WELL)


def test_health_says_when_no_worker_reports(stack):
    stack.workers[0].kill()
    stack.database.execute("UPDATE trees_worker SET seen = seen - INTERVAL 1 HOUR")

    assert health(stack) == WELL | {"worker": False}
    stack.workers[0].start()


def test_the_sign_in_link_works_only_where_the_operator_asks_for_it(stack, monkeypatch):
    assert "CHAIDWEB_SIGN_IN_LINK" in stack.command("link").stderr
    monkeypatch.setitem(stack.environment, "CHAIDWEB_SIGN_IN_LINK", "true")
    path = stack.command("link").stdout.strip()

    assert "Sign out" not in Client(stack.url).get(path).text
    stack.web.restart()
    assert "Sign out" in Client(stack.url).get(path).text


def test_tables_compare_exactly_and_keep_json_as_text(stack):
    where = f"FROM information_schema.columns WHERE table_schema = '{DATABASE}'"

    collations = stack.database.execute(f"SELECT DISTINCT collation_name {where} AND data_type = 'varchar'")
    checks = stack.database.execute("SELECT check_clause FROM information_schema.check_constraints")

    assert collations == [("utf8mb4_bin",)]
    assert [check for (check,) in checks if "json" in check and "`content`" in check] == []


def test_a_result_beyond_the_packet_limit_fails_with_the_setting_named(stack):
    stack.database.execute("SET GLOBAL max_allowed_packet = 1048576")
    stack.workers[0].restart()
    client = stack.add_user("wide")
    names = ",".join(f"{'가' * 60}{i}" for i in range(2000))

    dataset = client.upload(f"{names}\n" + ("1," * 1999 + "1\n") * 5, wait=False)

    assert client.wait(dataset) == "failed"
    assert "max_allowed_packet" in client.get(f"{dataset}status/").json()["error"], stack.logs
