import pytest

from trees.growing.settings import Settings
from trees.operations.runs import repeat_run


@pytest.mark.parametrize(("query", "label"), [("?class=0", "no"), ("?class=1", "yes")])
def test_the_judging_tab_shows_gains_for_the_class_asked_for(client, run, query, label):
    page = client.get(f"/runs/{run.pk}/judging/{query}").text
    assert f"Gains for {label}" in page
    assert f'href="/runs/{run.pk}/#node-1-2"' in page
    assert 'aria-current="page">Judging' in page


def test_an_unknown_class_gives_the_runs_own(client, run):
    assert "Gains for yes" in client.get(f"/runs/{run.pk}/judging/?class=99").text


@pytest.mark.parametrize(("query", "best"), [("", "plan: basic"), ("?class=0", "plan: plus")])
def test_segments_are_ranked_for_the_class_asked_for(client, run, query, best):
    page = client.get(f"/runs/{run.pk}/segments/{query}")
    assert page.context["segments"]["table"].rows[0][2].text == best
    assert '<select id="assessment-class" name="class">' in page.text


def test_a_test_on_a_few_rows_is_not_said_to_confirm_the_tree(client, run, user, work):
    thin = repeat_run(user, run.pk, Settings(target="left", holdout=0.99))
    work()
    page = client.get(thin.get_absolute_url()).text
    assert "even a large difference may be chance" in page
    assert "holds up" not in page
