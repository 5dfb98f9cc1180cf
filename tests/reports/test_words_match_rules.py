"""What is said of a node is true of the rows that reach it."""

import numpy as np
import pandas as pd
import pytest

from chaidweb import analyze
from trees.reports import assessment_tables, rule_words, verdict, wording
from trees.reports.segments import segments_table
from trees.tree.nodes import HeldOut, Node
from trees.tree.summary import Summary


def stepped(values, steps, **chosen):
    x = np.repeat(values, 200)
    frame = pd.DataFrame({"x": x, "y": np.repeat(steps, 200).astype(str)})
    return analyze(frame, target="y", **chosen)


@pytest.mark.parametrize(
    ("values", "rules"),
    [
        ([0, 1, 2, 3, 4, 7], ["≤ 0", "1 to 3", "≥ 4"]),
        ([10, 20, 30, 40, 50, 60], ["≤ 10", "> 10 and ≤ 40", "> 40"]),
        ([0.5, 1, 1.5, 2, 3, 4], ["≤ 0.5", "> 0.5 and ≤ 2", "> 2"]),
    ],
)
@pytest.mark.parametrize("direction", [1, -1])
def test_ordered_numbers_are_worded_as_they_are_scored(values, rules, direction):
    result = stepped(values, [*"abbbcc"], columns={"x": {"order": values[::direction]}})

    reached = result.predict(pd.DataFrame({"x": [-99, values[3], 99]}))["node_id"]

    assert [rule_words.rule(result.tree, result.tree.nodes[i]) for i in reached] == [f"x: {r}" for r in rules]


def test_a_rule_keeps_the_bound_that_an_earlier_split_set():
    edits = [
        {"node": node, "action": "split", "predictor": "x", "groups": groups, "levels": 0}
        for node, groups in enumerate([[[0, 1], [2, 3, 4]], [[0], [1]]])
    ]
    tree = stepped(range(5), [*"abcde"], edits=edits).tree

    assert [rule_words.rule(tree, leaf) for leaf in tree.leaves] == ["x: ≥ 2", "x: ≤ 0", "x: 1"]


@pytest.mark.parametrize(
    ("n_test", "hits", "word"), [(41, 2, "too few to tell"), (41, 6, "too few to tell"), (4100, 600, "yes")]
)
def test_a_node_holds_up_only_on_enough_test_rows(n_test, hits, word):
    test = HeldOut(Summary(n_test, (hits, n_test - hits), effective=n_test), 0.1, True)

    assert wording.holding(Node(1, (), Summary(1000, (150, 850), effective=1000), test=test)) == word


def test_weighted_sizes_are_not_called_rows():
    frame = pd.DataFrame({"x": [*"ab"] * 200, "y": [*"uv"] * 200, "w": [1, 1.5] * 200})
    result = analyze(frame, target="y", weight="w")

    assert segments_table(result).groups[1].columns[0] == "Weighted rows"
    assert assessment_tables.fit_table(result, 0).rows[0][0].text == "Weighted rows"


def test_a_tree_without_splits_has_none_to_keep():
    result = stepped(range(5), [*"aaaaa"], rate=0.5)

    assert verdict.splits_kept(result.comparison, result.full).value == "–"
