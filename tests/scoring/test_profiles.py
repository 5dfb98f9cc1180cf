import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from chaidweb import InputError, Result, analyze
from trees.analysis.labelling import labelled
from trees.reports.profiles import heat_map, profile_table
from trees.scoring.differences import holm, share_p


def survey(n=3000, seed=0):
    random = np.random.default_rng(seed)
    group = random.integers(0, 4, n)
    frame = pd.DataFrame({"group": np.array(list("abcd"))[group], "w": random.gamma(2, 50, n)})
    frame["y"] = np.where(random.random(n) < 0.1 + 0.25 * group, "yes", "no")
    frame["wage"] = np.where(random.random(n) < 0.1, np.nan, random.normal(20 + 3 * (group == 3), 4, n))
    frame["region"] = random.choice(np.array(["north", "south", "west", None]), n)
    frame["f"] = random.integers(1, 4, n)
    return frame


FRAME = survey()


def grown(frame=FRAME, **settings):
    return analyze(frame, target="y", predictors=["group"], **settings)


@pytest.mark.parametrize("frequency", [None, "f"])
def test_weighted_profiles_agree_with_pandas(frequency):
    result = grown(weight="w", frequency=frequency, where="region <> 'west' or region is null")
    rows = FRAME[FRAME.region != "west"]
    rows = rows.loc[rows.index.repeat(rows.f if frequency else 1)].reset_index()
    rows["node"] = result.predict(rows).node_id

    found = result.profile(FRAME, ["wage", "region"])

    known = rows.dropna(subset="wage")
    sums = (
        known.assign(total=known.w * known.wage, square=known.w**2)
        .groupby("node")[["w", "total", "square"]]
        .sum()
    )
    wage = found[found.column == "wage"].set_index("node_id")
    assert wage.value.to_dict() == pytest.approx((sums.total / sums.w).to_dict())
    assert wage["index"].tolist() == pytest.approx(
        list(100 * wage.value / np.average(known.wage, weights=known.w))
    )
    assert wage.base.to_dict() == known.groupby("node").size().to_dict()
    assert wage.effective_base.to_dict() == pytest.approx((sums.w**2 / sums.square).to_dict())
    shares = pd.crosstab(rows.node, rows.region, rows.w, aggfunc="sum", normalize="index").stack()
    region = found[found.column == "region"].set_index(["node_id", "category"])
    assert region.value.to_dict() == pytest.approx(shares.to_dict())
    assert wage.mark[rows.node[rows.group == "d"].iloc[0]] == 1
    assert not region.mark.any()


def test_noise_is_seldom_marked_even_with_uneven_weights_rare_categories_and_long_tails():
    frame, n_marked = survey(600), 0
    frame["w"] **= 2
    result = grown(frame, weight="w", min_child=20)
    assert len(result.tree.leaves) > 2
    for seed in range(40):
        random = np.random.default_rng(seed)
        frame["rare"] = random.choice(list("abcdef"), 600, p=[0.6, 0.3, 0.06, 0.02, 0.01, 0.01])
        frame["skewed"], frame["normal"] = random.lognormal(0, 1, 600), random.normal(size=600)
        n_marked += result.profile(frame, ["rare", "skewed", "normal"]).mark.any()
    assert n_marked <= 4


def test_the_tests_of_shares_agree_with_scipy():
    large, small = share_p(*np.array([[0.3, 0.2], [1000, 20], [0.25, 0.01], [4000, 500]]))

    assert large == pytest.approx(stats.chi2_contingency([[300, 700], [1000, 3000]], correction=False).pvalue)
    assert small == pytest.approx(2 * stats.fisher_exact([[4, 16], [5, 495]], "greater").pvalue)
    assert holm(np.array([0.04, np.nan, 0.01, 0.03])) == pytest.approx(
        [0.06, np.nan, 0.03, 0.06], nan_ok=True
    )


def test_a_segment_without_rows_has_no_figures_and_a_small_one_is_flagged():
    few = pd.concat([FRAME[FRAME.group == "a"].head(10), FRAME[FRAME.group == "b"]])

    found = grown().profile(few, "region").drop_duplicates("node_id")

    assert found.small_base.tolist() == [True, False, True, True]
    assert found.value.isna().tolist() == [False, False, True, True]


def test_special_codes_stay_out_of_a_mean_and_derived_columns_can_be_profiled():
    frame = FRAME.assign(age=np.where(FRAME.index % 10, 20 + FRAME.index % 47, 999))
    result = grown(derived={"rich": "wage > 22"}).with_profile(frame, ["age", "rich"])

    age, rich = result.saved_profile.columns

    assert age.measures[0].overall == pytest.approx(frame.age[frame.age < 999].mean())
    assert "999" in result.saved_profile.notes[0]
    assert rich.measures[-1].overall == pytest.approx((frame.wage.dropna() > 22).mean())


def test_a_profile_travels_with_its_result_and_takes_the_users_words():
    words = {"region": {"title": "Home", "labels": {"north": "Up"}}}
    result = grown(columns=words).with_profile(FRAME, ["region", "wage"])

    again = Result.from_dict(json.loads(json.dumps(result.to_dict(), allow_nan=False)))

    assert again.saved_profile == result.saved_profile
    block = heat_map(labelled(again)).blocks[0]
    assert (block.title, block.rows[0].label) == ("Home", "Up")
    assert [row[1].text for row in profile_table(again).rows[-2:]] == ["Mean", "Base"]


@pytest.mark.parametrize(
    ("frame", "names", "said"),
    [
        (FRAME, ["wages"], "Did you mean 'wage'"),
        (FRAME, [], "at least one"),
        (FRAME.drop(columns="w"), ["wage"], "lacks “w”"),
        (FRAME.assign(who=FRAME.index.map("p{}".format)), ["who"], "3,000 categories"),
        (FRAME.assign(none=np.nan), ["none"], "no values"),
    ],
)
def test_bad_input_is_named(frame, names, said):
    with pytest.raises(InputError, match=said):
        grown(weight="w").profile(frame, names)


def test_small_counts_get_fishers_doubled_tail_on_either_side():
    random = np.random.default_rng(0)
    n_own, n_rest = (
        random.integers(2, 90, 300),
        random.integers(2, 200_000, 300) // random.choice([1, 2000], 300) + 2,
    )
    hits, others = random.integers(1, n_own), random.integers(0, n_rest + 1)
    table = (n_own + n_rest, hits + others, n_own)
    tails = np.minimum(stats.hypergeom.cdf(hits, *table), stats.hypergeom.sf(hits - 1, *table))

    found = share_p(hits / n_own, n_own.astype(float), others / n_rest, n_rest.astype(float))

    assert found == pytest.approx(np.minimum(1, 2 * tails), rel=1e-6, abs=0)
