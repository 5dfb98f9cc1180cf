"""“How firm is this tree?”, from its button to the exports."""

from io import BytesIO

import openpyxl
import pytest
from scipy.stats import beta

from trees.analysis.run import run_analysis
from trees.growing.settings import Settings
from trees.models import Resampling, Run
from trees.operations.runs import start_contest, start_run
from trees.sources.memory.source import MemorySource


def ask(client, run, work):
    assert client.post(f"/runs/{run.pk}/resample/").url == f"/runs/{run.pk}/validation/"
    work()


def test_one_click_answers_on_the_same_run_and_in_its_exports(client, run, work):
    url, seconds = run.get_absolute_url(), run.result().full.seconds
    assert "How firm is this tree?" in client.get(url).text
    ask(client, run, work)

    headline = "of 200 resamples, the predictor recurs in 1 of 1 split, and the groups too in 1."
    for page in ("", "validation/", "result.html"):
        assert headline in client.get(url + page).text
    assert (Run.objects.count(), run.result().full.seconds) == (1, seconds)
    assert run.result().sampled
    assert run.result().tree.root.candidates
    assert client.get(f"{url}settings.json").json()["stability"] == 200
    sheet = openpyxl.load_workbook(BytesIO(client.get(f"{url}result.xlsx").content))["Stability"]
    [basic] = [row[2:6] for row in sheet.values if row[1] == "plan: basic"]
    assert basic == pytest.approx((300, 0.9, *beta.ppf([0.025, 0.975], 270.5, 30.5)))


def test_an_edited_tree_keeps_its_edits_and_names_and_a_poor_split_is_replaced(client, user, dataset, work):
    edit = {"node": 0, "action": "split", "predictor": "score", "groups": [["1"], ["2", "99"]]}
    edited = start_run(user, dataset.pk, Settings.parse({"target": "left", "edits": [edit]}))
    work()
    edited.set_name(1, "Low")
    ask(client, edited, work)

    tree = Run.objects.get(pk=edited.pk).result().tree
    assert (tree.order[0], tree.nodes[1].name) == ("score", "Low")
    assert "plan 100%" in client.get(f"/runs/{edited.pk}/validation/").text


def test_an_edit_does_not_inherit_what_was_found_of_the_tree_before(client, run, work):
    ask(client, run, work)
    panel = client.get(f"/runs/{run.pk}/trees/0/nodes/0/").text
    assert "came again 100%" in panel
    assert "Estimated from the sample" not in panel
    client.post(f"/runs/{run.pk}/nodes/0/edit/", {"action": "prune"})
    work()
    edited = Run.objects.first().result()
    assert (edited.stability, edited.tree.root.bounds, edited.tree.root.recurrence) == (None, (), None)


def test_a_slow_run_with_stability_shows_early_trees_and_compares_methods(dataset, user, work, monkeypatch):
    monkeypatch.setattr(MemorySource, "is_slow", lambda *_: True)
    settings, shown = Settings(target="left", rate=0.5, stability=5), []
    assert run_analysis(dataset.load(), settings, on_tree=shown.append).stability
    assert [each.is_first_look for each in shown] == [True, False]
    run = start_run(user, dataset.pk, settings)
    work()
    contest = start_contest(user, run.pk)
    work()
    contest.refresh_from_db()
    assert {entry["settings"]["stability"] for entry in contest.content["entries"]} == {None}


def test_asking_twice_resamples_once(client, run, work):
    client.post(f"/runs/{run.pk}/resample/")
    assert "Resampling the tree" in client.get(f"/runs/{run.pk}/validation/").text
    ask(client, run, work)
    assert Resampling.objects.count() == 1


def test_a_run_without_a_full_tree_is_refused(client, user, dataset, work):
    run = start_run(user, dataset.pk, Settings(target="left", rate=0.5, full="skip"))
    work()
    assert "How firm" not in client.get(run.get_absolute_url()).text
    assert "needs the full tree" in client.post(f"/runs/{run.pk}/resample/", follow=True).text


def test_other_data_are_not_taken_for_the_runs(client, run, work):
    Run.objects.update(settings=run.settings | {"holdout": 0.5})  # as if a database had lost rows
    ask(client, run, work)
    assert "The data have changed" in client.get(f"/runs/{run.pk}/validation/").text
    assert run.result().stability is None
