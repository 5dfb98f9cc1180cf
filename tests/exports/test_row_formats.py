import datetime as dt
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from trees.base.errors import InputError
from trees.exports.rows.writing import write_rows
from trees.exports.spss.names import spss_names
from trees.sources.cells import Cells
from trees.sources.columns import Column, Field
from trees.sources.options import ReadOptions
from trees.sources.readers.files import read_file

TEXT = (
    "zip;Q1 (age);price;day;note\n"
    "007;31;1.250,50;13/02/2024;=1+1\n"
    "010;-9;NA;01/03/2024;<r>&</r>\n"
    "120;45;2,25;;http://example.org/서울\n"
)


def rewritten(source, ending, **options):
    cells = read_file(source, ReadOptions.parse(options), keep_cells=True).cells
    # Two leaves that predict one class, as in any scored table.
    added = Column(Field("prediction", "text", 0, ["yes", "yes"]), np.arange(len(cells), dtype=np.int8) % 2)
    write_rows(out := source.with_name(f"out{ending}"), cells, [added])
    return out


@pytest.fixture
def text_file(tmp_path):
    (tmp_path / "in.csv").write_text(TEXT)
    return tmp_path / "in.csv"


@pytest.mark.parametrize("ending", [".sav", ".xlsx", ".parquet"])
def test_a_text_files_numbers_and_dates_are_typed_and_its_codes_and_text_kept(text_file, ending):
    out = rewritten(text_file, ending, missing=["-9"])

    found = {
        ".sav": lambda: pyreadstat.read_sav(out, user_missing=True)[0],
        ".xlsx": lambda: pd.read_excel(out, dtype={"zip": object}, engine="openpyxl"),
        ".parquet": lambda: pd.read_parquet(out),
    }[ending]()
    codes, age, price, day, note, prediction = (found[name] for name in found)
    assert codes.tolist() == ["007", "010", "120"]
    assert age.tolist() == [31, -9, 45]
    assert price.fillna(0).tolist() == [1250.5, 0, 2.25]
    assert pd.to_datetime(day).dropna().tolist() == [pd.Timestamp("2024-02-13"), pd.Timestamp("2024-03-01")]
    assert note.tolist() == ["=1+1", "<r>&</r>", "http://example.org/서울"]
    assert prediction.tolist() == ["yes"] * 3


def test_a_name_that_spss_refuses_becomes_the_label_and_a_missing_code_is_declared(text_file):
    _, about = pyreadstat.read_sav(rewritten(text_file, ".sav", missing=["-9"]), user_missing=True)

    assert about.column_names_to_labels["Q1_age"] == "Q1 (age)"
    assert about.missing_ranges == {"Q1_age": [{"lo": -9, "hi": -9}]}
    names = ["a b", "a_b", "A_B", "", "1st", "by", "end.", "나이" * 20, "$x"]
    assert spss_names(names) == [
        "a_b_3",
        "a_b",
        "A_B_2",
        "v",
        "v1st",
        "vby",
        "end",
        "나이" * 10 + "나",
        "v$x",
    ]


def test_an_spss_file_comes_back_with_its_dictionary(tmp_path):
    frame = pd.DataFrame(
        {
            "q1": [1, 2, 98, -1],
            "region": ["N", "S", "X", ""],
            "income": [1.5, np.nan, 3, 999],
            "born": [dt.date(1990, 5, 17)] * 4,
            "story": ["é" * 400, "b", "", "c"],
        }
    )
    pyreadstat.write_sav(
        frame,
        tmp_path / "in.sav",
        column_labels={"q1": "Satisfied?", "region": "Région"},
        variable_value_labels={"q1": {1: "Yes", 2: "No", 98: "Refused"}, "region": {"N": "North"}},
        missing_ranges={"q1": [{"lo": 90, "hi": 9999}, -1], "region": ["X"], "income": [999]},
        variable_measure={"q1": "ordinal", "region": "nominal", "income": "scale", "story": "nominal"},
        variable_format={"q1": "F2.0", "income": "DOLLAR9.2", "born": "EDATE10"},
    )
    before, said = pyreadstat.read_sav(tmp_path / "in.sav", user_missing=True)

    after, says = pyreadstat.read_sav(rewritten(tmp_path / "in.sav", ".sav"), user_missing=True)

    pd.testing.assert_frame_equal(after.drop(columns="prediction"), before)
    assert (says.variable_value_labels, says.missing_ranges) == (
        said.variable_value_labels,
        said.missing_ranges,
    )
    for part in ("column_names_to_labels", "variable_measure", "original_variable_types"):
        assert getattr(said, part).items() <= getattr(says, part).items()


def test_statas_kinds_of_missing_become_missing_codes(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"q": [1, 20, "a", "b"]}, dtype=object),
        tmp_path / "in.dta",
        variable_value_labels={"q": {1: "One", "a": "Refused"}},
        missing_user_values={"q": ["a", "b"]},
    )

    found, about = pyreadstat.read_sav(rewritten(tmp_path / "in.dta", ".sav"), user_missing=True)

    assert found.q.tolist() == [1, 20, 101, 102]
    assert about.variable_value_labels["q"] == {1: "One", 101: "Refused", 102: ".b"}
    assert about.missing_ranges["q"] == [{"lo": 101, "hi": 102}]


def test_what_a_double_or_excel_cannot_hold_is_text(tmp_path):
    values = {
        "account": 1234567890123456789,
        "round": 1000,
        "amount": Decimal("12.50"),
        "early": dt.date(1850, 1, 2),
        "moment": dt.datetime(2024, 1, 2, 3, 4, 5),
        "time": dt.time(9, 30),
        "flag": True,
        "list": [1, 2],
        "span": dt.timedelta(minutes=1),
    }
    cells = Cells(pa.table({name: [value, None] for name, value in values.items()}))
    write_rows(tmp_path / "out.xlsx", cells)
    write_rows(tmp_path / "out.sav", cells)

    alike = values | {"account": "1234567890123456789", "amount": 12.5, "list": "[1, 2]", "span": 60}
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    assert [cell.value for cell in sheet[2]] == list((alike | {"early": "1850-01-02"}).values())
    assert pyreadstat.read_sav(tmp_path / "out.sav")[0].iloc[0].tolist() == list(
        (alike | {"flag": "True"}).values()
    )


@pytest.mark.parametrize(
    ("name", "column", "message"),
    [
        ("out.xlsx", pa.nulls(1_048_576), "holds 1,048,575 rows, and these are 1,048,576"),
        ("out.xlsx", ["😀" * 16_384], "column “x” has a longer text"),
        ("out.sav", ["é" * 16_384], "column “x” has a longer one"),
        ("out.dta", [1], "ends in .csv, .xlsx, .sav or .parquet"),
    ],
    ids=["rows", "cell", "string", "ending"],
)
def test_a_limit_is_refused_and_leaves_no_file(tmp_path, name, column, message):
    with pytest.raises(InputError, match=message):
        write_rows(tmp_path / name, Cells(pa.table({"x": column})))
    assert not list(tmp_path.iterdir())
