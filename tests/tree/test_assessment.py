import numpy as np
import pandas as pd
import pytest
from scipy import stats

from chaidweb import InputError, analyze
from tests.tables import counted

YES_IN_100 = {"a": 10, "b": 40, "c": 80}
FRAME = counted({(x, y): n for x, yes in YES_IN_100.items() for y, n in (("yes", yes), ("no", 100 - yes))})


def training(frame=FRAME, **chosen):
    return analyze(frame, target="y", **chosen).to_dict()["full"]["training"]


def test_risk_is_the_share_misclassified_with_a_binomial_error():
    figures = training()

    assert figures["classification"] == [[150, 20], [50, 80]]
    assert (figures["risk"], figures["risk_se"]) == pytest.approx((70 / 300, (70 * 230 / 300**3) ** 0.5))


def test_costs_change_predictions_and_risk_but_not_the_splits():
    result = analyze(FRAME, target="y", costs=[{"actual": "YES", "predicted": "no", "cost": 2}]).to_dict()
    losses = np.repeat([2, 1, 0], [10, 80, 210])

    full = result["full"]
    assert [child["prediction"] for child in full["tree"]["children"]] == ["no", "yes", "yes"]
    assert (full["training"]["risk"], full["training"]["risk_se"]) == pytest.approx(
        (1 / 3, stats.sem(losses, ddof=0))
    )


def test_a_scale_targets_risk_is_the_mean_squared_error():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": list("ab") * 200, "y": random.gamma(2, size=400) + [1e6, 1e6 + 3] * 200})
    losses = (frame["y"] - frame.groupby("x")["y"].transform("mean")) ** 2

    result = analyze(frame, target="y").to_dict()["full"]

    figures = result["training"]
    assert (figures["risk"], figures["risk_se"]) == pytest.approx((losses.mean(), stats.sem(losses, ddof=0)))
    assert figures["r_squared"] == pytest.approx(1 - losses.mean() / frame["y"].var(ddof=0))
    assert [child["sd"] for child in result["tree"]["children"]] == pytest.approx(
        frame.groupby("x")["y"].std().tolist()
    )


@pytest.mark.parametrize(
    ("sizes", "focus"), [((99, 1), 1), ((80, 14, 5, 1), 2), ((96, 3, 1), 0), ((4, 5, *[4] * 23), 1)]
)
def test_of_many_classes_gains_are_for_the_rarest_with_a_twentieth_of_the_rows(sizes, focus):
    frame = counted({(x, f"class {code:02}"): n for code, n in enumerate(sizes) for x in "ab"})
    assert analyze(frame, target="y").focus == focus


def test_gains_rank_the_leaves_and_share_out_one_that_straddles_a_percentile():
    gains = training(focus="yes")["gains"]

    assert [(row["node"], row["hits"], row["cumulative"]["hits"]) for row in gains["nodes"]] == [
        (3, 80, 80),
        (2, 40, 120),
        (1, 10, 130),
    ]
    assert gains["nodes"][0]["lift"] == pytest.approx(0.8 / (130 / 300))
    assert gains["percentiles"][4]["gain"] == pytest.approx((80 + 40 / 2) / 130)


@pytest.mark.parametrize("focus", ["yes", "no"])
def test_auc_and_ks_are_scipys(focus):
    scores = FRAME["x"].map(YES_IN_100)
    hits, misses = scores[FRAME["y"] == "yes"], scores[FRAME["y"] == "no"]
    auc = stats.mannwhitneyu(hits, misses).statistic / len(hits) / len(misses)

    figures = training(focus=focus)

    assert (figures["auc"], figures["gini"]) == pytest.approx((auc, 2 * auc - 1))
    assert figures["ks"] == pytest.approx(stats.ks_2samp(hits, misses).statistic)


def test_importance_is_each_predictors_share_of_the_variation_explained():
    frame = counted({(x, z, 3.0 * x + z + e): 100 for x in (0, 1) for z in (0, 1) for e in (0, 0.1)}, "xzy")

    importance = analyze(
        frame, target="y", predictors=["x", "z"], columns={"y": {"level": "scale"}}
    ).to_dict()["full"]["importance"]

    assert [(entry["predictor"], round(entry["share"], 9)) for entry in importance] == [
        ("x", 0.9),
        ("z", 0.1),
    ]


@pytest.mark.parametrize(
    "chosen", [{"focus": "maybe"}, {"costs": [{"actual": "maybe", "predicted": "no", "cost": 2}]}]
)
def test_a_class_that_does_not_exist_is_named(chosen):
    with pytest.raises(InputError, match="'maybe', but the classes of 'y' are 'no', 'yes'"):
        training(**chosen)
