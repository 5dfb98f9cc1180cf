import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.plain_chaid import bins
from trees.counting.binning import sorted_cut_points


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.dictionaries(st.integers(-20, 20), st.integers(1, 30), min_size=1), st.integers(2, 25))
def test_cut_points_are_the_tops_of_the_rank_bins(counts, n_intervals):
    distinct = np.array(sorted(counts), float)
    repeats = np.array([counts[value] for value in distinct])
    values = distinct.repeat(repeats)
    tops = dict(zip(bins(values.tolist(), n_intervals), values, strict=True))
    expected = tuple(tops.values())[:-1]

    assert sorted_cut_points(values, None, n_intervals) == expected
    assert sorted_cut_points(distinct, repeats.astype(float), n_intervals) == expected


def test_no_values_give_no_cut_points():
    assert sorted_cut_points(np.empty(0), None, 10) == ()
