import numpy as np
import pandas as pd
import pytest

from chaidweb import InputError, Result, analyze
from tests.tables import LEVELS, counted, random_table


@pytest.mark.parametrize("level", LEVELS)
def test_training_and_test_rows_add_up_to_all_rows_in_every_node(level):
    frame, columns = random_table(4, level, rows=4000)

    result = analyze(frame, target="y", columns=columns, holdout=0.25, rate=0.3)

    for grown in (result.full, result.sampled):
        assert (grown.training.n, grown.test.n) == pytest.approx((3000, 1000))
        for node in grown.tree.nodes:
            assert node.test.summary.n == sum(
                leaf.test.summary.n for leaf in node.walk() if not leaf.children
            )
    root = result.tree.root
    if level == "scale":
        assert 0.75 * root.summary.mean + 0.25 * root.test.summary.mean == pytest.approx(frame["y"].mean())
    else:
        assert (
            np.add(root.summary.counts, root.test.summary.counts).tolist() == np.bincount(frame["y"]).tolist()
        )
    assert Result.from_dict(result.to_dict()).tree == result.tree


def test_cut_points_come_from_the_training_rows():
    frame = pd.DataFrame({"x": np.arange(2000) * 1.5, "y": np.arange(2000) // 200 % 2})

    tree = analyze(frame, target="y", holdout=0.5, max_depth=1, alpha_merge=1).tree

    assert [leaf.summary.n for leaf in tree.leaves] == [100] * 10


def test_leaving_one_out_misses_every_row_of_an_even_table():
    # Without any one row its class is the minority, so the root predicts the other.
    frame = counted({("a", "yes"): 5, ("a", "no"): 5, ("b", "yes"): 5, ("b", "no"): 5})

    full = analyze(frame, target="y", folds=20).full

    assert (full.training.risk.estimate, full.test.risk.estimate, full.test.n) == (0.5, 1, 20)


@pytest.mark.parametrize("validation", [{"holdout": 0.5}, {"folds": 5}])
def test_segments_found_in_noise_do_not_hold_up_and_real_ones_do(validation):
    random = np.random.default_rng(0)
    noise = pd.DataFrame({f"x{i}": random.integers(40, size=4000).astype(str) for i in range(8)}).radd("k")
    real = noise.assign(half=[0, 1] * 2000, y=random.random(4000) < [0.2, 0.7] * 2000)
    noise = noise.assign(y=random.random(4000) < 0.5)

    overfit = analyze(noise, target="y", bonferroni=False, **validation).full
    sound = analyze(real, target="y", **validation).full

    assert overfit.training.risk.estimate < 0.43
    assert overfit.test.risk.estimate == pytest.approx(0.5, abs=0.03)
    assert np.mean([node.test.holds_up for node in overfit.tree.leaves]) < 0.6
    assert [node.test.holds_up for node in sound.tree.nodes[:3]] == [True] * 3


def test_a_table_of_counts_is_dealt_case_by_case():
    frame = pd.DataFrame({"x": list("aabb"), "y": list("nyny"), "f": [9000, 1000, 3000, 7000]})

    full = analyze(frame, target="y", frequency="f", folds=4).full

    assert (full.test.n, full.test.risk.estimate) == pytest.approx((20_000, 0.2))


def test_more_folds_than_rows_is_a_clear_error():
    with pytest.raises(InputError, match="too few rows"):
        analyze(counted({("a", "yes"): 2, ("b", "no"): 2}), target="y", folds=10)
