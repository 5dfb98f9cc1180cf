from trees.base.variable import MISSING, Variable
from trees.tree.routes import UNPLACED, Route, Rule, conditions, follow, largest, rule_for


def branches_of(predictor, groups, sizes):
    return conditions(Route((rule_for(0, predictor, groups),), largest(sizes)), groups, predictor)


def test_an_unseen_category_and_missing_go_to_the_first_largest_child():
    region = Variable("region", "nominal", labels=("a", "b", "c", "d"))

    branches = branches_of(region, [(0,), (1,), (3,)], [10, 30, 30])

    assert [branch.unseen for branch in branches] == [(), (2, MISSING), ()]


def test_the_boundary_over_empty_bins_is_the_top_of_the_last_occupied_one():
    age = Variable("age", "scale", cuts=(10, 20, 30, 40, 50))

    branches = branches_of(age, [(1,), (3, 4), (MISSING,)], [90, 10, 10])

    assert [branch.interval for branch in branches] == [(None, 20), (20, None), None]
    assert [branch.unseen for branch in branches] == [(0,), (2, 5), ()]


def test_a_rule_holds_under_finer_cut_points():
    rule = Rule(0, (0, 1, UNPLACED), cuts=(20,))

    assert rule.by_slot(Variable("age", "scale", cuts=(10, 20, 30))) == [0, 0, 1, 1, UNPLACED]


def test_a_row_follows_the_first_rule_that_places_it_and_else_the_default():
    sex = Variable("sex", "nominal", labels=("f", "m"))
    route = Route((Rule(0, (0, 1, UNPLACED)), Rule(1, (0, UNPLACED, UNPLACED))), default=1)
    paths = [(branch,) for branch in conditions(route, ((0,), (1,)), sex)]

    def by_rule(rule, onward):
        return lambda row: onward[rule.children[row[rule.predictor]]](row)

    end_of = follow(paths, [lambda _: "left", lambda _: "right"], None, by_rule)

    rows = [(0, 1), (1, 0), (MISSING, 0), (MISSING, 1), (MISSING, MISSING)]
    assert list(map(end_of, rows)) == ["left", "right", "left", "right", "right"]
