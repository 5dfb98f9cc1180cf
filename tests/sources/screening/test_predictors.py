import struct
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from chaidweb import analyze

FILES = Path(__file__).with_name("files")
N = 600


def root_of(result):
    split = result.to_dict()["full"]["tree"]["split"]
    return split["predictor"], round(split["statistic"], 4)


def left_out(target=None, **columns):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(columns)
    frame["plan"] = random.choice(["a", "b"], len(frame))
    frame["y"] = random.choice(["no", "yes"], len(frame)) if target is None else target
    return [name for name, _ in analyze(frame, target="y", max_depth=0).left_out]


def test_weight_cases_is_applied_and_named_and_can_be_turned_off():
    path = FILES / "weight_cases_on.sav"

    result = analyze(path, target="buyer")

    assert result.settings.weight == "wgt"
    assert root_of(result) == root_of(analyze(path, target="buyer", weight="wgt"))
    assert any("'wgt' is applied as a survey weight" in note for note in result.notes)
    assert analyze(path, target="buyer", predictors=["area"], first_look=True).settings.weight == "wgt"
    for off in ({"weight_cases": False}, {"weight": None}):
        assert root_of(analyze(path, target="buyer", **off)) == ("area", 39.8370)


def test_whole_weights_are_frequencies_wherever_their_column_lies(tmp_path):
    path = tmp_path / "counts.sav"
    frame = pd.DataFrame({"y": ["a" * 20, "b"], "x": [1.0, 2.0], "n": [70.0, 80.0]})
    pyreadstat.write_sav(frame, path, column_labels=["Odd", None, "Cases"], missing_ranges={"x": [8, 9]})
    assert analyze(path, target="y").rows == 2
    content = bytearray(path.read_bytes())
    struct.pack_into("<i", content, 76, 5)  # the text takes three records
    path.write_bytes(content)

    result = analyze(path, target="y")

    assert (result.settings.frequency, result.rows) == ("n", 150)


def test_a_survey_weight_is_left_out_but_not_a_persons_or_a_cars():
    random = np.random.default_rng(1)
    about_one, kilos = random.gamma(5, 0.2, N), random.normal(75, 12, N)
    survey = {"fnlwgt": kilos * 900, "SampleWeight": kilos, "wgt": about_one}
    bodies = {"weight": kilos, "wt": 3 * about_one, "birth_weight": kilos * 40, "ratio": about_one}

    assert left_out(**survey, **bodies) == list(survey)


def test_an_identifier_with_gaps_is_left_out_unless_it_is_asked_for():
    path = FILES / "numeric_id_with_gaps.csv"

    result = analyze(path, target="churned")

    assert (root_of(result), result.settings.predictors) == (("contract", 80.6731), ("contract", "balance"))
    assert "identifier" in dict(result.left_out)["customer_id"]
    for asked in ({"screen_predictors": False}, {"predictors": ["customer_id", "contract"]}):
        assert root_of(analyze(path, target="churned", **asked))[0] == "customer_id"


@pytest.mark.parametrize("n", [N, 200_000])
def test_identifiers_are_told_from_amounts_that_happen_not_to_repeat(n):
    random = np.random.default_rng(2)
    sparse = random.choice(10**9, n, replace=False)
    identifiers = {"account": random.choice(3 * n, n, replace=False), "CustomerID": sparse}
    amounts = {"amount_paid": sparse, "income": np.sort(sparse), "day": 2 * np.arange(n)}

    assert left_out(**identifiers, **amounts, store=np.arange(n) // 3 * 7) == list(identifiers)


def test_a_recoded_target_is_left_out():
    result = analyze(FILES / "copy_of_target.csv", target="left")

    assert (root_of(result), result.warnings) == (("contract", 91.0593), ())
    assert result.left_out == (("left_flag", "it is the target, recoded"),)


def test_a_target_in_other_units_or_in_bands_is_a_copy_but_a_close_relative_is_not():
    random = np.random.default_rng(3)
    wage = random.lognormal(3, 0.5, N)
    copies = {"log": np.log(wage), "band": pd.cut(wage, [0, 15, 30, 1000]).astype(str), "high": wage > 20}

    assert left_out(wage, **copies, last_year=wage * random.normal(1, 0.01, N)) == list(copies)


def test_real_causes_and_traits_are_no_copies():
    random = np.random.default_rng(4)
    dose, city = random.integers(0, 4, N), random.integers(0, 6, N)

    assert left_out(10 * dose + random.normal(size=N), dose=dose) == []
    assert left_out(np.array(list("abcdef"))[city], region=city // 3) == []
    assert left_out(random.random(N).cumsum(), prices=random.random(N).cumsum()) == []


@pytest.mark.parametrize(("wrong", "is_flagged"), [(0.02, True), (0.15, False)])
def test_a_predictor_that_all_but_gives_the_target_away_is_flagged(wrong, is_flagged):
    random = np.random.default_rng(5)
    survived = random.random(N) < 0.4
    boat = np.where(survived != (random.random(N) < wrong), random.choice(list("ABC"), N), None)

    result = analyze(
        pd.DataFrame({"boat": boat, "age": random.random(N), "survived": survived}), target="survived"
    )

    assert any("'boat' all but gives" in warning for warning in result.warnings) == is_flagged


@pytest.mark.parametrize(
    ("name", "target", "predictor"),
    [("weight_cases_on.sav", "buyer", "wgt"), ("copy_of_target.csv", "left", "left_flag")],
)
def test_settings_that_were_saved_whole_decide_nothing_more(name, target, predictor):
    saved = {"target": target, "predictors": None, "columns": {}, "frequency": None, "weight": None}

    assert root_of(analyze(FILES / name, saved))[0] == predictor
