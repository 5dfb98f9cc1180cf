"""What survey tools and R write, and ordinary files that look a little like it."""

import csv
import io
import sqlite3
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from chaidweb import analyze
from trees.base.errors import InputError
from trees.exports.rows.writing import write_rows
from trees.exports.sql.rules import sql_rules
from trees.scoring.predicting import score_file
from trees.sources.inspection import head, inspect
from trees.sources.options import ReadOptions
from trees.sources.readers import delimited
from trees.sources.readers.files import read_file

EXPORTS = Path(__file__).with_name("exports")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "data"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, ReadOptions(**options))

    return read


def as_text(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def as_workbook(rows, merged=()):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for cells in merged:
            sheet.merge_range(cells, "")
        for i, row in enumerate(rows):
            sheet.write_row(i, 0, row)
    return content.getvalue()


def rows_of(*lines):
    return [line.split("|") for line in lines]


def records(*columns, n=24):
    """Each column goes round its values, in which `#` is the row's number."""
    values = [column.split("/") for column in columns]
    return [[each[i % len(each)].replace("#", str(101 + i)) for each in values] for i in range(n)]


def summary(name):
    found = inspect(read_file(EXPORTS / name))
    return found["rows"], {column["name"]: column for column in found["columns"]}


def test_qualtrics_questions_become_titles():
    n_rows, columns = summary("qualtrics_three_headings.csv")

    assert (n_rows, columns["Q3"]["counts"]) == (400, {"No": 199, "Yes": 201})
    assert (columns["Q1"]["min"], columns["Q1"]["max"]) == (30, 2998)
    assert columns["Q3"]["title"] == "Will you renew?"


@pytest.mark.parametrize(
    ("name", "target", "n_rows", "predictor", "statistic", "df"),
    [
        (
            "surveymonkey_response_row.csv",
            "Would you recommend us?",
            360,
            "Which plan are you on?",
            65.3622,
            1,
        ),
        ("surveymonkey_matrix_questions.csv", "Will you come again?", 320, "Are you a member?", 64.8913, 1),
        ("top_coded_age.csv", "insured", 600, "age", 40.59, 3),
    ],
)
def test_the_root_splits_as_the_answers_do(name, target, n_rows, predictor, statistic, df):
    result = analyze(EXPORTS / name, target=target).to_dict()
    split = result["full"]["tree"]["split"]

    assert (result["rows"], split["predictor"], split["df"]) == (n_rows, predictor, df)
    assert split["statistic"] == pytest.approx(statistic, abs=0.005)


def test_three_levels_of_heading_name_their_columns():
    n_rows, columns = summary("three_level_heading.xlsx")

    assert (n_rows, columns["가구"]["min"], columns["가구"]["max"]) == (150, 9356, 89757)
    assert list(columns)[1:4] == ["유형", "주민 - 내국인 - 남", "주민 - 내국인 - 여"]


def test_lists_of_codes_are_categories_and_leave_other_numbers_alone():
    _, columns = summary("multi_select_codes.csv")
    counts = columns["channels"]["counts"]

    assert (columns["channels"]["level"], len(counts), counts["1,2"], counts["2,10"]) == (
        "nominal",
        9,
        72,
        85,
    )
    assert (columns["spend"]["min"], columns["spend"]["max"]) == (200, 3998)


def test_the_table_that_r_writes_has_its_columns():
    n_rows, columns = summary("r_write_table.txt")

    assert (n_rows, list(columns)) == (300, ["column_1", "region", "age", "bought"])
    assert columns["bought"]["counts"] == {"No": 180, "Yes": 120}


def test_a_first_record_of_codes_is_no_header():
    n_rows, columns = summary("no_header_codes.csv")

    assert (n_rows, columns["column_4"]["counts"]) == (300, {"left": 96, "stayed": 204})


@pytest.mark.parametrize(
    ("name", "target", "n_heading", "delimiter"),
    [
        ("qualtrics_three_headings.csv", "Q3", 3, ","),
        ("surveymonkey_matrix_questions.csv", "Will you come again?", 2, ","),
        ("multi_select_codes.csv", "renewed", 1, ","),
        ("r_write_table.txt", "bought", 1, " "),
        ("no_header_codes.csv", "column_4", 0, ","),
        ("top_coded_age.csv", "insured", 1, ","),
    ],
)
def test_scoring_gives_the_cells_back_and_agrees_with_sql(tmp_path, name, target, n_heading, delimiter):
    cells = list(csv.reader((EXPORTS / name).read_text().splitlines(), delimiter=delimiter))[n_heading:]
    result = analyze(EXPORTS / name, target=target)

    scored, table = score_file(result, EXPORTS / name, ReadOptions())
    write_rows(tmp_path / "scored.csv", table.cells, list(scored.columns().values()))

    written = list(csv.reader((tmp_path / "scored.csv").read_text("utf-8-sig").splitlines()))[1:]
    assert [row[: len(table.columns)] for row in written] == cells
    database = sqlite3.connect(":memory:")
    pd.DataFrame(cells, columns=list(table.columns)).to_sql("t", database)
    nodes = pd.read_sql(sql_rules(result, "sqlite", "t"), database)["node_id"]
    database.close()
    assert (nodes.tolist(), nodes.nunique() > 1) == (scored.nodes.tolist(), True)


# The heading's rows, the columns below them, and the names and titles that they should get.
HEADINGS = {
    "Qualtrics' workbook": (
        ["StartDate|Finished|Q1|Q2_1|wave1", "Start Date|Finished|Which plan?|Rate us - Staff|wave1"],
        ["2024-03-01/2024-03-02", "True/False", "a/b", "Good/Bad", "w1/w2"],
        "StartDate|Finished|Q1|Q2_1|wave1",
        "Start Date||Which plan?|Rate us - Staff|",
    ),
    "Qualtrics of old": (
        ["V1|Q1|Q1", "ResponseID|Age|Age", "{'ImportId': 'id'}|{'ImportId': 'QID1'}|{'ImportId': 'QID2'}"],
        ["R_#", "#", "#"],
        "V1|Q1|Q1_2",
        "ResponseID|Age (Q1)|Age (Q1)",
    ),
    "Qualtrics with numbered questions": (
        ["id|1|2", "Who|Plan|Town", '{"ImportId":"a"}|{"ImportId":"b"}|{"ImportId":"c"}'],
        ["R_#", "a/b", "#"],
        "id|1|2",
        "Who|Plan|Town",
    ),
    "questions above words": (
        ["Q1|Q2", "Which plan?|Stay?"],
        ["a/b", "Yes/No"],
        "Q1|Q2",
        "Which plan?|Stay?",
    ),
    "SurveyMonkey in full": (
        [
            "Respondent ID|Start Date|Email|Sex?||Drinks?|||Why?|Rank||",
            "|||Response|Other (please specify)|Tea|Milk|None|Open-Ended Response|1|2|3",
        ],
        ["#", "2024-03-01", "", "F/M", "///x", "Tea/", "Milk//", "None///", "as #", "a/b", "b/c", "c/a"],
        "Respondent ID|Start Date|Email|Sex?|Sex? - Other (please specify)|Drinks? - Tea|Drinks? - Milk|"
        "Drinks? - None|Why?|Rank - 1|Rank - 2|Rank - 3",
        "",
    ),
    "SurveyMonkey's codes": (
        ["ID|Sex?|Age?|Staff?", "|Response|Open-Ended Response|Manners"],
        ["#", "1/2", "#", "1/2/3"],
        "ID|Sex?|Age?|Staff?",
        "|||Staff? - Manners",
    ),
    "one question": (["ID|Stay?", "|Response"], ["#", "Yes/No"], "ID|Stay?", ""),
    "a matrix of words": (
        ["ID|Rate||", "|Staff|Food|Price"],
        ["#", "Good/Bad", "Bad/Good", "Good/Fair/Bad"],
        "ID|Rate - Staff|Rate - Food|Rate - Price",
        "",
    ),
    "tick boxes": (["ID|Drinks|", "|Tea|Milk"], ["#", "Tea/", "Milk//"], "ID|Drinks - Tea|Drinks - Milk", ""),
    "years": (["Town|Sales|", "|2019|2020"], ["t#", "#", "#"], "Town|Sales - 2019|Sales - 2020", ""),
    "groups over repeated names": (
        ["|2019||2020|", "Town|Men|Women|Men|Women"],
        ["t#", "#", "#", "#", "#"],
        "Town|2019 - Men|2019 - Women|2020 - Men|2020 - Women",
        "",
    ),
    "three levels with gaps": (
        ["Town|People||||Homes", "|Local||Foreign||", "|M|F|M|F|"],
        ["t#", "#", "#", "#", "#", "#"],
        "Town|People - Local - M|People - Local - F|People - Foreign - M|People - Foreign - F|Homes",
        "",
    ),
    "names, meanings and units": (
        ["wt|ht", "Weight|Height", "kg|cm"],
        ["#", "#"],
        "wt|ht",
        "Weight|Height",
    ),
}
WRITERS = {"csv": as_text, "utf-16": lambda rows: as_text(rows, "\t").encode("utf-16"), "xlsx": as_workbook}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
@pytest.mark.parametrize(("heading", "columns", "names", "titles"), HEADINGS.values(), ids=HEADINGS)
def test_a_heading_of_several_rows_gives_names_and_titles(read, write, heading, columns, names, titles):
    table = read(write(rows_of(*heading) + records(*columns)))

    assert "|".join(table.columns) == names
    assert "|".join(field.title for field in table.fields.values()).rstrip("|") == titles.rstrip("|")
    assert head(table, 99) == records(*columns)
    assert "set the number of heading rows" in table.notes[0]


@pytest.mark.parametrize("name", ["qualtrics_three_headings.csv", "surveymonkey_matrix_questions.csv"])
@pytest.mark.parametrize("n_gaps", [1, 2, 999])
@pytest.mark.parametrize("title", ["", "Our survey\n"])
def test_blank_lines_and_a_title_do_not_break_a_heading(read, name, n_gaps, title):
    text = (EXPORTS / name).read_text()

    assert (
        inspect(read(title + text.replace("\n", "\n\n", n_gaps)))["columns"] == inspect(read(text))["columns"]
    )


def test_merged_cells_below_a_title_make_a_heading(read):
    heading = rows_of("People by town", "", "Town|People|||", "|Local||Foreign|", "|M|F|M|F")
    merged = ["A3:A5", "B3:E3", "B4:C4", "D4:E4"]

    table = read(as_workbook(heading + records("t#", "#", "#", "#", "#"), merged))

    assert (list(table.columns)[:3], table.n_rows) == (
        ["Town", "People - Local - M", "People - Local - F"],
        24,
    )


@pytest.mark.parametrize(
    ("lines", "columns"),
    [
        (["id|outcome|arm", "7|Response|a"], ["#", "None/Relapse", "a/b"]),
        (["first|second", "Response|Response"], ["Response/None", "None/Response/None"]),
        (["id|plan|remark", "|a|Why?"], ["#", "a/b", "fine/good"]),
        (["asked|answered", "Why?|Why not?"], ["What is #?", "It is #"]),
        (["name|age|pay", "Al|65+|<1"], ["Bo/Cy", "#", "#"]),
        (["name|age|pay", "Al|refused|declined", "Di|absent|ill"], ["Bo/Cy", "#", "#"]),
        (["id|score|score", "|3|4"], ["#", "#", "#"]),
        (["id|pet|pet", "|cat|rat"], ["#", "cat/dog", "cat/dog"]),
        (["name|note|", "|one|two"], ["Bo/Cy", "note #", "more #"]),
        (["brand|town", "Brand|Rome"], ["Acme/Bolt", "Oslo/Bern"]),
        (["Q1|Q2|Q3", "A1|A2|A1"], ["A1/A2", "A2/A3", "A1/A3"]),
        (["x1|x2|x3", "x7|x8|x9"], ["x5/x6", "x4/x5", "x7/x8"]),
        (["town|<18|65+", "Rome|1|2"], ["Oslo/Bern", "#", "#"]),
    ],
)
def test_an_odd_first_record_is_no_heading(read, lines, columns):
    table = read(as_text(rows_of(*lines) + records(*columns)))

    assert (table.n_rows, table.reading["heading_rows"]) == (23 + len(lines), 1)


ANSWERS = [
    ["Yes", "No", "Response", "Why?", ""],
    ["1", "2", "65+", "<1", "refused", ""],
    ["Tea", ""],
    ["1,2", "2", "2,10", ""],
    ["2019", "2020"],
]


@settings(max_examples=80, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(ANSWERS), min_size=1, max_size=5), st.randoms(), st.booleans())
def test_no_respondent_is_ever_taken_for_a_heading(tmp_path_factory, columns, rng, has_questions):
    heading = [["id", *(f"Q{i}" for i in range(len(columns)))]]
    heading += [["", *["Open-Ended Response"] * len(columns)]] * has_questions
    rows = [[f"r{i}", *map(rng.choice, columns)] for i in range(rng.randint(6, 30))]
    path = tmp_path_factory.getbasetemp() / "answers.csv"
    path.write_text(as_text(heading + rows))

    assert [row[0] for row in head(read_file(path), 99)] == [row[0] for row in rows]


@pytest.mark.parametrize(
    ("first", "columns"),
    [
        ("control|died", ["control", "died/died/lived"]),
        ("white", ["white"]),
        ("0|110|118", ["0/1", "#", "#"]),
        ("Al|7|2024-03-01", ["Bo #", "#", "2024-03-02/2024-04-01"]),
        ("9f3b2c1d-0a4e-4b7f|a", ["00aa#c-77de-e1b2", "a/b"]),
    ],
)
def test_a_first_row_that_is_like_the_rest_is_data(read, first, columns):
    table = read(as_text(rows_of(first) + records(*columns)))

    assert (table.n_rows, table.reading["heading_rows"]) == (25, 0)


@pytest.mark.parametrize(
    ("first", "columns"),
    [
        ("Tea|Milk", ["Tea", "Milk/Milk/"]),
        ("1|2|3", ["1/2/3", "1/2/3", "3/2/1"]),
        ("town|2024-01-01|2024-02-01", ["Oslo/Bern", "#", "#"]),
    ],
)
def test_names_that_look_like_data_stay_names(read, first, columns):
    table = read(as_text(rows_of(first) + records(*columns)))

    assert ("|".join(table.columns), table.n_rows) == (first, 24)


def test_the_heading_can_be_stated(read):
    text = as_text(rows_of("ID|Stay?", "|Response") + records("#", "Yes/No"))

    assert read(text, heading_rows=1).n_rows == 25
    assert read(text, heading_rows=3).n_rows == 23
    assert head(read(text, header=False), 1) == [["ID", "Stay?"]]
    assert head(read(text, header=False, header_row=3), 1) == [["101", "Yes"]]
    assert list(read(as_text(records("C-#", "a/b")), header=True).columns) == ["C-101", "a"]
    with pytest.raises(InputError, match="no rows"):
        read("a,b\n1,2\n", heading_rows=5)


@pytest.mark.parametrize(
    "options", [{"header": 0}, {"header": False, "heading_rows": 2}, {"heading_rows": 0}]
)
def test_options_that_could_be_misunderstood_are_refused(options):
    with pytest.raises(InputError, match="Bad reading option 'head"):
        ReadOptions.parse(options)


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ('"a" "b"\n"1" "x, y" 1\n"2" "z, y" NA\n"3" "x, z" 3\n', "1|x, y|1"),
        ('"a" "b"\n"Fiat 128" "x" "u"\n"Volvo" "y" "v"\n"Saab" "x" "v"\n', "Fiat 128|x|u"),
        ('"a" "b"\n"1" "say \\"x\\" now" "C:\\"\n"2" "y" "v"\n"3" "x" "v"\n', '1|say "x" now|C:\\'),
        ('"a" "b"\n"1" "\\"x\\"" 1\n"2" "y" 2\n"3" "x" 4\n', '1|"x"|1'),
        ('"a" "b"\n"x" "u"\n"y" "v"\n"x" "v"\n', "x|u"),
        ('"a"\n"1" "x"\n"2" "y"\n"3" "x"\n"4" "x"\n', "1|x"),
        ('"a" "b" \n"1" "x" 1 \n"2" "y" 2\n"3" "x" 4 \n', "1|x|1"),
        ("a b\n1 x u\n2 y v\n3 x v\n4 y u\n", "1|x|u"),
        ('"a"\t"b"\n"4"\t"x"\t"u"\n"7"\t"y"\t"v"\n"9"\t"z"\t"w"\n', "4|x|u"),
    ],
)
def test_r_may_write_its_table_in_several_ways(read, text, cells):
    table = read(text)

    assert (head(table, 1), "a" in table.columns) == (rows_of(cells), True)
    assert list(table.columns)[-1] in ("a", "b")
    assert table.n_rows == text.count("\n") - 1


@pytest.mark.parametrize(
    "text",
    [
        "name\nAl Bo\nCy Di\nEd Fa\nGi Ho\nJo Ka\n",
        "the street\n12 Elm Road\n3 Oak Lane\n7 Ash Way\n9 Fir Row\n",
    ],
)
def test_one_column_of_words_stays_one(read, text):
    assert len(read(text).columns) == 1


def field_of(read, cells, **options):
    return read(as_text([["n", "x"], *enumerate(cells.split("|"))], ";"), **options).fields["x"]


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ("1|2|1,2", "text"),
        ("1|2|3|1,3|2,3|NA|-99", "text"),
        ("1,2|2,10", "text"),
        ("1|2|3|2,1|1,2|3,1|1,3", "text"),
        ("1|1,5|2|2,5|3,5|4|4,5|5", "number"),
        ("1|1,3|1,7|2|2,3|2,7|3", "number"),
        ("1|1,2|2|2,2|3", "number"),
        ("1,2|1,3|1,4|1,8", "number"),
        ("0,1|1|2|1,2", "number"),
        ("12,50|3,20|7,99", "number"),
        ("5,1|4,9|4,7|5|6,3", "number"),
    ],
)
def test_lists_of_codes_are_told_from_decimal_commas(read, cells, kind):
    assert field_of(read, cells).kind == kind


def test_beside_decimal_commas_it_takes_more_to_be_a_list(read):
    table = read("pay;owners;seen\n10,25;1;1\n3,5;2;2\n4;1,2;3\n4;1;1,2\n4;1;2,3\n4;1;1,3\n")

    assert [field.kind for field in table.fields.values()] == ["number", "number", "text"]


def test_a_long_file_tells_lists_from_numbers_as_a_short_one_does(read, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1000)
    pairs = [f"{low},{high}" for low in range(1, 40) for high in range(low + 1, 40)]
    rows = [[f"{100 + i},25", cell] for i, cell in enumerate([*pairs, "39"])]

    table = read(as_text([["pay", "seen"], *rows], ";"))

    assert [field.kind for field in table.fields.values()] == ["number", "text"]


def test_the_decimal_mark_settles_whether_they_are_lists(read):
    assert field_of(read, "1|2|1,2", decimal=",").labels == ("1", "1.2", "2")
    assert field_of(read, "1|1,5|5", decimal=".").labels == ("1", "1,5", "5")


def test_a_few_lists_to_be_scored_do_not_change_the_other_numbers(tmp_path):
    (tmp_path / "new.csv").write_text('channels,spend\n"1,3","2,283"\n')

    assert head(read_file(tmp_path / "new.csv", default_decimal="."), 1)[0][1] == "2283"


@pytest.mark.parametrize(
    "cells",
    [
        "<1|1|2|10|65+",
        "-3|-1.5|0.25|0.5|5|>5",
        "Under 18|18|19|90 or older",
        "less than 1 year|1|2|more than 50 years",
        "< 0,5|0,75|1,25|≥ 2",
        "$900|$1,200|$10,000+",
    ],
)
def test_numbers_with_open_ends_keep_their_order(read, cells):
    field = field_of(
        read, "|".join(["NA", *reversed(cells.split("|"))]), decimal="." if "$" in cells else None
    )

    assert ("|".join(field.labels), field.n_missing) == (cells, 1)
    assert (field.default_level(), field.default_level(as_target=True)) == ("ordinal", "nominal")


@pytest.mark.parametrize("cells", ["1|1+|2|2+", "A|A+|B", "1|2|3+|refused", "<5|>5", "01|02|10+"])
def test_other_text_with_such_signs_stays_nominal(read, cells):
    assert field_of(read, cells).default_level() == "nominal"


def test_open_ends_in_an_spss_string_keep_their_order_too(tmp_path):
    frame = pd.DataFrame({"age": ["65+", "9", "<1", "30"]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_measure={"age": "nominal"})

    field = read_file(tmp_path / "a.sav").fields["age"]

    assert (field.labels, field.default_level()) == (("<1", "9", "30", "65+"), "ordinal")


def test_measurements_below_a_limit_are_no_identifier(read):
    assert field_of(read, "|".join(["<1", *map(str, range(1, 900, 7))])).why_unusable is None
