"""PSPP runs the syntax, and must give each row what scoring gives it."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from chaidweb import InputError, analyze
from tests.exports.test_derived_rules import every_operation, expected_of, random_cases
from tests.prepared_cases import people
from trees.exports.formats import FORMATS
from trees.exports.rows.writing import write_rows
from trees.exports.spss.names import spss_names
from trees.scoring.predicting import score_file
from trees.sources.frames import read_frame
from trees.sources.options import NO_OPTIONS

pytestmark = pytest.mark.skipif(not shutil.which("pspp"), reason="PSPP is not installed")


def in_pspp(result, data, folder):
    syntax = FORMATS["sps"].write(result)
    assert max(map(len, syntax.splitlines())) <= 251
    (folder / "rules.sps").write_bytes(syntax)
    (folder / "run.sps").write_text(
        f"GET FILE='{data.name}'.\nINSERT FILE='rules.sps'.\nSAVE OUTFILE='out.sav'.\n"
    )
    done = subprocess.run(["pspp", "run.sps"], cwd=folder, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
    return pyreadstat.read_sav(folder / "out.sav")[0]


def assert_same(found, expected):
    for name, column in zip(spss_names(list(expected)), expected, strict=True):
        values = expected[column].tolist()
        if isinstance(values[0], str):
            assert found[name].tolist() == values, name
        else:  # a class is its label, even if that is a number
            assert found[name].astype(float).tolist() == pytest.approx(values), name


def check(result, frame, folder):
    write_rows(folder / "in.sav", read_frame(frame, keep_cells=True).cells)
    assert_same(in_pspp(result, folder / "in.sav", folder), expected_of(result, frame))


@pytest.mark.parametrize("method", ["chaid", "exhaustive", "park-cho", "cart", "quest", "c45"])
def test_every_method_with_gaps_special_codes_and_unseen_values(method, tmp_path):
    frame, new = people(2000, 0), people(400, 1)
    for each in (frame, new):
        each.loc[::9, "debt"], each.loc[::11, "income"] = -999, 99
        each["owed"] = each.debt + each.kids  # a surrogate
    frame.loc[::9, "y"] = "bad"
    new.loc[::8, "region"] = [" north", "ÎLE", "", "West", "east"] * 10
    columns = {"debt": {"codes": [-999]}, "income": {"missing": [99]}}

    result = analyze(frame, target="y", method=method, columns=columns, max_depth=4, min_child=20)

    assert len(result.tree.leaves) > 3
    assert method != "cart" or any(node.split.route.rules[1:] for node in result.tree.nodes if node.split)
    check(result, new.drop(columns="y"), tmp_path)


@pytest.mark.parametrize("cases", [random_cases, every_operation])
def test_derived_columns_and_the_base(cases, tmp_path):
    new, results = cases()
    for result in results:
        formula = result.settings.derived.get("new", "")
        if "LIKE" in formula and "_" in formula:
            with pytest.raises(InputError, match="nothing for the _"):
                FORMATS["sps"].write(result)
        else:
            check(result, new, tmp_path)


def test_names_and_labels_that_need_quoting(tmp_path):
    labels = ["it's", 'say "no".', "서울 " * 60 + "구", "a\nEXECUTE.", "!x /* y", "=1"]
    kinds = np.arange(1200) % 6
    name, target = "Q1. What's 'it'?\nERASE FILE='in.sav'.", "by"
    y = np.array(["won't", 'très. "bien"', "x" * 300])[np.where(np.arange(1200) % 7, kinds % 3, 0)]
    frame = pd.DataFrame({name: np.array(labels)[kinds], target: y}).replace("a\nEXECUTE.", "a EXECUTE.")

    result = analyze(frame, target=target).named({1: "Line one.\nFINISH.", 2: "'"})

    assert len(result.tree.leaves) == 3
    check(result, frame, tmp_path)


def test_an_spss_files_own_codes_with_a_decision(tmp_path):
    rng, n = np.random.default_rng(0), 3000
    frame = pd.DataFrame(
        {
            "q1": rng.choice([1.0, 2, 3, 7, 98, np.nan], n),
            "q2": rng.choice([1.0, 2, 3, 4, 5, 9], n),
            "area": rng.choice(["N", "S", "X", ""], n),
            "age": rng.choice([*range(18, 60), 999], n).astype(float),
        }
    )
    odds = frame.q1.fillna(2) % 3 + frame.q2 % 4 + (frame.area == "N") * 2 + (frame.age > 40) - 3.5
    pyreadstat.write_sav(
        frame.assign(y=1.0 + (odds + rng.logistic(size=n) > 0)),
        path := tmp_path / "in.sav",
        variable_value_labels={
            "q1": {1: "2", 2: "Don't", 3: "Often", 98: "Refused"},
            "q2": dict(enumerate(["Awful", "Poor", "Fair", "Good", "Great"], 1)),
            "area": {"N": "North", "S": "South"},
            "age": {999: "Not given"},
            "y": {1: "No", 2: "Yes"},
        },
        missing_ranges={"q1": [{"lo": 90, "hi": 99}], "q2": [9], "area": ["X"], "age": [999]},
        variable_measure={"q1": "nominal", "q2": "ordinal", "area": "nominal", "age": "scale"},
    )
    prepared = {"where": "q2 <> 'Poor' OR area = 'North'", "derived": {"keen": "q1 = 'Often' OR age > 40"}}

    for settings in ({"profits": {"Yes": 2, "No": -1}}, {"method": "cart"}, prepared):
        result = analyze(path, settings, target="y", max_depth=4, min_parent=40, min_child=20)
        scored, table = score_file(result, path, NO_OPTIONS)
        write_rows(tmp_path / "scored.sav", table.cells, list(scored.columns().values()))
        expected = pyreadstat.read_sav(tmp_path / "scored.sav")[0].iloc[:, 5:]

        assert ("decision" in expected) == ("profits" in settings)
        assert_same(in_pspp(result, path, tmp_path), expected)


def test_a_mean_and_a_tree_without_a_split(tmp_path):
    frame = people(600, 2)
    check(analyze(frame, target="debt", predictors=["y", "opened"]), frame, tmp_path)
    check(analyze(frame, target="y", min_parent=1000), frame, tmp_path)
