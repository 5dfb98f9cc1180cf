"""A figure does not depend on the unit or the origin of the numbers behind it."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from chaidweb import InputError, analyze
from tests.tables import assert_same_tree, far_apart, random_table


@pytest.mark.parametrize("offset", [3e6, -1e9])
@pytest.mark.parametrize("how", [{}, {"rate": 0.2, "full": "skip"}, {"rate": 0.2, "full": "verify"}])
def test_a_small_spread_survives_beside_a_large_mean(offset, how):
    frame = far_apart(offset)
    groups = [rows["y"] for _, rows in frame.groupby(frame["x"] > "b")]

    result = analyze(frame, target="y", **how)

    root = result.tree.root
    assert [child.summary.sd for child in root.children] == pytest.approx([y.std() for y in groups], rel=1e-5)
    within = sum(y.var() * (len(y) - 1) for y in groups) / (len(frame) - 2)
    between = sum(len(y) * (y.mean() - frame["y"].mean()) ** 2 for y in groups)
    assert root.split.evidence.statistic == pytest.approx(between / within, rel=1e-5)
    assert [child.split.predictor for child in root.children] == [1, 1]
    errors = frame["y"] - result.predict(frame)["prediction"]
    assert (result.full or result.sampled).training.risk.estimate == pytest.approx(
        (errors**2).mean(), rel=1e-5
    )


def test_equal_values_have_no_spread_whatever_their_weights():
    frame = pd.DataFrame({"x": ["a", "b", "c"] * 200, "y": [0.1, 0.1, 1e9 + 0.1] * 200})
    frame["w"] = np.random.default_rng(0).uniform(0.1, 3, 600)

    children = analyze(frame, target="y", weight="w", columns={"y": {"level": "scale"}}).tree.root.children

    assert [(child.summary.mean, child.stop) for child in children] == [(0.1, "pure"), (1e9 + 0.1, "pure")]


def ordinal_root(scores):
    random = np.random.default_rng(0)
    x = random.integers(0, 3, 3000)
    frame = pd.DataFrame({"x": x, "y": np.digitize(x / 2 + random.normal(size=3000), [0, 1])})
    root = analyze(frame, target="y", columns={"y": {"scores": scores}}, max_depth=1).tree.root
    return root, pd.crosstab(frame["x"], frame["y"]).to_numpy()


@pytest.mark.parametrize("unit", [1e-300, 0.001, -1, 1e6, 1e300])
@pytest.mark.parametrize("scores", [(1, 2, 3), (0, 1, 5)])
def test_the_ordinal_test_is_the_row_effects_models_in_any_unit(scores, unit):
    root, table = ordinal_root([unit * (score + 7) for score in scores])

    def minus_log_likelihood(terms):
        logits = np.append(0, terms[:2]) + np.outer(np.append(0, terms[2:]), scores)
        return -(table * special.log_softmax(logits, axis=1)).sum()

    independent = stats.entropy(table.sum(axis=0)) * table.sum()
    best = optimize.minimize(minus_log_likelihood, np.zeros(4)).fun
    assert root.split.evidence.statistic == pytest.approx(2 * (independent - best), rel=1e-3)


@pytest.mark.parametrize("level", ["nominal", "scale"])
@pytest.mark.parametrize("unit", [1e-320 * 2**40, 1e-200, 1e200, 1e307])
def test_the_unit_of_the_weights_does_not_matter(level, unit):
    frame, columns = random_table(1, level, rows=900)
    weights = np.random.default_rng(0).uniform(0.5, 2, 900)

    trees = [
        analyze(frame.assign(w=weights * each), target="y", weight="w", columns=columns).to_dict()["full"]
        for each in (unit, 1)
    ]

    assert_same_tree(trees[0]["tree"], trees[1]["tree"])


@pytest.mark.parametrize("level", ["nominal", "ordinal", "scale"])
@pytest.mark.parametrize(
    "how", [{}, {"holdout": 0.3}, {"folds": 3}, {"rate": 0.5}, {"rate": 0.5, "full": "skip"}]
)
@pytest.mark.parametrize("n_heavy", [1, 450, 899])
def test_very_uneven_weights_give_finite_figures(level, how, n_heavy):
    frame, columns = random_table(2, level, rows=900)
    frame["w"] = np.where(np.arange(900) < n_heavy, 1e24, 1e-24)

    result = analyze(frame, target="y", weight="w", columns=columns, **how)

    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["rows"] > 0


def test_weights_too_uneven_for_a_float_are_refused():
    frame, _ = random_table(2)

    with pytest.raises(InputError, match=r"weights run from 1e-200 to 1e\+200"):
        analyze(frame.assign(w=[1e-200, 1e200] * 150), target="y", weight="w")
