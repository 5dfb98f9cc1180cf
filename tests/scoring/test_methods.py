"""Scoring with exact thresholds, surrogates and priors."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chaidweb import InputError, Result, analyze
from trees.scoring.scored import leaves_of, score
from trees.sources.frames import read_frame


def plain_leaf(tree, row):
    node = tree.root
    while node.split:
        child = node.split.route.default
        for rule in reversed(node.split.route.rules):
            variable = tree.predictors[rule.predictor]
            value = row.get(variable.name)
            if rule.cuts is not None and pd.notna(value):
                child = rule.children[sum(value > cut for cut in rule.cuts)]
            elif value in variable.labels and (known := rule.children[variable.labels.index(value)]) >= 0:
                child = known
        node = node.children[child]
    return node.id


def random_rows(random, n, labels, gaps):
    signal = random.normal(size=n)
    a, b, c, d, e = signal + random.normal(size=(5, n))
    frame = pd.DataFrame(
        {
            "double": a,
            "single": b.astype(np.float32),
            "millions": 4e6 + (c * 20).round() / 20,
            "label": np.array(list(labels))[(d * 2 + 4).clip(0, len(labels) - 1).astype(int)],
        }
    )
    frame = frame.mask(random.random(frame.shape) < gaps).assign(y=np.digitize(e, [-1, 0.5]).astype(str))
    return frame.dropna(thresh=2)  # a run leaves out a row that has no predictor


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from(["cart", "quest", "c45"]), st.sampled_from([0, 0.2]))
def test_rows_reach_the_leaves_that_they_were_grown_in_and_new_ones_follow_the_rules(seed, method, gaps):
    random = np.random.default_rng(seed)
    frame, new = random_rows(random, 300, "abcdefg", gaps), random_rows(random, 100, "abcdefgxy", 0.3)
    grown = analyze(frame, target="y", method=method, max_depth=7, min_parent=8, min_child=3)
    result = Result.from_dict(json.loads(json.dumps(grown.to_dict())))
    tree = result.tree

    nodes = result.predict(frame)["node_id"]

    assert (leaves_of(tree, read_frame(frame)) == nodes).all()
    if method != "c45" or not gaps:
        for leaf in tree.leaves:
            found = frame.y[nodes == leaf.id]
            assert tuple((found == label).sum() for label in tree.target.labels) == leaf.summary.counts
    expected = [plain_leaf(tree, row) for row in new.to_dict("records")]
    assert result.predict(new)["node_id"].tolist() == expected


def test_a_predictor_may_have_more_thresholds_than_codes():
    frame = pd.DataFrame({"x": np.sqrt(np.arange(512)), "y": np.arange(512) * 1.5})
    result = analyze(frame, target="y", method="cart", max_depth=12, min_parent=2, min_child=1)

    assert len(result.tree.leaves) == 512
    assert result.predict(frame)["prediction"].tolist() == frame.y.tolist()


def test_a_single_precision_value_stays_on_a_threshold_of_c45():
    x = (np.arange(1, 41) / 10).repeat(5)
    result = analyze(pd.DataFrame({"x": x, "y": x > 1.1}), target="y", method="c45")

    assert result.predict(pd.DataFrame({"x": np.float32([1.1, 1.2])}))["prediction"].tolist() == [False, True]


def test_an_absent_surrogate_is_passed_over_and_named():
    plan, size = ["basic"] * 100 + ["plus"] * 200, ["small"] * 90 + ["large"] * 210
    result = analyze(
        pd.DataFrame({"plan": plan, "size": size, "y": plan}),
        target="y",
        method="cart",
        screen_predictors=False,
    )
    new = pd.DataFrame({"plan": ["basic", "gold", None, None], "size": ["large", "small", "small", "huge"]})

    whole, part = score(result, read_frame(new)), score(result, read_frame(new[["plan"]]))

    assert result.predict(new)["prediction"].tolist() == ["basic", "basic", "basic", "plus"]
    assert result.predict(new[["plan"]])["prediction"].tolist() == ["basic", "plus", "plus", "plus"]
    assert (whole.unseen, whole.missing, whole.notes) == ({"plan": 1, "size": 1}, {"plan": 2}, ())
    assert (part.unseen, part.missing) == ({"plan": 1}, {"plan": 2})
    assert "lacks the column “size”, which the tree uses only for surrogates" in part.notes[0]
    with pytest.raises(InputError, match="lacks the column “plan”, which the tree splits on"):
        result.predict(new[["size"]])
