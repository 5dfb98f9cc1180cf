"""An uploaded SQLite file, and the example that is one, are worked in place."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from trees.growing.settings import Settings
from trees.models import Dataset, Run
from trees.sources.examples import EXAMPLES

PLANS = pd.DataFrame({"plan": ["basic", "plus"] * 150, "left": ["yes", "no"] * 150})
HOMES = pd.DataFrame({"home": ["flat", "house", "house"] * 200, "left": ["yes", "no", "no"] * 200})


def sqlite_file(**tables):
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript("CREATE TABLE gone (x); DROP TABLE gone")  # so that it has a first page
        for name, frame in tables.items():
            frame.to_sql(name, database, index=False)
        return database.serialize()


@pytest.fixture
def grow(work):
    def grow(dataset):
        run = Run.objects.start(dataset, dataset.owner, Settings(target="left"))
        work()
        return Run.objects.get(pk=run.pk)

    return grow


@pytest.fixture
def read(client, work):
    def read(dataset, **options):
        client.post(f"/datasets/{dataset.pk}/read/", options)
        work()
        return Dataset.objects.get(pk=dataset.pk)

    return read


def test_the_first_table_with_rows_is_used_and_another_can_be_chosen(client, upload, grow, read):
    content = sqlite_file(a_empty=PLANS[:0], homes=HOMES, plans=PLANS)
    dataset = upload(content, "shop.bin")
    assert (dataset.in_place, dataset.sqlite_table, dataset.n_rows) == (True, "homes", 600)
    assert '<option value="plans">' in client.get(dataset.get_absolute_url()).text
    first = grow(dataset)
    assert sorted(leaf.summary.n for leaf in first.result().tree.leaves) == [200, 400]

    dataset = read(dataset, sheet="plans")

    assert [leaf.summary.n for leaf in grow(dataset).result().tree.leaves] == [150, 150]
    assert Run.objects.get(pk=first.pk).is_outdated
    assert dataset.whole_upload().read_bytes() == content


def test_a_table_that_cannot_be_read_leaves_the_others_to_choose(client, upload, read):
    dataset = read(upload(sqlite_file(empty=PLANS[:0], plans=PLANS)), sheet="empty")

    page = client.get(dataset.get_absolute_url()).text
    assert "no rows" in page
    assert '<option value="plans">' in page
    assert read(dataset, sheet="plans").is_done


def test_missing_codes_hold_in_a_run(upload, grow, read):
    dataset = read(upload(sqlite_file(homes=HOMES.assign(left=["yes", "no", "x"] * 200))), missing="x")

    assert grow(dataset).result().rows == 400


@pytest.mark.parametrize(
    ("content", "reason"),
    [(sqlite_file(), "has no tables"), (sqlite_file(plans=PLANS)[:200], "SQLite")],
    ids=["empty", "cut short"],
)
def test_a_file_without_a_table_is_refused_with_no_word_of_its_path(upload, content, reason):
    dataset = upload(content)

    assert reason in dataset.error
    assert str(dataset.key) not in dataset.error


def test_an_sqlite_file_is_not_taken_for_scoring(client, run):
    file = SimpleUploadedFile("shop.db", sqlite_file(plans=PLANS))

    answer = client.post(f"/runs/{run.pk}/score/upload/", {"file": file})

    assert "cannot be scored here" in answer.json()["error"]
    assert Dataset.objects.count() == 1


def test_a_large_table_is_previewed_from_a_part_until_every_row_is_counted(client, upload, grow, work):
    dataset = upload(sqlite_file(homes=pd.concat([HOMES] * 200)))
    url, run = dataset.get_absolute_url(), grow(dataset)
    assert sum(dataset.columns[0]["counts"].values()) == dataset.preview["rows_seen"] < 120_000
    assert "Count every row" in client.get(url).text

    client.post(f"{url}count/")
    work()

    assert Dataset.objects.get().columns[0]["counts"] == {"house": 80_000, "flat": 40_000}
    assert "Count every row" not in client.get(url).text
    assert not Run.objects.get(pk=run.pk).is_outdated


def test_the_examples_file_is_made_again_when_it_is_damaged(client, work, monkeypatch):
    monkeypatch.setitem(EXAMPLES, "warehouse", replace(EXAMPLES["warehouse"], rows=2000))
    client.post("/examples/warehouse/")
    work()
    dataset = Dataset.objects.get()
    content = dataset.example_file.read_bytes()
    assert dataset.size > len(content)

    dataset.example_file.write_bytes(content[:-1] + b"?")
    Run.objects.start(dataset, dataset.owner, Settings(target="churned"))
    work()

    assert [run.result().rows for run in Run.objects.all()] == [2000, 2000]
    assert dataset.example_file.read_bytes() == content
