import sqlite3

import numpy as np
import pandas as pd
import pytest

from chaidweb import InputError, Result, analyze
from trees.analysis.labelling import labelled
from trees.reports.profits import cutoff_summary, profit_table

RANDOM, N = np.random.default_rng(1), 4000
LOANS = pd.DataFrame(
    {"grade": RANDOM.integers(0, 5, N), "w": RANDOM.gamma(4, 9, N), "year": np.arange(N) % 4}
)
LOANS["bad"] = (RANDOM.random(N) < 0.02 + 0.025 * LOANS.grade**2).astype(int)
PROFITS = {0: 100, 1: -500}


def grown(**settings):
    return analyze(LOANS, target="bad", predictors=["grade"], **settings)


def test_weighted_profits_agree_with_pandas_in_training_and_test():
    result = grown(weight="w", profits=PROFITS, holdout_where="year = 3")
    found = result.segments().set_index("node_id")
    rows = LOANS.join(result.predict(LOANS))

    assert found.mean_profit.is_monotonic_decreasing
    for prefix, part in (("", rows[rows.year < 3]), ("test_", rows[rows.year == 3])):
        w = part.w / LOANS.w.mean()
        totals = pd.DataFrame({"n": w, "bad": w * part.bad, "profit": w * part.bad.map(PROFITS)})
        sums = totals.groupby(part.node_id).sum().loc[found.index]
        so_far = sums.cumsum()
        expected = {
            "n": sums.n,
            "profit": sums.profit,
            "mean_profit": sums.profit / sums.n,
            "cumulative_profit": so_far.profit,
            "cumulative_share": so_far.n / w.sum(),
            "cumulative_rate": so_far.bad / so_far.n,
        }
        for name, values in expected.items():
            assert found[prefix + name].tolist() == pytest.approx(values.tolist()), prefix + name
    selected = found[found.decision == "select"]
    assert 0 < len(selected) < len(found)
    assert selected.profit.sum() == pytest.approx(found.cumulative_profit.max())


def test_a_cut_off_takes_the_whole_segments_that_fit_and_reaches_scores_and_sql():
    plain = grown(weight="w")
    shares = plain.with_profits(PROFITS).segments().cumulative_share.tolist()
    for cutoff, n_taken in [(0, 0), (shares[1], 2), (shares[1] - 1e-6, 1), (1, len(shares))]:
        result = Result.from_dict(plain.with_profits(PROFITS, cutoff).to_dict())
        taken = result.segments().node_id[:n_taken]
        scores = result.predict(LOANS)
        assert scores.decision.tolist() == np.where(scores.node_id.isin(taken), "select", "reject").tolist()
        database = sqlite3.connect(":memory:")
        LOANS.to_sql("data", database)
        by_sql = pd.read_sql(result.export("sql", dialect="sqlite").decode(), database)
        database.close()
        assert by_sql.decision.tolist() == scores.decision.tolist()
    assert "decision" not in result.with_profits(None).predict(LOANS)


def test_folds_earn_what_all_rows_earn_when_all_are_selected():
    result = grown(profits=PROFITS, folds=3, columns={"bad": {"labels": {"1": "Defaulted"}}})

    assert result.segments().test_cumulative_profit.iloc[-1] == pytest.approx(LOANS.bad.map(PROFITS).sum())
    assert [len(group.columns) for group in profit_table(labelled(result)).groups] == [3, 6, 3]
    assert "rate of “Defaulted”" in cutoff_summary(labelled(result))


@pytest.mark.parametrize("settings", [{"rate": 0.5, "full": "skip"}, {"method": "cart"}, {"method": "c45"}])
def test_every_kind_of_tree_decides(settings):
    scores = grown(profits=PROFITS, **settings).predict(LOANS)

    pays = 100 * scores.probability_0 > 500 * scores.probability_1
    assert scores.decision.tolist() == np.where(pays, "select", "reject").tolist()


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"profits": {"maybe": 1}}, "profit is given for 'maybe'"),
        ({"profits": {"1": 1, "1.0": 2}}, "Two profits"),
        ({"profits": {1: "much"}}, "profits.1"),
        ({"profits": None, "cutoff": 0.5}, "needs profits"),
        ({"profits": PROFITS, "cutoff": 50}, "at most 1"),
    ],
)
def test_bad_profits_are_named_before_and_after_growing(settings, said):
    with pytest.raises(InputError, match=said):
        grown(**settings)
    with pytest.raises(InputError, match=said):
        grown().with_profits(**settings)


def test_a_scale_target_has_no_profits():
    with pytest.raises(InputError, match="is a scale"):
        analyze(LOANS, target="w").with_profits(PROFITS)
