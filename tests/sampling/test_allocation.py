import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from sampling.allocation import fitting_depths, one_each_then_proportional, random_positions, rounded_share
from sampling.cube import Cube, Layout
from tests.tables import seeds


def summed(totals, groups, n_groups):
    return np.column_stack([np.bincount(groups, column, n_groups) for column in totals.T])


def test_the_papers_share_rounds_half_up():
    assert rounded_share(0.1, np.array([4, 5, 14, 15, 25, 600])).tolist() == [0, 1, 1, 2, 3, 60]
    assert rounded_share(0.29, 50) == 15


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=40), st.floats(0, 1), seeds)
def test_the_balanced_allocation_is_exact_in_total_and_within_one_of_each_share(sizes, share, seed):
    sizes = np.array(sizes)
    n_spare = int(share * (sizes - 1).sum())

    wanted = one_each_then_proportional(sizes, len(sizes) + n_spare, np.random.default_rng(seed))

    assert wanted.sum() == len(sizes) + n_spare
    assert np.all((wanted >= 1) & (wanted <= sizes))
    assert np.all(np.abs(wanted - 1 - (sizes - 1) * n_spare / max(1, (sizes - 1).sum())) <= 1)


def test_a_cube_sums_its_last_columns_away_until_it_fits():
    layout = Layout((2, 3, 4), ((2, 0), (1, 0)))
    cube = Cube(layout, np.array([0, 1, 6, 8, 9, 13]), np.array([1, 2, 3, 4, 5, 6]), np.ones((6, 1)))

    coarse = cube.rolled_up(fitting_depths(cube, max_cells=5, fewest=1), summed)

    slots = [dict(layout.slots(i, keys))[0].tolist() for i, keys in enumerate(layout.by_branch(cube.keys))]
    assert slots == [[0, 1, 0], [0, 1, 1]]
    assert coarse.layout.branches == ((2, 0), (1,))
    assert coarse.sizes.tolist() == [1, 2, 3, 9, 6]


def test_random_positions_are_distinct_and_equally_likely():
    random = np.random.default_rng(0)

    samples = np.array([random_positions(200, 10, random) for _ in range(4000)])

    assert (np.diff(samples) > 0).all()
    assert stats.chisquare(np.bincount(samples.ravel(), minlength=200)).pvalue > 0.01
