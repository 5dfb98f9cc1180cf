import re

import pytest

from tests.web.test_experiments import FORM
from tests.web.test_operations import edit
from trees.base.settings import Edit
from trees.models import Experiment, Run

ALL = {"predictors": ["plan", "score", "left"]}


@pytest.fixture
def again(client, dataset):
    """The address that repeats a run whose target, `score`, was a scale for that run alone."""
    dataset.correct({"score": {"level": "ordinal", "order": ["99", "1", "2"]}})
    url = client.post(
        f"/datasets/{dataset.pk}/runs/new/", ALL | {"target": "score", "target_level": "scale"}
    ).url
    return f"{url}again/"


def test_a_former_targets_level_does_not_stick_to_it_as_a_predictor(client, dataset, again):
    client.post(again, ALL | {"target": "left"})

    assert Run.objects.first().settings["columns"] == dataset.corrections


def test_the_targets_level_stays_when_the_columns_are_taken_as_they_are_now(client, dataset, again):
    assert not client.get(again).context["form"].columns_changed
    dataset.correct({"plan": {"missing": ["plus"]}})

    form = client.get(again, {"target": "score", "columns_as_now": "on"}).context["form"]

    assert (form.columns_changed, form["target_level"].value()) == (True, "scale")


def test_a_target_made_ordinal_again_gets_its_order_back(client, again):
    form = client.get(again, {"target": "score", "target_level": "ordinal"}).context["form"]

    assert form.classes == ["99", "1", "2"]


def test_an_experiments_row_does_not_pass_on_a_predictors_level_to_a_target(client, dataset, work):
    url = client.post(f"/datasets/{dataset.pk}/experiments/new/", FORM).url
    work()
    row = client.get(f"{url}rows/1/").url

    assert (
        client.get(f"{row}again/", {"target": "score"}).context["form"]["target_level"].value() == "nominal"
    )


def test_columns_that_have_gone_since_are_named(client, dataset, work):
    url = client.post(f"/datasets/{dataset.pk}/runs/new/", ALL | {"target": "left", "weight": "score"}).url
    client.post(f"/datasets/{dataset.pk}/read/", {"header_row": 2})
    work()

    assert "used left, score, which the dataset no longer has" in client.get(f"{url}again/").text


def test_a_failed_experiment_can_be_changed_and_run_again(client, dataset):
    typed = {"by": "rows", "counts": "100, 200", "rates": "50, 12.5", "designs": ["simple"], "repeats": 3}
    url = client.post(f"/datasets/{dataset.pk}/experiments/new/", FORM | typed).url
    Experiment.objects.update(status="failed", error="The worker ran out of memory.")

    assert f'href="{url}again/">Change and run again' in client.get(url).text
    form = client.get(f"{url}again/").context["form"]
    assert {name: form[name].value() for name in typed} == typed


def test_the_list_of_edits_strikes_out_those_that_were_replaced(client, run, user, work):
    for node in (1, 0):
        run = edit(user, run, Edit(node=node, action="prune"))
        work()
        run.refresh_from_db()

    page = client.get(run.get_absolute_url()).text

    assert re.search("<s>[^<]*<button[^>]*>Pruned, at plan", page)
    assert '<li aria-current="step">Pruned, at the root<small>' in page
