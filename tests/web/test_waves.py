import pytest

from tests.web.conftest import PLANS
from trees.models import Access, Comparison, Run, Scoring

# On the basic plan, three in ten now leave.
LATER = "plan,score,left\n" + "".join(
    f"{plan},{1 + i % 2},{'yes' if i % 20 < n else 'no'}\n"
    for plan, n in (("basic", 6), ("plus", 2))
    for i in range(200)
)


@pytest.fixture
def later(run, upload):
    return upload(LATER, "later.csv")


def test_scorings_make_a_trend_and_a_report(client, run, user, upload, work):
    run.set_name(1, "Basic plan")
    for name, text in (("march.csv", PLANS), ("april.csv", LATER)):
        scoring = Scoring.objects.start(run, upload(text, name), user)
    work()

    page = client.get(scoring.get_absolute_url()).text
    assert "1 segment has really moved since training" in page
    assert "▼ 30.0%" in page
    for url in (f"/runs/{run.pk}/score/", f"{scoring.get_absolute_url()}?as=report"):
        text = client.get(url).text
        assert "Basic plan (node 1)." in text
        assert "Its rate fell from 90.0% to 30.0%." in text


def test_a_page_has_the_latest_waves_and_a_worker_reports_all(client, run, user, upload, work, monkeypatch):
    monkeypatch.setattr("trees.operations.waves._MOST_FIGURES_SHOWN", 4)  # two waves of two segments
    monkeypatch.setattr("trees.operations.waves.QUICK_FIGURES", 4)
    months = ["march.csv", "april.csv", "may.csv"]
    for name in months:
        scoring = Scoring.objects.start(run, upload(LATER, name), user)
    work()

    page = client.get(f"/runs/{run.pk}/score/")
    assert [wave.name for wave in page.context["trend"].waves] == months[1:]
    assert "1 earlier wave." in page.text
    url = f"{scoring.get_absolute_url()}?as=report"
    assert client.get(url).url.startswith("/exports/")
    work()
    report = client.get(url)
    assert f"run-{run.pk}-monitoring.html" in report["Content-Disposition"]
    text = report.getvalue().decode()
    assert all(name in text for name in months)


def test_the_next_wave_is_run_and_compared_in_one_step(client, run, later, work):
    assert "later.csv" in client.get(f"/runs/{run.pk}/compare/").text

    [url] = {
        client.post(f"/runs/{run.pk}/score/start/", {"grow": 1, "dataset": later.pk}).url for _ in range(2)
    }
    assert Comparison.objects.get().claim() is None  # as its run is not done
    work()

    figures = client.get(url).context["result_view"]["verdict"].figures
    assert {each.label: each.value for each in figures}["Predicted alike"] == "50.0%"
    assert Run.objects.get(dataset=later).result().rows == 400
    assert url in client.get(f"/runs/{run.pk}/compare/").text


def test_a_wave_that_cannot_be_run_says_why(client, run, later, upload, work):
    def post(dataset):
        return client.post(f"/runs/{run.pk}/score/start/", {"grow": 1, "dataset": dataset}, follow=True)

    assert "Choose another" in post("x").text
    assert "No run was started" in post(upload(LATER.replace("plan", "tariff"), "other.csv").pk).text
    post(later.pk)
    Run.objects.get(dataset=later).cancel()
    work()
    assert "It was cancelled" in Comparison.objects.get().error


def test_nothing_of_two_datasets_shows_to_one_who_may_see_only_one(
    client, run, later, user, work, django_user_model
):
    url = client.post(f"/runs/{run.pk}/score/start/", {"grow": 1, "dataset": later.pk}).url
    scores = Scoring.objects.start(run, later, user).get_absolute_url()
    work()

    for dataset in (run.dataset, later):
        guest = django_user_model.objects.create_user(f"guest{dataset.pk}")
        dataset.shares.create(user=guest, access=Access.ANALYSE)
        client.force_login(guest)
        for address in (url, f"{scores}?as=report", f"{scores}scored.csv?as=sav"):
            assert client.get(address).status_code == 404
        for tab in ("score/", "compare/") * (dataset != later):
            assert "later.csv" not in client.get(f"/runs/{run.pk}/{tab}", follow=True).text
