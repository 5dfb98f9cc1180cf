import pandas as pd
import pytest
from scipy.stats import chi2_contingency

from trees.sources.examples import customers, survey


@pytest.mark.parametrize("seed", [0, 1])
def test_the_survey_has_the_papers_chi_squares_at_its_own_size(seed):
    frame = survey(1383, seed)

    statistics = [
        chi2_contingency(pd.crosstab(frame[question], frame["family_life"]), correction=False).statistic
        for question in ("upbringing", "father_education", "living_costs", "sex")
    ]

    assert statistics == pytest.approx([189.401, 16.045, 9.633, 5.249], abs=1e-3)


@pytest.mark.parametrize("make", [survey, customers])
def test_an_example_depends_on_its_seed_alone(make):
    assert len(make(2000, 3)) == 2000
    assert make(2000, 3).equals(make(2000, 3))
    assert not make(2000, 3).equals(make(2000, 4))


def test_customers_have_ordered_and_missing_values_and_leave_monthly_contracts():
    frame = customers(20_000)

    churn = (frame["churned"] == "Yes").groupby(frame["contract"], observed=True).mean()

    assert frame["satisfaction"].cat.ordered
    assert set(frame.columns[frame.isna().any()]) == {"income", "satisfaction"}
    assert churn["Monthly"] > churn["One year"] > churn["Two years"]
