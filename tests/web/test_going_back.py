"""What was typed is still there after a step back: to another sheet, or to another version of a tree."""

import pandas as pd
import pytest

from tests.web.test_operations import edit
from trees.base.settings import Edit
from trees.models import Run
from trees.operations.history import switch_version
from trees.operations.nodes import name_node

ORDINAL, NO_99 = {"level": "ordinal"}, {"missing": [99]}


@pytest.fixture
def book(upload, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="xlsxwriter") as book:
        pd.DataFrame({"a": list("xyxyxy"), "b": range(6)}).to_excel(book, sheet_name="May", index=False)
        pd.DataFrame({"c": list("xyx"), "b": range(3)}).to_excel(book, sheet_name="June", index=False)
    return upload((tmp_path / "book.xlsx").read_bytes(), "book.xlsx")


@pytest.fixture
def corrections_after(work):
    def corrections_after(dataset, **options):
        dataset.read_again(options)
        work()
        dataset.refresh_from_db()
        return dataset.corrections

    return corrections_after


def test_each_sheet_keeps_its_corrections(book, corrections_after):
    book.correct({"a": ORDINAL, "b": NO_99})

    assert corrections_after(book, sheet="June") == {"b": NO_99}
    book.correct({"b": {}, "c": ORDINAL})
    assert corrections_after(book) == {"a": ORDINAL, "b": NO_99}
    assert corrections_after(book, sheet="June") == {"c": ORDINAL}


def test_corrections_outlast_a_wrong_delimiter_but_one_taken_away_stays_away(dataset, corrections_after):
    dataset.correct({"plan": ORDINAL, "score": NO_99})

    assert corrections_after(dataset, delimiter=";") == {}
    assert corrections_after(dataset) == {"plan": ORDINAL, "score": NO_99}
    dataset.correct({"plan": {}})
    assert corrections_after(dataset) == {"score": NO_99}


def test_two_tabs_keep_each_others_corrections(dataset):
    other_tab = type(dataset).objects.get()
    dataset.correct({"plan": ORDINAL})
    other_tab.correct({"score": NO_99})

    assert other_tab.corrections == {"plan": ORDINAL, "score": NO_99}


@pytest.fixture
def split(user, work):
    def split(run, node):
        version = edit(user, run, Edit(action="split", node=node, predictor="score"))
        work()
        return Run.objects.get(pk=version.pk)

    return split


def test_the_list_follows_undo_and_the_way_forward(client, run, user, split):
    def listed_after(left, chosen):
        assert client.post(f"/runs/{left.pk}/switch/{chosen.pk}/").url == chosen.get_absolute_url()
        return list(Run.objects.listed_for(user))

    first = split(run, 1)
    second = split(first, 2)

    assert listed_after(second, first) == [first, run]
    assert listed_after(first, second) == [second, run]
    assert listed_after(second, first) == [first, run]
    assert listed_after(first, run) == [run]
    assert listed_after(run, first) == [first, run]
    assert [split(first, 0), run] == list(Run.objects.listed_for(user))


def test_a_name_goes_to_the_nodes_with_its_rule_in_every_version(run, split):
    first = split(run, 2)
    second = split(first, 1)
    name_node(run.owner, run.pk, 2, "Stayers")
    name_node(second.owner, second.pk, 1, "Leavers")
    name_node(
        second.owner, second.pk, 5, "Low"
    )  # the first child of node 2, whose id was 3 before node 1 was split
    name_node(second.owner, second.pk, 2, "")

    assert list(Run.objects.order_by("pk").values_list("names", flat=True)) == [
        {"1": "Leavers"},
        {"1": "Leavers", "3": "Low"},
        {"1": "Leavers", "5": "Low"},
    ]


def test_another_users_version_keeps_its_names_and_its_place(run, user, admin_user, split):
    theirs = split(run, 1)
    Run.objects.filter(pk=theirs.pk).update(owner=admin_user)

    name_node(run.owner, run.pk, 2, "Stayers")
    switch_version(user, theirs.pk, run.pk)

    assert list(Run.objects.listed_for(user)) == [theirs, run]
    assert Run.objects.get(pk=theirs.pk).names == {}


def test_a_button_pressed_after_the_session_ended_leads_back_to_its_page(client, user, run):
    for sent_to, back in {f"/runs/{run.pk}/profits/": f"/runs/{run.pk}/", "/examples/survey/": "/"}.items():
        client.logout()
        sign_in = client.post(sent_to).url
        client.force_login(user)
        page = client.get(sign_in.partition("next=")[2])
        assert (page.status_code, page["Allow"]) == (405, "POST")
        assert f'href="{back}">Go back to the page' in page.text
