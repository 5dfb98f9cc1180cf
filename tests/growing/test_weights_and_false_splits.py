import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from chaidweb import analyze
from tests.tables import LEVELS, assert_same_tree, counted, random_table, seeds

quick = settings(max_examples=25, deadline=None, derandomize=True)
levels = st.sampled_from(LEVELS)


def tree(frame, kind="full", **chosen):
    return analyze(frame, target="y", **chosen).to_dict()[kind]["tree"]


@quick
@given(seeds, levels, st.booleans())
def test_frequencies_give_the_tree_of_the_repeated_rows(seed, level, weighted):
    frame, columns = random_table(seed, level)
    random = np.random.default_rng(seed)
    counts = random.integers(0, 6, len(frame))
    frame = frame.assign(w=random.uniform(1, 3, len(frame))) if weighted else frame
    chosen = {"columns": columns, "weight": "w" if weighted else None, "predictors": ["x0", "x1", "x2"]}

    assert_same_tree(
        tree(frame.assign(f=counts), frequency="f", **chosen),
        tree(frame.loc[frame.index.repeat(counts)], **chosen),
    )


def test_frequencies_round_half_up_and_the_user_is_told():
    frame = pd.DataFrame({"y": list("ababab"), "x": list("uuuvvv"), "f": [0.4, 0.5, 2.5, -3, None, 1]})

    result = analyze(frame, target="y", frequency="f")

    assert (result.rows, result.dropped[0][1]) == (5, 3)
    assert "In 3 rows the frequency 'f' was rounded" in result.warnings[0]


@quick
@given(seeds, levels, st.sampled_from([1e-6, 0.37, 5000]), st.sampled_from(["full", "sampled"]))
def test_the_unit_of_survey_weights_does_not_matter(seed, level, factor, kind):
    frame, columns = random_table(seed, level, rows=2000)
    weights = np.random.default_rng(seed).uniform(0.2, 4, len(frame))
    chosen = {"columns": columns, "weight": "w", "rate": 0.3}

    assert_same_tree(*(tree(frame.assign(w=w), kind, **chosen) for w in (weights, weights * factor)))


@quick
@given(seeds, levels)
def test_both_kinds_of_weight_compose_with_a_sample_whose_cube_holds_every_predictor(seed, level):
    frame, columns = random_table(seed, level, rows=6000, predictors=2)
    random = np.random.default_rng(seed)
    frame = frame.assign(f=random.integers(1, 9, len(frame)), w=random.uniform(0.5, 2, len(frame)))

    result = analyze(frame, target="y", columns=columns, frequency="f", weight="w", rate=0.1).to_dict()

    assert result["sampled"]["rows"] == (frame["f"].sum() + 5) // 10
    assert_same_tree(result["sampled"]["tree"], result["full"]["tree"])


@pytest.mark.parametrize("design", ["simple", "paper"])
def test_a_table_of_counts_is_sampled_case_by_case(design):
    frame = pd.DataFrame({"x": list("aabb"), "y": list("nyny"), "f": [9e6, 1e6, 6e6, 4e6]})

    root = tree(frame, "sampled", frequency="f", rate=0.01, design=design)

    assert [child["counts"]["y"] for child in root["children"]] == pytest.approx([1e6, 4e6], rel=0.04)


def test_with_a_scale_target_that_fits_the_cube_balanced_gives_the_full_tree():
    frame, columns = random_table(11, "scale", rows=100_000)

    result = analyze(frame, target="y", columns=columns, rate=0.02).to_dict()

    assert len(result["full"]["order"]) == 3
    assert_same_tree(result["sampled"]["tree"], result["full"]["tree"])


def false_splits(make, n_draws, **chosen):
    frames = (make(np.random.default_rng(seed)) for seed in range(n_draws))
    return sum(bool(analyze(frame, target="y", **chosen).tree.root.children) for frame in frames)


def test_a_noise_predictor_of_ten_categories_splits_in_at_most_5_percent_of_draws():
    def make(random):
        return pd.DataFrame(
            {"y": random.integers(2, size=1000), "x": random.choice(list("abcdefghij"), 1000)}
        )

    assert false_splits(make, 200) <= 10


@pytest.mark.parametrize("level", ["nominal", "scale"])
def test_weights_that_vary_with_a_noise_predictor_keep_false_splits_near_alpha(level):
    def make(random):
        heavy = random.random(2000) < 0.05
        y = random.normal(size=2000) if level == "scale" else random.integers(2, size=2000)
        return pd.DataFrame({"y": y, "x": np.where(heavy, "rare", "usual"), "w": np.where(heavy, 5, 1)})

    low, high = stats.binom.interval(0.99, 400, 0.05)
    assert low <= false_splits(make, 400, weight="w") <= high


@pytest.mark.parametrize("zeros", [0.7, 0.97])
def test_a_predictor_that_is_mostly_zeros_keeps_its_information(zeros):
    random = np.random.default_rng(0)
    amount = np.where(random.random(5000) < zeros, 0, random.uniform(1, 100, 5000))
    frame = pd.DataFrame({"y": random.random(5000) < np.where(amount > 0, 0.7, 0.2), "amount": amount})

    assert tree(frame)["children"][0]["interval"] == [None, 0]


def test_a_floor_on_the_effect_merges_and_stops_what_is_significant_but_trivial():
    yes = {"a": 100_000, "b": 102_000, "c": 300_000}
    frame = pd.DataFrame(
        [(x, y, f) for x, n in yes.items() for y, f in (("y", n), ("n", 10**6 - n))], columns=list("xyf")
    )
    table = [[202_000, 1_798_000], [300_000, 700_000]]

    plain, floored = (tree(frame, frequency="f", min_effect=floor) for floor in (0, 0.05))

    assert [len(root["children"]) for root in (plain, floored)] == [3, 2]
    assert floored["split"]["effect"] == pytest.approx(stats.contingency.association(table))
    assert floored["children"][0]["stop"] == "small_effect"


def test_scores_reach_the_ordinal_test():
    # The groups differ only in how they part the two upper classes, which equal scores hide.
    frame = counted({("a", 1): 100, ("a", 2): 150, ("a", 3): 50, ("b", 1): 100, ("b", 2): 50, ("b", 3): 150})

    usual, tied = (tree(frame, columns={"y": {"scores": s}}) for s in ([1, 2, 3], [1, 2, 2]))

    assert (usual["split"]["df"], tied["split"]) == (1, None)


def test_cuts_declared_missing_values_and_a_forced_split_are_followed():
    frame = pd.DataFrame({"x": [*range(300), *[-1] * 100], "y": [0] * 150 + [1] * 150 + [0, 1] * 50})
    frame["noise"] = list("aabb") * 100
    columns = {"x": {"cuts": [149, 500], "missing": [-1]}}

    root, forced = (tree(frame, columns=columns, first_split=first) for first in (None, "noise"))

    assert [(child.get("interval"), child["missing"]) for child in root["children"]] == [
        ([None, 149], False),
        ([149, None], False),
        (None, True),
    ]
    assert (forced["split"]["predictor"], forced["split"]["p"] > 0.05) == ("noise", True)
