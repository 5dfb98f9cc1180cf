"""Scoring, SQL and PMML derive the same columns from raw rows, and mark the same base."""

import re
from functools import cache
from xml.etree.ElementTree import fromstring

import numpy as np
import pandas as pd
import pytest

from chaidweb import InputError, analyze
from tests.exports.test_rules import assert_same, evaluate, loaded  # noqa: F401
from tests.expressions.test_language import FRAME, TABLE, VALUES
from tests.prepared_cases import a_preparation, people
from tests.servers import DATABASES
from trees.base.settings import Preparation
from trees.exports.pmml.model import pmml
from trees.exports.sql.dialects import DIALECTS
from trees.exports.sql.expressions import SqlWriter
from trees.exports.sql.rules import sql_rules
from trees.scoring.scored import score
from trees.sources.frames import read_frame
from trees.sources.prepared.inputs import formulas_on

ENGINES = ["sqlite", *DATABASES, "spark"]
MISSING = {"income": {"missing": [39]}, "region": {"missing": ["East"]}}

# Derived columns that a tree reads in its own way: dates, numbers from text, and missing or special codes.
KINDS = [
    ("closed - income / 4", {}),
    ("DATE_TRUNC('month', opened)", {}),
    ("CASE WHEN debt > 50 THEN '10' WHEN debt > 20 THEN '9' ELSE '1' END", {}),
    ("COALESCE(income, -9)", {"missing": [-9]}),
    ("COALESCE(debt, 999)", {"codes": [999]}),
    ("LN(debt) + POWER(income, 0.3)", {}),
]


@cache
def random_cases():
    """New rows, in other spellings too, and trees on random expressions."""
    frame, new = people(3000, 0), people(200, 1).drop(columns="y")
    new.loc[::7, "region"] = [" north", "ÎLE", "", "West", "east"] * 5 + [None] * 4
    results = []
    for seed in range(6):
        settings = a_preparation(frame, seed)[0] | {
            "method": "cart" if seed == 5 else "chaid",
            "max_depth": 2,
        }
        columns = MISSING if seed % 2 else {}
        results.append(
            analyze(frame, settings, target="y", predictors=[*settings["derived"]], columns=columns)
        )
    for text, column in KINDS:
        settings = {"derived": {"new": text, "size": "debt + income"}, "columns": {"new": column}}
        results.append(
            analyze(frame, settings, target="size", predictors=["new"], alpha_split=1, alpha_merge=0.9)
        )
        assert results[-1].tree.root.split, text
    return new.assign(id=range(200)), results


@cache
def every_operation():
    """Trees that tell apart all the values of some of the language's examples, in the examples' own rows."""
    frame = pd.concat([FRAME] * 50, ignore_index=True)
    results = []
    for text in VALUES:
        y = [f"is {value}" for value in VALUES[text]] * 50
        derived = {"new": text, "one": "1"}
        settings = {"derived": derived, "predictors": ["new", "one"], "alpha_merge": 1, "min_parent": 2}
        settings["columns"] = {"new": {"level": "nominal"}}
        results.append(analyze(frame.assign(y=y), settings, target="y", where="one = 1 AND b < 2 OR b = 2"))
        assert len(results[-1].tree.leaves) == len(set(y)), text
    results.append(analyze(frame.assign(y=frame.a), target="y", where="y > 0", max_depth=1))
    return FRAME.assign(y=FRAME.a, id=range(4)), results


def expected_of(result, new):
    found = result.predict(new)
    return found.astype(dict.fromkeys(found.select_dtypes(bool), float))


@pytest.mark.parametrize("engine", ENGINES)
def test_the_sql_of_every_operation_has_the_values_worked_out_by_hand(request, engine):
    dialect, execute = loaded(request, engine, "operations", FRAME.assign(id=range(4)))
    # Spark takes a second or so to compile each, so it gets those that its dialect spells in its own way.
    texts = [
        text for text in VALUES if engine != "spark" or re.search(r"TRUNC|LIKE|UPPER|seen - born|^LN", text)
    ]
    formulas = formulas_on(
        Preparation(derived=tuple((f"c{i}", text) for i, text in enumerate(texts))), TABLE.fields
    )
    columns = map(SqlWriter(DIALECTS[dialect]).column, formulas.derived.values())

    rows = execute(f"SELECT {', '.join(columns)} FROM operations AS t ORDER BY id")

    for text, node, found in zip(texts, formulas.derived.values(), zip(*rows, strict=True), strict=True):
        if node.type == "date":
            found = [value and pd.Timestamp(value).date() for value in found]
        assert list(found) == VALUES[text], text


@pytest.mark.parametrize("engine", ENGINES)
def test_the_sql_agrees_with_scoring(request, engine):
    new, results = random_cases()
    dialect, execute = loaded(request, engine, "raw_rows", new)
    for result in results[: 1 if engine == "spark" else None]:  # which takes seconds for each
        expected = expected_of(result, new)
        found = sorted(execute(sql_rules(result, dialect, "raw_rows")), key=lambda row: row[new.shape[1] - 1])
        assert_same([row[-expected.shape[1] :] for row in found], expected)


@pytest.mark.parametrize("cases", [random_cases, every_operation])
def test_independent_evaluators_of_the_pmml_agree_with_scoring(evaluate, cases):  # noqa: F811
    new, results = cases()
    days = {
        name: (new[name] - pd.Timestamp(0)) / pd.Timedelta(days=1) for name in new.select_dtypes("datetime")
    }
    given = new.assign(**days, **new.select_dtypes("boolean").astype("string"))
    for result in results:
        document, expected = pmml(result), expected_of(result, new)
        read = [
            each.get("name")
            for each in fromstring(document).iterfind(".//{*}MiningField")
            if not each.get("usageType")
        ]
        names, rows = evaluate(document, given[read])
        assert names == list(expected)
        assert_same(rows, expected)


@pytest.mark.parametrize("seed", range(8))
def test_scoring_raw_rows_is_scoring_the_rows_that_pandas_prepared(seed):
    frame = people(3000, 0)
    settings, prepared = a_preparation(frame, seed)
    result = analyze(frame, settings, target="y")

    found, summary = result.predict(frame), score(result, read_frame(frame))

    assert found.index[found.in_base].equals(prepared.index)
    assert (
        found[found.in_base].drop(columns="in_base").equals(analyze(prepared, target="y").predict(prepared))
    )
    assert summary.sizes == {leaf.id: leaf.summary.n for leaf in result.tree.leaves}
    assert summary.assessment.accuracy == pytest.approx(result.full.training.accuracy)


def test_data_that_lacks_a_column_of_an_expression():
    frame = people(3000, 0)
    result = analyze(
        frame, target="y", derived={"ratio": "debt / income"}, predictors=["ratio"], where="kids > 0"
    )

    assert result.predict(frame.drop(columns="kids")).in_base.isna().all()
    with pytest.raises(InputError, match="lacks “debt”, from which the tree derives “ratio”"):
        result.predict(frame.drop(columns="debt"))
    stale = frame.assign(ratio=np.zeros(3000))
    assert result.predict(stale).equals(result.predict(frame))
