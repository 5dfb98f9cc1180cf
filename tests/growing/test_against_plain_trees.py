"""CART, QUEST and C4.5 give the trees of plain slow versions, and CART that of scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from chaidweb import analyze
from tests import plain_trees
from tests.tables import random_table, seeds

quick = settings(max_examples=15, deadline=None, derandomize=True)
LIMITS = {"max_depth": 3, "min_parent": 30, "min_child": 10}
priors = st.sampled_from(["data", "data", "equal"])


def both(seed, level="nominal", *, two_classes=False, weighted=False, rows=200):
    """The engine as a function of its settings; and the same table as the plain versions take it."""
    frame, columns = random_table(seed, level, rows)
    if two_classes and level != "scale":
        frame["y"] = frame["y"].clip(upper=1)
    weights = np.random.default_rng(seed).uniform(0.5, 1.5, rows) if weighted else np.ones(rows)
    frame["w"] = weights / weights.mean()
    levels = {name: each["level"] for name, each in columns.items() if name != "y"}

    def engine(**chosen):
        result = analyze(frame, target="y", predictors=list(levels), columns=columns, weight="w", **chosen)
        return result.to_dict()["full"]["tree"]

    # An ordinal predictor's threshold lies between positions in its order, but QUEST uses its numbers.
    return engine, frame.astype(object).where(frame.notna(), None).to_dict("records"), levels


def by_position(rows, levels):
    orders = {name: plain_trees.values_of(rows, name) for name in levels if levels[name] == "ordinal"}
    return [
        row | {name: order.index(row[name]) for name, order in orders.items() if row[name] is not None}
        for row in rows
    ]


def assert_same(got, plain):
    assert got["n"] == pytest.approx(plain["n"])
    assert (got["split"] or {}).get("predictor") == (plain["split"] or {}).get("predictor")
    if plain["split"]:
        assert got["split"]["statistic"] == pytest.approx(plain["split"]["statistic"])
        surrogates = {each["predictor"]: each["association"] for each in got["split"].get("surrogates", ())}
        assert surrogates == pytest.approx(plain.get("surrogates", {}))
    for child, other in zip(got["children"], plain["children"], strict=True):
        assert_same(child, other)


@settings(quick, max_examples=25)
@given(
    seeds, st.sampled_from(["nominal", "scale"]), st.booleans(), st.sampled_from(["gini", "twoing"]), priors
)
def test_cart(seed, level, two_classes, impurity, priors):
    engine, rows, levels = both(seed, level, two_classes=two_classes, weighted=True)
    chosen = {**LIMITS, "impurity": impurity, "priors": "data" if level == "scale" else priors}

    plain = plain_trees.Cart(by_position(rows, levels), levels, is_scale=level == "scale", **chosen)

    assert_same(engine(method="cart", **chosen), plain.grow())


@settings(quick, max_examples=10)
@given(seeds, st.sampled_from([0, 0.005, 0.02, 0.05]))
def test_pruning_gives_the_cheapest_subtree(seed, complexity):
    engine, rows, levels = both(seed, weighted=True)
    grown = plain_trees.Cart(
        by_position(rows, levels), levels, is_scale=False, impurity="gini", **LIMITS
    ).grow()
    errors_at_root = grown["n"] - max(plain_trees.counts(rows).values())

    cheapest, _ = plain_trees.pruned(grown, complexity * errors_at_root)

    assert_same(engine(method="cart", complexity=complexity, **LIMITS), cheapest)


@settings(quick, max_examples=25)
@given(seeds, st.booleans(), priors)
def test_quest(seed, two_classes, priors):
    engine, rows, levels = both(seed, two_classes=two_classes, rows=400)
    got = engine(method="quest", priors=priors, **LIMITS)

    assert_same(got, plain_trees.Quest(rows, levels, priors=priors, **LIMITS).grow())


@quick
@given(seeds, st.booleans(), st.sampled_from([2, 6]), st.booleans())
def test_c45(seed, two_classes, min_child, prune):
    engine, rows, levels = both(seed, two_classes=two_classes, rows=120)
    chosen = {"max_depth": 4, "min_child": min_child, "prune": prune}

    assert_same(
        engine(method="c45", **chosen), plain_trees.C45(by_position(rows, levels), levels, **chosen).grow()
    )


@quick
@given(seeds, st.sampled_from([0, 2, 5]), st.sampled_from([600, 30_000]))
def test_cart_gives_the_leaves_of_scikit_learn(seed, n_classes, n_rows):
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(n_rows, 4)).astype(np.float32).astype(float)
    signal, weights = numbers @ [1, -0.7, 0.4, 0] + random.normal(size=n_rows), random.uniform(0.5, 2, n_rows)
    y = pd.qcut(signal, n_classes, labels=False) if n_classes else signal
    frame = pd.DataFrame(numbers, columns=[*"abcd"]).assign(y=y, w=weights)
    rival = (DecisionTreeClassifier if n_classes else DecisionTreeRegressor)(
        max_depth=4, min_weight_fraction_leaf=30 / n_rows, min_impurity_decrease=1e-12
    )

    result = analyze(
        frame,
        target="y",
        weight="w",
        method="cart",
        max_depth=4,
        min_parent=2,
        min_child=30,
        min_improvement=0,
    )

    pairs = {
        *zip(result.predict(frame)["node_id"], rival.fit(numbers, y, weights).apply(numbers), strict=True)
    }
    assert len(pairs) == len(result.tree.leaves) == rival.get_n_leaves()
