import pandas as pd
import pyreadstat
import pytest


def test_the_preview_offers_the_sheets_and_reads_the_chosen_one(client, upload, work, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"a": list("xyxyxy"), "b": range(6)}).to_excel(book, sheet_name="May", index=False)
        pd.DataFrame({"c": list("xyx"), "d": range(3)}).to_excel(book, sheet_name="June ", index=False)
    dataset = upload((tmp_path / "book.xlsx").read_bytes(), "book.xlsx")

    page = client.get(dataset.get_absolute_url()).text
    client.post(f"/datasets/{dataset.pk}/read/", {"sheet": "June "})
    work()

    dataset.refresh_from_db()
    assert '<option value="June ">' in page
    assert 'name="delimiter"' not in page
    assert [column["name"] for column in dataset.columns] == ["c", "d"]


@pytest.fixture
def survey(upload, tmp_path):
    pyreadstat.write_sav(
        pd.DataFrame({"q1": [1, 2, 1], "y": [0, 1, 1]}),
        tmp_path / "survey.sav",
        column_labels=["Income band", "y"],
        variable_value_labels={"q1": {1: "Modest", 2: "Ample"}},
    )
    return upload((tmp_path / "survey.sav").read_bytes(), "survey.sav")


def test_an_spss_files_labels_appear_in_the_preview_and_the_run_form(client, survey):
    preview = client.get(survey.get_absolute_url()).text
    form = client.post(survey.get_absolute_url(), {"continue": ""}, follow=True).text

    assert "Income band" in preview
    assert "Modest" in preview
    assert "q1: Income band" in form
    assert "y: y" not in form


def test_a_labelled_value_is_marked_missing_by_its_code(client, survey):
    client.post(survey.get_absolute_url(), {"column-0-missing": "2, Ample"})

    survey.refresh_from_db()
    assert survey.corrections == {"q1": {"missing": ["Ample"]}}
