"""Trying a split before it is made, changing costs, and the history of versions."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.growing.test_editing import FRAME
from trees.growing.breakdown import roundest, roundest_date
from trees.growing.methods import METHODS
from trees.growing.settings import Settings
from trees.models import Breakdown, Run

REGION, AGE, SIZE = range(3)
TABLE = FRAME[:3000].assign(y=np.where(FRAME["y"], "yes", "no")[:3000])


@pytest.fixture
def grow(upload, user, work):
    def grow(**settings):
        chosen = Settings.parse({"target": "y", "focus": "yes", "max_depth": 2} | settings)
        run = Run.objects.start(upload(TABLE.to_csv(index=False)), user, chosen)
        work()
        return Run.objects.get(pk=run.pk)

    return grow


@pytest.fixture
def send(client, work):
    def send(run, node=0, **values):
        """The preview, if one is asked for, or else the new version."""
        url = f"/runs/{run.pk}/nodes/{node}/edit/"
        answer = client.post(url, values).json()
        work()
        if "waiting" in answer:
            return client.post(url, values).json()
        return Run.objects.first() if "url" in answer else answer

    return send


def shares_and_rates(view, part):
    return np.array([(each["share"], each["value"]) for each in view[part]], float)


def expected_by(rows, keys):
    found = (rows["y"] == "yes").groupby(keys, dropna=False, observed=False).agg(["size", "mean"])
    return pytest.approx((found / [len(rows), 1]).to_numpy(), nan_ok=True)


def test_a_nodes_fine_bins_have_round_edges_and_the_datas_figures(grow, send):
    run = grow()
    view, rows = send(run, 1, action="split", predictor=AGE, preview="start"), TABLE[TABLE["region"] < "s"]

    edges = [each["top"] for each in view["bins"] if each["top"] is not None]
    assert shares_and_rates(view, "bins") == expected_by(rows, pd.cut(rows["age"], [0, *edges, 99]))
    assert sum(edge == round(edge) for edge in edges) > 25
    assert Run.objects.count() == 1


def test_moved_cuts_are_tested_without_counting_again_and_typed_ones_are_counted(grow, send):
    run = grow()
    send(run, action="split", predictor=AGE, preview="start")

    for asked, cut, n_jobs in (({"cut": 50}, 50, 1), ({"cuts": "33.3"}, 33.3, 2)):
        view = send(run, action="regroup", predictor=AGE, missing=0, preview="", **asked)
        test = stats.chi2_contingency(pd.crosstab(TABLE["age"] > cut, TABLE["y"]), correction=False)
        assert shares_and_rates(view, "groups") == expected_by(TABLE, TABLE["age"] > cut)
        assert float(view["test"][0].split()[-1]) == pytest.approx(test.statistic, abs=0.06)
        assert Breakdown.objects.count() == n_jobs


@pytest.mark.parametrize("method", METHODS)
def test_what_is_previewed_is_what_is_made(client, grow, send, method):
    run = grow(method=method)
    for asked in (
        {"action": "split", "predictor": AGE},
        {"action": "regroup", "predictor": AGE, "cut": [30, 60], "missing": -1},
        {"action": "regroup", "predictor": REGION, "group-0": 1, "group-1": 0, "group-2": 1, "group-3": 2},
    ):
        view = send(run, preview="usual" if asked["action"] == "split" else "", **asked)
        run = send(run, below="keep", **asked)
        children = run.result().tree.root.children
        assert [each["share"] for each in view["groups"]] == pytest.approx(
            [c.summary.n / 3000 for c in children]
        )
        assert client.get(f"/runs/{run.pk}/trees/0/nodes/0/").context["node"]["test"][0] == view["test"][0]


def test_cuts_are_rounded_and_a_rate_is_made_to_rise(grow, send):
    run, asked = grow(), {"action": "regroup", "predictor": AGE}

    rounded = send(run, preview="round", cut=[40.12345, 59.87654], **asked)
    rising = send(run, preview="rising", **asked)

    assert rounded["cuts"] == "40, 60"
    cuts = [float(cut) for cut in rising["cuts"].split(", ")]
    rates = (TABLE["y"] == "yes").groupby(pd.cut(TABLE["age"], [0, *cuts, 99]), observed=True).mean()
    assert (len(cuts) > 2, rates.is_monotonic_increasing, rising["trend"]) == (True, True, "Only rises")
    assert "clearly fall" in send(run, preview="falling", **asked)["error"]
    assert send(run, action="split", predictor=SIZE, preview="rising")["trend"] == "Only rises"


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (41.52, 43.1, 42),
        (41, 42, 41),
        (-3, 0.2, 0),
        (-7.3, -4.2, -5),
        (0.123, 0.1231, 0.123),
        (870, 1400, 1000),
    ],
)
def test_the_roundest_number_between_two(low, high, expected):
    assert roundest(low, high) == expected


@pytest.mark.parametrize(
    "days",
    [("2023-10-05", "2024-02-10", "2023-12-31"), ("2024-01-31", "2024-03-31", "2024-01-31")],
)
def test_the_roundest_date_ends_a_year_or_else_a_month(days):
    low, high, expected = np.array(days, "M8[D]").astype(float).tolist()
    assert roundest_date(low, high) == expected


def test_costs_change_on_an_edited_tree_which_keeps_its_splits_and_rivals(client, grow, send):
    cut = send(grow(method="cart"), action="regroup", predictor=AGE, cuts="50", below="regrow")

    priced = send(
        cut, 1, action="costs", **{"costs-actual": "yes", "costs-predicted": "no", "costs-cost": 99}
    )

    before, after = cut.result().tree, priced.result().tree
    assert after.root == before.root
    assert {after.prediction(leaf) for leaf in after.leaves} == {"yes"}
    n_changed = sum(before.prediction(leaf) == "no" for leaf in before.leaves)
    page = client.get(priced.get_absolute_url()).text
    assert "Set the costs to 99 for predicting no for yes" in page
    assert f"another class: {n_changed} of {len(after.leaves)}" in page
    assert priced.unedited_settings["costs"] == [{"actual": "yes", "predicted": "no", "cost": 99}]


def test_the_panel_gives_the_rate_in_the_test_rows(client, grow):
    run = grow(holdout_where="size = 1")
    rows = TABLE[TABLE["size"] == 1]

    page = client.get(f"/runs/{run.pk}/trees/0/nodes/0/").text

    assert f"In its {len(rows)} test rows, {(rows['y'] == 'yes').mean():.1%} are yes." in page


def test_a_size_that_folds_chose_outlasts_an_edit(grow, send):
    run = grow(method="cart", max_depth=5, min_child=5, min_parent=10, prune=True, folds=3)

    assert send(run, action="costs").result().settings.complexity == run.result().settings.complexity > 0


def test_the_history_has_the_steps_done_and_undone(client, grow, send, user):
    run = grow()
    first = send(run, action="prune")
    second = send(first, action="grow-level")
    third = send(second, 1, action="regroup", predictor=AGE, cuts="50", missing=0, below="leaves")

    client.post(f"/runs/{third.pk}/switch/{first.pk}/")

    history = client.get(first.get_absolute_url()).context["history"]
    assert [step.version for step in (*history.done, *history.undone)] == [first.pk, second.pk, third.pk]
    assert history.undone[1].change == "Was a leaf. Now age [≤ 50 or (missing)], [> 50]. Leaves: from 2 to 3."
    assert list(Run.objects.listed_for(user)) == [first, run]
    client.post(f"/runs/{first.pk}/switch/{third.pk}/")
    assert list(Run.objects.listed_for(user)) == [third, run]
