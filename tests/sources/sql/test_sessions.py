"""Sessions with real servers."""

import json
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from chaidweb import InputError, analyze
from chaidweb.cli import main
from tests.servers import DATABASES, free_port
from trees.sources.frames import read_frame
from trees.sources.inspection import head
from trees.sources.sql.connect import open_session
from trees.sources.sql.snapshot import preview, take_snapshot

NAME = 'it\'s "a" `b` \\ 5%s ${x}'
TEXTS = ["a", "á", "b ", "it's", "\\", "100%s", "${x}", "😀", "x'); --"]
SLOW = {
    "mysql": "SELECT 1 FROM (SELECT 1 UNION SELECT 2) t WHERE BENCHMARK(1000000000000, RAND())",
    "postgresql": "SELECT pg_sleep(600)",
    "spark": "SELECT MAX(xxhash64(id)) FROM range(1000000000000)",
}


@pytest.fixture(params=[*DATABASES, "spark"])
def any_server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=DATABASES)
def database(request):
    return request.getfixturevalue(request.param)


def rows(session, sql, seed=None):
    return [tuple(row) for batch in session.batches(sql, seed=seed) for row in batch]


def shown(server, table=None, query=None):
    with open_session(server.address) as session:
        return preview(session, session.relation(table, query), 10)[1]


def test_a_snapshot_is_the_table_that_the_frame_gives(any_server):
    random, n = np.random.default_rng(0), 6_000
    frame = pd.DataFrame(
        {
            NAME: random.choice([*TEXTS, None], n),
            "single": (random.normal(size=n) * 10.0 ** random.integers(-6, 7, n)).astype(np.float32),
            "double": np.where(random.random(n) < 0.1, np.nan, random.normal(size=n)),
            "flag": random.random(n) < 0.5,
            "code": 2**60 + random.integers(0, 3, n),
            "moment": pd.to_datetime(random.integers(-(10**15), 10**15, n), unit="us"),
        }
    )
    table = any_server.load("mixed", frame)
    with open_session(any_server.address) as session:
        copy = take_snapshot(session, session.relation(table, None))

    expected = read_frame(frame.assign(single=frame["single"].astype(str).astype(float)))
    assert list(copy.columns) == list(frame)
    assert sorted(head(copy, n)) == sorted(head(expected, n))


def test_literals_match_just_their_own_values_and_draws_repeat(any_server):
    numbers = [0.1, -1e-300, 1 / 3, 1e22, 0.0, 5.0, -7.25, 2.0**60, 1e-7]
    table = any_server.load("literals", pd.DataFrame({NAME: TEXTS * 500, "x": numbers * 500}))
    with open_session(any_server.address) as session:
        relation, dialect = session.relation(table, None), session.dialect
        text, x = (column.sql for column in relation.columns)
        tests = [f"{text} = {dialect.text(each)}" for each in [*TEXTS, "A", "b", "a\0"]]
        tests += [f"{x} = {dialect.number(each)}" for each in numbers]
        counts = ", ".join(f"SUM({dialect.bigint(f'CASE WHEN {test} THEN 1 ELSE 0 END')})" for test in tests)
        assert rows(session, f"SELECT {counts} FROM {relation.sql}") == [(500,) * 9 + (0,) * 3 + (500,) * 9]

        def draw(seed):
            sql = f"SELECT {dialect.random(seed)}, {dialect.hashed(seed, [text, x])} FROM {relation.sql}"
            return np.array(rows(session, sql, seed))

        first = draw(1)
        assert (first == draw(1)).all()
        assert (first != draw(2)).all()
    assert ((first >= 0) & (first < 1)).all()
    assert first[:, 0].mean() == pytest.approx(0.5, abs=0.02)
    assert len(set(first[:, 1])) == len(TEXTS)


def n_running(server):
    if server.address.engine == "spark":
        return len(server.session.sparkContext.statusTracker().getActiveJobsIds())
    if server.address.engine == "mysql":
        return sum(row[7] == SLOW["mysql"] for row in server.execute("SHOW FULL PROCESSLIST"))
    return len(server.execute("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'"))


def test_cancelling_stops_the_query_on_the_server(any_server):
    def heartbeat():
        if n_running(any_server):
            raise KeyboardInterrupt

    with open_session(any_server.address, heartbeat=heartbeat) as session:
        with pytest.raises(KeyboardInterrupt):
            rows(session, SLOW[any_server.address.engine])
        deadline = time.monotonic() + 10
        while n_running(any_server):
            assert time.monotonic() < deadline


def test_a_query_is_stopped_at_the_time_limit(any_server):
    with (
        open_session(any_server.address, time_limit=0.3) as session,
        pytest.raises(InputError, match=r"time limit of 0\.3 seconds"),
    ):
        rows(session, SLOW[any_server.address.engine])


def test_a_missing_table_is_named(any_server):
    with pytest.raises(InputError, match="“absent” does not exist"):
        shown(any_server, "absent")
    with pytest.raises(InputError, match="absent"):
        shown(any_server, query="SELECT * FROM absent")


def test_a_session_keeps_its_view_after_an_abandoned_query_and_an_error(database):
    database.load("moving", pd.DataFrame({"x": range(20_000)}))
    with open_session(database.address) as session:
        database.execute("DELETE FROM moving WHERE x >= 10")
        endless = session.batches("SELECT a.x FROM moving a, moving b")
        next(endless)
        with pytest.raises(InputError, match=r"(?i)read.only"):
            rows(session, "DELETE FROM moving")
        assert rows(session, "SELECT COUNT(*) FROM moving") == [(20_000,)]


def test_a_failure_to_connect_names_its_cause(database):
    for change, cause in [
        ({"password": "hunter2"}, "password is wrong"),
        ({"database": "absent"}, "“absent” does not exist"),
        ({"port": free_port()}, "Cannot reach"),
        ({"tls": "verify"}, "SSL|TLS|certificate"),
    ]:
        with (
            pytest.raises(InputError, match=cause) as caught,
            open_session(replace(database.address, **change)),
        ):
            pass
        assert "hunter2" not in str(caught.value)


def test_a_sign_in_that_needs_a_plugin_names_the_cause(mysql, mariadb):
    mysql.execute("CREATE USER old")
    mysql.execute("UPDATE mysql.user SET plugin = 'mysql_native_password' WHERE user = 'old'")
    mysql.execute("FLUSH PRIVILEGES")
    mariadb.execute("INSTALL SONAME 'auth_ed25519'")
    mariadb.execute("CREATE USER old IDENTIFIED VIA ed25519 USING PASSWORD('other')")

    for server, cause in [
        (mysql, "refused the sign-in"),
        (mariadb, "pip install pynacl|refused the sign-in"),
    ]:
        with pytest.raises(InputError, match=cause), open_session(replace(server.address, user="old")):
            pass


@pytest.mark.parametrize("engine", ["mariadb", "mysql"])
def test_mysql_types_are_read_as_files_would_be(request, engine):
    cases = [
        ("FLOAT", "1234.5677", "1234.5677"),
        ("DATE", "'0000-00-00'", ""),
        ("DATE", "'1969-12-31'", "1969-12-31"),
        ("DATETIME", "'2020-00-01'", ""),
        ("BIT(1)", "1", "True"),
        ("BIT(8)", "200", "200"),
        ("BIT(64)", f"{2**64 - 1}", f"{2**64 - 1}"),
        ("DECIMAL(20)", f"{2**53 + 1}", f"{2**53 + 1}"),
        ("JSON", """'["é"]'""", '["é"]'),
        ("BOOLEAN", "0", "False"),
        ("TINYINT(1)", "5", "5"),
        ("ENUM('x', 'é')", "'é'", "é"),
        ("TIME", "'12:30'", "12:30:00"),
        ("CHAR(5) CHARSET latin1", "'é'", "é"),
        ("TEXT", r"'a\0b'", "a\0b"),
    ]
    assert_types(request.getfixturevalue(engine), cases, "BLOB")


@pytest.mark.parametrize(
    ("engine", "kind", "value"),
    [
        ("mariadb", "POINT", "POINT(1, 2)"),
        ("mysql", "GEOMETRY", "POINT(1, 2)"),
        ("mysql", "VECTOR(2)", "STRING_TO_VECTOR('[1, 2]')"),
    ],
)
def test_a_column_of_shapes_or_vectors_is_left_out_with_a_note(request, engine, kind, value):
    server = request.getfixturevalue(engine)
    server.load("places", pd.DataFrame({"x": ["a", "b"] * 200, "y": ["no", "yes"] * 200}))
    server.execute(f"ALTER TABLE places ADD place {kind}")
    server.execute(f"UPDATE places SET place = {value}")

    result = analyze(server.url, table="places", target="y", holdout=0.3).to_dict()

    assert result["full"]["order"] == ["x"]
    assert "“place”" in json.dumps(result, ensure_ascii=False)


@pytest.mark.parametrize("engine", ["mariadb", "mysql"])
def test_an_invisible_key_picks_the_test_rows_that_a_visible_one_does(request, engine):
    server = request.getfixturevalue(engine)
    frame = pd.DataFrame(
        {"id": range(2000), "x": ["a", "b"] * 1000, "y": ["n", "y"] * 800 + ["y", "n"] * 200}
    )
    table = server.load("hidden", frame, {"id": "INT PRIMARY KEY"})
    settings = {"target": "y", "predictors": ["x"], "holdout": 0.3}
    visible = analyze(server.url, settings, table=table).to_dict()["full"]
    server.execute("ALTER TABLE hidden MODIFY id INT NOT NULL DEFAULT 0 INVISIBLE")

    hidden = analyze(server.url, settings, table=table, rate=0.5).to_dict()["full"]

    assert hidden["tree"] == visible["tree"]
    assert hidden["tree"]["n"] == pytest.approx(1400, abs=70)


def test_postgresql_types_are_read_as_files_would_be(postgresql):
    postgresql.execute("CREATE EXTENSION citext")
    cases = [
        ("real", "0.1", "0.1"),
        ("float8", "'NaN'", ""),
        ("numeric", "'-Infinity'", ""),
        ("numeric", "1.10", "1.1"),
        ("numeric(20)", f"{2**53 + 1}", f"{2**53 + 1}"),
        ("numeric(20)", "'NaN'", ""),
        ("date", "'infinity'", ""),
        ("timestamptz", "'2020-01-01 21:30+09'", "2020-01-01 12:30:00"),
        ("char(5)", "'é'", "é"),
        ("citext", "'Ab'", "Ab"),
        ("int[]", "'{1,2}'", "{1,2}"),
        ("interval", "'1 hour'", "3600"),
    ]
    assert_types(postgresql, cases, "bytea")


def test_spark_keeps_every_digit_of_a_long_decimal_code(spark):
    assert shown(spark, query=f"SELECT CAST({2**53 + 1} AS DECIMAL(20))") == [[f"{2**53 + 1}"]]


def assert_types(server, cases, binary):
    types, literals, expected = zip(*cases, strict=True)
    server.execute(
        f"CREATE TABLE kinds (b {binary}, {', '.join(f'c{i} {each}' for i, each in enumerate(types))})"
    )
    insert = "INSERT IGNORE" if server.scheme == "mysql" else "INSERT"  # which lets zero dates in
    server.execute(f"{insert} INTO kinds VALUES ('a', {', '.join(literals)})")
    assert shown(server, "kinds") == shown(server, query="SELECT * FROM kinds;") == [list(expected)]


def test_postgresql_finds_other_schemas_and_ignores_their_collations(postgresql):
    postgresql.execute(
        "CREATE SCHEMA other; "
        "CREATE COLLATION other.loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false); "
        "CREATE TABLE other.words (id int PRIMARY KEY, word text COLLATE other.loose); "
        "INSERT INTO other.words VALUES (1, 'a'), (2, 'á')"
    )
    with open_session(postgresql.address) as session:
        relation = session.relation("other.words", None)
        assert "other.words" in session.tables()
        counts = f"COUNT(DISTINCT {relation.columns[1].sql}), MAX({relation.key[0]})"
        assert rows(session, f"SELECT {counts} FROM {relation.sql}") == [(2, 2)]
    assert shown(postgresql, query="SELECT 1 AS a, 2 AS a") == [["1", "2"]]


@pytest.mark.parametrize("engine", ["mariadb", "mysql"])
def test_a_mysql_table_without_snapshots_is_pointed_out(request, engine):
    server = request.getfixturevalue(engine)
    server.execute("CREATE TABLE old (x INT) ENGINE = MyISAM")
    with open_session(server.address) as session:
        assert "MyISAM" in session.relation("old", None).notes[0]


def test_the_command_line_takes_the_password_from_the_environment(database, monkeypatch, capsys):
    frame = pd.DataFrame({"x": ["a", "b"] * 200, "y": ["no", "yes"] * 200})
    table = database.load("pairs", frame)
    monkeypatch.setenv("CHAIDWEB_SOURCE_PASSWORD", database.address.password)

    assert (
        main(["analyze", str(database.address), "--table", table, "--snapshot", "--target", "y", "--json"])
        == 0
    )

    expected = analyze(frame, target="y").to_dict()["full"]["tree"]
    assert json.loads(capsys.readouterr().out)["full"]["tree"] == expected
