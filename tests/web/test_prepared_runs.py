"""The pages and files of a run that has `where` and `derived`."""

import csv
import io

import pytest

from trees.growing.settings import Settings
from trees.models import Run, Scoring

PREPARED = {
    "target": "left",
    "where": "score <= 2",
    "derived": {"cheap": "plan = 'basic'"},
    "predictors": ["cheap"],
}


@pytest.fixture
def run(dataset, user, work):
    started = Run.objects.start(dataset, user, Settings.parse(PREPARED | {"rate": 0.5}))
    work()
    return Run.objects.get(pk=started.pk)


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"))))


def test_the_page_states_the_base_and_a_node_has_only_rows_of_it(client, run):
    assert "score ≤ 2: 400 of 600 rows" in client.get(f"/runs/{run.pk}/").text
    assert client.get(f"/runs/{run.pk}/trees/0/nodes/1/").status_code == 200

    rows = rows_of(client.get(f"/runs/{run.pk}/trees/0/nodes/1/rows.csv"))

    assert len(rows) == 200
    assert {(row["plan"], row["score"]) for row in rows} == {("plus", "1"), ("plus", "2")}


def test_a_scored_file_marks_the_base_and_takes_names_later(client, run, user, work):
    scoring = Scoring.objects.start(run, run.dataset, user)
    work()
    client.post(f"/runs/{run.pk}/nodes/1/name/", {"name": "Loyal"})

    text = b"".join(Scoring.objects.get(pk=scoring.pk).renamed_file()).decode("utf-8-sig")

    found = {
        (row["plan"], row["score"] != "99", row["in_base"], row["segment_name"])
        for row in csv.DictReader(io.StringIO(text))
    }
    assert found == {
        (plan, inside, str(int(inside)), name)
        for plan, name in (("plus", "Loyal"), ("basic", ""))
        for inside in (True, False)
    }
