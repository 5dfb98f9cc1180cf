"""`min_parent` and `min_child` as percentages of the rows that a tree is grown on."""

import numpy as np
import pandas as pd
import pytest

from chaidweb import analyze
from trees.base.errors import InputError
from trees.growing.settings import Settings
from trees.reports import wording

N_ROWS = 4000


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(3)
    x = random.integers(0, 10, (N_ROWS, 3))
    chance = 1 / (1 + np.exp(-(x @ [0.5, -0.4, 0.3] - 1.8)))
    frame = pd.DataFrame(x, columns=["a", "b", "c"])
    return frame.assign(y=random.random(N_ROWS) < chance, w=random.uniform(5, 50, N_ROWS), f=3)


def shape(grown):
    return [
        (node.path and node.path[-1][:2], round(node.summary.n, 6), node.stop) for node in grown.tree.nodes
    ]


def grow(frame, **settings):
    return analyze(frame, target="y", predictors=["a", "b", "c"], max_depth=6, **settings)


@pytest.mark.parametrize(
    ("settings", "n_grown_on"),
    [
        *(({"method": method}, 4000) for method in ("chaid", "cart", "quest", "c45")),
        ({"weight": "w"}, 4000),
        ({"frequency": "f"}, 12_000),
        ({"holdout": 0.5}, 2000),
        ({"rate": 0.3}, 4000),
        ({"rate": 0.3, "full": "verify"}, 4000),
        ({"edits": [{"node": 1, "action": "split", "predictor": "c"}]}, 4000),
    ],
)
def test_a_percentage_gives_the_tree_of_that_many_rows(frame, settings, n_grown_on):
    result = grow(frame, min_parent="10%", min_child="2.5%", **settings)
    expected = grow(frame, min_parent=n_grown_on // 10, min_child=n_grown_on // 40, **settings)

    assert shape(result.full) == shape(expected.full)
    assert shape(result.full) != shape(grow(frame, min_parent=40, min_child=10, **settings).full)
    if result.sampled:
        assert shape(result.sampled) == shape(expected.sampled)
    assert result.to_dict()["settings"]["min_child"] == "2.5%"


def test_each_fold_takes_the_percentage_of_its_own_rows(frame):
    result = grow(frame, min_parent="10%", min_child="2.5%", folds=2)

    assert result.full.test.accuracy == grow(frame, min_parent=200, min_child=50, folds=2).full.test.accuracy
    assert shape(result.full) == shape(grow(frame, min_parent=400, min_child=100).full)


def test_a_leaf_names_the_percentage_that_stopped_it(frame):
    result = grow(frame, min_parent="60%")

    assert wording.stop_reason(result.tree.nodes[1], result.settings) == "it has fewer than 60% of the rows"


@pytest.mark.parametrize("size", ["0%", "101%", "-2%", "%", "2%%", "nan%", "1e3%"])
def test_a_percentage_out_of_range_is_refused(size):
    with pytest.raises(InputError, match=r"'min_child'.*above 0 and at most 100"):
        Settings(target="y", min_child=size)


def test_a_size_is_kept_in_one_spelling():
    settings = Settings(target="y", min_parent=" 02.50 %", min_child="30")

    assert (settings.min_parent, settings.min_child) == ("2.5%", 30)
