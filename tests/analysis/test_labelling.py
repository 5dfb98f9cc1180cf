"""Titles and labels change what people read, and nothing else."""

import io
import zipfile

import pandas as pd
import pytest

from chaidweb import analyze
from trees.analysis.labelling import labelled, labelled_variable
from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.base.settings import ColumnSettings
from trees.base.variable import Variable
from trees.exports.formats import FORMATS
from trees.reports.terminal.text import result_text

LOANS = pd.DataFrame(
    {"hs": [1, 2, 3] * 200, "bad": [int(i % 10 < (8, 1, 1)[i % 3]) for i in range(600)]},
)
WORDS = {
    "bad": {"title": "Outcome", "labels": {0: "Repaid", 1: "Defaulted"}},
    "hs": {"title": "Housing", "labels": {"1.0": "Rents", "2": "Owns", "3": "Lodges", "9": "Unknown"}},
}
BY_CLASS = {"focus": 1, "costs": [{"actual": 1, "predicted": 0, "cost": 2}], "holdout": 0.2}


@pytest.fixture(scope="module")
def result():
    return Result.from_dict(analyze(LOANS, target="bad", columns=WORDS, **BY_CLASS).to_dict())


def text_of(name, result):
    content = FORMATS[name].write(result)
    if FORMATS[name].is_text:
        return content.decode()
    archive = zipfile.ZipFile(io.BytesIO(content))
    return "".join(archive.read(part).decode() for part in archive.namelist() if part.endswith(".xml"))


def test_the_terminal_shows_the_words(result):
    text = result_text(result)

    for words in ("Full tree of Outcome", "Housing: Rents", "Housing: Owns, Lodges", "% Defaulted"):
        assert words in text


@pytest.mark.parametrize("name", ["pptx", "xlsx", "html", "svg"])
def test_documents_show_the_words(result, name):
    text = text_of(name, result)

    assert all(words in text for words in ("Outcome", "Housing", "Rents", "Defaulted"))


def test_programs_get_the_values_in_the_data(result):
    plain = analyze(LOANS, target="bad", **BY_CLASS)

    for name in ("sql", "pmml"):
        assert text_of(name, result) == text_of(name, plain)
    assert result.to_dict()["full"]["tree"] == plain.to_dict()["full"]["tree"]
    assert result.predict(LOANS).equals(plain.predict(LOANS))


def test_labels_that_swap_two_values_are_applied_once():
    result = analyze(LOANS, target="bad", columns={"bad": {"labels": {0: 1, 1: 0}}}, focus=1)

    shown = labelled(labelled(result))

    assert (shown.tree.target.labels, shown.focus) == (("1", "0"), 1)


def test_a_label_may_be_given_for_a_files_code_and_two_alike_are_told_apart():
    sex = Variable("q1", "nominal", "number", labels=("M", "F", "X"), stored=((1.0,), (2.0,), (3.0,)))

    assert labelled_variable(sex, ColumnSettings(labels={1: "Men", "f": "Women"})).labels == (
        "Men",
        "Women",
        "X",
    )
    assert labelled_variable(sex, ColumnSettings(labels={1: "X"})).labels == ("X (M)", "F", "X")


def test_a_scales_special_code_takes_a_label():
    frame = pd.DataFrame({"age": [*range(20, 70), *[-9] * 25] * 8}).eval("bad = age < 0")

    result = analyze(
        frame, target="bad", predictors=["age"], columns={"age": {"codes": [-9], "labels": {-9: "Refused"}}}
    )

    assert "age: Refused" in result_text(result)


def test_words_are_one_short_line():
    assert ColumnSettings(title=" Two\nlines\0 ").title == "Two lines"
    with pytest.raises(InputError, match="at most 200 characters"):
        ColumnSettings(labels={"1": "x" * 201})


def test_a_warning_calls_columns_by_their_titles():
    loans = LOANS.assign(late=[0] * 5 + list(LOANS["bad"][5:]))
    words = {"bad": {"title": "Outcome"}, "late": {"title": "Not 'bad' now"}}
    result = analyze(loans, target="bad", predictors=["late"], columns=words)

    assert result.warnings[0].startswith("'late' all but gives 'bad' away.")
    assert labelled(result).warnings[0].startswith("“Not 'bad' now” all but gives “Outcome” away.")
