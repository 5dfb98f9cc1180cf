from datetime import date, datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from chaidweb import analyze
from trees.base.errors import InputError
from trees.sources.inspection import head
from trees.sources.options import ReadOptions
from trees.sources.readers import statistics_files
from trees.sources.readers.files import read_file
from trees.sources.readers.statistics_dates import as_days
from trees.sources.store import load_table, save_table

AGREE = {1: "Low", 2: "Middle", 3: "High", 9: "Refused"}


@pytest.fixture
def write(tmp_path):
    def write(columns, kind="sav", **about):
        getattr(pyreadstat, f"write_{kind}")(pd.DataFrame(columns), tmp_path / "data", **about)
        return tmp_path / "data"

    return write


@pytest.mark.parametrize("packing", [{}, {"compress": True}, {"row_compress": True}])
def test_labels_titles_levels_and_missing_codes_carry_over_and_are_stored(write, tmp_path, packing):
    path = write(
        {"q": [3, 1, 9, 2, 97, np.nan]},
        column_labels=["How much?"],
        variable_value_labels={"q": AGREE},
        variable_measure={"q": "ordinal"},
        missing_ranges={"q": [9, {"lo": 97, "hi": 99}]},
        **packing,
    )

    save_table(read_file(path), tmp_path / "stored")
    field = load_table(tmp_path / "stored").fields["q"]

    assert (field.title, field.level, field.kind) == ("How much?", "ordinal", "number")
    assert (field.labels, field.numbers.tolist()) == (("Low", "Middle", "High"), [1, 2, 3])
    assert (field.stored["High"], field.stored_missing, field.n_missing) == ((3,), (9, 97, 98, 99), 3)


def test_codes_with_one_label_merge_and_an_unlabelled_code_stays_apart(write):
    path = write({"q": [1, 2, 3, 4]}, variable_value_labels={"q": {1: "Yes", 2: "Yes", 3: "4"}})

    assert read_file(path).fields["q"].stored == {"Yes": (1, 2), "4": (3,), "4 (no label)": (4,)}


def test_text_codes_keep_their_case_and_get_their_labels(write):
    labels = {"s": {"m": "Married", "M": "Male"}}
    path = write({"s": ["m", "M", "x", "", "z"]}, variable_value_labels=labels, missing_ranges={"s": ["x"]})

    assert head(read_file(path), 9) == [["Married"], ["Male"], [""], [""], ["z"]]


def test_a_missing_code_may_be_given_by_its_label(write):
    path = write({"q": [1, 2, 9]}, variable_value_labels={"q": AGREE})

    field = read_file(path, ReadOptions(missing=("Refused",))).fields["q"]

    assert (field.labels, field.stored_missing) == (("Low", "Middle"), (9,))


@pytest.mark.parametrize(
    ("values", "labels", "stated", "level", "noted"),
    [
        (np.arange(3000) / 7, {}, "nominal", "scale", True),
        ([0, 1, 1], {}, "scale", "nominal", True),
        ([1, 2, 3], AGREE, "scale", "nominal", True),
        (np.arange(60), {0: "Under one"}, "scale", "scale", True),
        (np.arange(60), {0: "Under one"}, "unknown", "scale", True),
        (np.arange(60), {}, "nominal", "nominal", False),
        ([1, 2, 3], {}, "scale", "scale", False),
    ],
)
def test_a_stated_level_holds_unless_the_values_speak_against_it(write, values, labels, stated, level, noted):
    table = read_file(
        write({"q": values}, variable_value_labels={"q": labels}, variable_measure={"q": stated})
    )

    assert (table.fields["q"].default_level(as_target=True), bool(table.notes)) == (level, noted)


@pytest.mark.parametrize("kind", ["sav", "dta", "xport"])
def test_dates_numbers_and_text_are_read_from_each_program(write, monkeypatch, kind):
    monkeypatch.setattr(statistics_files, "_CELLS_PER_PASS", 3)
    columns = {
        "day": [date(2024, 2, 29), date(1955, 1, 2)],
        "moment": [datetime(2024, 2, 29, 13, 5), datetime(1999, 1, 1)],
        "n": [0.1, np.nan],
        "town": ["Oslo", ""],
    }

    assert head(read_file(write(columns, kind)), 9) == [
        ["2024-02-29", "2024-02-29 13:05:00", "0.1", "Oslo"],
        ["1955-01-02", "1999-01-01", "", ""],
    ]


@pytest.mark.parametrize(("display", "count"), [("%tm", 126), ("%tq", 42), ("%th", 21)])
def test_statas_periods_are_their_first_day(display, count):
    assert as_days(np.array([count], float), "Stata", display) == (date(1970, 7, 1) - date(1970, 1, 1)).days


def test_statas_lettered_missing_values_are_missing(write):
    labels = {"q": {1: "Low", 2: "High", "a": "Refused"}}
    path = write({"q": [1, "a", 2]}, "dta", missing_user_values={"q": ["a"]}, variable_value_labels=labels)

    assert head(read_file(path), 9) == [["Low"], [""], ["High"]]


@pytest.mark.parametrize("kind", ["sav", "dta"])
def test_a_file_cut_short_is_refused(write, kind):
    path = write({"q": np.arange(500.0)}, kind)
    path.write_bytes(path.read_bytes()[:-1000])

    with pytest.raises(InputError, match="damaged"):
        read_file(path)


def test_an_encrypted_spss_file_is_refused(tmp_path):
    (tmp_path / "data.sav").write_bytes(b"\x1c" + bytes(7) + b"ENCRYPTEDSAV\x15" + bytes(99))

    with pytest.raises(InputError, match="password"):
        read_file(tmp_path / "data.sav")


def test_a_tree_shows_the_labels(write):
    path = write(
        {"q": [1, 3] * 200, "y": [0, 1] * 200},
        column_labels=["Income band", "Bought"],
        variable_value_labels={"q": AGREE, "y": {0: "No", 1: "Yes"}},
    )

    tree = analyze(path, target="y").tree

    assert (tree.target.labels, tree.predictors[0].labels) == (("No", "Yes"), ("Low", "High"))
    assert tree.predictors[0].display_name == "Income band"
