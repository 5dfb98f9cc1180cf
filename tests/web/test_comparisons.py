import pytest

from tests.web.conftest import PLANS
from trees.growing.settings import Settings
from trees.models import Comparison, Run


@pytest.fixture
def compare(client, run, user, work):
    def compare(**settings):
        other = Run.objects.start(run.dataset, user, Settings.parse({"target": "left"} | settings))
        work()
        address = f"/runs/{run.pk}/compare/{other.pk}/"
        assert address in client.get(f"/runs/{run.pk}/compare/").text
        url = client.post(address).url
        work()
        return client.get(url)

    return compare


def test_the_page_speaks_of_the_runs_and_their_settings(compare, run):
    response = compare(max_depth=0)

    view = response.context["result_view"]
    assert ["Greatest depth", "3", "0"] in [[cell.text for cell in row] for row in view["changed"].rows]
    assert [figure.value for figure in view["verdict"].figures] == ["0%", "50.0%", "90.0%", "50.0%"]
    assert f"Run {run.pk} only" in response.text
    assert "sampled tree" not in response.text.lower()


def test_settings_that_differ_are_worded_as_in_the_form(compare):
    changed = compare(holdout=0.3, rate=0.8, full="skip", design="simple").context["result_view"]["changed"]

    assert [[cell.text for cell in row] for row in changed.rows] == [
        ["Hold-out", "none", "30%"],
        ["Sample rate", "50%", "80%"],
        ["Sampling design", "Balanced", "Simple"],
        ["Full tree", "Grow it too, and compare", "Skip it"],
    ]


def test_each_side_has_the_classes_of_its_own_target(compare):
    response = compare(target="plan")

    targets = response.context["result_view"]["trees"]["targets"]
    assert [target["classes"] for target in targets] == [("no", "yes"), ("basic", "plus")]
    assert "only their structure" in response.text


def test_runs_of_two_datasets_are_not_compared(client, run, upload, user, work):
    other = Run.objects.start(upload(PLANS), user, Settings(target="left"))
    work()

    assert client.post(f"/runs/{run.pk}/compare/{other.pk}/").status_code == 404


def test_a_comparison_goes_with_either_run(compare):
    compare().context["comparison"].second.delete()

    assert not Comparison.objects.exists()
