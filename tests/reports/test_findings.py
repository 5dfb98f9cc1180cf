import numpy as np
import pandas as pd
import pytest

from chaidweb import analyze
from tests.results import alone, build, plans
from trees.reports.findings import findings
from trees.reports.terminal.text import result_text


def said(result):
    return [each.text for each in findings(result)]


def test_the_highest_and_lowest_segments_and_the_driver_open_the_terminals_text():
    expected = [
        "The rate of “yes” is highest, at 60.0%, where plan is basic (300 rows).",
        "The rate of “yes” is lowest, at 10.0%, where plan is plus (300 rows).",
        "The main driver is plan.",
    ]
    assert result_text(plans()).splitlines()[:3] == expected


def test_findings_follow_the_class_of_interest_and_use_a_segments_name():
    first = said(plans(focus="no").named({2: "Loyal"}))[0]
    assert first == "The rate of “no” is highest, at 90.0%, in “Loyal”, where plan is plus (300 rows)."


def test_a_handful_of_rows_does_not_lead_and_the_sentence_says_so():
    tree = build((0, {(0,): (0, 5), (1, 2): (60, 40), (3,): (90, 10)}))
    assert said(alone(tree))[0] == (
        "The rate of “yes” is highest, at 40.0%, where region is south or east "
        "(100 rows; segments under 30 rows aside)."
    )


def test_drivers_are_given_with_their_shares():
    # Impurity is size times the Gini index.
    tree = build((2, {(0,): (1, {(0,): (80, 20), (1, 2): (60, 40)}), (1,): (50, 150)}))
    root, free, paid = 2 * 190 * 210 / 400, 2 * 140 * 60 / 200, 2 * 50 * 150 / 200
    by_plan, by_size = root - free - paid, free - 2 * 80 * 20 / 100 - 2 * 60 * 40 / 100
    share = by_plan / (by_plan + by_size)
    assert said(alone(tree))[2] == (
        f"The main drivers are plan and size ({share:.0%} and {1 - share:.0%} of what the tree explains)."
    )


def test_conditions_that_hold_lists_are_set_apart():
    tree = build((0, {(0, 1, 2): (2, {(0,): (10, 90), (1,): (50, 50)}), (3,): (90, 10)}))
    assert "where region is north, south or east; and plan is free (" in said(alone(tree))[0]


def test_a_tree_without_a_split_says_why():
    assert said(alone(build((7, 3)))) == [
        "There are no segments: the root is not split because no predictor is significant at 0.05."
    ]


def test_a_hold_out_gives_each_segments_test_figure():
    result = plans(holdout=0.5)
    tested = result.tree.nodes[1].test.summary
    assert f"{tested.counts[1] / tested.n:.1%} in {tested.n:.0f} test rows" in said(result)[0]


@pytest.mark.parametrize("seed", range(3))
def test_the_segments_are_those_with_the_extreme_means_by_pandas(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"a": rng.choice(list("pqr"), 2000), "b": rng.choice(list("xyz"), 2000)})
    frame["y"] = frame.a.map(dict(zip("pqr", rng.permutation(3), strict=True))) - (frame.b == "x") / 2
    frame["y"] += rng.normal(size=2000)
    result = analyze(frame, target="y")
    means = frame.y.groupby(np.asarray(result.predict(frame)["node_id"])).mean()
    assert [each.node for each in findings(result)[:2]] == [means.idxmax(), means.idxmin()]
