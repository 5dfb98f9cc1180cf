import pandas as pd
import pytest

from chaidweb import analyze
from tests.tables import assert_same_tree, counted, random_table
from trees.growing import grower
from trees.sources.examples import survey

STRONG = counted({("a", "yes"): 90, ("a", "no"): 10, ("b", "yes"): 20, ("b", "no"): 80})


def survey_result(rows, **chosen):
    frame = survey(rows, 0)
    (target,) = set(frame) - {"upbringing", "father_education", "living_costs", "sex"}
    return analyze(frame, target=target, **chosen)


def test_the_surveys_unmerged_chi_squares_are_the_papers():
    root = survey_result(1383).to_dict()["full"]["tree"]

    assert {c["predictor"]: round(c["unmerged_statistic"], 3) for c in root["candidates"]} == {
        "upbringing": 189.401,
        "father_education": 16.045,
        "living_costs": 9.633,
        "sex": 5.249,
    }


def test_park_cho_gives_the_papers_order_and_uses_a_predictor_once_on_a_path():
    tree = survey_result(100_000, method="park-cho", max_depth=4).tree

    assert tree.order == ("upbringing", "father_education", "living_costs", "sex")
    assert all(len({c.predictor for c in leaf.path}) == leaf.depth for leaf in tree.leaves)


def test_park_cho_merges_down_to_one_group_and_then_tries_the_next_predictor():
    # Within either value of x, z has no effect; overall it has, because it goes with x.
    counts = {}
    for x, z, n in [("a", "p", 8), ("a", "q", 2), ("b", "p", 2), ("b", "q", 8)]:
        for w, yes in [("u", 45), ("v", 35)]:
            yes = yes if x == "a" else yes - 30
            counts |= {(x, z, w, "yes"): n * yes, (x, z, w, "no"): n * (50 - yes)}

    tree = analyze(counted(counts, "xzwy"), target="y", method="park-cho").tree

    assert tree.order == ("x", "w")
    assert [c.obstacle for c in tree.nodes[1].candidates] == ["used", "one_group", None]


@pytest.mark.parametrize(
    ("chosen", "stop"),
    [
        ({"max_depth": 0}, "max_depth"),
        ({"min_parent": 201}, "min_parent"),
        ({"min_child": 101}, "no_candidate"),
        ({"alpha_split": 1e-30}, "not_significant"),
        ({"min_effect": 0.8}, "small_effect"),
        ({"min_parent": 200, "min_child": 100}, None),
    ],
)
def test_a_leaf_says_why_it_stopped(chosen, stop):
    assert analyze(STRONG, target="y", **chosen).tree.root.stop == stop


def test_of_equal_predictors_the_first_listed_splits():
    twins = STRONG.assign(twin=STRONG["x"])

    assert analyze(twins, target="y", predictors=["twin", "x"]).tree.order == ("twin",)


def test_of_equal_pairs_the_first_in_category_order_merges():
    frame = counted(
        {
            (x, y): 50 + sign * step
            for x, step in zip("abc", (-5, 0, 5), strict=True)
            for y, sign in (("n", 1), ("y", -1))
        }
    )

    root = analyze(frame, target="y", alpha_split=1).to_dict()["full"]["tree"]

    assert [child["values"] for child in root["children"]] == [["a", "b"], ["c"]]


def test_a_small_floating_group_that_stays_alone_blocks_its_predictor():
    counts = {(1, "yes"): 80, (1, "no"): 120, (2, "yes"): 50, (2, "no"): 150, (None, "yes"): 30}
    frame = counted(counts).assign(other=pd.Series(["k"] * 430))

    root = analyze(frame, target="y", predictors=["x", "other"]).tree.root

    assert [candidate.obstacle for candidate in root.candidates] == ["small_missing", "one_category"]


def test_a_level_too_large_for_one_pass_gives_the_same_tree(monkeypatch):
    frame, columns = random_table(3, rows=5000)
    whole = analyze(frame, target="y", columns=columns)
    monkeypatch.setattr(grower, "MAX_TABLE_NUMBERS", 1)

    in_parts = analyze(frame, target="y", columns=columns)

    assert (whole.full.scans, in_parts.full.scans) == (3, sum(bool(n.candidates) for n in whole.tree.nodes))
    assert_same_tree(in_parts.to_dict()["full"]["tree"], whole.to_dict()["full"]["tree"])
