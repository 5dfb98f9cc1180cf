import csv
import json
import math
import sqlite3
from contextlib import closing
from datetime import time
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chaidweb import InputError, Result, analyze
from chaidweb.cli import main
from trees.exports.sql.rules import sql_rules
from trees.scoring.scored import Scored, leaves_of, score
from trees.sources.frames import read_frame
from trees.sources.readers.files import read_file

POOLS = [
    ["Male", "male ", "FEMALE", "m", "M", "Aa", "aa", "01", "1", "NA", "", None],
    [1.0, 2.0, 3.5, -99.0, math.nan],
    np.arange(60) / 10,
    (np.arange(60) / 10).astype(np.float32),
    pd.date_range("2024-01-01", periods=40, freq="7h").to_numpy(),
    [True, False],
    [f"label {i}" for i in range(127)],
]


def one_leaf_each(values, **chosen):
    """A tree whose leaves 1, 2, ... predict a class for each value. The last value's leaf is the largest."""
    which = np.r_[np.arange(len(values)).repeat(100), [len(values) - 1] * 50]
    frame = pd.DataFrame({"x": [values[i] for i in which], "y": [f"class {i}" for i in which]})
    return analyze(
        frame.assign(other=np.arange(len(frame)) % 2), target="y", screen_predictors=False, **chosen
    )


def classes(result, values):
    return [int(label[-1]) for label in result.predict(pd.DataFrame({"x": values}))["prediction"]]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([None, "frequency", "weight"]), st.booleans())
def test_scoring_the_training_data_gives_the_trees_own_figures(seed, is_scale, amount, by_hand):
    random = np.random.default_rng(seed)
    picks = [random.integers(len(pool), size=900) for pool in POOLS]
    frame = pd.DataFrame({f"x{i}": pd.Series(pool)[picks[i]].to_numpy() for i, pool in enumerate(POOLS)})
    signal = sum(random.normal(size=len(pool))[pick] for pool, pick in zip(POOLS, picks, strict=True))
    frame["y"] = signal if is_scale else signal > 0
    columns = {"x0": {"missing": ["NA"]}, "x1": {"missing": [-99]}}
    columns |= {"x3": {"cuts": [0.1, 1.1, 2.2, 4.3]}} if by_hand else {}
    chosen = {amount: "n"} if amount else {}
    if amount:
        frame["n"] = random.integers(0, 4, 900)
    grown = analyze(frame, target="y", columns=columns, min_parent=20, min_child=5, alpha_split=1, **chosen)
    result = Result.from_dict(json.loads(json.dumps(grown.to_dict())))

    scored = score(result, read_frame(frame))

    assert scored.sizes == pytest.approx({leaf.id: leaf.summary.n for leaf in result.tree.leaves}, rel=1e-12)
    assert scored.assessment.risk == pytest.approx(result.full.training.risk)
    assert (scored.unseen, scored.psi) == ({}, pytest.approx(0))
    assert (leaves_of(result.tree, read_frame(frame)) == scored.nodes).all()
    assert (result.predict(frame)["node_id"] == scored.nodes).all()


@pytest.mark.parametrize(
    ("trained", "new", "expected"),
    [
        (["Male", "Café", "other"], ["MALE ", "cafe\u0301", "cafe", None], [0, 1, 2, 2]),
        (["Aa", "aa", "other"], ["aa", "Aa", "AA"], [1, 0, 2]),
        (["m", "M", "Aa", "aa"], ["M", "m", "m"], [1, 0, 0]),
        (["NY", "CA", "other"], ["ny", "Ca"], [0, 1]),
        (["0,5", "1,250", "2,500"], ["1,250", "2,500"], [1, 2]),
        (["0,5", "1,250", "2,500"], ["1,250", "0,5", "many"], [1, 0, 2]),
        (["02/01/2024", "01/02/2024", "13/02/2024"], ["01/02/2024", "02/01/2024"], [1, 0]),
        (["01/02/2024", "02/01/2024", "02/13/2024"], ["01/02/2024", "02/01/2024"], [0, 1]),
        (
            pd.date_range("2024-01-01", periods=3, freq="100ms"),
            ["2024-01-01 00:00:00.1", "2024-01-01"],
            [1, 0],
        ),
        ([time(9, 30), time(10, 30), time(11, 30)], ["10:30:00", "09:30:00"], [1, 0]),
        (["01", "02", "x"], [2, 1, 3], [1, 0, 2]),
        (["10%", "NA", "x"], ["10%", "NA"], [0, 1]),
        ([1, 2, 3], ["2", " 1.0", "many"], [1, 0, 2]),
        ([10, 20, 30, 40], [-5, 10, 15, 20.5, 99], [0, 0, 1, 2, 3]),
        ([None, 10, 20], ["NA", "10", "lots"], [0, 1, 2]),
        ([True, False], [0, 1], [1, 0]),
        ([1, 0], [False, True], [1, 0]),
        (pd.date_range("2024-01-30", periods=3), ["31 Jan 2024", "2020-01-01", "soon"], [1, 0, 2]),
    ],
)
def test_new_values_find_their_leaves(trained, new, expected):
    assert classes(one_leaf_each(trained), new) == expected


def test_a_single_precision_value_stays_on_its_cut_point_however_few_the_rows():
    x = (np.arange(1, 21) / 10).astype(np.float32).repeat(50)
    result = analyze(pd.DataFrame({"x": x, "y": np.where(x < 1.45, "class 0", "class 1")}), target="y")

    assert classes(result, np.float32([1.4, 1.5])) == [0, 1]


def test_the_summary_counts_what_is_new_and_judges_the_rest():
    result = one_leaf_each(["north", "south"])
    new = pd.DataFrame({"X": ["north", "north", "west", None], "y": ["class 0", "class 1", "class 9", None]})

    scored = score(result, read_frame(new))

    assert (scored.unseen, scored.missing) == ({"x": 1, "y": 1}, {"x": 1, "y": 1})
    assert (scored.assessment.n, scored.assessment.accuracy) == (2, 0.5)
    assert scored.psi == pytest.approx(0.1 * math.log(0.5 / 0.4) - 0.1 * math.log(0.5 / 0.6))
    stored = json.loads(json.dumps(scored.to_dict(), allow_nan=False))
    assert Scored.from_dict(stored, result.tree).to_dict() == scored.to_dict()


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ({"z": [1]}, "lacks the column .x."),
        ({"x": ["1", "lots"]}, "lots"),
        ({"x": [pd.Timestamp(0)]}, "dates"),
    ],
)
def test_a_column_that_is_absent_or_of_another_kind_is_named(new, message):
    result = one_leaf_each([1, 2], columns={"x": {"level": "scale"}})

    with pytest.raises(InputError, match=message):
        result.predict(pd.DataFrame(new))


def test_predict_answers_in_the_frames_own_library_and_the_targets_type():
    result = analyze(pd.DataFrame({"x": ["north", "south"] * 100, "y": [0, 1] * 100}), target="y")
    new = {"x": ["south", "NORTH", "north"]}
    expected = {
        "node_id": [2, 1, 1],
        "prediction": [1, 0, 0],
        "probability_0": [0, 1, 1],
        "probability_1": [1, 0, 0],
    }

    found = result.predict(pd.DataFrame(new, index=[7, 3, 7]))

    assert (found.to_dict("list"), list(found.index)) == (expected, [7, 3, 7])
    assert result.predict(pl.LazyFrame(new)).to_dict(as_series=False) == expected
    assert result.predict(pa.table(new)).to_pydict() == expected
    assert result.predict(pd.DataFrame(new)[:0]).shape == (0, 4)


@pytest.fixture
def run_score(tmp_path):
    def run(result, source, *flags):
        (tmp_path / "result.json").write_text(json.dumps(result.to_dict()))
        out = tmp_path / "out.csv"
        assert main(["score", str(tmp_path / "result.json"), str(source), "--out", str(out), *flags]) == 0
        return list(csv.reader(out.read_text("utf-8-sig").splitlines()))

    return run


@pytest.mark.parametrize("n_more", [0, 200_000], ids=["short", "long"])
def test_the_command_writes_each_row_as_it_was(tmp_path, run_score, capsys, n_more):
    rows = [
        ["x", "price", "y"],
        ["NORTH ", "1.50", "class 0"],
        ["north", "NA", ""],
        ["-99", "-99", "class 1"],
    ]
    rows += [["south", f"{i}.2500", "class 1"] for i in range(n_more)]
    (tmp_path / "new.csv").write_text("".join(",".join(row) + "\n" for row in rows))

    written = run_score(one_leaf_each(["north", "south"]), tmp_path / "new.csv", "--missing-code=-99")

    assert [row[:3] for row in written] == rows
    assert [row[3:] for row in written[:4]] == [
        ["node_id", "prediction", "probability_class 0", "probability_class 1"],
        *[["1", "class 0", "1", "0"]] * 2,
        ["2", "class 1", "0", "1"],
    ]
    assert "Accuracy 100" in capsys.readouterr().out


def test_a_file_that_reads_two_ways_is_read_as_the_training_data_was(tmp_path, run_score):
    (path := tmp_path / "new.csv").write_text("id,x\n1,1.250\n2,950\n")
    result = one_leaf_each(["950", "1.250", "2.000,5"])

    assert [row[3] for row in run_score(result, path)[1:]] == ["class 1", "class 0"]
    with pytest.raises(InputError, match="can be read in two ways"):
        score(result, read_file(path))


def test_long_keys_parts_of_a_second_and_segment_names_reach_the_scored_file(tmp_path, run_score):
    moments = pd.to_datetime(["2024-01-01 10:00:00.623", "2024-01-01 10:00:01.000"])
    keys = [Decimal(10**19 + 1), Decimal(10**19 + 2)]
    pd.DataFrame({"x": ["north", "south"], "key": keys, "at": moments}).to_parquet(tmp_path / "new.parquet")

    header, *rows = run_score(one_leaf_each(["north", "south"]).named({1: "=Cold"}), tmp_path / "new.parquet")

    assert header[-1] == "segment_name"
    assert [(*row[1:3], row[-1]) for row in rows] == [
        ("10000000000000000001", "2024-01-01 10:00:00.623", "'=Cold"),
        ("10000000000000000002", "2024-01-01 10:00:01.000", ""),
    ]


def test_a_tree_from_a_labelled_file_scores_its_codes_its_labels_and_itself(tmp_path, run_score):
    sav, new = tmp_path / "survey.sav", tmp_path / "new.csv"
    frame = pd.DataFrame(
        {"x": [1.0, 2.0, 3.0, 9.0] * 100, "y": list("abcd") * 100, "z": [0, 1, 1, 1, 1] * 80}
    )
    labels = {"x": {1: "0", 2: "1", 3: "2 or more", 9: "Refused"}}
    pyreadstat.write_sav(frame, sav, variable_value_labels=labels, missing_ranges={"x": [9]})
    result = analyze(sav, target="y", screen_predictors=False)

    assert [(row[0], row[4]) for row in run_score(result, sav)[1:5]] == list(zip("1239", "abcd", strict=True))
    for values in (["1", "2", "3", "9"], ["0", "1", "2 OR MORE", ""]):
        new.write_text("id,x\n" + "".join(f"{i},{value}\n" for i, value in enumerate(values)))
        assert [row[3] for row in run_score(result, new)[1:]] == list("abcd")


def test_the_sql_of_a_labelled_tree_takes_codes_and_labels(tmp_path):
    frame = pd.DataFrame({"x": [1.0, 2.0, 9.0] * 100, "y": list("abc") * 100, "z": [0, 1] * 150})
    labels = {"x": {1: "18-24", 2: "Older"}}
    pyreadstat.write_sav(frame, tmp_path / "s.sav", variable_value_labels=labels, missing_ranges={"x": [9]})
    rules = sql_rules(analyze(tmp_path / "s.sav", target="y", screen_predictors=False), "sqlite", "t")

    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("CREATE TABLE t (x)")
        connection.execute("INSERT INTO t VALUES (1), ('2'), (9), ('18-24'), ('OLDER'), ('')")
        assert [row[2] for row in connection.execute(rules)] == list("abcabc")


def test_the_command_scores_a_databases_table(postgresql, run_score):
    postgresql.load("to_score", pd.DataFrame({"x": ["south", "north"]}))

    written = run_score(one_leaf_each(["north", "south"]), postgresql.url, "--table", "to_score")

    assert [row[:2] for row in written[1:]] == [["south", "2"], ["north", "1"]]


def test_the_command_does_not_overwrite_its_data(tmp_path, capsys):
    (data := tmp_path / "new.csv").write_text("x\n1\n")

    assert main(["score", "result.json", str(data), "--out", str(data)]) == 1
    assert "overwrite" in capsys.readouterr().err
    assert data.read_text() == "x\n1\n"
