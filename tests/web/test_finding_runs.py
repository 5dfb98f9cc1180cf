"""Names, notes, the list of runs, and what Compare leads with."""

from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext

from trees.growing.settings import Settings
from trees.models import Run
from trees.operations.runs import start_comparison, start_run

FIGURES = ("method", "n_leaves", "test_accuracy", "test_auc", "test_r_squared")


@pytest.fixture
def grow(user, dataset, work):
    def grow(target="left", **settings):
        run = start_run(user, dataset.pk, Settings.parse({"target": target, **settings}))
        work()
        return Run.objects.get(pk=run.pk)

    return grow


def listed(client, query=""):
    return [run.pk for run in client.get(f"/runs/{query}").context["page"]]


def test_a_run_is_found_by_its_name_its_note_its_method_and_its_number(client, grow):
    named, cart = grow(), grow(method="cart")
    client.post(f"/runs/{named.pk}/describe/", {"title": " <b>Spring\tchurn", "note": "For the\nboard"})

    page = client.get(named.get_absolute_url()).text
    assert f"<h1>Run {named.pk}: &lt;b&gt;Spring churn</h1>" in page
    assert "For the<br>board" in page
    assert listed(client, "?q=SPRING+board") == [named.pk]
    assert listed(client, "?q=cart") == listed(client, f"?q={cart.pk}") == [cart.pk]
    assert "No runs found" in client.get("/runs/?q=%25").text
    assert listed(client, "?q=%00&sort=owner__password") == [cart.pk, named.pk]


def test_too_long_a_name_is_refused(client, run):
    assert "at most 80 characters" in client.post(f"/runs/{run.pk}/describe/", {"title": "x" * 81}).text


def test_a_name_goes_with_a_runs_edits(client, grow, work):
    run = grow()
    client.post(f"/runs/{run.pk}/describe/", {"title": "Spring"})
    client.post(f"/runs/{run.pk}/nodes/0/edit/", {"action": "prune"})
    work()
    assert str(Run.objects.first()).endswith("Spring (edited)")


def test_the_list_has_only_the_columns_that_some_run_fills(client, grow):
    grow()
    page = client.get("/runs/").text
    assert [name for name in ("Method", "Leaves", "Test", "Sample", "Splits") if f">{name}" in page] == [
        "Method",
        "Leaves",
    ]
    tested = grow(holdout=0.5)
    assert f"{tested.result().full.test.accuracy:.1%}" in client.get("/runs/").text


def test_runs_without_the_figure_sorted_by_come_last_either_way(client, grow):
    good, untested, poor = grow(holdout=0.5), grow(), grow(holdout=0.5, predictors=["score"])
    assert listed(client, "?sort=-test_accuracy") == [good.pk, poor.pk, untested.pk]
    assert listed(client, "?sort=test_accuracy") == [poor.pk, good.pk, untested.pk]
    client.post(f"/runs/{untested.pk}/describe/", {"title": "Z"})
    assert listed(client, "?sort=-name")[0] == untested.pk


def test_a_longer_list_asks_the_database_no_more(client, grow):
    def n_queries():
        with CaptureQueriesContext(connection) as queries:
            client.get("/runs/?q=left&sort=name")
        return len(queries)

    grow()
    before = n_queries()
    grow(method="cart"), grow(holdout=0.3)
    assert n_queries() == before


def test_the_upgrade_gives_earlier_runs_the_figures_that_new_ones_get(grow):
    grow(method="cart", holdout=0.3, rate=0.5), grow("score", columns={"score": {"level": "scale"}}, folds=2)
    expected = list(Run.objects.values_list(*FIGURES))
    Run.objects.update(method="", **dict.fromkeys(FIGURES[1:]))
    import_module("trees.migrations.0013_figures_of_earlier_runs").copy_figures(apps, None)
    assert list(Run.objects.values_list(*FIGURES)) == expected


@pytest.fixture
def compare(client, user, work):
    def compare(first, second):
        comparison = start_comparison(user, first.pk, second.pk)
        work()
        return client.get(comparison.get_absolute_url()).context["result_view"]["verdict"]

    return compare


def test_compare_leads_with_test_figures_and_says_when_the_test_rows_differ(grow, compare):
    runs = grow(holdout=0.5), grow(holdout=0.5, predictors=["score"])
    one, other = (f"{run.result().full.test.accuracy:.1%} in Run {run.pk}" for run in runs)
    said = compare(*runs)
    assert said.headline == f"Test accuracy is {one} and {other}"
    assert "different rows" not in said.explanation
    assert "different rows" in compare(runs[0], grow(holdout=0.5, seed=1)).explanation
    assert "training rows included" in compare(runs[0], grow()).explanation


def test_compare_says_when_a_difference_comes_from_costs_alone(grow, compare):
    plain, costs = grow(), [{"actual": "yes", "predicted": "no", "cost": 20}]
    [caution] = compare(plain, grow(costs=costs)).cautions
    assert caution.title == "The difference comes from costs alone."
    assert compare(grow(rate=0.5), grow(edits=[{"node": 0, "action": "costs", "costs": costs}])).cautions
    assert not compare(plain, grow(costs=costs, predictors=["score"])).cautions
    assert not compare(plain, grow(costs=[costs[0] | {"cost": 2}])).cautions  # no prediction changes
