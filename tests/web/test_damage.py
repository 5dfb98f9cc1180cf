"""A stored file that is missing or damaged is made again, or its remedy is named."""

from pathlib import Path

import pytest

from trees.growing.settings import Settings
from trees.models import Audit, Dataset, Run, Scoring


def zero_a_part(path):
    with path.open("r+b") as file:
        file.seek(100)
        file.write(bytes(400))


LOSSES = {"missing": Path.unlink, "empty": lambda path: path.write_bytes(b"")}
LOSSES["cut"] = lambda path: path.write_bytes(path.read_bytes()[:-70])
DAMAGE = LOSSES | {"zeroed": zero_a_part}
each_loss = pytest.mark.parametrize("harm", LOSSES.values(), ids=LOSSES)
each_damage = pytest.mark.parametrize("harm", DAMAGE.values(), ids=DAMAGE)


def table_of(run):
    return Dataset.objects.get(pk=run.dataset_id).stored_folder / "table.bin"


@pytest.fixture
def again(run, user, work):
    def again():
        repeat = Run.objects.start(run.dataset, user, Settings(target="left"))
        work()
        work()
        return Run.objects.get(pk=repeat.pk)

    return again


@each_damage
def test_a_run_has_its_table_read_again_and_gives_the_right_counts(run, again, harm):
    harm(table_of(run))

    repeat = again()

    assert [child.summary.counts for child in repeat.result().tree.root.children] == [(30, 270), (270, 30)]
    assert not Run.objects.get(pk=run.pk).is_outdated


@each_damage
@pytest.mark.parametrize("page", ["runs/{run}/trees/0/nodes/1/rows.csv", "datasets/{dataset}/columns/0/"])
def test_a_page_says_that_the_table_is_being_read_again(client, run, work, harm, page):
    url = "/" + page.format(run=run.pk, dataset=run.dataset_id)
    harm(table_of(run))

    assert "is being read again" in client.get(url).text
    work()
    assert client.get(url).status_code == 200


@each_loss
def test_a_lost_upload_names_the_remedy_and_costs_no_table(client, run, user, work, again, harm):
    harm(Path(run.dataset.upload.path))
    Scoring.objects.start(run, run.dataset, user)

    for answer in (
        client.get(f"/runs/{run.pk}/trees/0/nodes/1/rows.csv"),
        client.get(f"/datasets/{run.dataset_id}/original/"),
        client.post(f"/datasets/{run.dataset_id}/read/"),
    ):
        assert (answer.status_code, "Upload the file again" in answer.text) == (409, True)
    assert again().is_done
    assert "Upload the file again" in Scoring.objects.get().error


def test_a_table_is_not_mended_from_a_damaged_upload(run, again):
    zero_a_part(table_of(run))
    zero_a_part(Path(run.dataset.upload.path))

    assert "Upload the file again" in again().error


def test_a_snapshot_is_not_taken_again_unbidden(run, again):
    Dataset.objects.update(table="plans", upload="")
    zero_a_part(table_of(run))

    assert "Choose Take it again" in again().error


@each_loss
@pytest.mark.parametrize("kind", ["scored", "sample"])
def test_a_lost_download_is_made_again(client, run, user, work, harm, kind):
    if kind == "scored":
        job = Scoring.objects.start(run, run.dataset, user)
    else:
        job = Audit.objects.start(run, user)
    url = f"/scorings/{job.pk}/scored.csv" if kind == "scored" else f"/runs/{run.pk}/sample.csv"
    work()
    whole = client.get(url).getvalue()
    harm(type(job).objects.get().path)

    assert "is being made again" in client.get(url, follow=True).text
    work()
    assert client.get(url).getvalue() == whole


def test_a_lost_download_is_not_made_again_from_other_data(client, run, user, work):
    scoring = Scoring.objects.start(run, run.dataset, user)
    work()
    run.dataset.read_again({"missing": ["99"]})
    work()
    Scoring.objects.get().path.unlink()

    assert "Score the table again" in client.get(f"/scorings/{scoring.pk}/scored.csv", follow=True).text
    assert Scoring.objects.get().is_done
