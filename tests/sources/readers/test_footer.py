"""Which of a table's first and last rows are data."""

import pytest

from trees.sources.readers.files import read_file

TABLES = {
    "coded": ("id,region,age,income,comment,y", "C{i:03},North,{age},{income},ok,yes"),
    "named": ("name,age,income", "Kim,{age},{income}"),
    "numbered": ("id,age,income,y", "{i},{age},{income},yes"),
}
N = 20
INCOME = sum(range(1000, 1000 + N))


@pytest.fixture
def read(tmp_path):
    def read(kind, first=(), last=()):
        header, row = TABLES[kind]
        rows = [row.format(i=i, age=20 + i, income=1000 + i) for i in range(N)]
        (tmp_path / "t.csv").write_text("\n".join([header, *first, *rows, *last]) + "\n")
        return read_file(tmp_path / "t.csv")

    return read


@pytest.mark.parametrize(
    ("kind", "last"),
    [
        ("coded", ["C998,,refused,,,", "C999,,,unknown,,"]),
        ("coded", ["C999,,refused,do not know,,"]),
        ("coded", ["C998,,,,,", ",,,,* see her file,"]),
        ("coded", [",,,,Note: moved away,"]),
        ("coded", ["#123 Smith,,,,,"]),
        ("named", ["I did not like it and will not come back,,"]),
        ("named", ["* very good,,"]),
        ("named", [",,", "Anna Smith,,"]),
        ("named", ["Total,34,2100"]),
        ("named", ["Sum,,"]),
        ("numbered", ["prefer not to say,,,"]),
    ],
)
def test_last_rows_that_may_be_data_are_kept(read, kind, last):
    assert read(kind, last=last).n_rows == N + sum(bool(row.strip(",")) for row in last)


@pytest.mark.parametrize(
    ("kind", "last"),
    [
        ("named", [f"Total,,{INCOME}"]),
        ("named", ["", "Total,29.5,1009.5"]),
        ("coded", ["Total,,29.5,1009.5,,"]),
        ("numbered", ["Total,29.5,1009.5,"]),
        ("named", ["Source: our books,,"]),
        ("named", ["* figures for the last year are provisional,,"]),
        ("named", [",,", "Not for distribution,,"]),
        ("named", ["(20 rows)"]),
        ("numbered", ["End of report"]),
        ("coded", [",,,,,", ",Note: provisional,,,,"]),
    ],
)
def test_notes_and_totals_are_left_out(read, kind, last):
    assert read(kind, last=last).n_rows == N


def test_a_total_that_is_kept_is_pointed_out(read):
    assert "Kept the last row as data" in read("named", last=["Total,34,2100"]).notes[0]


@pytest.mark.parametrize(
    ("kind", "first", "is_data"),
    [
        ("coded", "C999,South,young,rich,fine,no", True),
        ("named", "Anna,refused,don't know", True),
        ("named", "Your name?,No. of years lived,What do you earn?", False),
    ],
)
def test_a_first_row_of_answers_in_words_is_no_second_heading(read, kind, first, is_data):
    assert read(kind, first=[first]).n_rows == N + is_data
