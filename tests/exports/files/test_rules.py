"""The exported SQL and PMML give each row the node and the prediction that scoring gives it."""

import json
import sqlite3
from functools import cache

import numpy as np
import pandas as pd
import pytest

from chaidweb import InputError, analyze
from tests.servers import MissingProgramError, find_program
from trees.exports.files.pmml import pmml
from trees.exports.files.sql_rules import sql_rules

ODD = 'O\'Brien "a\\b" `<b>` =1+1 이름'
CLASSES = ["=1+1", "O'Brien", "a\\b", "<b>", "서울"]
DAY = pd.Timestamp("2024-01-01")
# By column: the values to train on, and others to score as well.
VALUES = {
    ODD: (
        [*CLASSES, "${x}", "Male", "male ", "MALE", "cafe", "café", "École", "Aa", "aa", "refused", None],
        ["never seen", " mALE", "CAFÉ", "cafe\u0301", "école", "AA", "", "  ", "o'brien", "REFUSED"],
    ),
    "amount": ([*(np.arange(40) * 1.1 - 9).tolist(), -99.0, None], [-1e300, 1e300, 0.0]),
    "single": ([*(np.arange(1, 41) / 10).tolist(), None], [0.05, 7.7]),
    "grade": ([1, 2, 4, 5, 7, 9, None], [0, 3, 6, 8, 12]),
    "code": ([0.1, 0.7, 3.0, 4.0], [2.0, None]),
    "day": ([*(DAY + pd.to_timedelta(np.arange(40), "D")), None], [DAY - pd.Timedelta(days=900)]),
    "moment": ([*(DAY + pd.to_timedelta(np.arange(40) * 4321, "s"))], [None]),
    "flag": ([True, False, None], []),
}
TYPES = {"amount": float, "single": "float32", "grade": "Int64", "code": "float32", "flag": "boolean"}
TYPES |= {"day": "datetime64[us]", "moment": "datetime64[us]"}
COLUMNS = {
    ODD: {"missing": ["refused"]},
    "amount": {"missing": [-99]},
    "grade": {"missing": [9]},
    "code": {"level": "nominal"},
}


def rows(n, *, new):
    random = np.random.default_rng(new)
    pools = {name: known + others * new for name, (known, others) in VALUES.items()}
    picks = {name: random.integers(len(pool), size=n) for name, pool in pools.items()}
    frame = pd.DataFrame({name: [pools[name][i] for i in picks[name]] for name in pools}).astype(TYPES)
    return frame, {name: pick // (1 + len(pools[name]) // 20 * 2) for name, pick in picks.items()}


@cache
def cases():
    """A tree on each column alone, so that every kind of split is made, and two deep ones on them all."""
    frame, effects = rows(4000, new=False)
    results = [
        analyze(
            frame[[name]].assign(y=np.array(CLASSES)[effect % 5], other=np.arange(4000) % 2),
            target="y",
            columns={key: value for key, value in COLUMNS.items() if key == name},
            max_depth=1,
        )
        for name, effect in effects.items()
    ]
    assert [result.tree.order for result in results] == [(name,) for name in VALUES]
    total = sum(effect % 2 for effect in effects.values())
    doubles = frame.astype({"single": str}).astype({"single": float})
    results.append(analyze(doubles[["single"]].assign(y=effects["single"] % 2), target="y", max_depth=1))
    results.append(analyze(frame.assign(y=np.array(CLASSES)[total % 5]), target="y", columns=COLUMNS))
    results.append(
        analyze(frame.assign(y=total / 7), target="y", columns=COLUMNS | {"y": {"level": "scale"}})
    )
    for result in results[-2:]:
        results.append(
            result.named(dict(zip((leaf.id for leaf in result.tree.leaves), CLASSES, strict=False)))
        )
    results.append(analyze(frame.assign(y=total > 3), target="y", max_depth=0))
    new = rows(600, new=True)[0].assign(id=range(600))
    return new, [(result, result.predict(new)) for result in results]


def assert_same(found, expected):
    found = pd.DataFrame(found, columns=expected.columns)
    assert found["node_id"].astype(int).tolist() == expected["node_id"].tolist()
    if expected["prediction"].dtype != float:
        assert found["prediction"].tolist() == expected["prediction"].astype(str).tolist()
    if "segment_name" in expected:
        assert found["segment_name"].fillna("").tolist() == expected["segment_name"].tolist()
    numbers = expected.select_dtypes(float)
    np.testing.assert_allclose(found[numbers.columns].to_numpy(float), numbers, rtol=1e-14)


def check(execute, dialect, table):
    new, scored = cases()
    for result, expected in scored:
        found = sorted(execute(sql_rules(result, dialect, table)), key=lambda row: row[new.shape[1] - 1])
        assert_same([row[new.shape[1] :] for row in found], expected)


def test_sqlite_agrees_with_scoring():
    connection = sqlite3.connect(":memory:")
    cases()[0].to_sql("new rows", connection, index=False)

    check(lambda sql: connection.execute(sql).fetchall(), "sqlite", "main.new rows")
    connection.close()


@pytest.mark.parametrize(("server", "dialect"), [("mariadb", "mysql"), ("postgresql", "postgresql")])
def test_a_database_agrees_with_scoring(request, server, dialect):
    server = request.getfixturevalue(server)

    check(server.execute, dialect, server.load("new rows", cases()[0], {"day": "DATE"}))


def test_spark_agrees_with_scoring(spark):
    folder = spark.load("new_rows", cases()[0], {"day": "DATE"})
    spark.session.read.parquet(folder).createOrReplaceTempView("new_rows")

    check(spark.execute, "spark", "new_rows")


def test_an_independent_evaluator_of_the_pmml_agrees_with_scoring():
    try:
        find_program("java")
    except MissingProgramError as error:
        pytest.skip(str(error))
    from pypmml import Model

    new, scored = cases()
    days = {name: (new[name] - pd.Timestamp(0)) / pd.Timedelta(days=1) for name in ("day", "moment")}
    given = new.assign(**days, flag=new["flag"].astype("string")).astype(object)
    given = given.where(given.notna(), None)
    try:
        for result, expected in scored:
            model = Model.fromString(pmml(result).decode())
            assert list(model.outputNames) == list(expected.columns)
            batch = {"columns": list(given), "data": given.to_numpy().tolist()}
            assert_same(json.loads(model.predict(json.dumps(batch)))["data"], expected)
    finally:
        Model.close()


@pytest.mark.parametrize(
    ("dialect", "table", "message"), [("oracle", "t", "oracle"), ("mysql", "a.", "table")]
)
def test_an_unknown_dialect_or_an_empty_name_is_refused(dialect, table, message):
    with pytest.raises(InputError, match=message):
        sql_rules(cases()[1][0][0], dialect, table)
