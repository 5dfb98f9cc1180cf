import io
import zipfile
from datetime import date

import pytest
import xlsxwriter

from trees.base.errors import InputError
from trees.sources import limits
from trees.sources.inspection import head
from trees.sources.options import ReadOptions
from trees.sources.readers.files import read_file

NAMES = ["town", "zip", "spend", "paid", "day"]
ROWS = [[("Oslo", "Bern")[i % 2], f"0{i}1", 1.125 + i, i < 3, date(2024, 3, i + 1)] for i in range(6)]
SHOWN = [[str(cell) for cell in row] for row in ROWS]


def workbook(edit=lambda sheet: None, **sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                sheet.write_row(i, 0, row)
        edit(sheet)
    return content.getvalue()


def archive(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as file:
        for name, member in members.items():
            file.writestr(name, member)
    return content.getvalue()


def ods(rows):
    def cell(value):
        if isinstance(value, str):
            return f'<table:table-cell office:value-type="string"><text:p>{value}</text:p></table:table-cell>'
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    cells = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    body = f'<office:spreadsheet><table:table table:name="Data">{cells}</table:table></office:spreadsheet>'
    body = f"<office:body>{body}</office:body>"
    return archive(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{body}</office:document-content>",
        }
    )


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "misnamed.csv").write_bytes(content)
        return read_file(tmp_path / "misnamed.csv", ReadOptions(**options))

    return read


@pytest.mark.parametrize(
    "rows",
    [
        [NAMES, *ROWS],
        [["Sales in March"], [], NAMES, *ROWS, ["Total", None, 21.75], [], ["Source: the shop"]],
        [[], *([None, None, *row] for row in [["Sales in March"], NAMES, *ROWS])],
        [NAMES, *ROWS, [None, None, "ask Kim"], [None, None, None, None, "to be checked"]],
    ],
    ids=["plain", "title, total and note", "offset", "scattered remarks"],
)
def test_a_sheets_table_is_found_and_keeps_its_types(read, rows):
    table = read(workbook(Data=rows))

    assert (list(table.columns), head(table, 9)) == (NAMES, SHOWN)
    assert [field.kind for field in table.fields.values()] == ["text", "text", "number", "text", "date"]


def test_a_cover_sheet_is_passed_over_and_a_note_says_so(read):
    table = read(workbook(About=[["Read me"], ["Made in May"]], Data=[NAMES, *ROWS]))

    assert (table.reading["sheet"], table.reading["sheets"]) == ("Data", ["About", "Data"])
    assert "Read the sheet “Data”" in table.notes[0]


def test_a_sheet_is_chosen_by_name_and_a_wrong_name_lists_them(read):
    content = workbook(First=[NAMES, *ROWS], Second=[["a", "b"], [1, 2]])

    assert head(read(content, sheet="second"), 9) == [["1", "2"]]
    with pytest.raises(InputError, match="“First”, “Second”"):
        read(content, sheet="Third")


def test_the_header_row_is_the_sheets_own_row_number(read):
    content = workbook(Data=[[], ["A title\nof two lines"], NAMES, *ROWS])

    assert read(content).reading["header_row"] == 3
    assert head(read(content, header_row=3), 9) == SHOWN


def test_true_numbers_are_not_swayed_by_decimal_commas_in_text_cells(read):
    table = read(workbook(Data=[["true", "typed"], [1.125, "1,5"], [2.375, "2,25"]]))

    assert head(table, 9) == [["1.125", "1.5"], ["2.375", "2.25"]]


def test_a_merged_cell_counts_for_each_of_its_rows(read):
    rows = [["town", "n"], [None, 1], [None, 2], ["Bern", 3]]

    table = read(workbook(lambda sheet: sheet.merge_range("A2:A3", "Oslo"), Data=rows))

    assert head(table, 9) == [["Oslo", "1"], ["Oslo", "2"], ["Bern", "3"]]


def test_an_error_among_numbers_is_missing_and_noted(read):
    rows = [["town", "n"], ["Oslo", 1], ["Bern", 2], ["Oslo", 3]]

    table = read(workbook(lambda sheet: sheet.write_formula("B3", "=1/0", None, "#DIV/0!"), Data=rows))

    assert (table.fields["n"].n_missing, table.fields["n"].stored_missing) == (1, ("#DIV/0!",))


def test_an_ods_file_and_a_zipped_workbook_are_read(read):
    rows = [["town", "n"], ["Oslo", 1.5], ["Bern", 2]]

    for content in (ods(rows), archive({"data.xlsx": workbook(Data=rows)})):
        assert head(read(content), 9) == [["Oslo", "1.5"], ["Bern", "2"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (workbook(Data=[NAMES, *ROWS])[:-200], "damaged"),
        (archive({"[Content_Types].xml": "<Types/>"}), "damaged"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(900), "damaged"),
        (b"<html>\n<table>\n<tr><td>a</td></tr>\n", "web page"),
        (workbook(Data=[]), "“Data” is empty"),
        (workbook(lambda sheet: sheet.write("XFD1048576", "x"), Data=[NAMES, *ROWS]), "stray cells"),
    ],
    ids=["cut short", "no sheets", "xls", "html", "empty", "far corner"],
)
def test_a_bad_workbook_is_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("write", [ods, lambda rows: workbook(Data=rows)])
def test_the_size_limit_counts_a_workbook_unpacked(read, monkeypatch, write):
    content = write([["a", "b"], *[[1, 2]] * 1000])
    monkeypatch.setattr(limits, "MAX_BYTES", len(content) + 1)

    with pytest.raises(InputError, match="limit"):
        read(content)
