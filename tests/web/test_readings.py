"""A result is never mixed with other data."""

import io

import pandas as pd
import pytest
from django.db.models import F

from tests.web.conftest import PLANS
from tests.web.test_operations import edit
from trees.analysis.experiment_plan import ExperimentPlan
from trees.base.settings import Edit
from trees.growing.settings import Settings
from trees.models import Audit, Comparison, Connection, Dataset, Experiment, Run, Scoring
from trees.models.encryption import encrypt
from trees.models.job import DOUBLE_CLICK
from trees.operations.runs import repeat_run, verify_run

SETTINGS = Settings(target="left", predictors=["plan"], rate=0.5, full="skip")
# It changes no column that the trees use, so only the reading's identity can tell.
OTHER = {"missing": ["99"]}

LATER_WORK = {
    "verify": lambda run: verify_run(run.owner, run.pk),
    "edit": lambda run: edit(run.owner, run, Edit(action="prune", node=0)),
    "audit": lambda run: Audit.objects.start(run, run.owner),
    "compare": lambda run: Comparison.objects.start(run, run, run.owner),
}


@pytest.fixture
def done(work):
    def done(job):
        work()
        return type(job).objects.get(pk=job.pk)

    return done


@pytest.fixture
def read(done):
    def read(dataset, options):
        dataset.read_again(options)
        return done(dataset)

    return read


@pytest.fixture
def half_done(user, done):
    def half_done(dataset):
        experiment = done(
            Experiment.objects.start(
                dataset, user, SETTINGS, ExperimentPlan(rates=(0.5,), designs=("balanced",), repeats=2)
            )
        )
        experiment.trials.filter(position=2).delete()
        return experiment

    return half_done


@pytest.mark.parametrize("start", LATER_WORK.values(), ids=LATER_WORK)
def test_later_work_is_refused_on_other_data_and_done_once_they_are_back(run, read, done, start):
    read(run.dataset, OTHER)
    assert "The data have changed" in done(start(run)).error

    Run.objects.update(created=F("created") - DOUBLE_CLICK)
    read(run.dataset, {"delimiter": ",", "missing": ["nowhere"]})  # other options, but the first table
    assert done(start(run)).is_done


def test_runs_on_two_readings_are_not_compared(run, user, read, done):
    newer = done(Run.objects.start(read(run.dataset, OTHER), user, SETTINGS))

    assert "between the two runs" in done(Comparison.objects.start(newer, run, user)).error


def test_a_nodes_rows_are_refused_but_the_tree_still_scores_and_runs_again(client, run, user, read, done):
    scoring = done(Scoring.objects.start(run, run.dataset, user))
    read(run.dataset, OTHER)

    refusal = client.get(f"/runs/{run.pk}/trees/0/nodes/1/rows.csv")
    assert (refusal.status_code, "read again" in refusal.text) == (409, True)
    assert "of its earlier data" in client.get(scoring.get_absolute_url()).text
    for job in (Scoring.objects.start(run, run.dataset, user), repeat_run(user, run.pk, SETTINGS)):
        assert (done(job).is_done, done(job).is_outdated) == (True, False)


def test_an_experiment_resumes_only_on_its_own_data_which_its_rows_are_of(dataset, half_done, read, done):
    experiment = half_done(dataset)
    read(dataset, OTHER)

    experiment.restart()
    assert ("The data have changed" in done(experiment).error, experiment.trials.count()) == (True, 2)
    assert done(experiment).trials.first().as_run().is_outdated

    read(dataset, {})
    experiment.restart()
    assert (done(experiment).is_done, experiment.trials.count()) == (True, 3)


def test_a_queued_run_is_not_grown_on_a_table_that_it_was_not_set_up_for(queued_run, read, done):
    read(queued_run.dataset, OTHER)

    assert "The data have changed" in done(queued_run).error


@pytest.fixture
def connect(mariadb, user, done):
    def connect(*, in_place):
        mariadb.load("read_plans", pd.read_csv(io.StringIO(PLANS)))
        address = mariadb.address
        place = {name: getattr(address, name) for name in ("host", "port", "database", "user", "tls")}
        connection = Connection.objects.create(
            owner=user, encrypted_password=encrypt(address.password), **place
        )
        return done(Dataset.objects.connect(connection, "read_plans", "", in_place=in_place))

    return connect


def test_a_snapshot_is_another_reading_only_if_a_value_differs(mariadb, connect, read):
    dataset = connect(in_place=False)

    assert read(dataset, {}).reading == 1
    mariadb.execute("UPDATE read_plans SET score = 3 - score WHERE score < 3")  # no count changes
    assert read(dataset, {}).reading == 2


def test_rows_that_change_in_place_stop_verifying_and_resuming(mariadb, user, connect, half_done, done):
    dataset = connect(in_place=True)
    run, experiment = done(Run.objects.start(dataset, user, SETTINGS)), half_done(dataset)
    experiment.restart()
    assert (done(verify_run(user, run.pk)).is_done, done(experiment).is_done) == (True, True)
    Run.objects.filter(verifies=True).delete()

    mariadb.execute("UPDATE read_plans SET plan = 'plus' WHERE plan = 'basic' LIMIT 1")
    experiment.restart()

    for job in (verify_run(user, run.pk), experiment):
        assert "changed in the database" in done(job).error
