import csv
import io

import pytest

from trees.growing.settings import Settings
from trees.models import Experiment, Run
from trees.operations.runs import repeat_run
from trees.reports.segments import segments_table

# All who joined after 21 January on leave, and so do those with no date. Of 50 rows a day, or 100 with none.
DAYS = [""] * 100 + [f"2024-01-{day:02}" for day in range(1, 31) for _ in range(50)]
DATED = "joined,side,left\n" + "".join(
    f"{day},{'ab'[i % 2]},{'no' if '' < day <= '2024-01-21' else 'yes'}\n" for i, day in enumerate(DAYS)
)


@pytest.fixture
def grow(user, work):
    def grow(dataset, **settings):
        run = Run.objects.start(dataset, user, Settings.parse({"target": "left"} | settings))
        work()
        return Run.objects.get(pk=run.pk)

    return grow


@pytest.fixture
def edit(client, work):
    def edit(run, node, action, **values):
        answer = client.post(f"/runs/{run.pk}/nodes/{node}/edit/", {"action": action, **values}).json()
        work()
        version = Run.objects.first()
        assert answer["url"] == f"/runs/{version.pk}/#node-0-{node}"
        return version

    return edit


def panel(client, run, node, side=0):
    return client.get(f"/runs/{run.pk}/trees/{side}/nodes/{node}/")


def sizes(run):
    return [child.summary.n for child in run.result().tree.root.children]


def test_a_panel_ranks_the_candidates_and_sets_the_node_against_the_root(client, run):
    plan, score = panel(client, run, 0).context["node"]["candidates"]
    # 600 × (270² − 30²)² / 300⁴
    assert (plan["name"], plan["chosen"], plan["test"][:2]) == ("plan", True, ("χ² = 384", "df = 1"))
    assert score["obstacle"] == "Not significant at 0.05."
    leaf = panel(client, run, 1)
    assert "<b>plan</b> is basic" in leaf.text
    assert "because no predictor is significant" in leaf.text
    shares = [(row["label"], row["here"], row["root"]) for row in leaf.context["node"]["distribution"]]
    assert shares == [("yes", "90.0%", "50.0%"), ("no", "10.0%", "50.0%")]
    assert panel(client, run, 3).status_code == panel(client, run, 0, side=2).status_code == 404


def test_merges_are_told_with_the_groups_as_they_then_were(client, upload, grow):
    rows = [
        f"{town},{'yes' if i % 10 < (9 if town == 'd' else 1) else 'no'}\n"
        for town in "abcd"
        for i in range(100)
    ]
    node = panel(client, grow(upload("town,left\n" + "".join(rows))), 0).context["node"]
    assert [(step.left, step.right, step.p) for step in node["steps"]] == [
        ("a", "b", "p = 1.000"),
        ("a, b", "c", "p = 1.000"),
    ]
    assert node["groups"] == ["a, b, c", "d"]


def test_a_scale_target_has_a_panel_and_segments(client, dataset, grow):
    run = grow(dataset, target="score", columns={"score": {"level": "scale"}})
    assert [row["here"] for row in panel(client, run, 0).context["node"]["distribution"]] == ["34", "34"]
    assert "the mean of score" in client.get(f"/runs/{run.pk}/segments/").text


def test_a_nodes_rows_download(client, run):
    def plans(node):
        content = b"".join(client.get(f"/runs/{run.pk}/trees/0/nodes/{node}/rows.csv").streaming_content)
        return [row["plan"] for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))]

    assert plans(2) == ["plus"] * 300
    assert len(plans(0)) == 600


def test_segments_have_their_names_and_index_and_markup_stays_text(client, run):
    client.post(f"/runs/{run.pk}/nodes/1/name/", {"name": " <b>Leavers "})
    run.refresh_from_db()
    assert [[cell.text for cell in row] for row in segments_table(run.result()).rows] == [
        ["1", "<b>Leavers", "plan: basic", "300", "50.0%", "90.0%", "180"],
        ["2", "", "plan: plus", "300", "50.0%", "10.0%", "20"],
    ]
    page = client.get(f"/runs/{run.pk}/segments/")
    assert "<b>Leavers" not in page.text
    assert page.context["segments"]["charts"][0]["figure"]["data"][0]["labels"][1] == "&lt;b&gt;Leavers"


def test_an_edit_is_a_new_version_and_the_list_shows_only_the_last(client, run, user, edit):
    first = edit(run, 0, "prune")
    second = edit(first, 0, "split", predictor=1)
    assert (sizes(run), sizes(first), len(sizes(second))) == ([300, 300], [], 2)
    assert (second.previous, second.original, second.rate) == (first, run, None)
    assert second.edit_words == ["Pruned, at the root", "Split on score, at the root"]
    assert "pruned by hand" in panel(client, first, 0).text
    assert "has no sampled tree" in client.get(second.get_absolute_url()).text
    assert list(Run.objects.listed_for(user)) == [second, run]


def test_names_follow_their_rules_and_not_their_ids(client, run, edit):
    client.post(f"/runs/{run.pk}/nodes/1/name/", {"name": "Leavers"})
    assert edit(run, 2, "split", predictor=1).names == {"1": "Leavers"}
    assert edit(run, 0, "split", predictor=1).names == {}


def test_verifying_and_running_again_keep_the_names_for_the_same_target(client, dataset, grow, work):
    def after(run, action, **values):
        client.post(f"/runs/{run.pk}/{action}/", {"predictors": ["plan", "score"], **values})
        work()
        return Run.objects.first()

    run = grow(dataset, rate=0.5, full="skip")
    for node, name in ((0, "Everyone"), (1, "Leavers")):
        client.post(f"/runs/{run.pk}/nodes/{node}/name/", {"name": name})

    assert after(run, "verify").names == {"0": "Everyone", "1": "Leavers"}
    assert after(run, "again", target="left", max_depth=0).names == {"0": "Everyone"}
    other = after(run, "again", target="score")
    assert (other.is_done, other.names) == (True, {})
    cancelled = repeat_run(run.owner, run.pk, Settings(target="left"))
    cancelled.cancel()
    assert after(cancelled, "again", target="left").names == {"0": "Everyone", "1": "Leavers"}


def test_dates_are_cut_as_dates_and_missing_goes_where_it_is_sent(client, upload, grow, edit, work):
    run = grow(upload(DATED))
    url, asked = f"/runs/{run.pk}/nodes/0/edit/", {"action": "split", "predictor": 0, "preview": "start"}
    client.post(url, asked)
    work()
    assert client.post(url, asked).json()["cuts"] == "2024-01-21"
    assert sizes(edit(run, 0, "regroup", cuts="2024-01-05, 2024-01-25", missing=0)) == [350, 1000, 250]
    assert sizes(edit(run, 0, "regroup", cuts="2024-01-05")) == [250, 1250, 100]
    for cuts, reason in (("soon", "is not a date"), ("2024-01-09, 2024-01-02", "must rise")):
        answer = client.post(f"/runs/{run.pk}/nodes/0/edit/", {"action": "regroup", "cuts": cuts})
        assert reason in answer.json()["error"]


def test_an_edit_that_cannot_be_made_gives_its_reason_and_is_not_listed(client, run, user, edit):
    failed = edit(run, 0, "regroup", **{"group-0": 1, "group-1": 1})
    assert "on one side" in client.get(f"/runs/{failed.pk}/status/").json()["error"]
    assert list(Run.objects.listed_for(user)) == [run]


def test_running_again_leaves_the_edits_out_and_says_so(client, run, edit):
    url = f"/runs/{edit(run, 0, 'prune').pk}/again/"
    page = client.get(url)
    assert "without the 1 edit made by hand" in page.text
    assert page.context["form"].earlier["edits"] == []


def test_a_sampled_tree_must_be_verified_before_it_is_edited(client, dataset, grow):
    run = grow(dataset, rate=0.5, full="skip")
    assert "Verify first" in panel(client, run, 0).text
    assert client.post(f"/runs/{run.pk}/nodes/0/edit/", {"action": "prune"}).status_code == 404


def test_a_run_on_some_of_the_rows_offers_nothing_that_needs_them_all(client, run, user):
    run.experiment = Experiment.objects.create(
        dataset=run.dataset, owner=user, settings={}, plan={"by": "rows"}
    )
    run.save()
    shown = client.get(run.get_absolute_url()).text + panel(client, run, 0).text
    assert [words for words in ("Sample audit", "Download rows", "Prune") if words in shown] == []
    for path in ("verify/", "audit/start/", "nodes/0/edit/", "trees/0/nodes/0/rows.csv"):
        assert client.post(f"/runs/{run.pk}/{path}").status_code == 404
