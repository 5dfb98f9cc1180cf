from datetime import timedelta

import pytest
from django.db import OperationalError
from django.utils import timezone

from trees.growing.settings import Settings
from trees.models import Dataset, Experiment, Lease, Run, Worker
from trees.models.job import MAX_ATTEMPTS, SupersededError
from trees.models.queue import due_jobs, next_jobs, should_give_way
from trees.tasks import perform


def lose_the_worker():
    Lease.objects.get().release()


def test_of_two_workers_one_claims_a_run(queued_run):
    first, second = Run.objects.get(), Run.objects.get()

    assert (first.claim(), second.claim()) == (Lease.objects.get(), None)


def test_a_task_delivered_twice_does_its_work_once(run):
    perform("trees.Run", run.pk)

    assert (Run.objects.get().attempts, run.trees.count()) == (1, 2)


def test_a_claim_whose_answer_is_lost_does_not_hold_the_worker(queued_run, monkeypatch):
    claim = Run.claim

    def claim_and_lose_the_database(run, worker):
        claim(run, worker)
        raise OperationalError

    monkeypatch.setattr(Run, "claim", claim_and_lose_the_database)
    perform("trees.Run", queued_run.pk)

    assert (Run.objects.get().status, Lease.objects.count()) == ("queued", 0)


def test_a_cancelled_run_is_never_started(client, queued_run):
    client.post(f"/runs/{queued_run.pk}/cancel/")
    perform("trees.Run", queued_run.pk)

    assert (Run.objects.get().status, Run.objects.get().attempts) == ("cancelled", 0)


def test_progress_shows_until_cancelling_stops_the_worker(client, queued_run):
    url = f"/runs/{queued_run.pk}/"
    Worker.objects.create(name="one")
    queued_run.claim()
    queued_run.report("Counting", 0.25)
    state = client.get(f"{url}status/").json()
    assert state == {"status": "running", "ended": False, "stage": "Counting", "share": 0.25}

    client.post(f"{url}cancel/")

    with pytest.raises(SupersededError):
        queued_run.report("Counting", 0.5)
    assert "was cancelled" in client.get(url).text


def test_an_overtaken_attempt_stores_nothing(queued_run):
    queued_run.claim()
    lose_the_worker()
    assert Run.objects.get().claim()

    with pytest.raises(SupersededError):
        queued_run.perform(lambda stage, share: None)

    assert not queued_run.trees.exists()


def test_a_run_that_keeps_losing_its_worker_fails(queued_run):
    for _ in range(MAX_ATTEMPTS):
        assert Run.objects.get().claim()
        lose_the_worker()

    assert Run.objects.get().status == "failed"


def test_stopping_the_server_costs_no_attempt(queued_run):
    queued_run.claim()
    queued_run.give_way()

    assert (Run.objects.get().status, Run.objects.get().attempts) == ("queued", 0)


def test_bad_input_fails_a_run_with_its_reason(client, dataset, user, work):
    run = Run.objects.start(dataset, user, Settings(target="absent"))
    work()

    assert "absent" in Run.objects.get().error
    assert "The run failed" in client.get(run.get_absolute_url()).text


def test_a_run_waits_for_its_dataset_and_follows_it(queued_run):
    queued_run.dataset.restart()

    perform("trees.Run", queued_run.pk)
    assert Run.objects.get().status == "queued"

    perform("trees.Dataset", queued_run.dataset.pk)
    assert [(job.kind, job.pk) for job in next_jobs(2)] == [("trees.Run", queued_run.pk)]


def test_a_run_fails_when_its_datasets_reading_is_cancelled(queued_run, work):
    queued_run.dataset.restart()
    Dataset.objects.get().cancel()
    work()

    assert "reading was cancelled" in Run.objects.get().error


def test_owners_take_turns_however_many_runs_one_has_queued(dataset, user, django_user_model):
    other = django_user_model.objects.create_user("other")
    for seed, owner in enumerate((user, user, user, other, other)):
        Run.objects.start(dataset, owner, Settings(target="left", seed=seed))

    planned, order = [job.owner for job in next_jobs(9)], []
    while jobs := next_jobs(1):
        order.append(jobs[0].owner)
        perform(jobs[0].kind, jobs[0].pk)

    assert order == planned == [other.pk, user.pk, other.pk, user.pk, user.pk]


def test_a_job_is_due_for_each_free_process_of_a_living_worker(dataset, user):
    runs = [Run.objects.start(dataset, user, Settings(target="left", seed=seed)) for seed in range(5)]
    Worker.objects.create(name="one", processes=1)
    Worker.objects.create(name="two", processes=2)
    Worker.objects.create(name="dead", processes=4, seen=timezone.now() - timedelta(hours=1))
    runs[0].claim("one")
    runs[1].claim("dead")

    assert [job.pk for job in due_jobs("two")] == [runs[2].pk, runs[3].pk]
    assert due_jobs("dead") == []


def test_an_experiment_gives_way_to_a_run_but_not_to_its_owners_next_experiment(dataset, user):
    first, _ = (
        Experiment.objects.start(dataset, user, Settings(target="left", seed=i), None) for i in (0, 1)
    )
    first.claim()
    assert not should_give_way(first, 3600)

    Run.objects.start(dataset, user, Settings(target="left"))

    assert should_give_way(first, 2)
    assert next_jobs(1)[0].kind == "trees.Run"


def test_an_experiment_starts_a_new_task_well_before_celerys_time_limit(dataset, user, settings):
    experiment = Experiment.objects.start(dataset, user, Settings(target="left"), None)
    experiment.claim()
    assert not should_give_way(experiment, 2)

    experiment.started -= timedelta(seconds=0.6 * settings.JOB_SECONDS)

    assert should_give_way(experiment, 2)


def test_releasing_an_overtaken_attempt_leaves_the_new_one_running(dataset):
    dataset.restart()
    overtaken = dataset.claim()
    dataset.restart()
    current = dataset.claim()

    overtaken.release()

    assert (Dataset.objects.get().status, Lease.objects.get()) == ("running", current)
