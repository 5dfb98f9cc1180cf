import json

import plotly.graph_objects as go

from tests.results import alone, build, compared
from trees.base.variable import Variable
from trees.reports.cards import class_bands
from trees.reports.pages.page import result_context
from trees.tree.nodes import Node, Tree
from trees.tree.summary import Summary


def view(result):
    return result_context(result)["result_view"]


def test_every_node_of_both_trees_has_exactly_one_row():
    rows = view(compared())["trees"]["rows"]
    for side in (0, 1):
        assert sorted(row["nodes"][side] for row in rows if row["nodes"][side] is not None) == [*range(14)]


def test_only_sampled_splits_are_marked_exact_or_estimated():
    full, sampled = view(compared())["trees"]["cards"]
    assert [card["split"]["basis"] for card in (full[0], *sampled[:2])] == [None, "exact", "estimated"]


def test_the_charts_are_valid_plotly_figures_of_the_measured_times():
    total, growing = (go.Figure(chart["figure"]) for chart in view(compared())["charts"])
    assert total.data[0].y == ("Full tree", "Sampled tree")
    assert (total.data[0].x, growing.data[0].x) == ((2, 0.5), (2, 0.2))


def test_the_smaller_of_many_classes_share_one_band():
    target = Variable("y", "nominal", labels=tuple(f"c{i}" for i in range(20)))
    bands = class_bands(build(tuple(range(1, 21)), target=target), 19)
    assert [band["label"] for band in bands] == [*(f"c{i}" for i in range(13, 20)), "13 other classes"]
    assert bands[-1]["classes"] == [*range(13)]


def test_a_scale_target_shows_mean_and_spread():
    tree = Tree(Variable("y", "scale", "number"), (), Node(0, (), Summary(50, mean=22.5328, sd=9.1971)))
    trees = json.loads(json.dumps(view(alone(tree))["trees"], allow_nan=False))
    assert trees["cards"][0][0]["outcome"] == ["mean 22.533", "sd 9.197"]
