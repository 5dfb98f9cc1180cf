"""A request unpacks only the nodes that it shows, and a worker builds the files of a large tree."""

import re
from urllib.parse import urljoin

import pytest

from trees.exports.formats import FORMATS
from trees.growing.settings import Settings
from trees.models import Run
from trees.models.stored_tree import ResultParts
from trees.operations.nodes import name_node
from trees.operations.runs import start_run
from trees.reports.pages.icicle import MOST_NODES, icicle
from trees.tree.nodes_json import NodeReader


def grown(upload, user, work, n_switches, **settings):
    """The switches make a number, and the tree has a leaf for each."""
    names, n = list("abcdefghijkl"[:n_switches]), 2**n_switches
    rows = (",".join(f"{i:0{n_switches}b}") + f",{i},{i.bit_count() % 2}\n" for i in range(n))
    dataset = upload(",".join(names) + ",y,odd\n" + "".join(rows) * 4)
    sizes = {"max_depth": n_switches, "min_parent": 2, "min_child": 1}
    run = start_run(user, dataset.pk, Settings(**{"target": "y", "predictors": names, **sizes, **settings}))
    work()
    return Run.objects.get(pk=run.pk)


@pytest.fixture
def large(upload, user, work):
    return grown(upload, user, work, 9)


@pytest.fixture
def unpacked(monkeypatch):
    """The ids of the nodes that have been built from their JSON."""
    ids, build = [], NodeReader.node

    def counting(reader, values, *rest):
        ids.append(values["id"])
        return build(reader, values, *rest)

    monkeypatch.setattr(NodeReader, "node", counting)
    return ids


def test_no_page_unpacks_a_large_tree_or_grows_with_it(client, upload, user, work, unpacked):
    run = grown(upload, user, work, 12)
    assert run.n_leaves == 4096
    most_nodes = {"": 510, "?nodes=0-8000": 530, "segments/": 700, "validation/?page=9": 400}
    most_nodes |= dict.fromkeys(
        ["compare/", "score/", "export/", "trees/0/nodes/0/", "trees/0/nodes/8000/"], 20
    )
    for url, most in most_nodes.items():
        unpacked.clear()
        page = client.get(f"/runs/{run.pk}/{url}")
        assert (page.status_code, len(unpacked) <= most, len(page.content) < 250_000) == (200, True, True), (
            url
        )

    unpacked.clear()
    for name in FORMATS:
        assert client.get(f"/runs/{run.pk}/result.{name}").url.startswith("/exports/")
    assert len(unpacked) <= 2 * len(FORMATS)
    work()
    assert client.get(f"/runs/{run.pk}/result.sql").getvalue().count(b"WHEN") > 4096


def test_the_decision_opens_at_the_cut_off_and_its_pages_have_each_segment_once(client, upload, user, work):
    rows = (
        f"{i // 16},{i % 16},{'yes' if k < i % 16 * 4 + i // 16 % 2 * 60 else 'no'}\n"
        for i in range(256)
        for k in range(128)
    )
    dataset = upload("a,b,y\n" + "".join(rows))
    columns = {name: {"level": "nominal"} for name in "ab"}
    settings = Settings(target="y", columns=columns, alpha_merge=1, profits={"yes": 3, "no": -1})
    run = start_run(user, dataset.pk, settings)
    work()
    leaves = run.result().tree.leaves
    n_paying = sum(3 * leaf.summary.counts[1] > leaf.summary.counts[0] for leaf in leaves)
    assert n_paying > 100

    url = f"/runs/{run.pk}/decision/"
    page = client.get(url)
    assert (page.context["page"].number, page.text.count(">Cut-off</span>")) == ((n_paying + 99) // 100, 1)
    pages = "".join(client.get(f"{url}?page={n}").text for n in page.context["page"].paginator.page_range)
    assert sorted(map(int, re.findall(r'#node-0-(\d+)"', pages))) == [leaf.id for leaf in leaves]
    assert pages.count('<tr class="selected') == n_paying


def test_of_very_many_sizes_some_are_offered_and_each_button_takes_its_own(client, upload, user, work):
    dataset = upload("x,y\n" + "".join(f"{i},{i**3}\n" for i in range(400)))
    settings = Settings(target="y", method="cart", max_depth=20, min_parent=2, min_child=1)
    run = start_run(user, dataset.pk, settings.replace(min_improvement=0, predictors=["x"]))
    work()
    steps = run.result().tree.pruning
    page = client.get(f"/runs/{run.pk}/validation/").text
    offered = re.findall(r'name="step" value="(\d+)"[^>]* of size (\d+)"', page)

    assert 30 < len(offered) <= 100 < len(steps)
    assert all(steps[int(step)].n_leaves == int(size) for step, size in offered)
    assert (offered[-1][1], page.count(">This tree<")) == ("1", 1)


def test_a_result_without_parts_gets_them_when_it_is_first_opened(client, run):
    url = f"/runs/{run.pk}/"
    before = client.get(url).context["result_view"]
    ResultParts.objects.all().delete()

    assert client.get(url).context["result_view"] == before
    assert ResultParts.objects.count() == 1


def test_the_pages_of_segments_have_each_once_best_first(client, large):
    pages = [client.get(f"/runs/{large.pk}/segments/?page={n}").text for n in range(1, 7)]
    ids = [re.findall(r'#node-0-(\d+)"', page) for page in pages]
    assert list(map(len, ids)) == [100] * 5 + [12]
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


def pager(page):
    return {words: href for href, words in re.findall(r'href="([^"]*page=[^"]*)">(\w+)</a>', page.text)}


def test_the_pager_reaches_either_end_and_leads_to_the_table(client, large):
    url = f"/runs/{large.pk}/segments/"
    middle = client.get(f"{url}?page=3")
    numbers = {"First": 1, "Previous": 2, "Next": 4, "Last": 6}
    assert pager(middle) == {words: f"?page={n}#segments" for words, n in numbers.items()}
    assert 'id="segments"' in middle.text
    assert list(pager(client.get(f"{url}?page=6"))) == ["First", "Previous"]
    action = re.search(r'action="([^"]*/profile/[^"]*)"', middle.text)[1]
    assert client.post(action, {"columns": "odd"}).url == f"{url}?page=3#profile"


def test_the_pager_works_after_a_mistyped_profit(client, upload, user, work):
    dataset = upload("a,y\n" + "".join(f"c{i},{'yn'[k < i]}\n" for i in range(150) for k in range(150)))
    start_run(user, dataset.pk, Settings(target="y", alpha_merge=1, profits={"y": 1, "n": -1}))
    work()
    url = f"/runs/{Run.objects.get().pk}/profits/"
    refused = client.post(url, {"cutoff": "1o"})
    assert "is not a number" in refused.text
    assert client.get(urljoin(url, pager(refused)["Next"])).context["page"].number == 2


def test_a_large_tree_has_its_counts_grouped_and_offers_no_png(client, upload, user, work):
    url = grown(upload, user, work, 10).get_absolute_url()
    assert all("1,024 segments" in client.get(url + tab).text for tab in ("", "segments/"))
    assert re.search(r'id="export-png"[^>]* disabled>', client.get(f"{url}export/").text)
