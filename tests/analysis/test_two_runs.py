import json

import numpy as np
import pandas as pd
import pytest

from trees.analysis.run import run_analysis
from trees.analysis.two_runs import TwoRuns, compare_runs
from trees.base.errors import InputError
from trees.growing.settings import Settings
from trees.sources.frames import read_frame

AGES = np.tile(np.arange(100) + 0.5, 10)
FRAME = pd.DataFrame(
    {
        "age": AGES,
        "side": np.where(AGES > 70, "east", "west"),
        "old": np.where(AGES > 60, "yes", "no"),
        "pay": np.where(AGES > 60, 30.0, 10.0) + np.repeat([-1, 1], 500),
    }
)


def grow(frame=FRAME, **settings):
    values = {"target": "old", "predictors": ["age"], "max_depth": 1} | settings
    return run_analysis(read_frame(frame), Settings.parse(values))


def cut_at(cut, **settings):
    return grow(columns={"age": {"cuts": [cut]}, "pay": {"level": "scale"}}, **settings)


def compared(first, second, frame=FRAME):
    return compare_runs(read_frame(frame), first, second)


def test_each_tree_keeps_its_own_cut_points():
    found = compared(cut_at(60), cut_at(50))

    assert found.alignment.root.status == "regrouped"
    assert found.scores == pytest.approx((0.9, 1, 0.9))
    assert [(pair.full, pair.sampled) for pair in found.alignment.root.children] == [(1, 1), (2, 2)]


def test_trees_on_other_predictors_are_paired_by_the_rows_they_share():
    first, second = cut_at(60), grow(predictors=["side"])
    found = compared(first, second)

    assert found.alignment.verdict == "predictors-differ"
    assert found.scores == pytest.approx((0.9, 1, 0.9))
    sizes = [
        (first.tree.nodes[pair.full].summary.n, second.tree.nodes[pair.sampled].summary.n)
        for pair in found.alignment.root.children
    ]
    assert sizes == [(600, 700), (400, 300)]


def test_classes_in_another_order_are_the_same_classes():
    reordered = grow(columns={"age": {"cuts": [60]}, "old": {"order": ["yes", "no"]}})

    assert compared(cut_at(60), reordered).scores == (1, 1, 1)


def test_other_targets_are_compared_in_structure_alone():
    found = compared(cut_at(60), cut_at(60, target="pay"))

    assert (found.alignment.verdict, found.scores) == ("identical", None)


def test_a_scale_target_gets_r_squared():
    found = compared(cut_at(60, target="pay"), cut_at(60, target="pay", max_depth=0))

    # The variance between the groups is 0.6 * 0.4 * 20 ** 2, and that within them 1.
    assert found.scores == pytest.approx((0, 96 / 97, 0))


def test_rows_that_a_run_held_out_or_dropped_take_part():
    frame = FRAME.assign(side=FRAME.side.mask(FRAME.index < 100))
    first = grow(frame, predictors=["side", "age"], missing="drop", holdout=0.5)

    assert compared(first, grow(frame), frame).rows == 1000


@pytest.mark.parametrize("frame", [FRAME.replace("east", "north"), FRAME.drop(columns="side")])
def test_a_changed_dataset_is_refused_by_column(frame):
    with pytest.raises(InputError, match=r"has changed.*'side'"):
        compared(cut_at(60), grow(predictors=["side"]), frame)


def test_it_comes_back_from_json():
    found = compared(cut_at(60), cut_at(50))

    assert TwoRuns.from_dict(json.loads(json.dumps(found.to_dict()))) == found
