from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client, TestCase
from pptx import Presentation

from trees.exports import formats
from trees.exports.formats import FORMATS
from trees.models import Access, Export
from trees.operations.exports import QUICK_NODES


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_is_offered_as_a_download_that_cannot_run(client, run, name):
    url = f"/runs/{run.pk}/result.{name}"

    response = client.get(url)

    assert url in client.get(f"/runs/{run.pk}/export/").text
    assert response["Content-Disposition"] == f'attachment; filename="run-{run.pk}-result.{name}"'
    assert response["Content-Security-Policy"].startswith("sandbox;")
    assert response["X-Content-Type-Options"] == "nosniff"


def test_the_sql_follows_the_dialect_and_table_and_stays_text(client, run):
    page = client.get(f"/runs/{run.pk}/export/", {"dialect": "mysql", "table": "<i>"}).text

    assert "`&lt;i&gt;`" in page
    assert "<i>" not in page


def test_an_unknown_dialect_or_format_is_refused(client, run):
    assert client.get(f"/runs/{run.pk}/result.sql", {"dialect": "dbase"}).status_code == 400
    assert client.get(f"/runs/{run.pk}/result.doc").status_code == 404


@pytest.fixture
def large(run, monkeypatch):
    """The address of a deck that counts as large."""
    monkeypatch.setitem(QUICK_NODES, "pptx", 2)
    return f"/runs/{run.pk}/result.pptx"


def words_of(response):
    slides = Presentation(BytesIO(response.getvalue())).slides
    return " ".join(text for slide in slides for text in slide.element.xpath(".//a:t/text()"))


def test_a_large_deck_is_built_once_by_a_worker_however_often_it_is_asked_for(client, large, work):
    (page,) = {client.get(large).url for _ in range(8)}
    assert "Building the file" in client.get(page).text

    work()

    assert f"url={page}file/" in client.get(page).text
    for response in (client.get(f"{page}file/"), client.get(large)):
        assert response["Content-Disposition"].startswith("attachment")
        assert "Segments of left" in words_of(response)
    assert Export.objects.get().claims == 1


def test_a_deck_is_built_again_once_a_segment_is_named_or_its_file_is_lost(client, run, large, work):
    client.get(large)
    work()
    run.set_name(1, "Leavers")

    page = client.get(large).url
    work()
    Export.objects.first().path.unlink()

    assert client.get(f"{page}file/").url == f"/runs/{run.pk}/export/"
    assert client.get(large).url == page
    work()
    assert "Leavers" in words_of(client.get(large))


def test_a_viewer_can_ask_for_a_large_deck_and_cancel_it(run, large, work, django_user_model):
    viewer, client = django_user_model.objects.create_user("viewer"), Client()
    run.dataset.shares.create(user=viewer, access=Access.VIEW)
    client.force_login(viewer)

    page = client.get(large).url
    assert "was cancelled" in client.post(f"{page}cancel/", follow=True).text
    client.get(large)
    work()

    assert "Segments of left" in words_of(client.get(large))
    run.dataset.shares.all().delete()
    assert client.get(f"{page}file/").status_code == 404


def in_template(client, run, content, **fields):
    template = SimpleUploadedFile("ours.pptx", content)
    return client.post(f"/runs/{run.pk}/result.pptx", {"template": template, **fields})


def test_a_deck_in_a_template_is_built_once_and_its_files_go_with_the_run(client, run, work):
    file = BytesIO()
    Presentation().save(file)

    (page,) = {in_template(client, run, file.getvalue(), hide="statistics").url for _ in range(2)}
    work()

    content = client.get(f"{page}file/").getvalue()
    assert Presentation(BytesIO(content)).slide_width == Presentation().slide_width
    assert "df = 1" not in words_of(client.get(f"{page}file/"))
    assert "df = 1" in words_of(client.get(f"/runs/{run.pk}/result.pptx"))
    assert "df = 1" not in words_of(client.get(f"/runs/{run.pk}/result.pptx?hide=statistics"))
    with TestCase.captureOnCommitCallbacks(execute=True):
        run.delete()
    assert list(run.dataset.folder.glob("export*")) == []


def test_a_bad_template_gets_its_reason(client, run, work, monkeypatch):
    page = in_template(client, run, b"a,b\n1,2").url
    work()
    assert "is not a PowerPoint file" in client.get(page).text

    monkeypatch.setattr(formats, "MAX_TEMPLATE_BYTES", 5)
    assert "The template is larger than" in client.get(in_template(client, run, b"a,b\n1,2").url).text
