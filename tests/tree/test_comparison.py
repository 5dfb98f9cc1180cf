"""Two trees on one small table, made to differ through their settings."""

import numpy as np
import pandas as pd
import pytest

from chaidweb import analyze
from tests.tables import counted, random_table
from trees.growing.grower import Grower
from trees.growing.settings import Settings
from trees.sources.frames import read_frame
from trees.sources.memory.source import MemorySource
from trees.sources.plan import make_plan
from trees.tree.comparison import compare

YES_IN_100 = {("a", "u"): 10, ("a", "v"): 30, ("b", "u"): 40, ("b", "v"): 70, ("c", "u"): 70, ("c", "v"): 70}
FRAME = counted(
    {(*cell, y): n for cell, yes in YES_IN_100.items() for y, n in (("yes", yes), ("no", 100 - yes))}, "xzy"
)


def compared(one, other):
    source, settings = MemorySource(read_frame(FRAME)), Settings(target="y")
    population = source.select(make_plan(settings, source.fields(), source.categories).selection)
    schema = population.schema
    trees = [Grower(schema, settings.replace(**chosen)).grow(population) for chosen in (one, other)]
    return compare(*trees, population.cross(*([leaf.path for leaf in t.leaves] for t in trees)))


def statuses(comparison):
    return [pair.status for _, pair in comparison.root.walk() if pair.status != "leaf"]


def test_a_tree_is_identical_to_itself():
    comparison = compared({}, {})

    assert (comparison.verdict, comparison.splits_kept, comparison.agreement) == ("identical", 1, 1)
    assert comparison.full_accuracy == pytest.approx((90 + 70 + 60 + 70 + 70 + 70) / 600)


def test_splits_that_one_tree_lacks_are_lost_or_extra():
    lost, extra = compared({}, {"max_depth": 1}), compared({"max_depth": 1}, {})

    assert statuses(lost) == ["kept", "lost", "lost"]
    assert (lost.verdict, lost.splits_kept, lost.levels) == ("predictors-differ", pytest.approx(1 / 3), (2,))
    assert (lost.agreement, lost.sampled_accuracy) == pytest.approx((5 / 6, (160 + 110 + 140) / 600))
    assert (statuses(extra), extra.splits_kept) == (["kept", "extra", "extra"], 1)


def test_below_a_regrouped_split_nothing_is_kept_but_nodes_pair_by_their_rows():
    comparison = compared({"max_depth": 2}, {"max_depth": 2, "alpha_merge": 1e-4})

    assert (comparison.verdict, comparison.splits_kept, comparison.levels) == ("inner-nodes-differ", 0, (1,))
    assert statuses(comparison)[:2] == ["regrouped", "alike"]
    assert (comparison.root.children[0].full, comparison.root.children[0].sampled) == (1, 1)


def test_a_split_on_another_predictor_is_replaced():
    assert statuses(compared({}, {"first_split": "z"}))[0] == "replaced"


@pytest.mark.parametrize(
    ("cut", "status"), [(480, "kept"), (520, "kept"), (479, "regrouped"), (521, "regrouped")]
)
def test_a_cut_from_another_list_is_kept_if_98_in_100_rows_go_the_same_way(cut, status):
    source = MemorySource(
        read_frame(pd.DataFrame({"x": np.arange(1, 1001) + 0.0, "y": np.arange(1000) >= 500}))
    )
    trees = []
    for each in (cut, 500):
        settings = Settings(target="y", predictors=["x"], columns={"x": {"cuts": [each]}}, max_depth=1)
        population = source.select(make_plan(settings, source.fields(), source.categories).selection)
        schema = population.schema
        trees.insert(0, Grower(schema, settings).grow(population))

    crossed = population.cross(*([leaf.path for leaf in tree.leaves] for tree in trees))

    comparison = compare(*trees, crossed)
    assert crossed.totals[crossed.lefts != crossed.rights, 0].sum() == abs(cut - 500)
    assert (statuses(comparison), comparison.n_close) == ([status], status == "kept")


@pytest.mark.parametrize("level", ["nominal", "scale"])
def test_large_trees_are_compared_and_cross_validated_as_small_ones_are(monkeypatch, level):
    frame, columns = random_table(2, level, rows=4000)
    chosen = {"target": "y", "columns": columns, "weight": "w", "rate": 0.3, "design": "simple", "folds": 2}

    def figures():
        result = analyze(frame.assign(w=frame.index % 4), **chosen)
        found = result.comparison
        return found.root, [found.agreement, found.sampled_accuracy, *result.full.test.risk]

    pairs, numbers = figures()
    monkeypatch.setattr("trees.counting.rows._MAX_DENSE_NUMBERS", 200)

    assert figures() == (pairs, pytest.approx(numbers))
