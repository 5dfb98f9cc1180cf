import json
import math

import pandas as pd
import plotly.graph_objects as go
import pytest

from chaidweb import analyze
from tests.results import alone, build, plans, with_weak_node
from trees.base.variable import Variable
from trees.reports import rule_words
from trees.reports.cards import class_bands
from trees.reports.pages.assessment_page import assessment_context
from trees.reports.terminal.text import result_text
from trees.tree.nodes import Node, Tree
from trees.tree.routes import Condition
from trees.tree.summary import Summary


def view(result):
    return assessment_context(result, result.focus)["assessment"]


def texts(table):
    return [[cell.text for cell in row] for row in table.rows]


def test_risk_and_separation_are_those_worked_out_by_hand():
    figures = {name.text: cell.value for name, cell in view(plans())["fit"].rows}
    ks = 180 / 210 - 120 / 390
    assert figures == pytest.approx(
        {
            "Rows": 600,
            "Risk (share misclassified)": 0.25,
            "Standard error of the risk": math.sqrt(0.25 * 0.75 / 600),
            "Accuracy": 0.75,
            "AUC for yes": (1 + ks) / 2,
            "Gini for yes": ks,
            "KS for yes": ks,
        }
    )


def test_the_classification_table_has_actual_classes_as_rows():
    assert texts(view(plans())["classification"][0]) == [
        ["no", "270", "120", "69.2%"],
        ["yes", "30", "180", "85.7%"],
        ["All classes", "300", "300", "75.0%"],
    ]


def test_gains_rank_the_nodes_for_the_chosen_class():
    result = plans()
    assert texts(view(result)["nodes"][0])[0] == [
        "1",
        "plan: basic",
        "300",
        "60.0%",
        "1.71",
        "50.0%",
        "85.7%",
    ]
    other = assessment_context(result, 0)["assessment"]
    assert texts(other["nodes"][0])[0][1] == "plan: plus"
    assert texts(other["percentiles"][0])[0] == ["10%", "13.8%", "90.0%", "1.38"]


def test_the_charts_are_valid_plotly_figures():
    gains, lift, roc = (go.Figure(chart["figure"]).data[0] for chart in view(plans())["charts"])
    assert gains.y == pytest.approx((0, 180 / 210, 1), abs=1e-6)
    assert (lift.y[0], lift.y[-1]) == pytest.approx((0.6 / 0.35, 1), abs=1e-6)
    assert roc.x == pytest.approx((0, 120 / 390, 1), abs=1e-6)


def test_costs_are_listed_and_nodes_then_name_their_prediction():
    result = plans(costs=[{"actual": "yes", "predicted": "no", "cost": 20}])
    assert texts(view(result)["costs"]) == [["yes", "no", "20"]]
    assert "plan: plus  —  300 rows (50.0%), 10.0% yes, predicts yes" in result_text(result)


@pytest.mark.parametrize("validation", [{"holdout": 0.3}, {"folds": 3}])
def test_a_node_that_does_not_hold_up_is_named_in_words(validation):
    result = with_weak_node(plans(**validation))
    table = view(result)["nodes"][0]
    # Ninety test rows cannot show that a node holds up; three hundred can.
    assert [row[-1] for row in texts(table)] == ["no", "yes" if "folds" in validation else "too few to tell"]
    assert {len(row) for row in table.rows} == {sum(len(group.columns) for group in table.groups)}
    assert result_text(result).count("[does not hold up]") == 1


def test_a_class_with_no_test_rows_gets_dashes():
    data = pd.DataFrame({"x": ["a", "b"] * 100, "y": ["rare"] + ["p"] * 99 + ["q"] * 100})
    shown = view(analyze(data, target="y", holdout=0.02, focus="rare"))
    assert texts(shown["fit"])[-1][::2] == ["KS for rare", "–"]
    assert [len(chart["figure"]["data"]) for chart in shown["charts"]] == [1, 1, 1]
    json.dumps(shown["charts"], allow_nan=False)


def test_500_classes_under_a_lone_root_get_a_line_each():
    target = Variable("y", "nominal", labels=tuple(f"c{i}" for i in range(500)))
    result = alone(build(tuple(range(1, 501)), target=target))
    assert texts(view(result)["classification"][0])[0] == ["c499", "500", "125,250", "100%"]
    assert view(result)["importance"] is None
    assert "(480 more)" in result_text(result)


def test_a_scale_target_has_rmse_and_r_squared():
    data = pd.DataFrame({"x": ["a"] * 100 + ["b"] * 100, "y": [1, 3] * 50 + [5, 7] * 50})
    shown = view(analyze(data, target="y", columns={"y": {"level": "scale"}}))
    assert texts(shown["fit"])[-2:] == [["RMSE", "1"], ["R²", "0.800"]]
    assert [chart["title"] for chart in shown["charts"]] == ["Gains", "Lift"]


def test_a_rule_names_a_predictor_once_with_its_narrowest_interval():
    path = (Condition(0, (1, 2), interval=(30, None)), Condition(0, (1,), interval=(None, 45)))
    node = Node(0, path, Summary(1))
    tree = Tree(Variable("y", "scale"), (Variable("age", "scale", "number", cuts=(30, 45)),), node)
    assert rule_words.rule(tree, node) == "age: > 30 and ≤ 45"


def test_an_ordinal_targets_colours_run_in_its_order():
    tree = build((5, 1, 9), target=Variable("y", "ordinal", labels=("low", "mid", "high")))
    assert [band["colour"] for band in class_bands(tree, 1)] == ["band-step-0", "band-step-4", "band-step-7"]
