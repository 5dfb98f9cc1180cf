"""Titles and labels, given on a column's page, show at once in the runs that there are."""

import json

import pytest

from tests.web.test_experiments import FORM
from trees.growing.settings import Settings
from trees.models import Audit, Comparison, Dataset, Experiment, Run, Scoring

PLAN = {"title": "Tariff", "labelled": ["basic", "plus"], "labels": ["Starter", ""]}
LEFT = {"title": "Churn", "labelled": ["no", "yes"], "labels": ["Stayed", "Quit"]}


@pytest.fixture
def reword(client, dataset):
    def reword(plan=PLAN, left=LEFT):
        for position, words in ((0, plan), (2, left)):
            assert client.post(f"/datasets/{dataset.pk}/columns/{position}/", words).status_code == 302

    return reword


def test_every_page_of_an_earlier_run_shows_them(client, user, dataset, run, work, reword):
    audit, comparison = Audit.objects.start(run, user), Comparison.objects.start(run, run, user)
    scoring = Scoring.objects.start(run, dataset, user)
    work()

    reword()

    tabs = ("", "segments/", "trees/0/nodes/1/", "trees/1/nodes/1/", "result.html", "result.svg")
    jobs = (audit, comparison, scoring)
    for url in (*(f"/runs/{run.pk}/{tab}" for tab in tabs), *(job.get_absolute_url() for job in jobs)):
        page = client.get(url).text
        assert [words for words in ("Tariff", "Starter", "Quit") if words not in page] == [], url
    assert "Quit" in client.get(f"/runs/{run.pk}/validation/?class=1").text
    assert Run.objects.count() == 1
    assert Dataset.objects.get().corrections == {}


def test_the_run_form_and_an_experiment_show_them(client, dataset, work, reword):
    client.post(f"/datasets/{dataset.pk}/experiments/new/", FORM)
    work()

    reword()

    assert (
        "Cost of predicting Stayed for Quit"
        in client.get(f"/datasets/{dataset.pk}/runs/new/?target=left").text
    )
    assert "Tariff" in client.get(Experiment.objects.get().get_absolute_url()).text


def test_what_programs_read_keeps_the_values(client, user, dataset, run, work, reword):
    before = [client.get(f"/runs/{run.pk}/result.{name}").text for name in ("sql", "pmml")]

    reword()
    scoring = Scoring.objects.start(run, dataset, user)
    work()

    assert [client.get(f"/runs/{run.pk}/result.{name}").text for name in ("sql", "pmml")] == before
    assert client.get(f"/runs/{run.pk}/export/").context["export"]["sql"] == before[0]
    assert b"Quit" not in client.get(f"/scorings/{scoring.pk}/scored.csv").getvalue()
    columns = json.loads(client.get(f"/runs/{run.pk}/settings.json").text)["columns"]
    assert columns["plan"] == {"level": "nominal", "title": "Tariff", "labels": {"basic": "Starter"}}


def test_an_edit_is_made_on_the_values_and_described_in_todays_words(client, run, work, reword):
    reword()
    client.post(f"/runs/{run.pk}/nodes/0/edit/", {"action": "regroup", "group-0": 1, "group-1": 2})
    work()
    edited = Run.objects.latest("pk")
    assert edited.settings["edits"][0]["groups"] == [["basic"], ["plus"]]
    assert "Regrouped Tariff as Starter | plus" in client.get(edited.get_absolute_url()).text

    reword(plan={})  # a page that lists no values leaves their labels alone
    assert "Regrouped plan as Starter | plus" in client.get(edited.get_absolute_url()).text
    reword(plan=PLAN | {"title": "", "labels": ["", ""]})
    assert "Starter" not in client.get(edited.get_absolute_url()).text


def test_they_outlast_a_change_of_level_and_too_long_a_one_is_refused(client, dataset, reword):
    reword()
    client.post(f"/datasets/{dataset.pk}/", {"column-2-level": "nominal"})
    refused = client.post(f"/datasets/{dataset.pk}/columns/2/", LEFT | {"labels": ["x" * 201, "Gone"]})

    assert "at most 200 characters" in refused.text
    assert 'value="Gone"' in refused.text
    assert "yes = Quit" in client.get(f"/datasets/{dataset.pk}/").text


def test_a_run_goes_by_its_targets_title_whether_it_came_before_or_after(client, user, dataset, run, reword):
    reword()
    later = Run.objects.start(Dataset.objects.get(), user, Settings(target="left", max_depth=1))

    assert f"<h1>Run {run.pk}: Churn</h1>" in client.get(run.get_absolute_url()).text
    found = client.get("/runs/?q=churn&sort=name").context["page"]
    assert [str(each) for each in found] == [f"Run {later.pk}: Churn", f"Run {run.pk}: Churn"]
