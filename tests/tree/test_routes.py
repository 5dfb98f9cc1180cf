from trees.base.variable import MISSING, Variable
from trees.tree.routes import conditions


def test_an_unseen_category_and_missing_go_to_the_first_largest_child():
    region = Variable("region", "nominal", labels=("a", "b", "c", "d"))

    branches = conditions(0, region, [(0,), (1,), (3,)], [10, 30, 30])

    assert [branch.unseen for branch in branches] == [(), (2, MISSING), ()]


def test_the_boundary_over_empty_bins_is_the_top_of_the_last_occupied_one():
    age = Variable("age", "scale", cuts=(10, 20, 30, 40, 50))

    branches = conditions(0, age, [(1,), (3, 4), (MISSING,)], [90, 10, 10])

    assert [branch.interval for branch in branches] == [(None, 20), (20, None), None]
    assert [branch.unseen for branch in branches] == [(0,), (2, 5), ()]
