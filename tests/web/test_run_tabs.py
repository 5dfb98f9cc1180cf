import pytest

from trees.growing.settings import Settings
from trees.operations.runs import repeat_run


@pytest.mark.parametrize(("query", "label"), [("?class=0", "no"), ("?class=1", "yes")])
def test_the_validation_tab_shows_gains_for_the_class_asked_for(client, run, query, label):
    page = client.get(f"/runs/{run.pk}/validation/{query}").text
    assert f"Gains for {label}" in page
    assert f'href="/runs/{run.pk}/{query if label == "no" else ""}#node-1-2"' in page
    assert 'aria-current="page">Validation' in page


def test_an_unknown_class_gives_the_runs_own(client, run):
    assert "Gains for yes" in client.get(f"/runs/{run.pk}/validation/?class=99").text


@pytest.mark.parametrize(("query", "best"), [("", "plan: basic"), ("?class=0", "plan: plus")])
def test_segments_are_ranked_for_the_class_asked_for(client, run, query, best):
    page = client.get(f"/runs/{run.pk}/segments/{query}")
    assert page.context["segments"]["table"].rows[0][2].text == best
    assert '<select id="class-of-interest" name="class"' in page.text


def test_the_class_of_interest_is_chosen_once_for_all_tabs_and_exports(client, run):
    url = run.get_absolute_url()
    assert client.post(f"{url}class/", {"class": "0", "tab": "segments"}).url == f"{url}segments/"

    assert "The rate of “no” is highest" in client.get(url).text
    assert "Gains for no" in client.get(f"{url}validation/").text
    assert "Gains for left: no" in client.get(f"{url}result.html").text
    assert client.get(f"{url}result.json").json()["full"]["training"]["gains"]["class"] == "no"
    assert client.get(f"{url}settings.json").json()["focus"] == "no"
    assert run.dataset.runs.count() == 1


def test_a_class_that_the_target_lacks_is_refused(client, run):
    page = client.post(f"/runs/{run.pk}/class/", {"class": "7", "tab": "//elsewhere"}, follow=True)
    assert "Choose one of the target’s classes." in page.text


def test_a_class_in_the_address_goes_along_to_other_tabs_and_exports(client, run):
    url = run.get_absolute_url()
    page = client.get(f"{url}export/?class=0").text
    assert f'href="{url}segments/?class=0"' in page
    assert f'href="{url}result.html?class=0"' in page
    assert "Gains for left: no" in client.get(f"{url}result.html?class=0").text


def test_a_test_on_a_few_rows_is_not_said_to_confirm_the_tree(client, run, user, work):
    thin = repeat_run(user, run.pk, Settings(target="left", holdout=0.99))
    work()
    page = client.get(thin.get_absolute_url()).text
    assert "even a large difference may be chance" in page
    assert "holds up" not in page
