"""A double click starts one job."""

from datetime import timedelta

import pytest
from django.db.models import F

from tests.web.test_operations import edit
from trees.base.settings import Edit
from trees.growing.settings import Settings
from trees.models import Connection, Dataset, Experiment, Run, Scoring
from trees.operations.runs import repeat_run, verify_run

SETTINGS = Settings(target="left", predictors=["plan"], columns={"score": {"missing": [99]}})
PRUNE = Edit.model_validate({"action": "prune", "node": 0})

ASKS = {
    "run": lambda run, user: Run.objects.start(run.dataset, user, SETTINGS),
    "again": lambda run, user: repeat_run(user, run.pk, SETTINGS),
    "verification": lambda run, user: verify_run(user, run.pk),
    "edit": lambda run, user: edit(user, run, PRUNE),
    "experiment": lambda run, user: Experiment.objects.start(run.dataset, user, SETTINGS, None),
    "scoring": lambda run, user: Scoring.objects.start(run, run.dataset, user),
    "example": lambda run, user: Dataset.objects.of_example(user, "survey"),
}


@pytest.mark.parametrize("ask", ASKS.values(), ids=ASKS)
def test_asking_again_for_work_under_way_starts_nothing(run, user, ask):
    first = ask(run, user)
    assert first.claim()
    type(first).objects.update(created=F("created") - timedelta(minutes=1))

    second = ask(run, user)

    assert (second, second.status) == (first, "running")


def test_a_run_that_ends_between_two_clicks_is_not_started_again_but_later_it_is(dataset, user, work):
    first = Run.objects.start(dataset, user, SETTINGS)
    work()
    Run.objects.update(created=F("ended"))  # however slow the machine

    assert Run.objects.start(dataset, user, SETTINGS) == first
    Run.objects.update(created=F("created") - timedelta(seconds=3))
    assert Run.objects.start(dataset, user, SETTINGS) != first


def test_other_settings_another_user_and_a_cancelled_run_each_start_anew(dataset, user, admin_user):
    Run.objects.start(dataset, user, SETTINGS).cancel()
    for owner, settings in ((user, SETTINGS), (admin_user, SETTINGS), (user, SETTINGS.replace(max_depth=1))):
        Run.objects.start(dataset, owner, settings)

    assert Run.objects.count() == 4


def test_a_table_is_copied_once_but_one_in_another_case_is_another(user):
    connection = Connection.objects.create(owner=user, name="Sales")
    for table in ("orders", "orders", "Orders"):
        Dataset.objects.connect(connection, table, "", in_place=False)

    assert [dataset.name for dataset in Dataset.objects.all()] == ["Orders", "orders"]


def test_reading_again_overtakes_a_reading_only_with_other_options(dataset):
    dataset.read_again({"missing": ["99"]})
    assert dataset.claim()

    dataset.read_again({"missing": ["99"]})
    assert dataset.status == "running"
    dataset.read_again({"missing": ["98"]})
    assert dataset.status == "queued"
