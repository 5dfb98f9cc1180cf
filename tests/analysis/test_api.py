import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from chaidweb import InputError, Result, analyze
from tests.tables import LEVELS, assert_same_tree, counted, random_table

FRAME = counted({("a", "yes"): 90, ("a", "no"): 10, ("b", "yes"): 20, ("b", "no"): 80})


def test_pandas_polars_arrow_and_a_file_give_one_tree(tmp_path):
    frame, columns = random_table(1, rows=2000, predictors=5)
    frame.to_csv(tmp_path / "table.csv", index=False)
    sources = [frame, pl.from_pandas(frame), pa.table(frame), tmp_path / "table.csv"]

    first, *others = (analyze(s, target="y", columns=columns).to_dict()["full"]["tree"] for s in sources)

    assert first["children"]
    for other in others:
        assert_same_tree(other, first)


def test_analyze_needs_no_django():
    program = "import sys; from chaidweb import analyze; print({'django', 'celery'} & set(sys.modules))"

    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


@pytest.mark.parametrize("level", LEVELS)
def test_a_result_survives_strict_json_and_its_settings_run_again(level):
    frame, columns = random_table(2, level, rows=3000)
    result = analyze(frame, target="y", columns=columns, rate=0.2).to_dict()

    stored = json.loads(json.dumps(result, allow_nan=False, sort_keys=True))

    assert Result.from_dict(stored).to_dict() == result
    assert analyze(frame, stored["settings"]).to_dict()["sampled"]["tree"] == result["sampled"]["tree"]


def test_unusable_columns_are_left_out_with_the_reason():
    rows = 60_000
    frame = pd.DataFrame(
        {
            "y": np.arange(rows) % 2,
            "x": np.arange(rows) % 3,
            "row": np.arange(rows),
            "same": "k",
            "many": [f"k{i % 50_000}" for i in range(rows)],
        }
    )

    result = analyze(frame, target="y")

    assert result.settings.predictors == ("x",)
    assert [name for name, _ in result.left_out] == ["row", "same", "many"]
    with pytest.raises(InputError, match="'many' cannot be a predictor: it has 50,000 categories"):
        analyze(frame, target="y", predictors=["many"])
    with pytest.raises(InputError, match="'many' has 50,000 classes"):
        analyze(frame, target="many")


def test_rows_that_take_no_part_are_counted_by_reason():
    gaps = pd.DataFrame(
        {"x": ["a", None, None, None], "z": ["u", "u", "u", None], "y": [None, "no", "no", "no"]}
    )
    frame = pd.concat([FRAME.assign(z=["u", "v"] * 100), gaps])

    kept, dropped = (analyze(frame, target="y", missing=missing) for missing in ("category", "drop"))

    assert (kept.rows, kept.dropped) == (
        202,
        (("the target is missing", 1), ("every predictor is missing", 1)),
    )
    assert (dropped.rows, dropped.dropped[1]) == (200, ("a predictor is missing", 3))


def test_a_constant_target_gives_the_root_alone_and_says_why():
    result = analyze(FRAME.assign(y="no"), target="y", rate=0.5)

    assert (len(result.tree.nodes), result.comparison.verdict) == (1, "identical")
    assert "only one value" in result.warnings[0]


def test_a_column_is_found_whatever_its_case():
    assert analyze(FRAME, target=" Y", predictors=["X"]).settings.predictors == ("x",)


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"target": "yy"}, "no column 'yy'.*Did you mean 'y'"),
        ({"predictors": ["w"]}, "no column 'w'.*The columns are 'x', 'y'"),
        ({"predictors": ["y"]}, "cannot also be a predictor"),
        ({"max_dept": 2}, "no setting 'max_dept'. Did you mean 'max_depth'"),
        ({"rate": 0}, "'rate'.*greater than 0"),
        ({"rate": 1.5}, "'rate'.*less than or equal to 1"),
        ({"rate": float("nan")}, "'rate'"),
        ({"rate": 0.001}, "takes no rows at all out of 200"),
        ({"rate": 0.005}, "cannot hold a row from each"),
        ({"design": "best"}, "'design'"),
        ({"columns": {"x": {"level": "scale"}}}, "'x' must hold numbers, but has the value 'a'"),
        ({"columns": {"x": {"order": ["b"]}}}, "leaves out 'a'"),
        ({"columns": {"y": {"missing": ["yes", "no"]}}}, "No rows are left.*in 200 the target is missing"),
    ],
)
def test_bad_settings_get_a_message_that_names_the_cause(chosen, message):
    with pytest.raises(InputError, match=message):
        analyze(FRAME, **{"target": "y", **chosen})


def test_a_scale_target_too_large_to_square_is_refused():
    with pytest.raises(InputError, match="too large to square"):
        analyze(FRAME.assign(y=np.arange(200) * 1e200), target="y")
