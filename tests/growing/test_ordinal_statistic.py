"""An ordinal target's statistic is the row-effects model's, even where SPSS's way of fitting it fails."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from chaidweb import analyze


def root_of(table, **settings):
    groups, classes = np.nonzero(table)
    frame = pd.DataFrame({"x": [f"g{group}" for group in groups], "y": classes, "n": table[groups, classes]})
    settings |= {"min_parent": 2, "min_child": 1, "alpha_split": 0.5, "bonferroni": False, "max_depth": 1}
    columns = {"y": {"level": "ordinal"}}
    return analyze(frame, target="y", predictors=["x"], frequency="n", columns=columns, **settings).tree.root


def ratio_by_scipy(table):
    """Of two groups, the model is a logistic regression of the group on the score."""
    scores = np.arange(table.shape[1])

    def minus_log_likelihood(terms):
        logits = terms[0] + terms[1] * scores
        return -(table[0] @ special.log_expit(logits) + table[1] @ special.log_expit(-logits))

    best = optimize.minimize(minus_log_likelihood, np.zeros(2), method="Nelder-Mead").fun
    return 2 * (stats.entropy(table.sum(axis=1)) * table.sum() - best)


@pytest.mark.parametrize(
    "table",
    [
        pytest.param([[10, 9, 1], [1321, 9089, 10315]], id="stalls at 0.4"),
        pytest.param([[266, 1062, 118], [6, 2, 0]], id="swings to 16,710"),
        pytest.param([[1, 0, 0, 0, 3], [37, 17, 153, 355, 2956]], id="swings to billions"),
    ],
)
def test_a_fit_that_fails_is_made_again(table):
    table = np.array(table)

    assert root_of(table).split.evidence.statistic == pytest.approx(ratio_by_scipy(table), rel=1e-3)


def test_groups_that_hardly_overlap_are_not_merged():
    # SPSS's fit of the first two ends at 0.
    table = np.array(
        [[11, 2, 2, 3, 19, 0, 4583, 0, 140, 0, 8], [0, 0, 5, 214, 1, 3, 5, 0, 1, 4, 1], [1] * 10 + [300]]
    )

    assert [child.summary.n for child in root_of(table).children] == [4768, 234, 310]


def test_groups_with_the_same_mean_score_tie_and_the_first_pair_merges():
    table = np.array([[7, 31, 7], [13, 3, 13], [29, 11, 29], [17, 17, 17], [3, 10, 90]])

    merges = root_of(table).split.merges

    assert [(each.left, each.right, each.log_p) for each in merges] == [(0, 1, 0), (0, 2, 0), (0, 3, 0)]
