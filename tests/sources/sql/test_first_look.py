"""Random rows, with or without a key to look them up by."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chisquare

from chaidweb import InputError, Result, Settings, analyze
from trees.analysis import first_look
from trees.analysis.run import run_analysis
from trees.sources.opening import open_source
from trees.sources.sql import picking
from trees.sources.sql.engines import postgresql
from trees.sources.sql.source import SqlSource

N = 20_000
KEYS = {"key": "INTEGER PRIMARY KEY", "none": "INTEGER"}


@pytest.fixture(autouse=True)
def small_look(monkeypatch):
    monkeypatch.setattr(first_look, "N_ROWS", 3000)
    monkeypatch.setattr(picking, "_FEW", 8000)


@pytest.fixture(scope="module")
def by_target():
    """Sorted by its target, which 30% have: 60% of the group `a`, and 10% of `b`."""
    rows = np.arange(N)
    is_yes = rows < 6000
    return pd.DataFrame(
        {
            "id": rows + 1,
            "x": np.where(rows % 35 < np.where(is_yes, 28, 8), "a", "b"),
            "y": np.where(is_yes, "yes", "no"),
        }
    )


def assert_shares(result):
    root = result.tree.root
    shares = [node.summary.counts[1] / node.summary.n for node in (root, *root.children)]
    assert shares == pytest.approx([0.3, 0.6, 0.1], abs=0.05)
    assert all(node.bounds for node in result.tree.nodes)
    assert result.rows == pytest.approx(N, rel=0.07)
    assert (result.full, result.is_first_look, result.settings.predictors) == (None, True, ("x",))


@pytest.mark.parametrize("key", [*KEYS, "query"])
def test_a_table_sorted_by_its_target_gives_its_shares(place, engine, by_target, key):
    at = place(by_target, {"id": KEYS.get(key, "INTEGER")}, as_query=key == "query")

    result, again, other = (analyze(**at, target="y", first_look=True, seed=seed) for seed in (1, 1, 2))

    assert_shares(result)
    is_looked_up = key == "key" or (key == "none" and engine.address.engine != "mysql")
    assert result.sampled.scans == (0 if is_looked_up else 2)
    assert result.tree.root.summary == again.tree.root.summary != other.tree.root.summary


def test_a_frame_and_spark_give_them_too(spark, by_target):
    assert_shares(analyze(by_target, target="y", first_look=True))
    assert_shares(analyze(spark.address, table=spark.load("sorted", by_target), target="y", first_look=True))


def tenths(at, n_rows, n_draws=8):
    """How many of the rows picked were in each tenth of the column `row`."""
    with open_source(at["data"], table=at["table"]) as source:
        glimpses = [source.glimpse(n_rows // 10, ["row"], np.random.default_rng(i)) for i in range(n_draws)]
    rows = np.concatenate([each.table.columns["row"].field.numbers for each in glimpses])
    return np.bincount((rows * 10 // n_rows).astype(int), minlength=10), {each.scans for each in glimpses}


@pytest.mark.parametrize("first", [-50_000, 2**62])
def test_gaps_in_a_key_favour_no_row(place, first):
    # The first half of the rows has every number, and the second half only every third.
    keys = first + np.concatenate([np.arange(N // 2), N // 2 + 3 * np.arange(N // 2)])

    counts, scans = tenths(
        place(pd.DataFrame({"id": keys, "row": range(N)}), {"id": "BIGINT PRIMARY KEY"}), N
    )

    assert scans == {0}
    assert chisquare(counts).pvalue > 0.001


@pytest.mark.parametrize("kind", ["VARCHAR(20)", "BIGINT"])
def test_a_key_of_text_or_of_scattered_numbers_does_no_harm(place, kind):
    frame = pd.DataFrame({"id": np.arange(N) * 10**12, "row": range(N)})

    assert chisquare(tenths(place(frame, {"id": f"{kind} PRIMARY KEY"}), N)[0]).pvalue > 0.001


def test_short_rows_on_pages_that_no_probe_saw_have_the_same_chance(postgresql_server, monkeypatch):
    monkeypatch.setattr(postgresql, "_PROBED_PAGES", 4)
    frame = pd.DataFrame({"row": range(N), "filler": np.where(np.arange(N) < N // 10, None, "x" * 400)})
    at = {
        "data": postgresql_server.address,
        "table": postgresql_server.load("uneven", frame, {"filler": "TEXT"}),
    }

    counts, _ = tenths(at, N, n_draws=60)

    assert counts[0] / counts.sum() == pytest.approx(0.1, abs=0.03)


@pytest.fixture
def postgresql_server(request):
    return request.getfixturevalue("postgresql")


def test_a_small_table_is_looked_at_whole(place, by_target):
    result = analyze(**place(by_target[::10]), target="y", predictors=["x"], first_look=True)

    assert (result.rows, result.is_counted, result.tree.root.summary.counts) == (2000, True, (1400, 600))


def test_a_slow_run_hands_over_its_trees_in_turn(place, by_target, monkeypatch):
    monkeypatch.setattr(SqlSource, "is_slow", lambda *_: True)
    at, arrived = place(by_target.assign(y=by_target.y.mask(by_target.id == 77, "maybe"))), []

    with open_source(at["data"], table=at["table"]) as source:
        result = run_analysis(source, Settings(target="y", rate=0.1), on_tree=arrived.append)
        # The first look lacks this class, which must not stop the run.
        focused = run_analysis(source, Settings(target="y", focus="maybe"), on_tree=lambda _: None)

    assert [list(each.ready) for each in arrived] == [["first_look"], ["first_look", "sampled"]]
    assert Result.from_dict(arrived[0].to_dict()).is_first_look
    assert result.ready["sampled"] < result.ready["full"]
    assert focused.tree.root.summary.counts[0] == 1
    with pytest.raises(InputError, match="Did you mean 'y'"):
        analyze(**at, target="yy", first_look=True)


def test_a_preview_says_what_it_saw_and_what_fetching_costs(place, by_target, monkeypatch):
    monkeypatch.setattr("trees.sources.sql.source._PREVIEW_ROWS", 2000)
    at = place(by_target, {"id": KEYS["key"]})

    with open_source(at["data"], table=at["table"]) as source:
        preview, fields = source.preview()

    assert (preview["rows"], preview["rows_seen"], preview["cost"]["to_pick"]) == (N, 2000, 0)
    assert preview["cost"]["a_column"] > 0
    assert "counts the rows" in fields["id"].why_unusable
