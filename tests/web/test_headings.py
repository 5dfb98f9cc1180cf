"""A file's heading can be stated, and what was stored keeps the heading that it was read with."""

import json

import pytest

from chaidweb.cli import main
from tests.sources.readers.test_exports import EXPORTS
from tests.web.test_own_cells import parsed
from trees.growing.settings import Settings
from trees.models import Dataset, Run, Scoring


def test_no_header_can_be_chosen_and_taken_back(client, upload, work):
    dataset = upload("north,stayed\nsouth,left\neast,gone\n")

    for choice, n_rows in (("False", 3), ("", 2)):
        client.post(f"/datasets/{dataset.pk}/read/", {"header": choice})
        work()
        dataset.refresh_from_db()
        form = client.get(dataset.get_absolute_url()).context["options_form"]
        assert (dataset.n_rows, "No header" in form.decided) == (n_rows, bool(choice))
        assert f'value="{choice}" selected' in str(form["header"])


def test_no_header_has_a_flag(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("north,stayed\nsouth,left\n")

    assert main(["inspect", str(tmp_path / "a.csv"), "--no-header", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == 2


@pytest.mark.parametrize(
    ("name", "as_then", "target", "n_rows"),
    [
        ("surveymonkey_response_row.csv", {"heading_rows": 1}, "Would you recommend us?", 361),
        ("surveymonkey_matrix_questions.csv", {"header_row": 2}, "Response_2", 320),
        ("no_header_codes.csv", {"header": True}, "left", 299),
    ],
)
def test_a_dataset_of_the_first_release_keeps_its_rows(
    client, user, upload, work, name, as_then, target, n_rows
):
    dataset = upload((EXPORTS / name).read_bytes())
    dataset.read_again(as_then)
    work()
    dataset.refresh_from_db()
    del dataset.preview["reading"]["heading_rows"]
    Dataset.objects.filter(pk=dataset.pk).update(options={}, preview=dataset.preview)
    dataset.refresh_from_db()

    run = Run.objects.start(dataset, user, Settings(target=target))
    work()
    scoring = Scoring.objects.start(run, dataset, user)
    work()

    assert len(parsed(client.get(f"/scorings/{scoring.pk}/scored.csv").getvalue())) == 1 + n_rows
    assert len(parsed(client.get(f"/runs/{run.pk}/trees/0/nodes/0/rows.csv").getvalue())) == 1 + n_rows
