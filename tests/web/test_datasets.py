import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from trees.models import Dataset, Run

AS_INFERRED = {f"column-{i}-level": "" for i in range(3)}


def test_the_preview_shows_each_columns_level_and_categories(client, dataset):
    response = client.get(dataset.get_absolute_url())

    plan, score, _ = response.context["column_forms"]
    assert (dataset.n_rows, dataset.n_columns) == (600, 3)
    assert (plan.shown_level, plan.categories) == ("nominal", [("basic", 300), ("plus", 300)])
    assert (score.shown_level, score.n_missing) == ("ordinal", 0)


def test_an_empty_file_is_refused_at_once(client):
    response = client.post("/upload/", {"file": SimpleUploadedFile("empty.csv", b"")})

    assert (response.status_code, response.json()) == (400, {"error": "The file is empty."})


def test_a_file_past_the_limit_is_refused(client, settings):
    settings.MAX_UPLOAD_BYTES = 4

    response = client.post("/upload/", {"file": SimpleUploadedFile("big.csv", b"a,b\n1,2\n")})

    assert "larger than the limit" in response.json()["error"]
    assert not Dataset.objects.exists()


@pytest.mark.parametrize("content", [b"a,b,c\n", bytes(range(256)) * 20])
def test_an_unreadable_file_fails_with_a_reason_and_is_kept(client, upload, content):
    dataset = upload(content)

    assert dataset.status == "failed"
    assert "unexpected" not in dataset.error
    assert "could not be read" in client.get(dataset.get_absolute_url()).text
    assert client.get(f"/datasets/{dataset.pk}/original/").getvalue() == content


@pytest.mark.parametrize("name", ["가" * 200 + ".csv", "???", "v1." + "x" * 90 + ".csv", "a 'b' & 😀.csv"])
def test_a_file_of_any_name_is_read(upload, name):
    dataset = upload("a,b\n1,2\n3,4\n", name)

    assert (dataset.name, dataset.status) == (name, "done")


def test_reading_again_uses_the_new_options_and_replaces_the_stored_table(client, dataset, work):
    client.post(f"/datasets/{dataset.pk}/read/", {"missing": "99, plus"})
    work()

    dataset.refresh_from_db()
    assert [column["missing"] for column in dataset.columns] == [300, 200, 0]
    assert len(list(dataset.folder.glob("table-*"))) == 1


def test_a_bad_reading_option_is_marked_and_changes_nothing(client, dataset):
    response = client.post(f"/datasets/{dataset.pk}/read/", {"encoding": "no-such"})

    assert list(response.context["options_form"].errors) == ["encoding"]
    assert Dataset.objects.get().is_done


def test_corrections_show_in_the_preview_and_go_into_new_runs(client, dataset):
    changes = {"column-1-level": "nominal", "column-1-missing": "99"}
    response = client.post(dataset.get_absolute_url(), AS_INFERRED | changes, follow=True)
    client.post(f"/datasets/{dataset.pk}/runs/new/", {"target": "left", "predictors": ["score"]})

    assert response.context["column_forms"][1].n_missing == 200
    assert Run.objects.get().settings["columns"] == {"score": {"level": "nominal", "missing": ["99"]}}


def test_a_missing_code_that_the_column_lacks_is_refused(client, dataset):
    response = client.post(dataset.get_absolute_url(), AS_INFERRED | {"column-0-missing": "basik"})

    assert "no value “basik”" in response.text
    assert Dataset.objects.get().corrections == {}


def test_markup_in_names_and_labels_stays_text(client, upload):
    dataset = upload("<u>a,b\n<u>x,1\n<u>y,2\n", "<u>.csv")

    for url in ("/datasets/", dataset.get_absolute_url(), f"/datasets/{dataset.pk}/runs/new/"):
        text = client.get(url).text
        assert "&lt;u&gt;" in text
        assert "<u>" not in text


def test_two_thousand_columns_can_be_searched_and_all_be_predictors(client, upload):
    names = [f"q{i}" for i in range(2000)]
    dataset = upload("\n".join(",".join(row) for row in (names, "x" * 2000, "y" * 2000, "x" * 2000)))

    found = client.get(dataset.get_absolute_url(), {"q": "Q1999"}).context["column_forms"]
    client.post(f"/datasets/{dataset.pk}/runs/new/", {"target": "q0", "predictors": names[2:]})

    assert [form.column["name"] for form in found] == ["q1999"]
    assert Run.objects.get().settings["predictors"] == names[2:]


def test_deleting_a_dataset_removes_its_files_and_runs(client, run, django_capture_on_commit_callbacks):
    url = f"/datasets/{run.dataset.pk}/delete/"
    assert "<li>1 run</li>" in client.get(url).text
    assert run.dataset.folder.exists()

    with django_capture_on_commit_callbacks(execute=True):
        client.post(url)

    assert not run.dataset.folder.exists()
    assert not Run.objects.exists()
