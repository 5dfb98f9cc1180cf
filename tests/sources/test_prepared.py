"""`where`, `derived` and `holdout_where` give the result of the same work done in pandas."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from chaidweb import InputError, analyze, audit, compare_methods, sweep
from tests.prepared_cases import a_preparation, people
from tests.servers import DATABASES, in_small_pieces
from tests.tables import assert_same_tree
from trees.analysis.result import Result
from trees.analysis.run import run_analysis
from trees.analysis.two_runs import compare_runs
from trees.base.memo import Memo
from trees.exports.formats import FORMATS
from trees.exports.rows.sample_file import write_sample
from trees.growing.settings import Settings
from trees.reports.terminal.text import result_text
from trees.sources.frames import read_frame

PEOPLE = people(3000, 0)
ADULTS = {"target": "y", "where": "income >= 10", "derived": {"ratio": "debt / income"}}
BY_HAND = PEOPLE[PEOPLE.income >= 10].assign(ratio=PEOPLE.debt / PEOPLE.income)


def shape(node):
    facts = [node.get(key) for key in ("values", "interval", "missing", "counts")]
    return facts, node["split"] and node["split"]["predictor"], [shape(child) for child in node["children"]]


def assert_same(found, expected, trees=("full", "sampled")):
    found, expected = found.to_dict(), expected.to_dict()
    for key in ("rows", "left_out", "dropped"):
        assert found[key] == expected[key]
    for one, other in zip(found["predictors"], expected["predictors"], strict=True):
        assert [one[key] for key in ("name", "level", "kind")] == [
            other[key] for key in ("name", "level", "kind")
        ]
        assert (one.get("labels"), one.get("cuts")) == (other.get("labels"), other.get("cuts"))
    for tree in trees:
        if expected[tree]:
            assert shape(found[tree]["tree"]) == shape(expected[tree]["tree"])


@pytest.mark.parametrize("seed", range(25))
def test_in_memory_the_result_is_that_of_pandas(seed):
    settings, expected = a_preparation(PEOPLE, seed)

    result = analyze(PEOPLE, settings, target="y")

    assert_same(result, analyze(expected, target="y"))
    assert result.base[1:] == (len(expected), 3000, True)


@pytest.fixture(params=["sqlite", *DATABASES, "spark"])
def database(request, tmp_path, monkeypatch):
    """From a frame, what `analyze` needs to find it there."""
    in_small_pieces(monkeypatch)

    def load(name, frame):
        if request.param != "sqlite":
            server = request.getfixturevalue(request.param)
            return {"data": server.url, "table": server.load(name, frame)}
        with closing(sqlite3.connect(tmp_path / "people.db")) as connection:
            frame.to_sql(name, connection, index=False)
        return {"data": tmp_path / "people.db", "table": name}

    return load


def test_in_a_database_the_result_is_that_of_pandas(database):
    there = database("prepared", PEOPLE)
    for seed in range(100, 104):
        settings, expected = a_preparation(PEOPLE, seed)

        result = analyze(**there, settings=settings, target="y", rate=0.5)

        assert_same(result, analyze(expected, target="y"))
        assert result.base[1:] == (len(expected), 3000, True)
    look = analyze(**there, **ADULTS, first_look=True)
    assert (look.rows, look.base.of) == (len(BY_HAND), 3000)
    later = {**ADULTS, "holdout_where": "YEAR(opened) = 2021", "read": {"missing": ["1"]}}
    found, expected = analyze(**there, **later), analyze(**there, **later, snapshot=True)
    assert_same(found, expected)
    assert found.full.test.n == expected.full.test.n > 0


@pytest.mark.parametrize(
    "more",
    [
        {"rate": 0.4},
        {"rate": 0.4, "design": "simple", "full": "verify"},
        {"folds": 3},
        {"holdout": 0.3},
        {"first_look": True},
        {"method": "cart"},
        {"method": "quest"},
        {"method": "c45", "max_depth": 3},
        {"weight": "ratio", "predictors": ["KIDS", "region"]},
        {"edits": [{"node": 0, "action": "split", "predictor": "ratio"}]},
    ],
    ids=str,
)
def test_with_other_settings(more):
    result = analyze(PEOPLE, **ADULTS, **more)

    assert_same(result, analyze(BY_HAND, target="y", **more))
    assert_same(analyze(PEOPLE, result.settings.to_dict()), analyze(PEOPLE, result.settings))
    assert Result.from_dict(json.loads(json.dumps(result.to_dict()))).inputs == result.inputs


def test_rows_outside_decide_no_level_type_or_default_predictor():
    n = np.arange(1000)
    frame = pd.DataFrame(
        {
            "wave": n // 500,
            "grade": np.where(n < 500, n % 5, n),
            "age": np.where(n < 500, (n % 60).astype(str), "not asked"),
            "name": np.where(n < 500, np.char.add("id", n.astype(str)), "none"),
            "y": np.where(n < 500, np.where(n % 60 < 20, "a", "b"), "c"),
        }
    )

    result = analyze(frame, target="y", where="wave = 0")

    assert_same(result, analyze(frame[:500], target="y"))
    assert [(each.name, each.level) for each in result.tree.predictors] == [
        ("grade", "ordinal"),
        ("age", "scale"),
    ]
    assert result.predict(frame).in_base.tolist() == (n < 500).tolist()


def test_what_a_target_is_made_from_is_no_default_predictor():
    derived = {
        "ratio": "debt / income",
        "high": "ratio > 3",
        "log debt": "LN(debt)",
        "month": "MONTH(opened)",
    }

    result = analyze(PEOPLE, target="High", derived=derived)

    assert dict(result.left_out) == {
        **dict.fromkeys(("debt", "income", "ratio"), "the target is made from it"),
        "log debt": "it is made from 'debt', as the target is",
    }
    assert analyze(PEOPLE, target="high", derived=derived, predictors=["debt"]).tree.order == ("debt",)
    copied = analyze(PEOPLE, target="y", derived={"is bad": "y = 'bad'"})
    assert copied.left_out == (("is bad", "it is made from the target"),)


def test_a_later_period_is_held_out():
    is_late = BY_HAND.opened >= "2020-10-01"

    result = analyze(PEOPLE, **ADULTS, holdout_where="opened >= '2020-10-01'")

    assert result.left_out == (("opened", "it picks the test rows"),)
    earlier = analyze(BY_HAND[~is_late].drop(columns="opened"), target="y")
    assert_same_tree(result.to_dict()["full"]["tree"], earlier.to_dict()["full"]["tree"])
    right = earlier.predict(BY_HAND[is_late]).prediction == BY_HAND.y[is_late]
    assert (result.full.test.n, result.full.test.accuracy) == (is_late.sum(), pytest.approx(right.mean()))
    assert compare_methods(PEOPLE, result.settings).test_rows == is_late.sum()


@pytest.mark.parametrize(
    ("settings", "field", "words"),
    [
        ({"where": "income > 99"}, "where", "income > 99 is true in none of the 3,000 rows"),
        ({"holdout_where": "income > 99"}, "holdout_where", "none to test on"),
        ({"holdout_where": "TRUE"}, "holdout_where", "none to grow on"),
        ({"holdout_where": "kids = 1", "folds": 3}, "folds", "not both"),
        ({"holdout_where": "kids = 1", "holdout": 0.3}, "holdout_where", "either"),
        ({"derived": {"x": "1 + dept"}}, "derived", r"'derived.x'. At character 5 \(dept\).*debt"),
        ({"derived": {"ratio": "1"}, "predictors": ["ration"]}, "predictors", "Did you mean 'ratio'"),
        ({"where": "1" * 20_001}, "where", "20,000 characters"),
    ],
)
def test_refusals(settings, field, words):
    with pytest.raises(InputError, match=words) as raised:
        analyze(PEOPLE, settings, target="y")

    assert raised.value.field == field


def test_value_labels_and_their_codes_both_work(tmp_path):
    path, frame = tmp_path / "survey.sav", PEOPLE.assign(sex=np.arange(3000) % 3 + 1.0)
    labels = {"sex": {1: "Male", 2: "Female", 3: "Other"}}
    pyreadstat.write_sav(frame, str(path), variable_value_labels=labels)

    for where in ("sex = 2", "sex = 'female'", "sex NOT IN ('Male', 3)"):
        result = analyze(path, target="y", where=where)
        assert result.base.rows == 1000
        assert result.predict(frame).in_base.equals(frame.sex == 2)
        assert result.predict(frame.assign(sex=frame.sex.map(labels["sex"]))).in_base.equals(frame.sex == 2)


def test_a_memo_keeps_no_rows_of_another_condition():
    table, memo = read_frame(PEOPLE), Memo()
    for where, rows in [
        (None, PEOPLE),
        ("debt > 9", PEOPLE.query("debt > 9")),
        ("debt > 50", PEOPLE.query("debt > 50")),
    ] * 2:
        assert run_analysis(table, Settings(target="y", where=where), memo=memo).rows == len(rows)


def test_an_audit_gives_back_the_sampled_rows_themselves(tmp_path):
    frame = PEOPLE.assign(id=range(3000))

    write_sample(audit(frame, analyze(frame, **ADULTS, rate=0.2)), tmp_path / "sample.csv")

    expected = audit(BY_HAND, analyze(BY_HAND, target="y", rate=0.2)).sample.rows.positions
    assert pd.read_csv(tmp_path / "sample.csv").id.tolist() == BY_HAND.index[expected].tolist()


def test_an_experiment_has_the_same_rows():
    def runs(*arguments, **settings):
        found = sweep(*arguments, **settings, rates=[0.3], repeats=2).to_dict()["runs"]
        return [(run["rows"], run["splits_kept"]) for run in found]

    assert runs(PEOPLE, **ADULTS) == runs(BY_HAND, target="y")


def test_two_runs_are_compared_on_the_rows_that_they_share():
    first = analyze(PEOPLE, **ADULTS)
    second = analyze(PEOPLE, **ADULTS | {"derived": {"month": "MONTH(opened)"}})

    assert compare_runs(read_frame(PEOPLE), first, second).rows == len(BY_HAND)
    with pytest.raises(InputError, match="different conditions"):
        compare_runs(read_frame(PEOPLE), first, analyze(PEOPLE, target="y"))


def test_the_base_is_stated():
    result, base = analyze(PEOPLE, **ADULTS), f"income ≥ 10: {len(BY_HAND):,} of 3,000 rows"

    assert f"({base} · {len(result.tree.nodes)} nodes)" in result_text(result)
    for each in FORMATS.values():
        content = each.write(result)
        if not each.is_text:
            with ZipFile(BytesIO(content)) as parts:
                content = b"".join(map(parts.read, parts.namelist()))
        assert each.name == "json" or base in content.decode(errors="replace"), each.name


def test_flags_and_no_parser_without_them(tmp_path):
    PEOPLE.to_csv(path := tmp_path / "people.csv", index=False)
    script = f"""
import sys
from chaidweb import analyze
from chaidweb.cli import main
analyze({str(path)!r}, target="y")
assert "sqlglot" not in sys.modules
flags = ["--target=y", "--where=income >= 10", "--derived", "ratio = debt / income", "--json"]
main(["analyze", {str(path)!r}, *flags])
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout

    assert_same(Result.from_dict(json.loads(output)), analyze(BY_HAND, target="y"))


def test_a_label_that_no_row_has_is_pointed_out():
    slip = "No row has “nrth” in “region”. Did you mean “North”?"

    assert slip in analyze(PEOPLE, target="y", where="region NOT IN ('Nrth', 'EAST')").notes
    with pytest.raises(InputError, match="Did you mean “North”"):
        analyze(PEOPLE, target="y", where="region = 'Nrth'")


def test_a_first_look_in_a_database_needs_no_pass_and_estimates_its_base(tmp_path):
    frame = people(90_000, 2)[["debt", "income", "y"]]
    with closing(sqlite3.connect(path := tmp_path / "many.db")) as connection:
        frame.to_sql("people", connection, index=False)

    look = analyze(path, table="people", **ADULTS, first_look=True)

    assert (look.sampled.scans, look.base.is_counted) == (0, False)
    assert look.base.rows == pytest.approx((frame.income >= 10).sum(), rel=0.03)


def test_expressions_see_all_of_a_database_column_with_very_many_texts(tmp_path):
    n = np.arange(25_000)
    frame = pd.DataFrame({"code": [f"{'abc'[i % 3]}-{i}" for i in n], "y": n % 3 == 0})
    with closing(sqlite3.connect(path := tmp_path / "many.db")) as connection:
        frame.to_sql("codes", connection, index=False)

    result = analyze(
        path, table="codes", target="y", where="code NOT LIKE 'C%'", derived={"kind": "LEFT(code, 1)"}
    )

    assert [leaf.summary.n for leaf in result.tree.leaves] == [8334, 8333]
