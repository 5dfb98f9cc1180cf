import pytest

from trees.models import Experiment, Run

FORM = {
    "target": "left",
    "method": "chaid",
    "max_depth": 3,
    "by": "rate",
    "rates": "50%, 20",
    "designs": "balanced",
    "repeats": 2,
}


@pytest.fixture
def start(client, dataset, work):
    def start(**changes):
        url = client.post(f"/datasets/{dataset.pk}/experiments/new/", FORM | changes).url
        work()
        return url

    return start


def test_the_lowest_sufficient_rate_is_said_to_go_by_the_mean(client, start):
    assert "keeps 95% of the splits or more on average" in client.get(start()).text


def test_deleting_an_experiment_tells_of_the_names_in_its_opened_rows(client, start):
    url = start()
    client.get(f"{url}rows/0/")
    Run.objects.get().set_name(1, "Leavers")

    assert client.get(f"{url}delete/").context["losses"] == ["1 segment name"]


def test_a_row_opens_as_one_run_that_is_not_listed(client, start):
    url = start()

    assert "Same as full" in client.get(url).text
    assert "300 of 600 rows" in client.get(f"{url}rows/1/", follow=True).text
    assert client.get(f"{url}rows/1/").url == Run.objects.get().get_absolute_url()
    assert "No runs yet" in client.get("/runs/").text
    assert len(client.get(f"{url}table.csv").text.splitlines()) == 6
    client.post(f"{url}delete/")
    assert not Run.objects.exists()


@pytest.mark.parametrize("by", ["predictors", "rows"])
def test_other_experiments_show_their_steps(client, start, by):
    assert f'<th class="number">{by.title()}</th>' in client.get(start(by=by)).text


def test_a_cancelled_experiment_resumes_after_its_last_row(client, start, work):
    url, experiment = start(), Experiment.objects.get()
    before = experiment.rows()
    experiment.trials.filter(position__gt=1).delete()
    Experiment.objects.update(status="cancelled")

    assert "was cancelled" in client.get(url).text
    client.post(f"{url}resume/")
    work()

    assert experiment.rows()[:2] == before[:2]
    assert [row.seed for row in experiment.rows()] == [None, 0, 1, 2, 3]


def test_too_many_runs_are_refused(client, dataset):
    assert (
        "1,200 runs" in client.post(f"/datasets/{dataset.pk}/experiments/new/", FORM | {"repeats": 600}).text
    )
