"""What release 0.1 stored: the tables of migration 0001, and files without checksums."""

import pytest
from django.core.management import call_command

from tests.web.test_damage import zero_a_part
from trees.analysis.experiment_plan import ExperimentPlan
from trees.growing.settings import Settings
from trees.models import Audit, Dataset, Experiment, Run, Scoring

pytestmark = pytest.mark.django_db(transaction=True)
OTHER = {"missing": ["99"]}


@pytest.fixture(autouse=True)
def no_broker(monkeypatch):
    monkeypatch.setattr(
        "trees.models.job.nudge", lambda: None
    )  # these tests commit, and are their own worker


def upgrade(dataset):
    """Takes away all that the release did not store, and migrates."""
    call_command("migrate", "trees", "0001", verbosity=0)
    for path in list(dataset.folder.rglob("*.crc")):
        path.unlink()
    call_command("migrate", "trees", verbosity=0)
    return Dataset.objects.get()


def test_work_is_of_the_last_reading_if_it_began_after_it(client, dataset, user, work):
    def work_on(seed):
        settings = Settings(target="left", rate=0.5, seed=seed)
        run = Run.objects.start(dataset, user, settings)
        experiment = Experiment.objects.start(
            dataset, user, settings, ExperimentPlan(rates=(0.5,), designs=("balanced",))
        )
        work()
        jobs = [run, experiment, experiment.trials.first().as_run()]
        run.refresh_from_db()
        jobs += [Audit.objects.start(run, user), Scoring.objects.start(run, dataset, user)]
        work()
        return jobs

    def outdated(jobs):
        return {type(job).objects.get(pk=job.pk).is_outdated for job in jobs}

    earlier = work_on(1)
    dataset.read_again(OTHER)
    work()
    last = work_on(2)
    earlier.append(earlier[0].verify(user))  # left in the queue
    urls = [f"/runs/{last[0].pk}/{page}" for page in ("sample.csv", "trees/0/nodes/1/rows.csv")]
    files = [client.get(url).getvalue() for url in urls]

    dataset = upgrade(dataset)

    assert (outdated(earlier), outdated(last)) == ({True}, {False})
    assert [client.get(url).getvalue() for url in urls] == files
    assert (dataset.upload_size, Audit.objects.first().size) == (dataset.upload.size, len(files[0]))
    for options, expected in (({}, {True}), (OTHER, {False})):
        dataset.read_again(options)
        work()
        assert outdated(last) == expected


def test_an_old_scored_file_comes_as_it_was_until_a_segment_is_named(client, run, user, work):
    old = b'\xef\xbb\xbf"plan","node_id","prediction","probability_no","probability_yes"\n'
    old += b'"basic",1,"yes",0.1,0.9\n'
    Scoring.objects.start(run, run.dataset, user)
    work()
    scoring = Scoring.objects.get()
    scoring.path.write_bytes(old)
    del scoring.content["names"]
    Scoring.objects.update(content=scoring.content, size=len(old))
    url = scoring.get_absolute_url()

    assert "An earlier release wrote this file" in client.get(url).text
    assert client.get(f"{url}scored.csv").getvalue() == old
    run.name_node(1, "Leavers")
    assert client.get(f"{url}scored.csv").getvalue().endswith(b'"0.9","Leavers"\n')


def test_a_table_damaged_before_it_had_checksums_is_found_out_and_read_again(run, user, work):
    dataset = upgrade(run.dataset)
    zero_a_part(dataset.stored_folder / "table.bin")

    verified = Run.objects.get().verify(user)
    work()
    work()

    assert Run.objects.get(pk=verified.pk).result().tree.root.children[0].summary.counts == (30, 270)
