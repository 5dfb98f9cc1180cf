"""Connections in the pages, on real MariaDB and PostgreSQL."""

import io
import time
from datetime import timedelta

import pandas as pd
import pytest
from django.apps import apps
from django.contrib.auth.models import Permission
from django.core.serializers import serialize

from tests.servers import PASSWORD, free_port
from tests.web.conftest import PLANS
from trees.growing.settings import Settings
from trees.models import Connection, Dataset, Job, Lookup, Run


def all_that_is_stored():
    return serialize("json", (row for model in apps.get_models() for row in model._default_manager.all()))


@pytest.fixture
def user(user):
    user.user_permissions.add(Permission.objects.get(codename="add_connection"))
    return user


@pytest.fixture(params=["mariadb", "postgresql"])
def database(request):
    server = request.getfixturevalue(request.param)
    server.load("plans", pd.read_csv(io.StringIO(PLANS)))
    return server


@pytest.fixture
def typed(database):
    """The connection's form, filled in."""
    names = ("engine", "host", "port", "database", "user", "password", "tls")
    return {name: getattr(database.address, name) for name in names} | {"time_limit": 5}


@pytest.fixture
def connection(client, typed):
    assert client.post("/connections/new/", typed).status_code == 200
    return Connection.objects.get()


@pytest.fixture
def use(client, connection, work, monkeypatch):
    # These tests ask for the same work again sooner than a person could.
    monkeypatch.setattr("trees.models.job.DOUBLE_CLICK", timedelta(0))

    def use(**choice):
        client.post(
            f"/connections/{connection.pk}/use/",
            choice if "query" in choice else {"table": "plans", **choice},
        )
        work()
        return Dataset.objects.first()

    return use


@pytest.fixture
def grow(user, work):
    def grow(dataset):
        run = Run.objects.start(dataset, user, Settings(target="left", rate=0.5))
        work()
        return Run.objects.get(pk=run.pk)

    return grow


def test_testing_a_connection_saves_nothing(client, typed):
    answer = client.post("/connections/new/", {**typed, "test": ""}).json()

    assert answer["message"].startswith("Connected.")
    assert not Connection.objects.exists()


def test_a_wrong_password_is_named_but_not_repeated(client, typed):
    response = client.post("/connections/new/", {**typed, "password": "not-this-one", "test": ""})

    assert "password" in response.json()["errors"]["__all__"][0]
    assert "not-this-one" not in response.text


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"host": ""}, "host"),
        ({"host": "127.0.0.1:3306"}, "host"),
        ({"host": "mysql://me:secret@127.0.0.1/survey"}, "host"),
        ({"port": 70_000}, "port"),
        ({"database": ""}, "database"),
        ({"engine": "spark", "master": ""}, "master"),
        ({"engine": "spark", "master": "mysql://127.0.0.1/survey"}, "master"),
    ],
)
def test_a_faulty_address_is_marked_at_its_field(client, change, field):
    values = {"engine": "mysql", "host": "127.0.0.1", "database": "survey", "tls": "prefer", "time_limit": 5}

    assert list(client.post("/connections/new/", values | change).json()["errors"]) == [field]


def test_the_password_is_in_no_page_and_not_in_our_database(client, admin_client, connection, use, grow):
    run = grow(use(in_place="on"))
    own = connection.get_absolute_url()
    urls = ["/connections/", own, f"{own}edit/", f"{own}delete/", run.dataset.get_absolute_url()]
    pages = [client.get(url) for url in [*urls, f"/runs/{run.pk}/", f"/runs/{run.pk}/result.json"]]
    pages += [admin_client.get(f"/admin/trees/connection/{end}") for end in ("", f"{connection.pk}/change/")]

    for page in pages:
        assert page.status_code == 200
        assert "s3cret" not in page.text
        assert connection.encrypted_password not in page.text
    assert "s3cret" not in all_that_is_stored()


def test_the_password_is_not_on_a_debug_page(client, typed, settings, monkeypatch, caplog):
    def broken(address, **kwargs):
        password = address.password
        raise RuntimeError(len(password))

    settings.DEBUG, client.raise_request_exception = True, False
    monkeypatch.setattr("trees.sources.sql.connect.open_session", broken)
    page = client.post("/connections/new/", {**typed, "test": ""}, headers={"Accept": "text/html"})

    assert "RuntimeError" in page.text
    assert PASSWORD not in page.text + caplog.text


def test_a_stored_password_goes_to_no_other_destination(client, connection, typed):
    url, untyped = f"/connections/{connection.pk}/edit/", {**typed, "password": ""}
    for change in ({"host": "localhost"}, {"port": free_port()}, {"user": "other"}, {"tls": "disable"}):
        assert list(client.post(url, untyped | change).json()["errors"]) == ["password"]

    client.post(url, {**untyped, "name": "Renamed"})

    assert Connection.objects.get().name == "Renamed"
    assert "plans" in Connection.objects.get().look()["tables"]


def test_a_changed_secret_key_asks_for_the_password_again(client, user, connection, typed, settings):
    settings.SECRET_KEY = "another"
    client.force_login(user)
    assert "secret key has changed" in client.get(connection.get_absolute_url()).text

    client.post(f"/connections/{connection.pk}/edit/", typed)

    assert "?table=plans" in client.get(connection.get_absolute_url()).text


def test_a_user_without_the_permission_can_neither_create_nor_edit(client, user, connection, typed):
    assert "Connect a database" in client.get("/").text
    user.user_permissions.clear()

    for url in ("/connections/new/", f"/connections/{connection.pk}/edit/"):
        assert (client.get(url).status_code, client.post(url, typed).status_code) == (403, 403)
    assert "Connect a database" not in client.get("/").text + client.get("/connections/").text


def test_browsing_previews_a_table_or_a_query(client, connection):
    url = connection.get_absolute_url()
    table = client.get(url, {"table": "plans"}).context["answer"]
    query = client.post(url, {"query": "SELECT COUNT(*) AS n, '<b>' AS mark FROM plans"})

    assert (table["columns"], table["head"][0]) == (["plan", "score", "left"], ["basic", "1", "no"])
    assert query.context["answer"]["head"] == [["600", "<b>"]]
    assert "<b>" not in query.text


def test_a_statement_that_writes_is_refused_and_kept_for_editing(client, connection, database):
    page = client.post(connection.get_absolute_url(), {"query": "DELETE FROM plans"})

    assert "SELECT" in page.context["answer"]["error"]
    assert "DELETE FROM plans</textarea>" in page.text
    assert database.execute("SELECT COUNT(*) FROM plans") == [(600,)]


def test_a_snapshot_keeps_its_rows_until_it_is_taken_again(client, database, use, grow, work):
    snapshot, live = use(), use(in_place="on")
    database.execute("DELETE FROM plans WHERE score = 99")

    def rows(dataset):
        return grow(dataset).result_dict()["rows"]

    assert (rows(snapshot), rows(live)) == (600, 400)
    for dataset in (snapshot, live):
        client.post(f"/datasets/{dataset.pk}/read/")
    work()
    assert [dataset.n_rows for dataset in Dataset.objects.all()] == [400, 400]
    assert rows(snapshot) == 400


def test_in_place_no_rows_are_kept_to_try_expressions_on_until_that_is_asked_for(client, use, work):
    url = use(in_place="on").get_absolute_url()

    def tried(text):
        return client.post(f"{url}builder/", {"text": text}).json()["html"]

    client.post(f"{url}new-column/", {"name": "high", "formula": "IF(score > 1, 'yes', 'no')"})
    client.post(f"{url}new-column/", {"name": "twice", "formula": "score * 2"})
    assert "<mark>plam</mark>" in tried("plam = 'plus'")
    assert "only a run counts them" in tried("high = 'yes'")
    assert "Only a run finds its values" in client.get(url).text
    for page in ("columns/3/", "columns/4/", "runs/new/?target=high", "builder/", "builder/?column=high"):
        assert client.get(url + page).status_code == 200
    form = {"target": "left", "predictors": ["plan", "high", "twice"], "where": "high = 'yes'"}
    client.post(f"{url}runs/new/", form)
    work()
    assert Run.objects.get().result().rows == 400

    client.post(f"{url}rows/keep/")
    work()
    assert ">400 of 600 rows<" in tried("high = 'yes'")


def test_a_dropped_table_fails_a_run_in_place_and_loses_no_snapshot(client, database, use, grow, work):
    snapshot, live = use(), use(in_place="on")
    database.execute("DROP TABLE plans")
    client.post(f"/datasets/{snapshot.pk}/read/")
    work()

    assert "plans" in grow(live).error
    assert "the earlier snapshot is kept" in client.get(snapshot.get_absolute_url()).text
    assert grow(snapshot).is_done
    assert "The data could not be read" in client.get(use().get_absolute_url()).text


def test_forms_work_in_place_without_the_database(client, connection, use):
    dataset = use(in_place="on")
    client.post(f"/connections/{connection.pk}/delete/")
    url = dataset.get_absolute_url()

    client.post(f"{url}columns/1/", {"level": "nominal", "missing": "99"})
    form = client.get(f"{url}runs/new/", {"target": "score"}).context["form"]

    assert form.chosen.classes == ("1", "2")
    assert "600 rows" in client.get(url).text
    assert dataset.load().n_rows == 0


def test_a_run_in_place_is_checked_against_the_preview(client, database, use, work):
    database.load(
        "wide", pd.DataFrame({"id": [f"c{i}" for i in range(600)], "x": range(600), "y": ["a", "b"] * 300})
    )
    dataset = use(table="wide", in_place="on")
    dataset.correct({"x": {"level": "ordinal"}})
    url, values = f"{dataset.get_absolute_url()}runs/new/", {"target": "y", "predictors": ["id", "x"]}

    assert list(client.post(url, values | {"rate": "0.01"}).context["form"].errors) == ["rate"]
    client.post(url, values | {"focus": "b"})
    work()
    assert Run.objects.get().is_done


def test_deleting_a_connection_keeps_snapshots_and_stops_work_in_place(client, connection, use, grow):
    snapshot, live = use(), use(in_place="on")
    url = f"/connections/{connection.pk}/delete/"
    assert live.get_absolute_url() in client.get(url).text

    client.post(url)

    assert grow(snapshot).is_done
    assert "connection has been deleted" in grow(live).error


def test_cancelling_a_run_stops_its_query(client, connection, database, use, grow, monkeypatch):
    sleep, running = {
        "mysql": ("SLEEP(60) = 0", "information_schema.processlist WHERE info"),
        "postgresql": ("pg_sleep(60) IS NOT NULL", "pg_stat_activity WHERE state = 'active' AND query"),
    }[connection.engine]
    dataset = use(in_place="on")
    Dataset.objects.update(table="", query=f"SELECT * FROM plans WHERE {sleep}")
    report, seen = Job.report, []

    def n_sleeping():
        return database.execute(f"SELECT COUNT(*) FROM {running} LIKE CONCAT('%(6', '0)%')")[0][0]

    def cancel_once_the_query_runs(job, stage, share):
        if n_sleeping():
            seen.append(client.post(f"/runs/{job.pk}/cancel/"))
        report(job, stage, share)

    monkeypatch.setattr(Job, "report", cancel_once_the_query_runs)

    assert grow(dataset).status == "cancelled"
    assert seen
    assert any(time.sleep(0.1) or not n_sleeping() for _ in range(100))


def test_spark_is_left_to_the_worker_and_its_token_is_encrypted(client):
    master = f"sc://127.0.0.1:{free_port()}"
    values = {"engine": "spark", "master": f"{master}/;token=s3cret", "tls": "prefer", "time_limit": 5}
    url = client.post("/connections/new/", values).json()["url"]

    pages = [client.get(url, follow=True) for _ in range(2)]

    assert all("Asking Spark" in page.text for page in pages)
    assert Lookup.objects.get().status == "queued"
    assert (Connection.objects.get().master, Connection.objects.get().name) == (master, master)
    assert "s3cret" not in all_that_is_stored()


def test_a_spark_folder_is_previewed_by_the_worker(client, spark, work):
    folder = spark.load("plans", pd.read_csv(io.StringIO(PLANS)))
    values = {"engine": "spark", "master": spark.url, "tls": "prefer", "time_limit": 5}
    url = client.get(client.post("/connections/new/", values).json()["url"], {"table": folder}).url
    work()

    assert client.get(url).context["answer"]["columns"] == ["plan", "score", "left"]


def test_in_place_a_split_is_previewed_and_made_until_the_rows_change(client, database, use, user, work):
    rows = pd.read_csv(io.StringIO(PLANS))
    settings = Settings(target="left", columns={"score": {"level": "scale"}})
    url = f"/runs/{Run.objects.start(use(in_place='on'), user, settings).pk}/nodes/0/edit/"
    work()

    def previewed(**asked):
        client.post(url, asked | {"preview": ""})
        work()
        return client.post(url, asked | {"preview": ""}).json()

    asked = {"action": "regroup", "predictor": 1, "cuts": "33.5", "below": "keep"}
    shares = [(rows["score"] <= 33.5).mean(), (rows["score"] > 33.5).mean()]
    assert [group["share"] for group in previewed(**asked)["groups"]] == pytest.approx(shares)
    client.post(url, asked)
    work()
    children = Run.objects.first().result().tree.root.children
    assert [child.summary.n / len(rows) for child in children] == pytest.approx(shares)

    database.load("plans", rows[:-7])
    assert "have changed" in previewed(action="split", predictor=0)["error"]
