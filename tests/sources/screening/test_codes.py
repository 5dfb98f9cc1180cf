import json
import math
import sqlite3
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy.stats import chi2_contingency

from chaidweb import analyze
from tests.growing.test_distributions import groupings
from tests.tables import assert_same_tree
from trees.analysis.result import Result
from trees.analysis.run import run_analysis
from trees.growing.settings import Settings
from trees.reports.rule_words import branch_into
from trees.sources.opening import open_source

ARREARS = Path(__file__).with_name("files") / "undeclared_special_codes.csv"
N = 3000


def branches(result):
    return [branch_into(result.tree, child) for child in result.tree.root.children]


def codes_in(values):
    frame = pd.DataFrame({"x": values, "y": np.arange(len(values)) % 2})
    return analyze(frame, target="y", max_depth=0).settings.column("x").codes


def mixed(values, *codes):
    return np.concatenate([values, np.repeat(codes, 40)])


def survey():
    """-9 is like the old, 999 like the young, and -7 like no one. A grade of 99 is like the lowest."""
    random = np.random.default_rng(0)
    age = np.where(
        random.random(N) < 0.3, random.choice([-9, -7, 999, np.nan], N), random.integers(18, 80, N)
    )
    grade = random.choice([1, 2, 3, 4, 99], N)
    chance = np.select([age == -7, (age == -9) | ((age > 48) & (age < 99))], [0.85, 0.45], 0.05)
    return pd.DataFrame(
        {"age": age, "grade": grade, "y": random.random(N) < chance + 0.15 * np.isin(grade, [3, 4])}
    )


def test_undeclared_codes_are_kept_apart_and_named():
    result = analyze(ARREARS, target="outcome")

    split = result.to_dict()["full"]["tree"]["split"]
    assert (round(split["statistic"], 4), split["df"]) == (73.2781, 2)
    assert branches(result) == ["any value (not -9, -7)", "-9", "-7"]
    assert any("months_since_arrears (-9, -7)" in note for note in result.notes)
    assert analyze(ARREARS, result.settings.to_dict()).tree == result.tree


@pytest.mark.parametrize(
    "overruled",
    [
        {"find_codes": False},
        {"columns": {"months_since_arrears": {"codes": []}}},
        {"predictors": ["months_since_arrears"], "columns": {}, "frequency": None, "weight": None},
    ],
)
def test_they_can_be_left_as_amounts(overruled):
    assert not analyze(ARREARS, target="outcome", **overruled).tree.root.children


def test_codes_are_found_at_either_end():
    random = np.random.default_rng(1)

    assert codes_in(mixed(random.integers(18, 90, N), -9, -8, 998, 999)) == (-9, -8, 998, 999)
    assert codes_in(mixed(random.integers(1, 6, N), 8, 9)) == (8, 9)
    assert codes_in(mixed(random.normal(5, 10, N), -999)) == (-999,)
    assert codes_in(np.append(random.integers(0, 300, 200), [-1] * 400)) == (-1,)


def test_ordinary_numbers_are_no_codes():
    random = np.random.default_rng(2)
    for values in (
        random.integers(0, 100, N),
        random.integers(-9, 30, N),
        random.integers(-2, 3, N),
        random.choice([-1, 0, 1], N),
        random.choice([199, 299, 499, 999], N),
        random.choice([92, 95, 99], N),
        random.poisson(2, N).clip(max=9),
        np.append(random.exponential(80, N).round(), 999),
    ):
        assert codes_in(values) is None


@pytest.mark.parametrize(("level", "n_values"), [("ordinal", 5), ("scale", 90), ("scale", 2000)])
def test_a_code_that_the_file_labels_as_no_answer_need_not_be_far(tmp_path, level, n_values):
    x = mixed(np.arange(N) % n_values + 1.0, n_values + 1, n_values + 1)
    frame = pd.DataFrame({"x": x, "y": np.where((x > n_values) | (np.arange(len(x)) % 7 == 0), "a", "b")})
    labels = {"x": {1: "Never", n_values + 1: "Refused"}}
    pyreadstat.write_sav(
        frame, tmp_path / "x.sav", variable_value_labels=labels, variable_measure={"x": level}
    )

    result = analyze(tmp_path / "x.sav", target="y", max_depth=1)

    assert result.settings.column("x").codes == (n_values + 1,)
    assert branches(result)[-1] == "Refused"


@pytest.mark.parametrize("method", ["chaid", "exhaustive"])
def test_a_code_joins_the_group_that_it_is_like_wherever_that_lies(method):
    frame = survey()

    result = analyze(frame, target="y", method=method, columns={"age": {"intervals": 2}})

    assert branches(result) == ["≤ 49 (not -9, -7) or 999 or (missing)", "> 49 (not 999) or -9", "-7"]
    groups = np.select([frame.age == -7, (frame.age == -9) | frame.age.between(50, 99)], [2, 1], 0)
    expected = chi2_contingency(pd.crosstab(groups, frame.y)).statistic
    assert result.tree.root.split.evidence.statistic == pytest.approx(expected)
    assert branches(analyze(frame, target="y", predictors=["grade"])) == ["≤ 2 or 99", "≥ 3 (not 99)"]


@pytest.mark.parametrize(("n_ordered", "n_floating"), [(0, 3), (1, 2), (3, 2), (3, 3)])
def test_the_multiplier_counts_the_ways_to_group_them(n_ordered, n_floating):
    n = n_ordered + n_floating
    ways = {
        frozenset(frozenset(i for i in range(n) if way[i] == group) for group in way)
        for way in product(range(n), repeat=n)
        if list(way[:n_ordered]) == sorted(way[:n_ordered])
    }
    for n_groups in range(1, n + 1):
        expected = sum(len(way) == n_groups for way in ways)
        assert math.exp(groupings(n, n_groups, True, n_floating)) == pytest.approx(expected)


@pytest.mark.parametrize("edits", [[], [{"node": 0, "action": "split", "predictor": "age", "cuts": [33.5]}]])
def test_a_saved_tree_sends_each_row_where_it_was_counted(edits):
    frame = survey()
    result = analyze(frame, target="y", edits=edits)

    saved = Result.from_dict(json.loads(json.dumps(result.to_dict())))

    assert saved.predict(frame).node_id.value_counts().to_dict() == {
        leaf.id: leaf.summary.n for leaf in result.tree.leaves
    }
    assert branches(saved) == branches(result)
    assert "-7" in branches(saved)


@pytest.mark.parametrize("route", ["stream", "count"])
def test_a_database_gives_the_same_tree(tmp_path, route):
    frame, path = survey().astype({"y": int}).assign(copy=lambda rows: 1 - rows.y), tmp_path / "survey.db"
    with sqlite3.connect(path) as connection:
        frame.to_sql("survey", connection, index=False)
    connection.close()

    with open_source(path, table="survey") as source:
        source.route = route
        result = run_analysis(source, Settings(target="y", rate=0.5))

    assert_same_tree(result.to_dict()["full"]["tree"], analyze(frame, target="y").to_dict()["full"]["tree"])


@pytest.mark.parametrize("method", ["cart", "quest", "c45"])
def test_methods_that_cut_at_exact_values_take_codes_as_missing(method):
    frame, settings = survey(), {"target": "y", "method": method, "max_depth": 2}

    result = analyze(frame, settings)

    blanked = analyze(frame.replace([-9, -7, 99, 999], np.nan), settings)
    assert [node.summary for node in result.tree.nodes] == [node.summary for node in blanked.tree.nodes]
    assert any("count as missing" in note for note in result.notes)


def test_codes_in_the_target_are_named_and_can_be_dropped():
    frame = survey()

    kept, dropped = (analyze(frame, target="age", drop_target_codes=drop) for drop in (False, True))

    assert "special codes (-9, -7, 999)" in kept.warnings[0]
    assert kept.tree.root.summary.mean == pytest.approx(frame.age.mean())
    assert dropped.tree.root.summary.mean == pytest.approx(frame.age[frame.age.between(0, 99)].mean())
