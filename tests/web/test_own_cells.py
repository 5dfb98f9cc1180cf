"""Every file that gives rows back has the cells that were sent, in the browser as on the command line."""

import csv
import gzip
import io
import json
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest
from pyarrow import parquet

from chaidweb.cli import main
from tests.sources.readers.test_workbooks import ods, workbook
from trees.growing.settings import Settings
from trees.models import Audit, Connection, Dataset, Extract, Run, Scoring, extract
from trees.models.encryption import encrypt

N = 240


def repeated(*values):
    return [values[i % len(values)] for i in range(N)]


# Each of these is changed by the typing step.
TEXTS = {
    "id": [f"r{i}" for i in range(N)],
    "plan": repeated("basic", "plus", "BASIC ", "plus"),
    "left": repeated("yes", "no"),
    "phone": repeated("+447900000001", "+447900000002"),
    "code": repeated("12E3", "1.10", "NA"),
    "key": repeated("aB3xK9pq", "Ab3Xk9PQ", "Ab3Xk9PQ", '서울, "b"\nc'),
    "at": repeated("2024-03-05T01:00:00+02:00", "2024-03-06T23:30:00-05:00"),
    "price": repeated("$1,200.50", "-$3", "-"),
}
DAYS = repeated(date(2024, 2, 29), date(1960, 1, 2))
DAYS_SPELT = repeated("2024-02-29", "1960-01-02")


def rows_of(columns):
    return [list(columns), *map(list, zip(*columns.values(), strict=True))]


def delimited(delimiter=",", encoding="utf-8"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows_of(TEXTS))
    return text.getvalue().encode(encoding), {}


def sheet():
    more = {"day": DAYS, "n": repeated(0.1 + 0.25, 10**15 + 1)}
    return workbook(Data=rows_of(TEXTS | more)), {
        "day": DAYS_SPELT,
        "n": repeated("0.35", "1000000000000001"),
    }


def arrow():
    zone = timezone(timedelta(hours=2))
    more = {
        "moment": repeated(datetime(2024, 3, 5, 1, tzinfo=zone), None),
        "amount": repeated(Decimal("1.10"), Decimal("-20.00")),
        "long": repeated(2**62 + 1, None),
        "single": pa.array(repeated(0.1, float("inf")), pa.float32()),
        "true": repeated(True, False, None),
        "took": repeated(timedelta(seconds=1.5)),
        "tags": repeated(["a"], []),
    }
    parquet.write_table(pa.table(TEXTS | more), content := io.BytesIO(), row_group_size=100)
    return content.getvalue(), {
        "moment": repeated("2024-03-05 01:00:00+0200", ""),
        "amount": repeated("1.10", "-20.00"),
        "long": repeated("4611686018427387905", ""),
        "single": repeated("0.1", "inf"),
        "true": repeated("True", "False", ""),
        "took": repeated("1.5"),
        "tags": repeated("['a']", "[]"),
    }


def statistics(tmp_path, kind, answers=(1, 2, 9, 98), spelt=("1", "2", "9", "98"), **about):
    texts = TEXTS | {"plan": repeated("basic", "plus", "BASIC", "plus")}  # these formats pad with spaces
    frame = pd.DataFrame(texts | {"q": repeated(*answers), "day": DAYS})
    getattr(pyreadstat, f"write_{kind}")(frame, tmp_path / "made", **about)
    return (tmp_path / "made").read_bytes(), {"plan": texts["plan"], "q": repeated(*spelt), "day": DAYS_SPELT}


LABELS = {"variable_value_labels": {"q": {1: "Low", 2: "High"}}}
SPSS = LABELS | {"missing_ranges": {"q": [9, {"lo": 97, "hi": 99}], "code": ["NA"]}}
# Each gives a file, and the cells expected beyond TEXTS.
FORMATS = {
    "csv": lambda _: delimited(),
    "tsv": lambda _: delimited("\t", "utf-16"),
    "csv.gz": lambda _: (gzip.compress(delimited(";")[0]), {}),
    "xlsx": lambda _: sheet(),
    "ods": lambda _: (ods(rows_of(TEXTS)), {}),
    "parquet": lambda _: arrow(),
    "sav": lambda folder: statistics(folder, "sav", **SPSS),
    "zsav": lambda folder: statistics(folder, "sav", compress=True, **SPSS),
    "dta": lambda folder: statistics(
        folder, "dta", (1, 2, "a", None), ("1", "2", ".a", ""), missing_user_values={"q": ["a"]}, **LABELS
    ),
    "xpt": lambda folder: statistics(folder, "xport"),
}


def parsed(content):
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


@pytest.fixture
def given_back(client, user, work):
    def given_back(dataset, sent):
        """Checks all three downloads against the rows sent, and returns the run and its scored file."""
        run = Run.objects.start(dataset, user, Settings(target="left", predictors=["plan"], rate=0.5))
        work()
        Audit.objects.start(run, user)
        scoring = Scoring.objects.start(run, dataset, user)
        work()
        scored = client.get(f"/scorings/{scoring.pk}/scored.csv").getvalue()
        node = parsed(client.get(f"/runs/{run.pk}/trees/0/nodes/2/rows.csv").getvalue())
        sample = parsed(client.get(f"/runs/{run.pk}/sample.csv").getvalue())

        assert [row[:-4] for row in parsed(scored)] == sent
        assert [row[-3] for row in parsed(scored)[1:]] == TEXTS["left"]
        assert node == sent[::2]  # the header, and the rows on the plus plan
        by_id = {row[0]: row for row in sent}
        assert [row[:-1] for row in sample] == [by_id[row[0]] for row in sample]
        assert len(sample) == 1 + N // 2
        return Run.objects.get(pk=run.pk), scored

    return given_back


@pytest.mark.parametrize("ending", FORMATS)
def test_each_format_comes_back_cell_by_cell(upload, given_back, tmp_path, ending):
    content, more = FORMATS[ending](tmp_path)
    dataset = upload(content, f"sent.{ending}")

    run, scored = given_back(dataset, rows_of(TEXTS | more))

    result, out = tmp_path / "result.json", tmp_path / "out.csv"
    result.write_text(json.dumps(run.result_dict()))
    assert main(["score", str(result), dataset.upload.path, "--out", str(out)]) == 0
    assert out.read_bytes() == scored


def test_a_time_of_day_in_spss_comes_back_as_one(client, run, user, upload, work, tmp_path):
    frame = pd.DataFrame({"plan": ["basic", "plus"], "at": [time(9, 30), None]})
    pyreadstat.write_sav(frame, tmp_path / "made")
    scoring = Scoring.objects.start(run, upload((tmp_path / "made").read_bytes(), "times.sav"), user)
    work()

    rows = parsed(client.get(f"/scorings/{scoring.pk}/scored.csv").getvalue())
    assert [row[1] for row in rows] == ["at", "09:30:00", ""]


def test_a_snapshot_gives_back_the_databases_text_though_the_table_is_gone(mariadb, user, work, given_back):
    mariadb.load("sent", pd.DataFrame(TEXTS))
    address = mariadb.address
    place = {name: getattr(address, name) for name in ("host", "port", "database", "user", "tls")}
    connection = Connection.objects.create(owner=user, encrypted_password=encrypt(address.password), **place)
    dataset = Dataset.objects.connect(connection, "sent", "", in_place=False)
    work()
    mariadb.execute("DROP TABLE sent")

    given_back(dataset, rows_of(TEXTS))


def test_headings_stay_as_they_were_and_added_columns_give_way(client, run, user, upload, work):
    scoring = Scoring.objects.start(
        run, upload(",plan,a,a,b ,node_id\n1,basic,2,3,4,5\n2,plus,3,4,5,6\n"), user
    )
    work()

    header = parsed(client.get(f"/scorings/{scoring.pk}/scored.csv").getvalue())[0]
    assert header[:8] == ["", "plan", "a", "a", "b ", "node_id", "node_id_2", "prediction"]


def test_a_large_datasets_rows_are_gathered_by_a_worker_once(client, run, work, monkeypatch):
    url = f"/runs/{run.pk}/trees/0/nodes/2/rows.csv"
    at_once = client.get(url).getvalue()
    monkeypatch.setattr(extract, "QUICK_CELLS", 10)

    pages = {client.get(url).url for _ in range(2)}
    assert "Gathering the rows" in client.get(page := pages.pop()).text
    work()

    assert (pages, Extract.objects.count()) == (set(), 1)
    assert f'href="{url}"' in client.get(page).text
    assert client.get(url).getvalue() == at_once


def test_a_segment_has_its_present_name_on_the_page_and_in_the_file(client, upload, user, work):
    dataset = upload(delimited()[0])
    run = Run.objects.start(dataset, user, Settings(target="left", predictors=["plan"]))
    work()
    run.refresh_from_db()

    def downloaded(*, after_scoring):
        if after_scoring:
            Scoring.objects.start(run, dataset, user)
            work()
        return parsed(client.get(f"/scorings/{Scoring.objects.get().pk}/scored.csv").getvalue())

    unnamed = downloaded(after_scoring=True)
    for name in ("=Leavers", 'Those, "who"\nleave', ""):
        run.set_name(1, name)
        renamed = downloaded(after_scoring=False)
        assert renamed == downloaded(after_scoring=True)
        assert [row[: len(unnamed[0])] for row in renamed] == unnamed
        assert [row[-1].lstrip("'") for row in renamed[:3]] == ["segment_name", name, ""] or not name
    assert renamed == unnamed
