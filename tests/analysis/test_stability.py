"""Bootstrap stability: what recurs, what replaces it, and which predictors matter."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from chaidweb import InputError, analyze
from tests.tables import counted, random_table, shape
from trees.analysis.result import Result

METHODS = ["chaid", "cart", "quest", "c45"]


def twins(rows=3000):
    """`a` and `b` are equally blurred copies of what decides `y`; `copy` is `a`, a little more blurred."""
    random = np.random.default_rng(0)
    cause = random.random(rows) < 0.5

    def blurred(values, share):
        return values ^ (random.random(rows) < share)

    a = blurred(cause, 0.1)
    return pd.DataFrame(
        {"y": blurred(cause, 0.1), "a": a, "copy": blurred(a, 0.02), "noise": random.integers(0, 3, rows)}
    )


@pytest.mark.parametrize("method", METHODS)
def test_a_plain_threshold_always_recurs_and_the_tree_is_unchanged(method):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"x": np.arange(2000) % 10 + random.random(2000) / 10, "z": random.random(2000)})
    frame["y"] = frame["x"] > 4.5
    chosen = {"target": "y", "method": method, "max_depth": 1, "predictors": ["x", "z"]}

    tree = analyze(frame, stability=20, **chosen).to_dict()["full"]["tree"]

    assert tree["split"]["recurrence"] == tree["recurrence"]["predictor"] == 1
    assert shape(tree) == shape(analyze(frame, **chosen).to_dict()["full"]["tree"])


def test_the_share_is_that_of_a_plain_bootstrap():
    cells = {("p", "p", "n"): 300, ("q", "q", "y"): 300, ("p", "p", "y"): 100, ("q", "q", "n"): 100}
    cells |= {("p", "q", "n"): 55, ("q", "p", "y"): 55, ("p", "q", "y"): 50, ("q", "p", "n"): 50}
    frame, random = counted(cells, ("a", "b", "y")), np.random.default_rng(0)
    a, b, y = (frame[name].to_numpy() == value for name, value in (("a", "q"), ("b", "q"), ("y", "y")))
    draws = (random.integers(0, len(frame), len(frame)) for _ in range(2000))
    plain = np.mean([np.corrcoef(a[i], y[i])[0, 1] >= np.corrcoef(b[i], y[i])[0, 1] for i in draws])

    recurrence = analyze(frame, target="y", max_depth=1, stability=600).tree.root.recurrence

    assert recurrence.split == pytest.approx(plain, abs=0.06)
    assert recurrence.rivals == (("b", pytest.approx(1 - recurrence.split)),)


def test_a_predictor_hidden_behind_a_correlated_rival_is_seen():
    result = analyze(twins(), target="y", max_depth=1, stability=50)

    standings = {each.predictor: each for each in result.stability.predictors}

    assert result.tree.order == ("a",)
    assert standings["a"].importance > 0.9
    assert (standings["copy"].close > 0.9, standings["copy"].behind) == (True, "a")
    assert "noise" not in standings


def test_each_segment_has_the_interval_of_its_rate():
    leaf = analyze(twins(), target="y", max_depth=1, stability=10).tree.leaves[0]

    misses, hits = leaf.summary.counts

    assert leaf.bounds[1] == pytest.approx(stats.beta.interval(0.95, hits + 0.5, misses + 0.5))


@pytest.mark.parametrize("method", METHODS)
def test_it_works_with_weights_gaps_and_edits_and_reads_back(method):
    frame, columns = random_table(3, rows=1500, predictors=5)
    name = next(name for name in frame if columns[name]["level"] == "scale")
    edits = [{"node": 1, "action": "split", "predictor": name, "cuts": [0.55]}]
    chosen = {"columns": columns, "frequency": "n", "max_depth": 3, "holdout": 0.2, "edits": edits}

    result = analyze(frame.assign(n=frame.index % 3 + 1), target="y", method=method, stability=8, **chosen)

    back = Result.from_dict(json.loads(json.dumps(result.to_dict(), allow_nan=False)))
    assert back.stability == result.stability
    assert [node.recurrence for node in back.tree.nodes] == [node.recurrence for node in result.tree.nodes]
    assert all((node.recurrence is None) == (node.split is None) for node in result.tree.nodes)


def test_it_needs_the_full_tree():
    with pytest.raises(InputError, match="full tree"):
        analyze(twins(), target="y", stability=10, rate=0.5, full="skip")
