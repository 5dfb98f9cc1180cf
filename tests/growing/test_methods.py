"""What holds for CART, QUEST and C4.5 alike: their settings, weights, samples, edits and JSON."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from chaidweb import InputError, Settings, analyze
from tests.tables import counted, random_table, shape
from trees.analysis.result import Result
from trees.growing.settings import overridden

each_method = pytest.mark.parametrize("method", ["cart", "quest", "c45"])
FRAME, COLUMNS = random_table(3, rows=3000, predictors=5)


def run(frame=FRAME, **chosen):
    return analyze(frame, target="y", **{"columns": COLUMNS, "max_depth": 3, **chosen})


def tree(result, which="full"):
    return result.to_dict()[which]["tree"]


def test_each_method_has_its_own_defaults_and_lists_only_its_own_settings():
    listed = {method: Settings(target="y", method=method).to_dict() for method in ("chaid", "cart", "c45")}

    assert [each["max_depth"] for each in listed.values()] == [3, 5, 30]
    assert [each.get("prune") for each in listed.values()] == [None, False, True]
    assert [each.get("alpha_merge") for each in listed.values()] == [0.05, None, None]
    assert Settings(target="y", method="cart", complexity=0.01).prune
    assert Settings.parse(overridden(listed["c45"], {"method": "chaid"})) == Settings(target="y")


@pytest.mark.parametrize(
    ("chosen", "field"),
    [
        ({"method": "cart", "alpha_merge": 0.1}, "alpha_merge"),
        ({"method": "c45", "priors": "equal"}, "priors"),
        ({"complexity": 0.1}, "complexity"),
        ({"method": "cart", "surrogates": -1}, "surrogates"),
        ({"method": "cart", "priors": {"0": 1}}, "priors"),
        ({"method": "cart", "priors": {"none": 1}}, "priors"),
        ({"method": "quest", "columns": {"y": {"level": "scale"}}}, "method"),
    ],
)
def test_what_makes_no_sense_is_refused_by_its_field(chosen, field):
    with pytest.raises(InputError) as caught:
        run(**chosen)

    assert caught.value.field == field


@each_method
def test_a_result_reads_back_from_its_json(method):
    result = run(method=method, holdout=0.2, rate=0.5)

    back = Result.from_dict(json.loads(json.dumps(result.to_dict(), allow_nan=False)))

    assert tree(back) == tree(result)
    assert back.predict(FRAME).equals(result.predict(FRAME))
    assert back.tree.pruning == result.tree.pruning


@each_method
def test_a_frequency_counts_as_that_many_rows(method):
    repeats = np.random.default_rng(0).integers(1, 4, len(FRAME))

    once = run(FRAME.assign(n=repeats), method=method, frequency="n")

    assert shape(tree(once)) == shape(tree(run(FRAME.loc[FRAME.index.repeat(repeats)], method=method)))


@each_method
@pytest.mark.parametrize("design", ["balanced", "simple", "paper"])
def test_a_sample_finds_a_plain_threshold_and_verifies_into_the_full_tree(method, design):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.random(20_000), "z": random.choice([*"ab"], 20_000)})
    frame["y"] = (frame["x"] > 0.5) ^ (random.random(len(frame)) < 0.05)
    chosen = {"method": method, "max_depth": 1, "columns": {}}

    result = run(frame, rate=0.1, design=design, full="verify", **chosen)

    assert tree(result) == tree(run(frame, **chosen))
    assert tree(result, "sampled")["children"][0]["interval"] != tree(result)["children"][0]["interval"]
    assert result.comparison.splits_kept == 1
    assert not result.sampled.tree.root.split.exact


@each_method
def test_a_cube_that_holds_every_predictor_gives_exactly_the_full_tree(method):
    frame, columns = random_table(1, rows=30_000)
    frame, columns = frame.round(0), {name: {"level": "nominal"} for name in columns}

    result = run(frame, method=method, columns=columns, rate=0.1)

    assert shape(tree(result, "sampled")) == shape(tree(result))
    assert len(result.tree.leaves) > 3
    assert all(node.split.exact and not node.bounds for node in result.sampled.tree.nodes if node.split)


@each_method
def test_a_scale_with_stated_cuts_splits_only_there(method):
    frame = pd.DataFrame({"x": np.arange(1000) / 10, "y": np.arange(1000) > 420})

    result = run(frame, method=method, max_depth=1, columns={"x": {"cuts": [20, 40, 60]}})

    assert tree(result)["children"][0]["interval"] == [None, 40]


@each_method
def test_an_edit_cuts_where_it_is_told_and_its_children_add_up(method):
    name = next(name for name in FRAME if COLUMNS[name]["level"] == "scale")
    edits = [{"node": 1, "action": "split", "predictor": name, "cuts": [0.55, 1.55], "missing": 0}]

    edited = tree(run(method=method, edits=edits))["children"][0]

    assert [child["interval"] for child in edited["children"]] == [[None, 0.55], [0.55, 1.55], [1.55, None]]
    assert sum(child["n"] for child in edited["children"]) == pytest.approx(edited["n"])


def test_priors_change_the_predicted_class():
    frame = counted({("a", "no"): 800, ("a", "yes"): 20, ("b", "no"): 130, ("b", "yes"): 50})

    def predictions(priors):
        return [
            child["prediction"]
            for child in tree(run(frame, method="cart", columns={}, priors=priors))["children"]
        ]

    assert predictions("data") == ["no", "no"]
    assert predictions("equal") == predictions({"YES": 1, "no": 1}) == ["no", "yes"]


def test_costs_enter_gini():
    frame = counted({("a", "no"): 300, ("a", "yes"): 100, ("b", "no"): 100, ("b", "yes"): 300})
    costs = [{"actual": "yes", "predicted": "no", "cost": 5}]

    split = tree(run(frame, method="cart", columns={}, costs=costs))["split"]

    assert split["statistic"] == pytest.approx(0.25 * (5 + 1) * 0.5**2)


def test_many_categories_and_classes_are_divided_by_search():
    classes = np.arange(4000) % 40 % 4
    frame = pd.DataFrame({"x": [f"c{i % 40:02}" for i in range(4000)], "y": classes})

    result = run(frame, method="cart", columns={})

    assert sorted(leaf.summary.n for leaf in result.tree.leaves) == [1000] * 4
    assert result.full.training.risk.estimate == 0


@pytest.mark.parametrize("level", ["nominal", "scale"])
def test_each_step_of_the_chain_is_the_tree_that_its_complexity_gives(level):
    frame, columns = random_table(5, level, rows=2000)
    steps = run(frame, method="cart", columns=columns, max_depth=4).tree.pruning

    for step in steps:
        pruned = run(frame, method="cart", columns=columns, max_depth=4, complexity=step.complexity)
        assert len(pruned.tree.leaves) == step.n_leaves
        assert pruned.full.training.risk.estimate == pytest.approx(step.risk)
    assert len(steps) > 3
    assert steps[-1].n_leaves == 1


@pytest.mark.parametrize("is_scale", [False, True])
def test_folds_prune_noise_away_and_their_risk_is_the_runs_test_risk(is_scale):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.random((2000, 3)), columns=[*"abc"])
    noisy = (frame["a"] > 0.5) + random.normal(scale=0.5, size=2000)
    chosen = {
        "method": "cart",
        "columns": {},
        "max_depth": 6,
        "min_parent": 10,
        "min_child": 3,
        "prune": True,
    }
    frame["y"] = noisy if is_scale else noisy > 0.5

    result = run(frame, folds=5, **chosen)

    (step,) = (each for each in result.tree.pruning if each.complexity == result.settings.complexity)
    assert len(result.tree.leaves) == step.n_leaves == 2 < len(run(frame, **chosen).tree.leaves)
    assert step.test_risk == pytest.approx(result.full.test.risk.estimate)
    assert step.standard_error == pytest.approx(result.full.test.risk.standard_error)


def test_chaid_loads_none_of_the_other_methods_kernels():
    script = (
        "import sys, trees.analysis.api, trees.growing.chaid.splitters; "
        "print(*(name for name in sys.modules if '.kernels.' in name))"
    )

    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout

    assert "chaid.kernels.grouping" in loaded
    assert not any(name in loaded for name in ("kernels.lines", "binary", "cart", "quest", "c45"))
