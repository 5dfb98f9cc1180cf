import math
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trees.base.variable import MISSING, Variable
from trees.growing.chaid.candidates import Grouping
from trees.growing.methods import METHODS
from trees.growing.settings import Settings
from trees.reports import rule_words, wording
from trees.tree.nodes import Node
from trees.tree.routes import Condition
from trees.tree.summary import Summary

GRADE = Variable("grade", "ordinal", labels=tuple("ABCDEFG"))
CITY = Variable("city", "nominal", labels=("Seoul", "Busan", "Daegu", "Ulsan", "Paris, Texas", "missing"))
AGE = Variable("age", "scale", "number", cuts=(30, 45.5))
JOINED = Variable("joined", "scale", "date", cuts=(365, 730))


@pytest.mark.parametrize(
    ("predictor", "condition", "expected"),
    [
        (GRADE, Condition(0, (0, 1)), "A, B"),
        (GRADE, Condition(0, (1, 2, 3, MISSING)), "B to D or (missing)"),
        (GRADE, Condition(0, (0, 2, 3), unseen=(1, 4)), "A to E"),
        (GRADE, Condition(0, (0, 2, 3, 4)), "A, C to E"),
        (CITY, Condition(0, (0, 1, 2)), "Seoul, Busan, Daegu"),
        (CITY, Condition(0, (0, 4)), "Seoul, “Paris, Texas”"),
        (CITY, Condition(0, (5, MISSING)), "missing or (missing)"),
        (AGE, Condition(0, (0,), interval=(None, 30)), "≤ 30"),
        (AGE, Condition(0, (1,), interval=(30, 45.5)), "> 30 and ≤ 45.5"),
        (AGE, Condition(0, (2, MISSING), interval=(45.5, None)), "> 45.5 or (missing)"),
        (AGE, Condition(0, (0, 1, 2), interval=(None, None)), "any value"),
        (AGE, Condition(0, (MISSING,)), "(missing)"),
        (JOINED, Condition(0, (1,), interval=(365, 730)), "after 1971-01-01 and up to 1972-01-01"),
    ],
)
def test_a_branch_reads_as_its_condition(predictor, condition, expected):
    assert rule_words.branch(predictor, condition) == expected


@pytest.mark.parametrize(
    ("cuts", "brief"),
    [
        ((30.540932142398464, 38.42834578863596), "> 30.541 and ≤ 38.428"),
        ((1000.12345678, 1000.12567891), "> 1000.123457 and ≤ 1000.125679"),
        ((1.000000001, 1.000000002), "> 1.000000001 and ≤ 1.000000002"),
        ((7.8542, 1234567.25), "> 7.8542 and ≤ 1234567.25"),
    ],
)
def test_long_cut_points_are_rounded_for_reading_and_stay_apart(cuts, brief):
    age, between = Variable("age", "scale", "number", cuts=cuts), Condition(0, (1,), interval=cuts)
    assert rule_words.branch(age, between) == rule_words.branch(age, between, width=40) == brief
    assert rule_words.branch(age, between, exact=True) == f"> {cuts[0]} and ≤ {cuts[1]}"


def test_a_shortened_list_counts_the_rest_and_keeps_missing():
    condition = Condition(0, (0, 1, 2, 3, MISSING))
    assert rule_words.branch(CITY, condition, width=12) == "Seoul, Busan and 2 more or (missing)"


@pytest.mark.parametrize(
    ("log_p", "expected"),
    [
        (0, "p = 1.000"),
        (math.log(0.0123), "p = 0.012"),
        (math.log(0.00042), "p = 4.2×10⁻⁴"),
        (math.log(9.99e-7), "p = 1.0×10⁻⁶"),
        (math.log(3.1) - 840 * math.log(10), "p = 3.1×10⁻⁸⁴⁰"),
        (-math.inf, "p = 0"),
    ],
)
def test_p_values_read_well_however_small(log_p, expected):
    assert wording.p_value(log_p) == expected


@settings(derandomize=True)
@given(st.floats(-1e6, -7))
def test_a_tiny_p_value_is_right_to_two_digits(log_p):
    mantissa, exponent = wording.p_value(log_p).removeprefix("p = ").split("×10")
    shown = Decimal(f"{mantissa}e{exponent.translate(str.maketrans('⁻⁰¹²³⁴⁵⁶⁷⁸⁹', '-0123456789'))}")
    assert 0.95 <= shown / Decimal(log_p).exp() <= 1.05


def test_rounding_never_turns_some_into_none_or_all():
    shares = (0, 1e-5, 0.2408, 0.99999, 1)
    assert [wording.percent(share) for share in shares] == ["0%", "<0.1%", "24.1%", ">99.9%", "100%"]


def test_numbers_keep_four_digits_of_their_unit():
    assert [wording.number(x) for x in (0, 189.401, 6699.08, 120_000, 0.012345678)] == [
        "0", "189.4", "6,699", "120,000", "0.01235",
    ]  # fmt: skip
    assert wording.number(1_000_000.1234, unit=2.5) == "1,000,000.123"


def test_durations_take_the_unit_that_suits_them():
    seconds = (0.00234, 0.25, 0.9999, 42.42, 185)
    assert list(map(wording.duration, seconds)) == ["2.3 ms", "250 ms", "1.00 s", "42.4 s", "3 min 5 s"]


def test_an_f_test_has_two_degrees_of_freedom():
    split = Grouping(0, 1, math.inf, 2, 1997, -math.inf, 1, 3, True, None)
    assert METHODS["chaid"].evidence(split, Variable("y", "scale"), Settings(target="y")) == (
        "F = ∞",
        "df = 2, 1997",
        "p = 0",
        "η² = 1.000",
    )


def test_each_stop_has_a_reason_of_its_own():
    stops = ("pure", "max_depth", "min_parent", "no_candidate", "not_significant", "small_effect", "pruned")
    leaves = [Node(0, (), Summary(1), stop=stop) for stop in stops]
    reasons = {wording.stop_reason(leaf, Settings(target="y", min_parent=250)) for leaf in leaves}
    assert len(reasons) == len(leaves)
    assert "it has fewer than 250 rows" in reasons
