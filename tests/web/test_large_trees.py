"""The Segments tab and a node's panel stay small and quick on a large tree."""

import re

import pytest

from trees.growing.settings import Settings
from trees.models import Run
from trees.operations.nodes import name_node
from trees.operations.runs import start_run
from trees.reports.pages.icicle import MOST_NODES, icicle


@pytest.fixture
def large(upload, user, work):
    """Nine switches make a number, so that the tree has a leaf for each of the 512."""
    rows = (",".join(f"{i:09b}") + f",{i}\n" for i in range(512))
    dataset = upload("a,b,c,d,e,f,g,h,i,y\n" + "".join(rows) * 4)
    settings = Settings(target="y", predictors=list("abcdefghi"), max_depth=9, min_parent=2, min_child=1)
    run = start_run(user, dataset.pk, settings)
    work()
    return Run.objects.get(pk=run.pk)


def test_the_pages_of_segments_have_each_once_best_first(client, large):
    pages = [client.get(f"/runs/{large.pk}/segments/?page={n}").text for n in (1, 2, 3)]
    ids = [re.findall(r'#node-0-(\d+)"', page) for page in pages]
    assert list(map(len, ids)) == [200, 200, 112]
    nodes = large.result().tree.nodes
    assert [nodes[int(each)].summary.mean for page in ids for each in page] == list(range(511, -1, -1))
    assert "512 segments" in pages[2]


def test_the_chart_has_few_nodes_and_every_row(large):
    [trace] = icicle(large.result())["data"]
    assert len(trace["ids"]) <= MOST_NODES
    assert set(trace["parents"]) <= {"", *trace["ids"]}
    assert sum(trace["values"]) == 2048


def test_a_tree_is_opened_once_and_still_follows_names_and_titles(user, run):
    assert run.result(candidates=False) is Run.objects.get(pk=run.pk).result(candidates=False)
    name_node(user, run.pk, 1, "Leavers")
    run.dataset.reword({"plan": {"title": "Tariff"}})
    result = Run.objects.get(pk=run.pk).result(candidates=False)
    assert (result.tree.nodes[1].name, result.settings.column("plan").title) == ("Leavers", "Tariff")
