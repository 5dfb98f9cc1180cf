import numpy as np

from sampling.audit import Distribution, possible_cells


def test_distance_is_the_share_of_rows_that_would_have_to_move():
    shares = Distribution.of_totals(
        np.array([500.0, 300, 200]), np.array([50.0, 30, 20]), np.array([6.0, 4, 0])
    )
    assert (shares.sample_distance, shares.simple_distance) == (0, 0.2)


def test_empty_slots_make_no_possible_cells():
    assert possible_cells([np.array([5.0, 0, 2]), np.array([1.0, 1, 5])]) == 6
