import pytest

from trees.growing.settings import Settings
from trees.models import Dataset, Experiment, Lease, Run, Worker
from trees.models.job import MAX_ATTEMPTS, SupersededError
from trees.models.queue import all_jobs, next_job, should_give_way
from trees.tasks import perform


def lose_the_worker():
    Lease.objects.get().release()
    Run.objects.recover()


def test_of_two_workers_one_claims_a_run(queued_run):
    first, second = Run.objects.get(), Run.objects.get()

    assert (first.claim(), second.claim()) == (True, False)


def test_a_task_delivered_twice_does_its_work_once(run):
    perform("trees.Run", run.pk)

    assert (Run.objects.get().attempts, run.trees.count()) == (1, 2)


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
    assert (next_job().kind, next_job().pk) == ("trees.Run", queued_run.pk)


def test_a_run_fails_when_its_datasets_reading_is_cancelled(queued_run, work):
    queued_run.dataset.restart()
    Dataset.objects.get().cancel()
    work()

    assert "reading was cancelled" in Run.objects.get().error


def test_owners_take_turns_however_many_runs_one_has_queued(dataset, user, django_user_model):
    other = django_user_model.objects.create_user("other")
    for seed, owner in enumerate((user, user, user, other, other)):
        Run.objects.start(dataset, owner, Settings(target="left", seed=seed))

    order = []
    while entry := next_job():
        order.append(entry.owner)
        perform(entry.kind, entry.pk)

    assert order == [other.pk, user.pk, other.pk, user.pk, user.pk]


def test_an_experiment_gives_way_to_a_run_but_not_to_its_owners_next_experiment(dataset, user):
    first, _ = (
        Experiment.objects.start(dataset, user, Settings(target="left", seed=i), None) for i in (0, 1)
    )
    first.claim()
    assert not should_give_way(first, 3600)

    Run.objects.start(dataset, user, Settings(target="left"))

    assert should_give_way(first, 2)
    assert next_job().kind == "trees.Run"


def test_a_job_that_a_lease_holds_is_not_queued_again(dataset):
    dataset.restart()
    dataset.claim()

    for jobs in all_jobs():
        jobs.recover()

    assert Dataset.objects.get().status == "running"
