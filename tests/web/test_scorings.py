import csv
import io
import math

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from trees.models import Audit, Comparison, Dataset, Scoring
from trees.operations.nodes import name_node
from trees.operations.runs import repeat_run
from trees.reports.terminal.scoring_text import scoring_text
from trees.scoring.scored import Scored

# Three quarters are on the basic plan, against half in training. Seven in eight are predicted rightly.
LATER = "plan,left\n" + "basic,yes\n" * 5 + "basic,no\n" + "plus,no\n" * 2


@pytest.fixture
def score(client, run, work):
    def score(text):
        file = SimpleUploadedFile("later.csv", text.encode())
        url = client.post(f"/runs/{run.pk}/score/upload/", {"file": file}).json()["url"]
        assert "Scoring the table" in client.get(url).text
        work()
        return client.get(url)

    return score


def figures(response):
    return {figure.label: figure.value for figure in response.context["view"]["verdict"].figures}


def test_an_upload_is_scored_and_judged(client, score):
    response = score(LATER)

    psi = 0.25 * math.log(0.75 / 0.5) - 0.25 * math.log(0.25 / 0.5)
    assert figures(response) == {
        "Rows scored": "8",
        "Unseen values": "0",
        "PSI": f"{psi:.3f}",
        "Accuracy": "87.5%",
    }
    assert "shifted a great deal" in response.text
    file = client.get(f"/scorings/{Scoring.objects.get().pk}/scored.csv").getvalue().decode("utf-8-sig")
    assert [row["prediction"] for row in csv.DictReader(io.StringIO(file))] == ["yes"] * 6 + ["no"] * 2


def test_without_the_target_there_are_only_sizes_and_gaps(score):
    response = score("id,plan\n1,basic\n2,gold\n3,\n4,plus\n5,gold\n")

    [row] = response.context["view"]["gaps"].rows
    assert [cell.text for cell in row] == ["plan", "2", "40.0%", "1", "20.0%"]
    assert "Risk and fit" not in response.text


def test_a_target_of_other_classes_is_told_apart_from_none(score, run):
    response = score("plan,left\nbasic,yes.\nplus,no.\nplus,\n")
    text = scoring_text(
        Scored.from_dict(response.context["scoring"].content, run.result().tree), run.result().settings
    )

    for said in (response.text, text):
        assert "values of left is a class that the tree knows. Its classes are “no”, “yes”." in said
    assert "no usable values" not in response.text
    assert "no usable values of left" in score("id,plan\n1,basic\n2,plus\n").text


def test_a_missing_column_is_named_and_the_upload_kept(score):
    response = score("tariff,left\nbasic,yes\nplus,no\n")

    assert "plan" in Scoring.objects.get().error
    assert "could not be scored" in response.text
    assert Dataset.objects.get(name="later.csv").is_done


def test_scoring_again_keeps_one_file_which_counts_and_goes_with_the_run(
    client, run, work, django_capture_on_commit_callbacks
):
    for _ in range(2):
        url = client.post(f"/runs/{run.pk}/score/start/", {"dataset": run.dataset_id}).url
        work()

    assert figures(client.get(url))["PSI"] == "0.000"
    [file] = run.dataset.folder.glob("scored-*")
    assert client.get("/datasets/").context["page"][0].stored == run.dataset.size + file.stat().st_size
    with django_capture_on_commit_callbacks(execute=True):
        run.delete()
    assert not file.exists()


def test_deleting_tells_of_all_that_goes_too(client, run, user, score):
    def losses(job):
        return client.get(f"{job.get_absolute_url()}delete/").context["losses"]

    assert losses(run) == []
    scored = score(LATER).context["scoring"].dataset
    for node in (1, 2):
        name_node(run.owner, run.pk, node, "Named")
    Audit.objects.start(run, user)
    Comparison.objects.start(repeat_run(user, run.pk, run.result().settings), run, user)

    assert losses(run) == ["1 scored file", "1 comparison", "1 sample audit", "2 segment names"]
    assert losses(run.dataset) == ["2 runs", *losses(run)]
    assert losses(scored) == ["1 scored file"]


def test_an_unreadable_upload_is_not_offered(client, run, upload):
    assert not upload(b"PK\x03\x04 no workbook", "junk.xlsx").is_done

    offered = client.get(f"/runs/{run.pk}/score/").context["datasets"]
    assert list(offered) == [run.dataset]


def test_only_ones_own_stored_datasets_are_scored(client, run, user, django_user_model):
    other = django_user_model.objects.create_user("other")
    for dataset in (Dataset.objects.create(owner=other), Dataset.objects.create(owner=user, in_place=True)):
        client.post(f"/runs/{run.pk}/score/start/", {"dataset": dataset.pk})

    assert not Scoring.objects.exists()
    assert "SQL export" in client.get(f"/runs/{run.pk}/score/").text
