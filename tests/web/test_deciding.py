import io
import json
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from tests.web.conftest import PLANS
from trees.base.settings import Edit
from trees.growing.settings import Settings
from trees.models import Run
from trees.operations.nodes import edit_node, find_node

# A basic customer earns 0.1 × 10 - 0.9 × 5, and the others 0.9 × 10 - 0.1 × 5.
PROFITS = {"profit_0": "10", "profit_1": "−5"}


def decisions(client, run):
    sql = client.get(f"/runs/{run.pk}/result.sql?dialect=sqlite").text
    with closing(sqlite3.connect(":memory:")) as database:
        pd.read_csv(io.StringIO(PLANS)).to_sql("data", database)
        rows = pd.read_sql(sql, database)
    return dict(zip(rows.plan, rows.get("decision", ()), strict=False))


def test_profits_and_a_cut_off_reach_the_sql_with_nothing_grown(client, run):
    trees = list(run.trees.values())

    page = client.post(f"/runs/{run.pk}/profits/", PROFITS, follow=True)

    assert "earn 2,550, against 1,500 for selecting all" in page.text
    assert decisions(client, run) == {"basic": "reject", "plus": "select"}
    client.post(f"/runs/{run.pk}/cutoff/", {"node": 1})
    assert decisions(client, run) == {"basic": "select", "plus": "select"}
    assert client.get(f"/runs/{run.pk}/settings.json").json()["cutoff"] == 1
    client.post(f"/runs/{run.pk}/cutoff/", {"node": "best"})
    assert decisions(client, run)["basic"] == "reject"
    client.post(f"/runs/{run.pk}/profits/", {"cutoff": "50"})
    assert decisions(client, run) == {}
    assert (Run.objects.count(), list(run.trees.values())) == (1, trees)


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ({"profit_1": "lots"}, "not a number"),
        ({"cutoff": "120"}, "0 to 100"),
        ({"profit_0": "1e20"}, "within"),
        ({"profit_0": "", "profit_1": "", "cutoff": "30"}, "at least one class"),
    ],
)
def test_a_typo_is_shown_beside_its_box_and_changes_nothing(client, run, typed, said):
    page = client.post(f"/runs/{run.pk}/profits/", PROFITS | typed)

    assert said in page.text
    assert "no-store" not in page.get("Cache-Control", "")  # or Back would end on the browser's error page
    assert decisions(client, run) == {}


def test_a_stale_page_cannot_cut(client, run):
    assert "Say first" in client.post(f"/runs/{run.pk}/cutoff/", {"node": 1}, follow=True).text
    client.post(f"/runs/{run.pk}/profits/", PROFITS)
    assert "Choose one of" in client.post(f"/runs/{run.pk}/cutoff/", {"node": 0}, follow=True).text


def test_edits_and_profits_keep_each_other(client, run, user, work):
    client.post(f"/runs/{run.pk}/profits/", PROFITS)
    edited = edit_node(find_node(user, run.pk, 0, 0), Edit(node=0, action="prune"))
    work()
    assert decisions(client, edited) == {"basic": "select", "plus": "select"}

    client.post(f"/runs/{edited.pk}/profits/", {"profit_0": "1", "profit_1": "-100"})

    assert len(Run.objects.get(pk=edited.pk).result().tree.leaves) == 1
    assert decisions(client, edited) == decisions(client, run) == {"basic": "reject", "plus": "reject"}


def test_a_file_that_was_scored_before_the_cut_off_moved_is_never_served(client, run, work):
    url = client.post(f"/runs/{run.pk}/score/start/", {"dataset": run.dataset_id}).url
    work()
    for sent, expected in (
        (PROFITS, {"select", "reject"}),
        (PROFITS | {"cutoff": "0"}, {"reject"}),
        ({}, set()),
    ):
        client.post(f"/runs/{run.pk}/profits/", sent)
        assert client.get(f"{url}scored.csv").status_code == 302
        work()
        scored = pd.read_csv(io.BytesIO(client.get(f"{url}scored.csv").getvalue()))
        assert set(scored.get("decision", ())) == expected


def test_a_profile_stays_with_its_run_and_goes_into_its_exports(client, run, work):
    client.post(f"/runs/{run.pk}/profile/", {"columns": ["score", "left"]})
    work()
    run.dataset.reword({"score": {"title": "Rating <b>"}})

    page = client.get(f"/runs/{run.pk}/segments/").text

    assert "Rating &lt;b&gt; <small>base" in page
    assert page.count("above the others") == page.count("below the others") == 2
    saved = json.loads(client.get(f"/runs/{run.pk}/result.json").getvalue())["profile"]
    assert saved["columns"][1]["measures"][1]["values"] == pytest.approx([0.9, 0.1])
    client.post(f"/runs/{run.pk}/profile/")
    assert "heat-map" not in client.get(f"/runs/{run.pk}/segments/").text


def test_a_profile_that_fails_says_why_and_keeps_the_last(client, upload, user, work):
    frame = pd.read_csv(io.StringIO(PLANS)).assign(who=[f"p{i}" for i in range(600)])
    run = Run.objects.start(upload(frame.to_csv(index=False)), user, Settings(target="left"))
    work()
    for column in ("score", "who"):
        client.post(f"/runs/{run.pk}/profile/", {"columns": column})
        work()

    page = client.get(f"/runs/{run.pk}/segments/").text

    assert "600 categories" in page
    assert "heat-map" in page
    assert "have changed" in client.post(f"/runs/{run.pk}/profile/", {"columns": "gone"}, follow=True).text


def test_a_table_in_place_is_profiled(client, upload, user, work, tmp_path):
    with closing(sqlite3.connect(tmp_path / "plans.sqlite")) as database:
        pd.read_csv(io.StringIO(PLANS)).assign(wage=range(600)).to_sql("plans", database, index=False)
    dataset = upload((tmp_path / "plans.sqlite").read_bytes(), "plans.sqlite")
    run = Run.objects.start(dataset, user, Settings(target="left", predictors=["plan"]))
    work()

    client.post(f"/runs/{run.pk}/profile/", {"columns": "wage"})
    work()

    assert dataset.in_place
    assert Run.objects.get().result().saved_profile.columns[0].measures[0].values == [149.5, 449.5]
