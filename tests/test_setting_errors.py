import pickle
import re

import pytest

from chaidweb import InputError, Settings
from trees.analysis.experiment_plan import ExperimentPlan
from trees.base.settings import ColumnSettings, Cost, Edit
from trees.sources.options import ReadOptions

LIBRARY_WORDS = re.compile(r"tuple|input|valid|parse|instance|dictionary|pydantic|string|\.0\b", re.I)
ODD_VALUES = [
    None,
    "",
    "4e",
    -1,
    0.5,
    1e300,
    float("nan"),
    [],
    [None],
    ["a", "a"],
    [1] * 600,
    {"a": 1},
    b"\xff",
]
LEAST = {
    Settings: {"target": "y"},
    ColumnSettings: {},
    Cost: {"actual": "a", "predicted": "b", "cost": 1},
    Edit: {"node": 0, "action": "split", "predictor": "x"},
    ExperimentPlan: {"rates": [0.1], "designs": ["simple"]},
}


def refusal(make, **values):
    with pytest.raises(InputError) as raised:
        make(**values)
    return raised.value


@pytest.mark.parametrize("model", LEAST)
def test_no_refusal_has_the_librarys_words_and_each_names_a_field(model):
    problems = []
    for key in model.model_fields:
        for value in ODD_VALUES:
            try:
                model(**LEAST[model] | {key: value})
            except InputError as error:
                problems += error.problems

    assert {problem.field for problem in problems} == set(model.model_fields)
    assert [problem for problem in problems if LIBRARY_WORDS.search(problem.message)] == []


@pytest.mark.parametrize(
    ("values", "path", "message"),
    [
        ({"predictors": []}, ("predictors",), "It should not be empty."),
        ({"max_depth": "4e"}, ("max_depth",), "It should be a whole number, not '4e'."),
        ({"alpha_merge": 2}, ("alpha_merge",), "It should be at most 1."),
        ({"first_split": "y"}, ("first_split",), "'y' is the target, so it cannot split the root."),
        (
            {"frequency": "n", "weight": "n"},
            ("weight",),
            "'n' is the frequency, so it cannot also be the weight.",
        ),
        (
            {"columns": {"x": {"cuts": [2, 1]}}},
            ("columns", "x", "cuts"),
            "Cut points must rise from one to the next.",
        ),
        (
            {"columns": {"x": {"cut": [1]}}},
            ("columns", "x", "cut"),
            "There is no setting 'cut'. Did you mean 'cuts'?",
        ),
    ],
)
def test_a_problem_has_its_path_and_a_sentence(values, path, message):
    error = refusal(Settings, target="y", **values)

    assert error.problems == ((message, path),)
    assert str(error) == f"Bad setting {'.'.join(path)!r}. {message}"


def test_every_bad_setting_is_named_at_once_and_survives_pickling():
    error = pickle.loads(pickle.dumps(refusal(Settings, target="y", max_depth=-1, seed="x")))

    assert [problem.field for problem in error.problems] == ["max_depth", "seed"]


def test_a_bad_reading_option_names_its_field():
    assert refusal(ReadOptions, header_row=0).field == "header_row"
