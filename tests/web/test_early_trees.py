"""A slow run shows its trees in turn, and can be stopped at any of them."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from trees.base.errors import InputError
from trees.growing.settings import Settings
from trees.models import Comparison, Lease, Run
from trees.models.job import SupersededError
from trees.reports.terminal.text import result_text
from trees.sources.memory.source import MemorySource


@pytest.fixture
def start(upload, user, monkeypatch):
    """Starts a run on a table that passes for slow. `then` is called as each early tree is stored."""
    random = np.random.default_rng(0)
    plan = random.integers(0, 2, 50_000)
    frame = pd.DataFrame({"plan": plan, "left": np.where(random.random(50_000) < 0.2 + 0.5 * plan, "y", "n")})
    dataset, store = upload(frame.to_csv(index=False)), Run._store_early
    monkeypatch.setattr(MemorySource, "is_slow", lambda *_: True)

    def start(then=lambda run: None, **settings):
        monkeypatch.setattr(Run, "_store_early", lambda run, result: (store(run, result), then(run)))
        return Run.objects.start(dataset, user, Settings(target="left", **{"rate": 0.1} | settings))

    return start


@pytest.fixture
def stopped_at(start, client, work):
    def stopped_at(tree, **settings):
        run = start(lambda run: run.early_tree == tree and client.post(f"/runs/{run.pk}/cancel/"), **settings)
        work()
        return Run.objects.get(pk=run.pk)

    return stopped_at


def test_the_page_shows_each_tree_as_it_arrives_and_the_last_replaces_them(start, client, work):
    seen = {}

    def look(run):
        url = run.get_absolute_url()
        panel = client.get(f"{url}trees/0/nodes/1/")
        naming = client.post(f"{url}nodes/1/name/", {"name": "x"})
        assert (panel.status_code, "<form" in panel.text, naming.status_code) == (200, False, 404)
        seen[client.get(f"{url}status/").json()["so_far"]] = client.get(url).text

    run = start(look)
    work()

    assert list(seen) == ["first_look", "sampled"]
    assert "First look, an estimate" in seen["first_look"]
    assert "<b>Sampled tree</b> shown below" in seen["sampled"]
    assert all("Stop and keep this tree" in page and ">Verify<" not in page for page in seen.values())
    assert sorted(run.trees.values_list("kind", flat=True)) == ["full", "sampled"]
    ready = run.result().ready
    assert 0 < ready["first_look"] < ready["sampled"] < ready["full"]
    assert "When each tree was ready" in client.get(run.get_absolute_url()).text


def test_a_quick_run_shows_no_early_tree(run, client):
    assert "first_look" not in run.result().ready
    assert "When each tree was ready" not in client.get(run.get_absolute_url()).text


def test_a_kept_first_look_is_an_estimate_wherever_it_is_shown(stopped_at, client):
    run = stopped_at("first_look")
    url = run.get_absolute_url()

    assert (run.status, run.rate, run.result().full, Lease.objects.count()) == ("done", None, None, 0)
    assert "stopped at its first look" in client.get(url).text
    assert "First look" in client.get("/runs/").text
    assert {
        client.get(f"{url}{tab}/").status_code for tab in ("segments", "validation", "score", "export")
    } == {200}
    assert {client.get(f"{url}{tab}/").status_code for tab in ("audit", "compare")} == {404}
    text = result_text(run.result())
    assert text.startswith("First look, an estimate")
    assert text.count("(95% interval") == len(run.result().tree.nodes)
    for name in ("html", "svg", "pmml", "sql"):
        assert "a first look" in client.get(f"{url}result.{name}").text, name
    for name in ("pptx", "xlsx"):
        archive = zipfile.ZipFile(io.BytesIO(client.get(f"{url}result.{name}").content))
        assert any(b"a first look" in archive.read(part) for part in archive.namelist()), name


def test_a_first_look_is_compared_with_no_other_run(stopped_at, start, user, work):
    look, whole = stopped_at("first_look"), start(seed=1)
    work()

    Comparison.objects.start(Run.objects.get(pk=whole.pk), look, user)
    work()

    assert "only a first look" in Comparison.objects.get().error


def test_a_kept_sampled_tree_is_verified_into_the_full_one(stopped_at, client, work):
    run = stopped_at("sampled")
    assert (run.status, run.rate, run.result().full) == ("done", 0.1, None)
    assert "Exports are of the sampled tree" in client.get(f"/runs/{run.pk}/export/").text

    url = client.post(f"/runs/{run.pk}/verify/").url
    work()

    assert "Verified: the tree is now exactly the full tree" in client.get(url).text


def test_an_early_sampled_tree_does_not_pass_its_estimates_for_sure(stopped_at, client):
    run = stopped_at("sampled", design="simple")

    assert "Estimates decided 1 of 1 split." in client.get(run.get_absolute_url()).text


def test_a_run_that_fails_later_still_shows_its_first_look(start, client, work):
    def fail(run):
        raise InputError("The database went away.")

    run = start(fail)
    work()

    page = client.get(run.get_absolute_url()).text
    assert "The database went away." in page
    assert "First look, an estimate" in page


def test_a_cancelled_run_stores_no_early_tree(start, client):
    run = start()
    run.claim()
    client.post(f"/runs/{run.pk}/cancel/")

    with pytest.raises(SupersededError):
        run.perform(lambda stage, share: None)

    assert (Run.objects.get().status, run.trees.count()) == ("cancelled", 0)


def test_a_first_look_that_was_asked_for_alone_was_not_stopped(start, client, work):
    run = start(first_look=True)
    work()

    page = client.get(run.get_absolute_url()).text
    assert "First look, an estimate" in page
    assert "was stopped" not in page
