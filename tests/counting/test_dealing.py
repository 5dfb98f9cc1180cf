import numpy as np
import pytest
from scipy import stats

from trees.counting.dealing import Deal


@pytest.mark.parametrize("frequency", [1, 3, 4, 700])
def test_each_case_goes_to_a_hand_by_itself(frequency):
    shares, frequencies = [0.5, 0.3, 0.2], np.tile([frequency, 0.0], 400_000)

    deal = Deal(frequencies, shares, np.random.default_rng(0))

    hands = np.array([deal.hand(i) for i in range(3)])
    assert (hands.sum(axis=0) == frequencies).all()
    for counts, share in zip(hands[:, ::2], shares, strict=True):
        assert (counts.mean(), counts.var()) == pytest.approx(stats.binom.stats(frequency, share), rel=0.015)
