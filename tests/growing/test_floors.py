"""A floor never rules out a pair that its own test, by scipy or the plain version, would rank higher."""

import numba
import numpy as np
import pytest
from scipy import stats

from tests.plain_chaid import row_effects
from trees.growing.chaid.kernels.floors import fill_floors, sketch
from trees.growing.chaid.kernels.significance import ANOVA, LIKELIHOOD_RATIO, PEARSON, ROW_EFFECTS

N_GROUPS = 30


@numba.njit
def floors_against_first(totals, test, scores, by_effect):
    n, width = totals.shape
    sketches, work = np.empty((width, n)), np.empty((3, n))
    for group in range(n):
        sketch(sketches, group, totals, group, test, scores, by_effect)
    fill_floors(sketches, 0, 1, n, test, scores[-1], by_effect, work)
    return work[0, : n - 1], work[1, : n - 1]


def sizes_of(random):
    return (10 ** (4 * random.random(N_GROUPS) ** 2)).astype(int)


def pairs_of_classes(test, by_effect=False):
    """(a pair's table without its empty classes, their scores, floor, df), for uneven sizes and shares."""
    for seed in range(40):
        random = np.random.default_rng(seed)
        n_classes, sizes = random.choice([2, 3, 5, 20]), sizes_of(random)
        shares = random.gamma(1, size=n_classes) * random.lognormal(0, random.random(), (N_GROUPS, n_classes))
        counts = random.multinomial(sizes, shares / shares.sum(axis=1, keepdims=True)).astype(float)
        scores = np.arange(float(n_classes)) ** random.choice([1, 1, 3])
        found = floors_against_first(np.column_stack([sizes, sizes, counts]), test, scores, by_effect)
        for other, (floor, df) in enumerate(zip(*found, strict=True), 1):
            present = counts[[0, other]].any(axis=0)
            if present.sum() > 1:
                yield counts[[0, other]][:, present], scores[present], floor, df


def test_pearsons_floor_is_the_statistic_itself():
    for table, _, floor, df in pairs_of_classes(PEARSON):
        expected = stats.chi2_contingency(table, correction=False)

        assert expected.statistic - 1e-4 <= floor <= expected.statistic
        assert df == expected.dof


def test_the_floor_of_an_effect_is_cramers_v():
    for table, _, floor, _ in pairs_of_classes(ROW_EFFECTS, by_effect=True):
        expected = stats.contingency.association(table.astype(int))

        assert expected - 1e-6 <= floor <= expected


@pytest.mark.parametrize("test", [LIKELIHOOD_RATIO, ROW_EFFECTS])
def test_floors_lie_under_likelihood_ratios(test):
    shares = []
    for table, scores, floor, _ in pairs_of_classes(test):
        if test == ROW_EFFECTS:
            statistic = row_effects(table, scores)
        else:
            statistic = stats.chi2_contingency(table, correction=False, lambda_="log-likelihood").statistic
        shares += [floor / statistic] if floor else []

    assert 0.01 < np.median(shares) <= max(shares) <= 1


@pytest.mark.parametrize("seed", range(20))
def test_the_floor_of_two_means_gives_a_p_above_students(seed):
    random = np.random.default_rng(seed)
    sizes = sizes_of(random) + random.uniform(0.1, 1, N_GROUPS)  # effective sizes need not be whole
    means, spreads = random.normal(size=N_GROUPS) / sizes**0.3, random.chisquare(sizes)

    floors, dfs = floors_against_first(
        np.column_stack([sizes, sizes, means, spreads]), ANOVA, np.zeros(1), False
    )

    sds = np.sqrt(spreads / (sizes - 1))
    expected = stats.ttest_ind_from_stats(means[0], sds[0], sizes[0], means[1:], sds[1:], sizes[1:])
    assert (stats.chi2.sf(floors, dfs) >= expected.pvalue).all()
    assert np.median(floors / expected.statistic**2) > 0.3
