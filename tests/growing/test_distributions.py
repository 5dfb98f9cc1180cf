import math

import numba
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, special, stats

from trees.growing.kernels.distributions import log_chi2_tail, log_f_tail, log_groupings

quick = settings(max_examples=300, deadline=None, derandomize=True)


# Kernels have no Python entry of their own.
@numba.njit
def chi2_tail(statistic, df):
    return log_chi2_tail(statistic, df)


@numba.njit
def f_tail(statistic, df, df_within):
    return log_f_tail(statistic, df, df_within)


@numba.njit
def groupings(n_categories, n_groups, ordered, floating):
    return log_groupings(n_categories, n_groups, ordered, floating)


@quick
@given(st.floats(1e-250, 0.999999), st.integers(1, 40) | st.integers(1, 20_000))
def test_chi_square_tail_is_scipys(p, df):
    assert chi2_tail(stats.chi2.isf(p, df), float(df)) == pytest.approx(math.log(p), rel=1e-7, abs=1e-9)


@quick
@given(st.floats(1e-3, 8), st.integers(1, 60), st.floats(1, 1e7))
def test_f_tail_is_scipys(statistic, df, df_within):
    expected = stats.f.logsf(statistic, df, df_within)

    assert f_tail(statistic, float(df), df_within) == pytest.approx(expected, rel=1e-6, abs=1e-7)


@pytest.mark.parametrize("statistic", [2e3, 1e5, 1e9])
def test_tails_stay_exact_where_a_float_underflows(statistic):
    assert chi2_tail(statistic, 2.0) == pytest.approx(-statistic / 2, rel=1e-12)
    assert chi2_tail(statistic, 1.0) == pytest.approx(math.log(2) + special.log_ndtr(-(statistic**0.5)))
    assert f_tail(statistic, 2.0, 1e6) == pytest.approx(-5e5 * math.log1p(2 * statistic / 1e6), rel=1e-9)


def test_a_far_tail_with_many_degrees_of_freedom_is_the_integral_of_the_density():
    at = stats.chi2.logpdf(9000, 45)
    ratio, _ = integrate.quad(lambda x: math.exp(stats.chi2.logpdf(x, 45) - at), 9000, 9200)

    assert chi2_tail(9000.0, 45.0) == pytest.approx(at + math.log(ratio), rel=1e-10)


@pytest.mark.parametrize(("n", "r"), [(2, 2), (5, 2), (5, 5), (24, 7), (1000, 40)])
def test_bonferroni_multipliers_are_the_exact_counts(n, r):
    floating = math.comb(n - 2, r - 2) + r * math.comb(n - 2, r - 1)

    assert groupings(n, r, False, False) == pytest.approx(math.log(special.stirling2(n, r, exact=True)))
    assert groupings(n, r, True, False) == pytest.approx(math.log(math.comb(n - 1, r - 1)), abs=1e-9)
    assert groupings(n, r, True, True) == pytest.approx(math.log(floating), abs=1e-9)
