import csv
import gzip
import io
import zipfile
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from trees.base.errors import InputError
from trees.sources import limits
from trees.sources.inspection import head
from trees.sources.options import ReadOptions
from trees.sources.readers import delimited
from trees.sources.readers.files import read_file
from trees.sources.readers.parsing import row_end
from trees.sources.values import joining

NAMES = ["town", "plan", "spend"]
ROWS = [
    ["Oslo", "a", "1.5"],
    ["Bern", "b", "2.25"],
    ["Oslo", "b", "30"],
    ["Bern", "a", ""],
    ["Oslo", "a", "7"],
]
CLEAN = "".join(",".join(row) + "\n" for row in [NAMES, *ROWS])


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, ReadOptions(**options))

    return read


def zipped(**members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(f"{name}.csv", text)
    return packed.getvalue()


def column_of(read, cells, **options):
    table = read("n,x\n" + "".join(f'{i},"{cell}"\n' for i, cell in enumerate(cells)), **options)
    return table.columns["x"].field, [row[1] for row in head(table, len(cells))], " ".join(table.notes)


SAVED = {
    "clean": (CLEAN, None),
    "tabs": (CLEAN.replace(",", "\t"), None),
    "crlf": (CLEAN.replace("\n", "\r\n"), None),
    "cr": (CLEAN.replace("\n", "\r"), None),
    "utf-16": (CLEAN.encode("utf-16"), None),
    "bom": (CLEAN.encode("utf-8-sig"), None),
    "gzip": (gzip.compress(CLEAN.encode()), None),
    "zip": (zipped(data=CLEAN), None),
    "decimal comma": (CLEAN.replace(",", ";").replace(".", ","), "decimal comma"),
    "sep line": ("sep=|\n" + CLEAN.replace(",", "|"), "1 line above"),
    "title": ("Spending, by town\n\n" + CLEAN, "2 lines above"),
    "padded title": ("Spending,,\nExported:,2024-01-05,\n" + CLEAN, "2 lines above"),
    "group headings": ("who,,how much\n" + CLEAN, "1 line above"),
    "units": (CLEAN.replace("spend\n", "spend\n,,(EUR)\n"), "second heading"),
    "total and note": (CLEAN + "Total,,40.75\n\nSource: our books\n", "2 rows of notes or totals"),
    "blank rows": (CLEAN.replace("Bern,b", ",,\n\nBern,b"), "1 blank row"),
    "short row": (CLEAN.replace("a,\n", "a\n"), "1 short row"),
    "repeated header": (CLEAN.replace("Bern,b", "town,plan,spend\nBern,b"), "repeating the header"),
    "trailing delimiter": (CLEAN.replace("\n", ",\n"), "neither a name nor values"),
    "spaces": (CLEAN.replace(",", ", "), "spaces around"),
    "spaces and quotes": (CLEAN.replace(",a,", ', "a",'), None),
    "case": (CLEAN.replace("Oslo,b", "OSLO ,b"), "merged"),
    "NA": (CLEAN.replace("a,\n", "a,#N/A\n"), "“#N/A” read as missing"),
}


@pytest.mark.parametrize(("content", "note"), SAVED.values(), ids=SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, content, note):
    table = read(content)

    assert list(table.columns) == NAMES
    assert head(table, 99) == ROWS
    assert note in " ".join(table.notes) if note else not table.notes


@pytest.mark.parametrize("last", ["Rome", "New York", "Total,b,3", "Oslo"])
def test_a_last_row_that_may_be_data_is_kept(read, last):
    assert read(CLEAN + last).n_rows == 6


def test_a_file_without_a_header_keeps_its_first_row(read):
    table = read(CLEAN.partition("\n")[2])

    assert (head(table, 9), table.reading["header_row"]) == (ROWS, None)


@pytest.mark.parametrize("header", ["town,2019,2020", "0,1,2", "#,b,c"])
def test_years_and_numbers_can_be_column_names(read, header):
    assert list(read(f"{header}\n4,5,6\n7,8,9\n1,3,2\n").columns) == header.split(",")


def test_a_stated_header_row_is_obeyed(read):
    table = read("a,b,c\n" + CLEAN, header_row=2)

    assert (list(table.columns), table.n_rows) == (NAMES, 5)


def test_empty_and_repeated_names_are_made_unique(read):
    assert list(read(",a,a,a_2\n1,2,3,4\n").columns) == ["column_1", "a", "a_3", "a_2"]


def test_one_column_with_decimal_commas_is_not_split(read):
    assert head(read("x\n1,5\n2,25\n3\n"), 9) == [["1.5"], ["2.25"], ["3"]]


def test_korean_text_in_cp949_is_recognised(read):
    text = "지역,성별\n" + "서울특별시,남자\n부산광역시,여자\n" * 20

    assert head(read(text.encode("cp949")), 1) == [["서울특별시", "남자"]]


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        (["1,234.5", "12"], "number", ["1234.5", "12"]),
        (["1.234,5", "1 000"], "number", ["1234.5", "1000"]),
        (["$1,200.50", "($3)", "−$4"], "number", ["1200.5", "-3", "-4"]),
        (["12.5%", "7 %"], "number", ["12.5", "7"]),
        (["１２．５", "7"], "number", ["12.5", "7"]),
        (["1.0", "1", "2e1", "inf", "?"], "number", ["1", "1", "20", "", ""]),
        (["$1", "€1"], "text", ["$1", "€1"]),
        (["007", "12"], "text", ["007", "12"]),
        (["9007199254740993", "9007199254740992"], "text", ["9007199254740993", "9007199254740992"]),
        (["None", "NA", "null", "no"], "text", ["None", "NA", "null", "no"]),
        (["1,2,3", "4"], "text", ["1,2,3", "4"]),
        (["01/02/2024", "13/02/2024"], "date", ["2024-02-01", "2024-02-13"]),
        (["1/2/2024 1:30 PM", "2/13/24", "NA"], "date", ["2024-01-02 13:30:00", "2024-02-13", ""]),
        (["5 Mar 2024", "March 6, 2024", "07.03.2024"], "date", ["2024-03-05", "2024-03-06", "2024-03-07"]),
        (["2024-03-05T01:00:00+02:00"], "date", ["2024-03-04 23:00:00"]),
        (["2023-02-30", "2023-02-01"], "text", ["2023-02-30", "2023-02-01"]),
    ],
)
def test_cells_are_typed_as_a_person_would_read_them(read, cells, kind, expected):
    field, found, _ = column_of(read, cells)

    assert (field.kind, found) == (kind, expected)


def test_dates_that_read_both_ways_stay_text_until_the_user_says_which(read):
    cells = ["01/02/2024", "03/04/2024"]
    field, _, notes = column_of(read, cells)

    assert (field.kind, "either the day or the month" in notes) == ("text", True)
    assert column_of(read, cells, day_first=False)[1] == ["2024-01-02", "2024-03-04"]


def test_a_doubtful_separator_is_noted_and_can_be_settled(read):
    _, found, notes = column_of(read, ["1,395", "12"])

    assert (found, "thousands separator" in notes) == (["1395", "12"], True)
    assert column_of(read, ["1,395", "12"], decimal=",")[1] == ["1.395", "12"]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("a;b\n950;x\n1.250;y\n", ["950", "1250"]),
        ("a;b\n950;x\n1,250;y\n", ["950", "1.25"]),
        ("a;b\n950;0.5\n1.250;1\n", ["950", "1.25"]),
        ("a,b\n950,x\n1.250,y\n", ["950", "1.25"]),
    ],
)
def test_a_doubtful_mark_goes_by_the_other_columns_and_then_by_the_delimiter(read, text, numbers):
    assert [row[0] for row in head(read(text), 2)] == numbers


def test_missing_codes_apply_to_text_and_numbers(read):
    table = read("a,b\nx,-99.0\nrefused,2\ny,refused\n", missing=("-99", "refused"))

    assert head(table, 9) == [["x", ""], ["", "2"], ["y", ""]]
    assert table.fields["b"].stored_missing == ("refused", -99)


@pytest.mark.parametrize("late", ["0.125", "NA", "oops"])
def test_a_value_in_a_late_batch_counts_like_an_early_one(read, monkeypatch, late):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1)
    monkeypatch.setattr(joining, "_MANY_NUMBERS", 10)
    cells = [*map(repr, np.random.default_rng(0).random(4000).tolist()), late]

    table = read("x,y\n" + "".join(f"{cell},a\n" for cell in cells) + "0.5\n0.25,b\n")

    assert [row[0] for row in head(table, 9999)] == [*cells[:-1], late.replace("NA", ""), "0.5", "0.25"]
    assert table.fields["x"].kind == ("text" if late == "oops" else "number")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        ("\n \n", "empty"),
        ("a,b\n", "no rows"),
        ("a,b\n,\n", "no rows"),
        (bytes(range(256)) * 20, "not delimited text"),
        (gzip.compress(CLEAN.encode())[:-9], "damaged"),
        (b"PAR1\0\0\0\0", "damaged"),
        (zipped(a=CLEAN, b=CLEAN), "a.csv"),
        (CLEAN + "Oslo,a,1,5\n", "Line 7 has 4 cells"),
        (CLEAN.replace("2.25", '"2.25'), "line 3 is not closed"),
        (CLEAN.replace("Bern,a", '"Bern,a') + "\n", "line 5 is not closed"),
        ("a,b\n1,x\n2,y\n" + '"3,x\n4,y\n5,x\n\n', "line 4 is not closed"),
        ("x," * 10_001 + "\n1\n", "10,001 columns"),
    ],
    ids=range(13),
)
def test_bad_files_are_refused_with_the_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


@pytest.mark.parametrize("pack", [str.encode, lambda t: gzip.compress(t.encode()), lambda t: zipped(a=t)])
def test_the_size_limit_counts_unpacked_bytes(read, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 5000)

    with pytest.raises(InputError, match="limit"):
        read(pack(CLEAN * 100))


def test_parquet_gives_the_same_table_as_csv(read):
    sink = io.BytesIO()
    towns, plans, _ = zip(*ROWS, strict=True)
    parquet.write_table(pa.table([towns, plans, [1.5, 2.25, 30, None, 7]], NAMES), sink, row_group_size=2)

    assert head(read(sink.getvalue()), 9) == ROWS


def test_options_survive_json_and_name_what_is_wrong():
    options = ReadOptions(encoding="cp949", header_row=3, missing=("-9",), day_first=False)

    assert ReadOptions.parse(options.to_dict()) == options
    for key, value in {"encoding": "rot13", "header_row": 0, "delimiter": ";;", "colour": 1}.items():
        with pytest.raises(InputError, match=key):
            ReadOptions.parse({key: value})


WORDS = st.text('abc,;"\n\t|é', max_size=5).map(lambda inner: f"x{inner}y")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(WORDS, st.floats(-1e9, 1e9), WORDS), min_size=1, max_size=12), st.sampled_from(",;\t|")
)
def test_what_pythons_csv_module_writes_is_read_back_exactly(tmp_path_factory, rows, delimiter):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([NAMES, *rows])

    found = head(read_file(path, ReadOptions(encoding="utf-8")), 99)

    assert [(a, float(b), c) for a, b, c in found] == rows


def test_very_many_labels_are_coded_like_a_few(read, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1)
    cells = [f"Client {i}" for i in np.random.default_rng(0).integers(0, 30_000, 20_000)]

    field, found, _ = column_of(read, [*cells, cells[0].upper()])

    assert (found, list(field.labels)) == ([*cells, cells[0]], sorted(set(cells)))


@pytest.mark.parametrize(
    ("content", "n_rows"),
    [
        ("a,b,\nx,y,z\nq,w,e\nr,t,u\n", 3),
        (",name,age\nr1,Al,unknown\nr2,Bo,4\nr3,Cy,5\n", 3),
        ("tea,milk\ntea,milk\ntea,\n,milk\n", 3),
        ("a,b\n" + ",\n" * 400 + "1,2\n", 1),
    ],
    ids=["unnamed last column", "unnamed index", "tick boxes", "many blank rows"],
)
def test_data_rows_that_resemble_a_header_or_come_late_are_kept(read, content, n_rows):
    assert read(content).n_rows == n_rows


def test_columns_may_be_set_apart_by_spaces(read):
    assert head(read('a b\n"x y"  1\nz 2\n'), 9) == [["x y", "1"], ["z", "2"]]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([0, 1, 2, 3, 3, 3]), min_size=5, max_size=80))
def test_short_rows_keep_their_places_across_blocks(tmp_path_factory, lengths):
    rows = [[f"r{i}", '"x\ny"', "z"][:length] for i, length in enumerate([3] * 90 + lengths + [3])]
    path = tmp_path_factory.mktemp("short") / "data"
    path.write_text("a,b,c\n" + "".join(",".join(row) + "\n" for row in rows))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_BLOCK_BYTES", 64)
        patch.setattr(delimited, "_BLOCK_BYTES_PER_COLUMN", 1)
        table = read_file(path)

    assert head(table, 999) == [[cell.strip('"') for cell in [*row, "", ""][:3]] for row in rows if row]
    n_short = lengths.count(1) + lengths.count(2)
    assert not n_short or f" {n_short} short row" in table.notes[-1]


def test_a_row_of_dashes_below_the_header_is_left_out(read):
    assert head(read(CLEAN.replace("\n", "\n-,-,-\n", 1)), 9) == ROWS


def test_true_and_false_have_one_spelling(read):
    table = read("a,b\nTRUE,true\nFALSE,false\n")

    assert head(table, 9) == [["True", "True"], ["False", "False"]]
    assert table.fields["a"].stored["True"] == ("TRUE",)


def test_a_stray_full_stop_in_a_label_is_pointed_out(read):
    assert "“Oslo.” and “Oslo” differ" in read(CLEAN + "Oslo.,a,1\n").notes[0]


def test_a_long_column_of_identifiers_keeps_every_value(read, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1000)
    rows = [[f"ID{i * 37 % 3001}", "a"] for i in range(5000)]
    rows[4000][0] = ""

    table = read("id,x\n" + "".join(",".join(row) + "\n" for row in rows))

    assert (head(table, 5000), len(table.fields["id"].labels)) == (rows, 3001)


@pytest.mark.parametrize("last", ["Kim,,,Note: call back", "Kim,,refused,"])
def test_a_sparse_last_row_of_words_is_data(read, last):
    table = read(f"name,plan,spend,remark\nAl,a,1,x\nBo,b,2,y\nCy,a,3,x\n{last}\n")

    assert table.n_rows == 4


def test_rows_of_any_length_keep_their_places(read):
    table = read('a,b\n1,"x,"\n2,y,,""\n3\n4,"z,", \n5,w\n')

    assert head(table, 9) == [["1", "x,"], ["2", "y"], ["3", ""], ["4", "z,"], ["5", "w"]]


def test_a_long_row_is_placed_by_its_line_and_not_by_its_count(read):
    with pytest.raises(InputError, match="Line 6 has 3 cells"):
        read('a,b\n1,"x\ny"\n\n2,z\n3,z,"p,"\n4,z\n')


def test_a_file_that_is_cut_off_inside_a_quoted_cell_keeps_its_last_row(read):
    assert head(read(CLEAN + 'Oslo,"a'), 9) == [*ROWS, ["Oslo", "a", ""]]


def test_a_cell_may_be_larger_than_a_block_but_an_open_quote_may_not(read, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 64)
    monkeypatch.setattr(delimited, "_BLOCK_BYTES_PER_COLUMN", 1)

    assert head(read(f'{CLEAN}Oslo,"{"z" * 999}",1\n'), 9) == [*ROWS, ["Oslo", "z" * 999, "1"]]
    with pytest.raises(InputError, match="line 7 is not closed"):
        read(CLEAN + 'Oslo,"a,1\n' + "Bern,b,2\n" * 99)


def test_a_header_repeated_before_a_short_row_leaves_no_trace_in_a_long_file(read, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1000)
    rows = "".join(f"a,{i % 7}\n" for i in range(5000))

    table = read(f"x,n\n{rows}x,n\nb\n{rows}")

    assert (table.fields["x"].labels, table.fields["n"].kind) == (("a", "b"), "number")


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.text('""a,\n', max_size=30), st.integers(1, 9))
def test_a_text_is_cut_only_where_pythons_csv_module_ends_a_row(text, size):
    data, cuts = text.encode(), [0]
    while cuts[-1] < len(data):
        cuts.append(row_end(data, cuts[-1], cuts[-1] + size, ","))

    def rows(part):
        return [row for row in csv.reader(io.StringIO(part, newline="")) if row]

    assert [row for start, stop in pairwise(cuts) for row in rows(text[start:stop])] == rows(text)


def test_a_text_is_cut_at_the_first_line_end_outside_quotation_marks():
    assert row_end(b'a,"b\n""\n",""\nc\nd\n', 0, 1, ",") == 12


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "iso2022_jp"])
def test_the_only_foreign_letters_may_come_at_the_end_of_a_long_file(read, encoding):
    word = "東京都" if encoding == "iso2022_jp" else "Montréal"

    table = read(("x,y\n" + "Oslo,a\nBern,b\n" * 9000 + f"{word},a\n").encode(encoding))

    assert (list(table.columns), word in table.fields["x"].labels) == (["x", "y"], True)


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
def test_a_stated_encoding_must_fit_the_bytes(read, encoding):
    with pytest.raises(InputError, match=f"not valid {encoding}"):
        read(CLEAN.replace("Bern", "Genève").encode("cp1252"), encoding=encoding)
