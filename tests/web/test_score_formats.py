import io

import pandas as pd
import pyreadstat
import pytest

from trees.exports.rows import xlsx_file
from trees.models import Export, Scoring
from trees.operations import scorings

READERS = {
    "sav": lambda file: pyreadstat.read_sav(file)[0],
    "xlsx": lambda file: pd.read_excel(file, engine="openpyxl"),
    "parquet": pd.read_parquet,
}


@pytest.fixture
def url(run, user, work):
    scoring = Scoring.objects.start(run, run.dataset, user)
    work()
    return scoring.get_absolute_url()


@pytest.mark.parametrize("ending", READERS)
def test_each_format_holds_what_the_csv_does(client, url, ending):
    assert f"{url}scored.csv?as={ending}" in client.get(url).text

    found = READERS[ending](io.BytesIO(client.get(f"{url}scored.csv?as={ending}").getvalue()))

    expected = pd.read_csv(io.BytesIO(client.get(f"{url}scored.csv").getvalue()))
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)


def test_a_large_file_is_written_by_a_worker_and_again_for_a_new_name(client, url, run, work, monkeypatch):
    monkeypatch.setattr(scorings, "QUICK_CELLS", 10)

    for name in ("Leavers", "Quitters"):
        run.set_name(1, name)
        [page] = {client.get(f"{url}scored.csv?as=sav").url for _ in range(2)}
        work()
        assert f'href="{url}scored.csv?as=sav"' in client.get(page).text
        found = READERS["sav"](io.BytesIO(client.get(f"{url}scored.csv?as=sav").getvalue()))
        assert set(found.segment_name) == {name, ""}
    assert Export.objects.count() == 2


def test_what_cannot_be_written_is_refused_on_the_page(client, url, monkeypatch):
    monkeypatch.setattr(xlsx_file, "MOST_ROWS", 599)

    assert "holds 599 rows, and these are 600" in client.get(f"{url}scored.csv?as=xlsx", follow=True).text
    assert "Scores come only as .csv" in client.get(f"{url}scored.csv?as=dta", follow=True).text
