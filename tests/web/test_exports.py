import pytest

from trees.exports.formats import FORMATS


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
