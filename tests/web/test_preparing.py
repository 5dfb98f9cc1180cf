"""Choosing rows and making new columns in the browser, against the same work done in pandas."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from tests.web.test_experiments import FORM
from trees.models import Dataset, Experiment, Run
from trees.sources.prepared import bench

N = 600
_random = np.random.default_rng(5)
LOANS = pd.DataFrame(
    {
        "net income": _random.integers(0, 90, N) * 100.0,
        "debt": _random.integers(1, 5000, N),
        "home": _random.choice(["own", "rent", "parents'", None], N),
        "kids": _random.integers(0, 4, N),
        "opened": pd.Timestamp("2023-01-01") + pd.to_timedelta(_random.integers(0, 700, N), "D"),
    }
)
LOANS["bad"] = np.where(_random.random(N) < np.where(LOANS.debt > LOANS["net income"], 0.8, 0.1), "yes", "no")
RATIO = {"kind": "arithmetic", "column": "debt", "sign": "/", "other": "net income"}
BANDS = {"kind": "bands", "column": "debt", "cuts": "3000, 900"}


def where(*tests, join="AND"):
    return {
        "join": join,
        "tests": [{"column": c, "test": test, "values": values} for c, test, *values in tests],
    }


@pytest.fixture
def dataset(upload):
    return upload(LOANS.to_csv(index=False))


@pytest.fixture
def tried(client, dataset):
    def tried(asked, kind="condition", on=dataset, **data):
        data |= {"text": asked} if isinstance(asked, str) else {"text-clicks": json.dumps(asked)}
        return client.post(f"/datasets/{on.pk}/builder/?kind={kind}", data).json()

    return tried


@pytest.fixture
def derive(client, dataset):
    def derive(name, asked, was="", **data):
        data |= {"formula": asked} if isinstance(asked, str) else {"formula-clicks": json.dumps(asked)}
        return client.post(
            f"/datasets/{dataset.pk}/new-column/?name={was}", {"name": name, **data}, follow=True
        )

    return derive


def entry(name):
    return next(column for column in Dataset.objects.get().columns if column["name"] == name)


def test_clicked_conditions_count_what_pandas_does_and_are_read_back_as_clicks(tried):
    home, debt, kids = LOANS.home, LOANS.debt, LOANS.kids
    for clicks, rows in (
        (where(("debt", ">=", "2 000")), debt >= 2000),
        (where(("debt", "between", "-5", "99,5")), debt <= 99),
        (where(("home", "is", "parents'", None)), (home == "parents'") | home.isna()),
        (where(("home", "is not", "own")), home != "own"),
        (where(("home", "is not", "own", "rent", None)), home == "parents'"),
        (where(("home", "is", None)), home.isna()),
        (where(("home", "present"), ("kids", "is", "0", "3")), home.notna() & kids.isin([0, 3])),
        (where(("home", "is not", "own"), ("kids", "is not", "0")), (home != "own") & (kids != 0)),
        (
            where(("opened", "<", "2023-03-01"), ("kids", ">", "2"), join="OR"),
            (LOANS.opened < "2023-03") | (kids > 2),
        ),
    ):
        found = tried(clicks)

        assert f">{rows.sum()} of 600 rows<" in found["html"], found["text"]
        assert tried(tried(found["text"])["clicks"])["text"] == found["text"]


def test_clicked_columns_hold_what_pandas_gives_and_are_read_back_as_clicks(tried, derive):
    days = (pd.Timestamp("2025-01-01") - LOANS.opened).dt.days
    owners = [["own", "settled"], ["parents'", "settled"]]
    ways = [where(("kids", ">", "1"), ("home", "is", "rent")) | {"then": "1"}]
    for i, (clicks, expected) in enumerate(
        (
            (RATIO, (LOANS.debt / LOANS["net income"]).replace(np.inf, np.nan)),
            ({"kind": "between", "column": "opened", "fixed": "2025-01-01"}, days),
            (
                {"kind": "between", "unit": "year", "column": "opened", "fixed": "2025-01-01"},
                (days >= 366) + (days >= 731) * 1,
            ),
            ({"kind": "part", "part": "MONTH", "column": "opened"}, LOANS.opened.dt.month),
            (
                BANDS,
                pd.cut(
                    LOANS.debt,
                    [0, 900, 3000, 9999],
                    labels=["up to 900", "over 900 and up to 3000", "over 3000"],
                ),
            ),
            ({"kind": "groups", "column": "home", "groups": owners}, LOANS.home.replace(dict(owners))),
            (
                {"kind": "groups", "column": "kids", "groups": [["2", "2+"], ["3", "2+"]]},
                LOANS.kids.map(["0", "1", "2+", "2+"].__getitem__),
            ),
            (
                {"kind": "groups", "column": "home", "groups": [["own", "a"]], "rest": "b"},
                LOANS.home.map({"own": "a", "rent": "b", "parents'": "b"}),
            ),
            ({"kind": "cases", "ways": ways, "rest": "0"}, ((LOANS.kids > 1) & (LOANS.home == "rent")) * 1),
        )
    ):
        derive(f"new{i}", clicks)

        column, text = entry(f"new{i}"), tried(clicks, "formula")["text"]
        assert (column["formula"], column["missing"]) == (text, expected.isna().sum())
        if column["level"] == "scale":
            assert (column["min"], column["max"]) == (expected.min(), expected.max()), text
        else:
            assert column["counts"] == {str(value): n for value, n in expected.value_counts().items()}, text
        assert tried(tried(text, "formula")["clicks"], "formula")["text"] == text
    assert Dataset.objects.get().corrections == {
        "new4": {"level": "ordinal", "order": ["up to 900", "over 900 and up to 3000", "over 3000"]}
    }


def test_any_name_and_any_choice_of_awkward_values_is_quoted_rightly(upload, tried):
    random = np.random.default_rng(1)
    values = [
        "O'Hare",
        'a "b"',
        "x, y",
        "50%",
        "back\\slash",
        "two\nlines",
        "-- no",
        "≥ 3",
        "“curly”",
        "CASE",
        "서울",
    ]
    names = ["end", 'the "best"', "a.b", "it's", "[x]", "지역", "default"]
    frame = pd.DataFrame({name: random.choice(values, 200) for name in names})
    dataset = upload(frame.to_parquet(), "awkward.parquet")

    for name in names * 3:
        ticked = random.choice(values, random.integers(1, 5), replace=False).tolist()
        found = tried(where((name, "is", *ticked)), on=dataset)

        assert f">{frame[name].isin(ticked).sum()} of 200 rows<" in found["html"], found
        assert tried(found["text"], on=dataset)["clicks"]["tests"][0]["values"] == ticked


def test_a_mistake_is_marked_where_it_stands(tried, client, dataset):
    found = tried("kids < 2 AND dept > '<b>'")

    assert found["isWrong"]
    assert "Did you mean debt?" in found["html"]
    assert "kids &lt; 2 AND <mark>dept</mark> &gt; &#x27;&lt;b&gt;&#x27;" in found["html"]
    assert "is not a number" in tried(where(("debt", ">", "lots")))["html"]
    assert not tried(where(("debt", ">", "")))["isWrong"]
    assert tried("debt * 2 > kids")["clicks"] is None
    assert (
        "At character 14"
        in client.post(f"/datasets/{dataset.pk}/rows/", {"where": "kids < 2 AND dept > 1"}).text
    )
    assert Dataset.objects.get().where == ""


@pytest.mark.parametrize("sent", ["{", "[]", '{"tests": 3}', json.dumps(where(*[("kids", "missing")] * 31))])
def test_clicks_that_no_page_sends_are_refused(client, dataset, sent):
    assert client.post(f"/datasets/{dataset.pk}/builder/", {"text-clicks": sent}).json()["isWrong"]


def test_test_rows_are_counted_among_the_chosen_ones(tried):
    chosen = LOANS[LOANS.kids > 0]

    found = tried("opened >= '2024-06-01'", "holdout", within="kids > 0")

    assert f"{(chosen.opened >= '2024-06-01').sum()} of {len(chosen)} rows are kept back" in found["html"]


def test_a_large_table_is_tried_in_some_of_its_rows_and_the_count_says_so(tried, monkeypatch):
    monkeypatch.setattr(bench, "MOST_ROWS", 300)

    html = tried("debt > 0")["html"]

    assert "About 600 of 600 rows" in html
    assert "going by 300 random rows" in html


def test_a_column_that_others_need_is_neither_renamed_nor_deleted(client, dataset, derive):
    derive("load", RATIO)
    client.post(f"/datasets/{dataset.pk}/rows/", {"where": "load < 3"})

    assert "The choice of rows needs this column" in derive("burden", RATIO, "load").text
    assert "was not deleted" in derive("load", RATIO, "load", delete="").text
    assert "There is already a column" in derive("DEBT", RATIO).text
    assert "defined by way of itself" in derive("load", "load + 1", "load").text
    assert "Another page has changed" in derive("load", "debt", "load", shown="kids").text
    assert Dataset.objects.get().derived == [["load", 'debt / "net income"']]

    client.post(f"/datasets/{dataset.pk}/rows/", {"all": ""})
    derive("load", RATIO, "load", delete="")
    assert Dataset.objects.get().derived == []


def test_a_new_reading_keeps_new_columns_and_names_those_that_it_breaks(client, dataset, derive, work):
    derive("band", BANDS)
    client.post(f"/datasets/{dataset.pk}/read/", {"missing": "none"})
    work()
    assert "order" in Dataset.objects.get().corrections["band"]

    client.post(f"/datasets/{dataset.pk}/read/", {"delimiter": ";"})
    work()
    assert "It no longer works" in client.get(dataset.get_absolute_url()).text


def test_an_sqlite_table_is_tried_in_rows_that_its_reading_kept(upload, tried, tmp_path):
    with closing(sqlite3.connect(tmp_path / "loans.db")) as database:
        LOANS.to_sql("loans", database, index=False)

    in_place = upload((tmp_path / "loans.db").read_bytes(), "loans.db")

    assert f">{(LOANS.kids > 1).sum()} of 600 rows<" in tried("kids > 1", on=in_place)["html"]


@pytest.fixture
def start(client, dataset, work):
    """Sends the run form as it comes, but for the changes. It gives the run, or else the page."""

    def start(url=f"/datasets/{dataset.pk}/runs/new/", **changes):
        form = client.get(url).context["form"]
        ticked = [box["value"] for box in form.predictor_boxes if box["checked"]]
        data = {
            "target": "bad",
            "predictors": ticked,
            "where": form["where"].value().text,
            "bonferroni": "on",
        }
        response = client.post(url, data | changes)
        work()
        return Run.objects.latest("pk") if response.status_code == 302 else response

    return start


def test_a_run_starts_from_the_saved_rows_and_columns_and_may_take_other_rows(client, dataset, derive, start):
    derive("load", RATIO)
    client.post(f"/datasets/{dataset.pk}/rows/", {"where-clicks": json.dumps(where(("kids", ">", "0")))})

    result = start().result()

    assert (result.rows, result.tree.order[0]) == ((LOANS.kids > 0).sum(), "load")
    assert start(where="").result().rows == N
    assert (
        start(where="stale", **{"where-clicks": json.dumps(where(("kids", "is", "1")))}).settings["where"]
        == "kids = 1"
    )
    assert "none of the 600 rows" in start(where="kids > 9").context["form"].errors["where"][0]


def test_a_new_column_is_a_target_with_labels_and_its_parts_are_no_predictors(client, dataset, derive, start):
    derive("high", "CASE WHEN debt > 2500 THEN 1 ELSE 0 END")
    client.post(f"/datasets/{dataset.pk}/columns/6/", {"labelled": ["0", "1"], "labels": ["Light", "Heavy"]})

    form = client.get(f"/datasets/{dataset.pk}/runs/new/?target=high").text
    run = start(target="high", focus="1", predictors=["debt", "bad"])

    assert "debt is left out: the target is made from it." in form
    assert '<option value="1">Heavy</option>' in form
    assert run.result().settings.predictors == ("bad",)
    assert "Heavy" in client.get(run.get_absolute_url()).text
    assert start(target="high", keep_suspects="on").result().tree.order[0] == "debt"


def test_running_again_keeps_that_runs_rows_and_formulas_unless_asked(client, dataset, derive, start):
    derive("load", RATIO)
    first = start()
    derive("load", "debt - 1", "load")
    derive("band", BANDS)
    client.post(f"/datasets/{dataset.pk}/rows/", {"where": "kids > 0"})

    again, as_now = (start(f"/runs/{first.pk}/again/", **box) for box in ({}, {"columns_as_now": "on"}))
    client.post(f"/runs/{first.pk}/with-sample/")

    assert (again.settings["where"], again.settings["derived"]["load"]) == (None, 'debt / "net income"')
    assert again.result().settings.column("band").level == "ordinal"
    assert as_now.settings["derived"]["load"] == "debt - 1"
    assert Run.objects.latest("pk").settings["where"] is None


def test_a_later_period_is_a_choice_under_validation(start):
    later = {"holdout_where": "opened >= '2024-06-01'"}

    result = start(validation="holdout_where", predictors=["debt", "opened"], **later).result()

    assert result.full.test.n == (LOANS.opened >= "2024-06-01").sum()
    assert result.settings.predictors == ("debt",)
    assert start(**later).result().full.test is None
    assert "Give a condition" in start(validation="holdout_where").text


def test_on_a_large_table_the_request_finds_mistakes_and_leaves_the_rows_to_the_job(start, monkeypatch):
    monkeypatch.setattr(bench, "MOST_ROWS", 300)

    assert "Did you mean kids?" in start(where="kid > 9").text
    assert "none of the 600 rows" in start(where="kids > 9").error


def test_an_experiment_takes_the_saved_rows_and_columns(client, dataset, derive, work):
    derive("band", BANDS)
    client.post(f"/datasets/{dataset.pk}/rows/", {"where": "kids > 0"})

    client.post(f"/datasets/{dataset.pk}/experiments/new/", FORM | {"target": "bad"})
    work()

    experiment = Experiment.objects.get()
    assert experiment.is_done
    assert (experiment.settings["where"], list(experiment.settings["derived"])) == ("kids > 0", ["band"])
