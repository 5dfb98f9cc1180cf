"""An SQLite file as a source."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from chaidweb import InputError, analyze
from chaidweb.cli import main
from trees.sources.opening import open_source
from trees.sources.sql.address import Address
from trees.sources.sql.connect import open_session
from trees.sources.sql.session import fetch

PAIRS = pd.DataFrame({"x": ["a", "b"] * 2000, "y": ["no", "yes"] * 2000})


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "it's a #1?.db"
    with closing(sqlite3.connect(path)) as connection:
        PAIRS.to_sql("pairs", connection, index=False)
    return path


def run(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def test_a_file_with_one_table_needs_no_name_and_is_left_as_it_was(path, capsys):
    before = path.read_bytes()

    assert main(["analyze", str(path), "--target", "y", "--rate", "0.1", "--holdout", "0.2"]) == 0
    with open_session(Address.of_file(path)) as session, pytest.raises(InputError, match="readonly"):
        fetch(session, "DELETE FROM pairs")

    assert "yes" in capsys.readouterr().out
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


@pytest.mark.parametrize(
    "query", ["DELETE FROM pairs", "ATTACH 'other.db' AS other", "PRAGMA query_only = OFF"]
)
def test_a_query_must_be_a_select(path, query):
    with pytest.raises(InputError, match="SELECT"):
        analyze(path, query=query, target="y")


def test_a_choice_of_tables_and_a_damaged_file_are_clear_errors(path):
    run(path, "CREATE TABLE other (x)")
    with pytest.raises(InputError, match="“other”, “pairs”"):
        analyze(path, target="y")
    with pytest.raises(InputError, match="no rows"):
        analyze(path, table="other", target="x")

    path.write_bytes(path.read_bytes()[:9000])
    with pytest.raises(InputError, match=r"SQLite says: .*malformed"):
        analyze(path, table="pairs", target="y")


def test_a_column_is_read_by_what_it_holds_however_late_that_shows(path):
    run(
        path,
        "CREATE TABLE mixed AS SELECT rowid % 2 AS stray, rowid % 2 AS blank, rowid % 2 AS huge, "
        "X'00' AS data FROM pairs; "
        "UPDATE mixed SET stray = 'maybe', blank = '', huge = 9e999 WHERE rowid = 4000",
    )

    with open_source(path, table="mixed") as source:
        fields, notes = source.fields(), source.notes

    found = {name: (field.kind, tuple(field.labels), field.n_missing) for name, field in fields.items()}
    assert found == {
        "stray": ("text", ("0", "1", "maybe"), 0),
        "blank": ("number", ("0", "1"), 1),
        "huge": ("number", ("0", "1"), 1),
    }
    assert "“data”" in notes[0]


@pytest.mark.parametrize(
    "script",
    [
        "CREATE VIEW t AS SELECT * FROM pairs",
        "CREATE TABLE t (k TEXT PRIMARY KEY, x, y) WITHOUT ROWID; INSERT INTO t SELECT rowid, * FROM pairs",
        "CREATE TABLE t AS SELECT 1 AS rowid, 1 AS _rowid_, * FROM pairs",
    ],
)
def test_random_rows_are_found_where_there_are_no_row_numbers_or_their_names_are_taken(path, script):
    run(path, script)

    with open_source(path, table="t") as source:
        glimpse = source.glimpse(400, ["y"], np.random.default_rng(0))

    assert (glimpse.n_rows, glimpse.table.n_rows) == (4000, pytest.approx(400, abs=70))


def test_a_run_sees_one_state_of_a_file_that_is_being_written(path):
    run(path, "PRAGMA journal_mode = WAL")

    with open_session(Address.of_file(path)) as session:
        run(path, "DELETE FROM pairs")
        assert fetch(session, "SELECT COUNT(*) FROM pairs") == [(4000,)]
