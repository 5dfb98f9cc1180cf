"""The exported SQL and PMML give each row the node and the prediction that scoring gives it."""

import json
import sqlite3
from functools import cache

import numpy as np
import pandas as pd
import pytest

from chaidweb import InputError, analyze
from tests.results import alone, build
from tests.servers import DATABASES, MissingProgramError, find_program
from trees.base.settings import MAX_DEPTH
from trees.base.variable import MISSING, Variable
from trees.exports.pmml.model import pmml
from trees.exports.sql.dialects import DIALECTS
from trees.exports.sql.names import column_names
from trees.exports.sql.rules import sql_rules

ODD = 'O\'Brien "a\\b" `<b>` =1+1 이름'
CLASSES = ["=1+1", "O'Brien", "a\\b", "<b>", "서울"]
DAY = pd.Timestamp("2024-01-01")
# By column: the values to train on, and others to score as well.
VALUES = {
    ODD: (
        [*CLASSES, "${x}", "Male", "male ", "MALE", "cafe", "café", "École", "Aa", "aa", "refused", None],
        ["never seen", " mALE", "CAFÉ", "cafe\u0301", "école", "AA", "", "  ", "o'brien", "REFUSED"],
    ),
    "street": (
        ["Straße", "GRÖSSE", "Maße", "Masse", "Kasse", "MASSSTAB", "other"],
        ["STRASSE", "strasse", "Größe", "MASSE", "maße", "Kaße", "Maßstab"],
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
            screen_predictors=False,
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


def loaded(request, engine, name, frame, types=None):
    """Makes a table, and gives the engine's dialect and a function that runs SQL there."""
    if engine == "sqlite":
        connection = sqlite3.connect(":memory:")
        request.addfinalizer(connection.close)
        frame.to_sql(name, connection, index=False)
        return engine, lambda sql: connection.execute(sql).fetchall()
    server = request.getfixturevalue(engine)
    table = server.load(name, frame, types)
    if engine == "spark":
        server.session.read.parquet(table).createOrReplaceTempView(name)
    return server.address.engine, server.execute


def check(execute, dialect, table, new, scored):
    """The last of `new`'s columns numbers its rows."""
    for result, expected in scored:
        found = sorted(execute(sql_rules(result, dialect, table)), key=lambda row: row[new.shape[1] - 1])
        assert_same([row[new.shape[1] :] for row in found], expected)


@pytest.mark.parametrize("engine", ["sqlite", *DATABASES, "spark"])
def test_the_sql_agrees_with_scoring(request, engine):
    table = "new_rows" if engine == "spark" else "new rows"
    dialect, execute = loaded(request, engine, table, cases()[0], {"day": "DATE"})

    check(execute, dialect, f"main.{table}" if engine == "sqlite" else table, *cases())


def by_pypmml():
    from pypmml import Model

    def evaluate(document, given):
        model = Model.fromString(document.decode())
        batch = {"columns": list(given), "data": given.to_numpy().tolist()}
        return list(model.outputNames), json.loads(model.predict(json.dumps(batch)))["data"]

    return evaluate, Model.close


def by_jpmml():
    pytest.importorskip("jpmml_evaluator")
    from jpmml_evaluator import make_evaluator
    from jpmml_evaluator.py4j import Py4JBackend

    def evaluate(document, given):
        evaluator = make_evaluator(document, backend="py4j")
        found, errors = evaluator.evaluateAll(given, error_col=None)
        assert errors is None, errors.dropna().iloc[0]
        names = [field.getName() for field in evaluator.getOutputFields()]
        return names, found[names]

    return evaluate, Py4JBackend.destroyGateway


@pytest.fixture(scope="module", params=[by_pypmml, by_jpmml])
def evaluate(request):
    """From a PMML document and a frame, the names of the outputs and their rows."""
    try:
        find_program("java")
    except MissingProgramError as error:
        pytest.skip(str(error))
    evaluate, close = request.param()
    yield lambda document, given: evaluate(document, given.astype(object).where(given.notna(), None))
    close()


def as_pmml_takes(new):
    days = {name: (new[name] - pd.Timestamp(0)) / pd.Timedelta(days=1) for name in ("day", "moment")}
    return new.assign(**days, flag=new["flag"].astype("string"))


def test_independent_evaluators_of_the_pmml_agree_with_scoring(evaluate):
    new, scored = cases()
    for result, expected in scored:
        names, found = evaluate(pmml(result), as_pmml_takes(new))
        assert names == list(expected.columns)
        assert_same(found, expected)


@cache
def deepest():
    """Each level parts one more value from the rest. Missing goes down too, which doubles a level's CASEs."""
    predictors = [Variable(f"x{i}", "ordinal", "number", labels=("1", "2", "3")) for i in range(MAX_DEPTH)]
    shape = (60, 40)
    for i in reversed(range(MAX_DEPTH)):
        shape = (i, {(0,): (10, 20), (1, MISSING): shape, (2,): (20, 10)})
    result = alone(build(shape, predictors=tuple(predictors)))
    steps = np.vstack([2 - np.eye(MAX_DEPTH + 1, MAX_DEPTH), 2 + np.eye(MAX_DEPTH)])
    new = pd.DataFrame(steps, columns=[each.name for each in predictors])
    new[::2] = new[::2].replace(2, np.nan)
    expected = result.predict(new)
    assert expected["node_id"].nunique() == len(result.tree.leaves)
    return result, new.assign(id=range(len(new))), expected


@pytest.mark.parametrize("engine", ["sqlite", *DATABASES, "spark"])
def test_the_deepest_tree_runs_as_sql(request, engine):
    result, new, expected = deepest()
    dialect, execute = loaded(request, engine, "deep", new)

    check(execute, dialect, "deep", new, [(result, expected)])


def test_the_deepest_tree_runs_as_pmml(evaluate):
    result, new, expected = deepest()

    assert_same(evaluate(pmml(result), new)[1], expected)


@pytest.mark.parametrize("engine", ["sqlite", *DATABASES, "spark"])
def test_every_class_gets_a_column_of_its_own_that_a_table_can_hold(request, engine):
    long = "How satisfied were you with the service that you were given: "
    classes = [
        long + "very",
        long + "not",
        "만족" * 30 + "1",
        "만족" * 30 + "2",
        "😀",
        "😎",
        "Aa",
        "aA",
        "I",
        "İ",
    ]
    classes += ["x" * 51 + " y", "${env:HOME}"]
    predictor = Variable("Node_ID", "nominal", labels=("a", "b"))
    counts = tuple(range(1, len(classes) + 1))
    target = Variable("y", "nominal", labels=tuple(classes))
    result = alone(
        build((0, {(0,): counts, (1, MISSING): counts[::-1]}), target=target, predictors=(predictor,))
    )
    dialect, execute = loaded(request, engine, "asked", pd.DataFrame({"Node_ID": ["a"]}))

    kind = "TEMPORARY VIEW" if engine == "spark" else "TABLE"
    execute(f"CREATE {kind} answered AS {sql_rules(result, dialect, 'asked')}")

    names = column_names(DIALECTS[dialect], result.tree)
    ((node, _, *shares),) = execute(f"SELECT {', '.join(map(DIALECTS[dialect].name, names))} FROM answered")
    assert node == 1
    assert list(map(float, shares)) == pytest.approx([count / sum(counts) for count in counts])
    emoji = "probability_U1F600" if dialect == "mysql" else "probability_😀"
    assert {"prediction", "probability_Aa", emoji} <= set(names)


TWO_GROUPS = {  # for each type, the values of one class and those of the other
    "mysql": {
        "BIT(1)": (["0"], ["1"]),
        "BIT(8)": (["1", "49"], ["200", "NULL"]),
        "BIT(64)": (["1"], [f"{2**64 - 1}"]),
        "ENUM('9', '5', '1')": (["'1'", "'5'"], ["'9'"]),
        "SET('7', '3')": (["'3'"], ["'7'"]),
        "YEAR": (["1999"], ["2024"]),
        "TIME": (["'09:00'"], ["'17:30'"]),
        "DATE": (["'2020-01-01'", "'2020-10-10'"], ["'0000-00-00'", "'2020-00-01'", "'2020-05-00'"]),
        "DECIMAL(20)": ([f"{2**53}"], [f"{2**53 + 1}"]),
        "INT(5) ZEROFILL": (["7"], ["70"]),
        "JSON": (["'[1]'"], ["'[2]'"]),
    },
    "postgresql": {
        "money": (["-1200.5", "3"], ["1200.75", "NULL"]),
        "price": (["3"], ["4000"]),
        "interval": (["'-1 day'", "'90 minutes'"], ["'1 year 2 days'"]),
        "bit(1)": (["'0'"], ["'1'"]),
        "time": (["'09:00'"], ["'17:30'"]),
        "date": (["'2020-01-01'"], ["'infinity'"]),
        "numeric(20)": ([f"{2**53}"], [f"{2**53 + 1}"]),
        "float8": (["1", "2"], ["'NaN'"]),
        "char(5)": (["'a'"], ["'b'"]),
        "jsonb": (["'[1]'"], ["'[2]'"]),
        "int[]": (["'{1}'"], ["'{1,2}'"]),
        "text": (["'1.5'", "'2'"], ["'NA'", "'7'"]),
    },
}


@pytest.mark.parametrize("engine", DATABASES)
def test_a_tree_grown_in_a_database_scores_its_own_table_whatever_the_columns_type(request, engine):
    server, wrong = request.getfixturevalue(engine), {}
    if engine == "postgresql":
        server.execute("CREATE DOMAIN price AS money")
    insert = "INSERT IGNORE" if server.scheme == "mysql" else "INSERT"  # which lets zero dates in
    for i, (kind, groups) in enumerate(TWO_GROUPS[server.scheme].items()):
        values = [
            f"({x}, '{y}', {z})" for y, group in zip("ab", groups, strict=True) for x in group for z in (0, 1)
        ]
        # Without z, rows where x is missing would have no predictor, and be dropped.
        server.execute(f"CREATE TABLE typed{i} (x {kind}, y CHAR(1), z INT)")
        server.execute(f"{insert} INTO typed{i} VALUES {', '.join(values * 30)}")

        result = analyze(server.url, table=f"typed{i}", target="y", screen_predictors=False)
        sql = sql_rules(result, server.scheme, f"typed{i}")

        pairs = server.execute(f"SELECT DISTINCT y, prediction FROM ({sql}) AS scored ORDER BY 1")
        if pairs != [("a", "a"), ("b", "b")]:
            wrong[kind] = pairs
    assert wrong == {}


@pytest.mark.parametrize(
    ("dialect", "table", "message"), [("oracle", "t", "oracle"), ("mysql", "a.", "table")]
)
def test_an_unknown_dialect_or_an_empty_name_is_refused(dialect, table, message):
    with pytest.raises(InputError, match=message):
        sql_rules(cases()[1][0][0], dialect, table)


METHODS = [
    {"method": "cart"},
    {"method": "cart", "priors": "equal", "surrogates": 2},
    {"method": "cart", "surrogates": 0},
    {"method": "quest", "alpha_split": 1},
    {"method": "c45", "prune": False, "min_child": 8},
]


@cache
def by_methods():
    """Trees on random rows with gaps. The new rows have more, and lie on and beside thresholds."""
    random = np.random.default_rng(14)

    def with_gaps(n, share, *, new):
        frame, effects = rows(n, new=new)
        total = sum(effect % 2 for effect in effects.values())
        frame = frame.astype({"single": str}).astype({"single": float})
        frame["noisy"] = total + random.normal(size=n)
        frame["millions"] = 4e6 + (total * 4 + random.integers(8, size=n)) / 20
        return frame.mask(random.random(frame.shape) < share), total

    frame, total = with_gaps(700, 0.1, new=False)
    y = np.array(CLASSES)[np.digitize(total + random.normal(size=len(total)), [4, 6])]
    small = {"target": "y", "min_parent": 16, "min_child": 5, "max_depth": 4}
    results = [analyze(frame.assign(y=y), columns=COLUMNS, **small | each) for each in METHODS]
    means = COLUMNS | {"y": {"level": "scale"}}
    results.append(analyze(frame.assign(y=total / 7), method="cart", columns=means, **small))
    new = with_gaps(500, 0.4, new=True)[0]
    cuts = [
        cut for each in results for v in each.tree.routed_by.values() if v.name == "noisy" for cut in v.cuts
    ]
    new.loc[:199, "noisy"] = random.choice([*cuts, *np.nextafter(cuts, np.inf)], 200)
    new = new.assign(id=range(len(new)))
    return new, [(result, result.predict(new)) for result in results]


@pytest.mark.parametrize("engine", ["sqlite", *DATABASES, "spark"])
def test_the_sql_of_each_method_agrees_with_scoring(request, engine):
    dialect, execute = loaded(request, engine, "gaps", by_methods()[0], {"day": "DATE"})

    check(execute, dialect, "gaps", *by_methods())


def test_the_pmml_of_each_method_agrees_with_scoring(evaluate):
    new, scored = by_methods()
    for result, expected in scored:
        assert_same(evaluate(pmml(result), as_pmml_takes(new))[1], expected)


@cache
def staircase(n_columns, depth):
    """Each level of a CART tree parts one value from the rest, and every other column is a surrogate."""
    steps = np.arange(depth + 1.0)
    columns = {f"x{i}": steps * 1.5 + i for i in range(n_columns)}
    scales = {name: {"level": "scale"} for name in [*columns, "y"]}
    frame = pd.DataFrame(columns | {"y": 4**steps})
    result = analyze(
        frame, target="y", method="cart", max_depth=depth, min_parent=2, min_child=1, columns=scales
    )
    assert max(leaf.depth for leaf in result.tree.leaves) == depth
    assert len(result.tree.root.split.route.rules) == n_columns
    new = frame.drop(columns="y")
    new.iloc[:, :-1] = new.iloc[:, :-1].mask(np.outer(steps % 2, np.ones(n_columns - 1)) > 0)
    expected = result.predict(new)
    assert expected["prediction"].tolist() == frame["y"].tolist()
    return result, new.assign(id=range(len(new))), expected


@pytest.mark.parametrize("engine", ["sqlite", *DATABASES, "spark"])
@pytest.mark.parametrize(("n_columns", "depth"), [(3, MAX_DEPTH), (130, 2)])
def test_many_levels_or_many_surrogates_run_as_sql(request, engine, n_columns, depth):
    result, new, expected = staircase(n_columns, depth)
    dialect, execute = loaded(request, engine, f"stairs{depth}", new)

    check(execute, dialect, f"stairs{depth}", new, [(result, expected)])
    assert len(sql_rules(result, dialect, "t")) < 600 * n_columns * depth
    assert ("SET jit = off" in sql_rules(result, dialect, "t")) == (dialect == "postgresql")


@pytest.mark.parametrize("method", ["chaid", "cart", "c45"])
@pytest.mark.parametrize("values", [(4000000.7, 4000000.8), (4000000.75, 4000000.8), (4000000.2, 4000000.25)])
def test_values_that_single_precision_would_confuse_stay_apart(request, method, values):
    frame = pd.DataFrame({"x": np.repeat(values, 100), "y": np.repeat(["low", "high"], 100)})
    result = analyze(frame, target="y", method=method, columns={"x": {"level": "scale"}})
    new = pd.DataFrame({"x": values[1:], "id": [0]})
    dialect, execute = loaded(request, "sqlite", "close", new)

    assert result.predict(new)["prediction"].tolist() == ["high"]
    check(execute, dialect, "close", new, [(result, result.predict(new))])


def test_sqlite_reads_each_threshold_to_the_last_bit(request):
    values = np.random.default_rng(0).normal(size=60_000).tolist()
    execute = loaded(request, "sqlite", "unused", pd.DataFrame({"x": [0]}))[1]

    assert execute(f"VALUES ({'), ('.join(map(DIALECTS['sqlite'].double, values))})") == list(zip(values))


def test_a_moment_midway_between_two_others_goes_the_same_way_in_sql(request):
    moments = DAY + pd.to_timedelta(np.arange(121) * 4321, "s")
    frame = pd.DataFrame({"x": moments[::2], "y": np.arange(61.0)})
    result = analyze(frame, target="y", method="cart", max_depth=8, min_parent=2, min_child=1)
    new = pd.DataFrame({"x": moments, "id": range(121)})
    dialect, execute = loaded(request, "sqlite", "moments", new)

    check(execute, dialect, "moments", new, [(result, result.predict(new))])


@cache
def with_special_codes():
    """Codes at both ends, which go with the far end's values or alone, in a scale and in an ordinal."""
    random, found = np.random.default_rng(0), []
    new = pd.DataFrame(
        {"x": [-10, -9, -8, -7, 0, 1, 2, 3, 3.5, 4, 60, 998, 999, 1000, None], "id": range(15)}
    )
    for top in (4, 60):
        x = np.where(
            random.random(4000) < 0.3, random.choice([-9, -7, 999], 4000), random.integers(1, top + 1, 4000)
        )
        chance = np.select([x == -7, (x == -9) | ((x > top / 2) & (x < 999))], [0.9, 0.5], 0.1)
        result = analyze(
            pd.DataFrame({"x": x, "y": np.where(random.random(4000) < chance, "a", "b")}),
            target="y",
            max_depth=1,
            min_effect=0.15,
        )
        found.append((result, scored := result.predict(new)))
        node = dict(zip(new.x, scored.node_id, strict=True))
        assert (
            node[-10] == node[-8] == node[1] == node[999] != node[-9] == node[998] == node[1000] != node[-7]
        )
    return new, found


@pytest.mark.parametrize("engine", ["sqlite", *DATABASES])
def test_special_codes_go_the_same_way_in_sql(request, engine):
    dialect, execute = loaded(request, engine, "special", with_special_codes()[0])

    check(execute, dialect, "special", *with_special_codes())


def test_special_codes_go_the_same_way_in_pmml(evaluate):
    new, scored = with_special_codes()
    for result, expected in scored:
        assert_same(evaluate(pmml(result), new)[1], expected)


def test_the_decision_is_in_the_pmml_beside_the_base_the_names_and_a_target_of_its_own_name(evaluate):
    frame = pd.DataFrame({"x": ["a", "b", "c"] * 100, "decision": ["good", "bad", "good"] * 100})
    result = analyze(frame, target="decision", where="x <> 'c'", profits={"good": 1, "bad": -1})

    names, found = evaluate(pmml(result.named({1: "Safe"})), frame[["x"]].head(2))

    assert names[-3:] == ["decision_2", "in_base", "segment_name"]
    assert pd.DataFrame(found, columns=names)["decision_2"].tolist() == ["select", "reject"]
