"""An edit changes what was asked and no more, whether it is made to a stored tree or made again."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from chaidweb import InputError, Result, analyze
from tests.growing.test_editing import FRAME, edited, root_of
from trees.analysis.run import run_analysis
from trees.growing.methods import METHODS
from trees.sources.frames import read_frame

ON_AGE = {"node": 0, "action": "split", "predictor": "age"}
ON_REGION = {"node": 0, "action": "split", "predictor": "region"}


def rules(node):
    return [(child.get("values"), child.get("interval"), rules(child)) for child in node["children"]]


def figures(node):
    own = [node["n"], *node["counts"].values(), node["split"]["statistic"] if node["split"] else 0]
    return own + [figure for child in node["children"] for figure in figures(child)]


def assert_same_tree(got, expected):
    assert rules(got) == rules(expected)
    assert figures(got) == pytest.approx(figures(expected))


def test_kept_splits_have_the_same_rules_and_the_figures_of_their_new_rows():
    first = ON_AGE | {"cuts": [50], "missing": 0}
    before = root_of(first)

    result = edited(first, first | {"cuts": [45], "below": "keep"})

    after, young = result.to_dict()["full"]["tree"], FRAME[~(FRAME["age"] > 45)]
    assert rules(after["children"][0]) == rules(before["children"][0]) != []
    test = stats.chi2_contingency(pd.crosstab(young["region"] < "s", young["y"]), correction=False)
    assert after["children"][0]["split"]["statistic"] == pytest.approx(test.statistic)


def test_a_kept_branch_that_no_row_takes_any_more_goes():
    first = ON_AGE | {"cuts": [70], "missing": 1, "below": "leaves"}
    below = ON_AGE | {"node": 1, "cuts": [30, 60], "below": "leaves"}

    young = root_of(first, below, first | {"cuts": [50], "below": "keep"})["children"][0]

    assert [(child["interval"], child["n"]) for child in young["children"]] == [
        ([None, 30], (FRAME["age"] <= 30).sum()),
        ([30, None], FRAME["age"].between(30, 50).sum()),
    ]


def test_branches_are_kept_regrown_or_left_as_leaves():
    same = ON_REGION | {"groups": [["east", "north"], ["south", "west"]]}
    pruned = {"node": 1, "action": "prune"}

    assert_same_tree(root_of(pruned, same | {"below": "keep"})["children"][1], root_of()["children"][1])
    assert rules(root_of(pruned, same | {"below": "keep"})) == rules(root_of(pruned))
    assert rules(root_of(pruned, same | {"below": "regrow"})) == rules(root_of())
    assert rules(root_of(pruned, same | {"below": "leaves"})) == rules(root_of(max_depth=1))


# C4.5 takes back splits that save no errors, once the whole tree is there.
@pytest.mark.parametrize("method", sorted(METHODS.keys() - {"c45"}))
def test_growing_a_level_at_a_time_from_the_root_gives_the_usual_tree(method):
    level = {"node": 0, "action": "grow", "below": "keep"}
    chosen = {"method": method, "max_depth": 2}

    result = edited({"node": 0, "action": "prune"}, level, level, **chosen)

    assert_same_tree(result.to_dict()["full"]["tree"], root_of(**chosen))
    assert result.warnings == ()


def test_new_costs_change_predictions_and_later_growth_but_no_split():
    costs = [{"actual": "False", "predicted": "True", "cost": 9}]
    cut, change = ON_AGE | {"cuts": [50]}, {"node": 0, "action": "costs", "costs": costs}
    frame = FRAME.assign(y=np.where(FRAME["size"] == 1, "third", FRAME["y"].astype(str)))

    def tree(*edits, **chosen):
        return analyze(frame, target="y", method="cart", edits=edits, **chosen).to_dict()["full"]["tree"]

    assert rules(tree(cut, change)) == rules(tree(cut))
    assert (tree(cut)["prediction"], tree(cut, change)["prediction"]) == ("True", "False")
    assert_same_tree(tree(change, {"node": 0, "action": "grow"}), tree(costs=costs))
    with pytest.raises(InputError, match="no class 'maybe'"):
        tree(change | {"costs": [costs[0] | {"actual": "maybe"}]})


def test_special_codes_go_where_they_are_sent():
    frame = FRAME.assign(age=FRAME["age"].mask(FRAME["size"] == 1, -9).mask(FRAME["size"] == 2, -8))
    edit = ON_AGE | {"cuts": [50], "codes": {"-9": 1, "-8": 2}, "missing": 2}

    root = analyze(frame, target="y", columns={"age": {"codes": [-9, -8]}}, edits=[edit]).tree.root

    age = frame["age"]
    expected = [age.between(0, 50), (age > 50) | (age == -9), age.isna() | (age == -8)]
    assert [child.summary.n for child in root.children] == [each.sum() for each in expected]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("method", METHODS)
def test_editing_the_stored_tree_equals_making_all_edits_again_and_counts_truly(method, seed):
    random, frame = np.random.default_rng(seed), FRAME[:2000]
    table = read_frame(frame)
    stored = analyze(frame, target="y", method=method, max_depth=3, min_child=10, min_parent=20)
    splits = [
        ON_AGE | {"cuts": [30.5, 61], "missing": 1},
        ON_AGE | {"cuts": [44]},
        ON_REGION | {"groups": [["east"], ["north", "south", "west"]]},
        ON_REGION,
        {"action": "split", "predictor": "size", "groups": [[1], [2, 3], [4]]},
    ]
    for below in ("keep", "regrow", "keep", "keep", "leaves"):
        edit = splits[random.integers(5)] | {"node": int(random.integers(2)), "below": below}
        settings = stored.settings.replace(edits=[*stored.settings.edits, edit])
        try:
            result = run_analysis(table, settings, before=Result.from_dict(stored.to_dict()).tree)
        except InputError:  # all the node's rows are on one side
            continue
        stored = Result.from_dict(result.to_dict())
        assert_same_tree(
            stored.to_dict()["full"]["tree"], run_analysis(table, settings).to_dict()["full"]["tree"]
        )
        assert sum(leaf.summary.n for leaf in stored.tree.leaves) == pytest.approx(2000)
        if method != "c45":  # which grows on parts of rows
            sizes = {leaf.id: leaf.summary.n for leaf in stored.tree.leaves}
            assert stored.predict(frame)["node_id"].value_counts().to_dict() == sizes
    assert len(stored.settings.edits) > 2
