import numpy as np
import pytest

from sampling.budget import Branch, Budget, Pilot
from sampling.frame import SamplingCosts

RANDOM = np.random.default_rng(0)
# Four predictors of three categories, and a target of two, all independent. Every combination occurs.
PILOT = Pilot([*RANDOM.integers(0, 3, (4, 5000)), RANDOM.integers(0, 2, 5000)], (4, 4, 4, 4, 3), None, 0.1)
EVERY_ROW = np.arange(5000)


@pytest.mark.parametrize(
    ("budget", "columns"),
    [
        (Budget(17, 9, 10**6), (2,)),
        (Budget(18, 9, 10**6), (2, 0)),  # 2 x 3 x 3 cells
        (Budget(1000, 3, 10**6), (2, 0, 3)),
        (Budget(1000, 9, 48), (2, 0)),  # 3 x 4 x 4 keys
    ],
)
def test_a_branch_takes_its_most_valuable_predictors_until_a_limit_is_reached(budget, columns):
    branch = Branch(EVERY_ROW, (), np.array([2, 0.1, 3, 1]))

    assert budget.spent_on(PILOT, [branch]).branches == ((4, *columns),)


def test_branches_keep_their_own_predictor_and_the_cells_go_where_they_are_worth_most():
    halves = [np.flatnonzero((PILOT.codes[1] == 0) == side) for side in (True, False)]
    worths = np.array([[0, 0, 0, 5], [0.1, 0, 0, 0]])
    branches = [Branch(rows, (1,), worth) for rows, worth in zip(halves, worths, strict=True)]

    assert Budget(10, 9, 10**6).spent_on(PILOT, branches).branches == ((4, 1, 3), (4, 1))


def test_a_small_cube_is_taken_whole():
    budget = Budget.for_sample(100, 1000, SamplingCosts(True))

    # 1.9 cells a sampled row make 190.
    assert budget.whole((5, 12, 3)).branches == ((2, 0, 1),)
    assert budget.whole((5, 13, 3)) is None
