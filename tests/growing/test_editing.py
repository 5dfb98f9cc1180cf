import numpy as np
import pandas as pd
import pytest
from scipy import stats

from chaidweb import InputError, Result, analyze
from tests.tables import assert_same_tree

RANDOM = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "region": RANDOM.choice(["east", "north", "south", "west"], 8000),
        "age": np.where(RANDOM.random(8000) < 0.1, np.nan, RANDOM.uniform(18, 80, 8000)),
        "size": RANDOM.integers(1, 5, 8000),
    }
)
FRAME["y"] = (
    RANDOM.logistic(size=8000)
    < 2 * (FRAME["region"] < "s") + FRAME["age"].fillna(30) / 20 + FRAME["size"] / 3 - 4
)


def edited(*edits, **chosen):
    return analyze(FRAME, target="y", edits=list(edits), **chosen)


def root_of(*edits, **chosen):
    return edited(*edits, **chosen).to_dict()["full"]["tree"]


def test_splitting_the_root_on_another_predictor_is_forcing_it():
    assert_same_tree(
        root_of({"node": 0, "action": "split", "predictor": "size"}), root_of(first_split="size")
    )


def test_groups_made_by_hand_are_counted_and_tested_as_given():
    groups = [["east", "west"], ["north"], ["south"]]
    table = pd.crosstab(FRAME["region"].replace("west", "east"), FRAME["y"])
    expected = stats.chi2_contingency(table)

    root = root_of({"node": 0, "action": "split", "predictor": "region", "groups": groups, "levels": 0})

    assert [(child["values"], child["n"], child["children"]) for child in root["children"]] == [
        (group, size, []) for group, size in zip(groups, table.sum(axis=1), strict=True)
    ]
    assert (root["split"]["statistic"], root["split"]["p"]) == pytest.approx(
        (expected.statistic, expected.pvalue)
    )


def test_a_moved_cut_point_need_not_be_a_usual_one_and_changes_no_other_split():
    before = root_of()
    east = FRAME[FRAME["region"] < "s"]["age"]

    after = root_of({"node": 1, "action": "split", "predictor": "age", "cuts": [33.3], "missing": 0})

    children = after["children"][0]["children"]
    assert [(child["interval"], child["missing"], child["n"]) for child in children] == [
        ([None, 33.3], True, (~(east > 33.3)).sum()),
        ([33.3, None], False, (east > 33.3).sum()),
    ]
    assert_same_tree(after["children"][1], before["children"][1])


def test_pruning_and_growing_again_restores_the_tree():
    pruned = edited({"node": 1, "action": "prune"}).tree

    assert (pruned.nodes[1].stop, pruned.nodes[1].edited) == ("pruned", True)
    assert [node.id for node in pruned.nodes] == list(range(len(pruned.nodes)))
    assert_same_tree(root_of({"node": 1, "action": "prune"}, {"node": 1, "action": "grow"}), root_of())


def test_a_leaf_grows_on_past_the_greatest_depth():
    grown = root_of({"node": 2, "action": "grow", "levels": 2}, max_depth=1)

    assert grown["children"][0]["children"] == []
    assert_same_tree(grown["children"][1], root_of()["children"][1])


def test_an_edited_result_runs_again_from_its_settings_and_keeps_its_test_figures():
    result = edited({"node": 0, "action": "split", "predictor": "age", "cuts": [40, 60.5]}, holdout=0.25)
    stored = Result.from_dict(result.to_dict())

    assert analyze(FRAME, stored.settings.to_dict()).tree == stored.tree == result.tree
    assert [node.summary.n + node.test.summary.n for node in result.tree.root.children] == [
        *pd.cut(FRAME["age"], [0, 40, 60.5, 99]).value_counts(sort=False),
        FRAME["age"].isna().sum(),
    ]


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        ({"node": 999, "predictor": "age"}, "no node 999"),
        ({"predictor": "y"}, "not one of the predictors"),
        ({"predictor": "region", "groups": [["EAST"], ["west"]]}, "leave out 'north'"),
        ({"predictor": "region", "groups": [["east", "north"], ["EAST", "south", "west"]]}, "two groups"),
        ({"predictor": "region", "groups": [["east"], ["up"]]}, "no category 'up'"),
        ({"predictor": "region", "cuts": [1]}, "so give groups"),
        ({"predictor": "size", "groups": [[1, 3], [2, 4]]}, "neighbouring"),
        ({"predictor": "age", "cuts": [5], "missing": 1}, "on one side"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why(edit, message):
    with pytest.raises(InputError, match=f"Edit 1 cannot be made: .*{message}"):
        edited({"node": 0, "action": "split", **edit})


def test_a_cut_made_by_hand_stays_where_it_was_put_though_no_rows_lie_just_below_it():
    frame = pd.DataFrame({"x": [*range(100), *range(200, 300)], "y": [0, 1] * 100})
    edit = {"node": 0, "action": "split", "predictor": "x", "cuts": [150]}

    root = analyze(frame, target="y", edits=[edit]).tree.root

    assert [child.condition.interval for child in root.children] == [(None, 150), (150, None)]


def test_regrouping_keeps_the_edits_in_a_branch_that_it_leaves_alone():
    apart = {"node": 0, "action": "split", "predictor": "region"}
    first = apart | {"groups": [["east"], ["north"], ["south"], ["west"]]}
    below = [{"node": 4, "action": "prune"}, {"node": 1, "action": "split", "predictor": "age", "cuts": [50]}]
    before = root_of(first, *below)

    result = edited(first, *below, apart | {"groups": [["north"], ["south", "west"], ["east"]]})

    by_values = {tuple(child["values"]): child for child in result.to_dict()["full"]["tree"]["children"]}
    assert_same_tree(by_values["east",], before["children"][0])
    assert by_values["south", "west"]["split"]
    assert result.warnings == ("Edits 1, 2 no longer apply: a later edit changed that part of the tree.",)
    assert result.predict(FRAME)["node_id"].value_counts().to_dict() == {
        leaf.id: leaf.summary.n for leaf in result.tree.leaves
    }
