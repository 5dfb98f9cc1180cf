import pytest

from trees.base.variable import Variable
from trees.reports.rule_words import branch
from trees.reports.wording import counted
from trees.tree.routes import Condition


@pytest.mark.parametrize(
    ("threshold", "shown"),
    [
        (0.6244999999999999, "0.6245"),
        (41.5, "41.5"),
        (41.23459999123, "41.2345…"),
        (-0.00123456789123, "-0.00123456…"),
        (1234567.123456789, "1234567.12…"),
    ],
)
def test_a_threshold_is_cut_short_but_never_rounded(threshold, shown):
    predictor = Variable(name="x", level="scale", kind="number", cuts=(1.0, 2.0))

    assert branch(predictor, Condition(0, (), interval=(None, threshold))) == f"≤ {shown}"


def test_part_of_a_row_is_not_shown_as_none():
    assert [counted(n, "row") for n in (0, 0.21, 0.7, 2.4)] == ["0 rows", "0.2 rows", "1 row", "2 rows"]
