from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError
from hypothesis import given, settings
from hypothesis import strategies as st

from trees.forms.numbers import CutsField, PercentsField, read_number, read_numbers

quickly = settings(max_examples=200, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *(("0,01", "0.01"), ("0,050", "0.05"), (",5", "0.5"), ("1.125", "1.125"), ("5e-3", "0.005")),
        *(("20,000", "20000"), ("20 500", "20500"), ("20’500", "20500"), ("1.234.567", "1234567")),
        *(("1,234.5", "1234.5"), ("1.234,5", "1234.5"), ("−3", "-3"), (" ５ ", "5")),
    ],
)
def test_a_number_with_one_reading_is_taken(text, number):
    assert read_number(text) == Decimal(number)


@pytest.mark.parametrize(
    "text", ["5-10", "4e", "1_000", "nan", "inf", "1e999", "1.2.3", "1,23,4", "2²", ".", "5 6"]
)
def test_what_is_no_number_is_refused(text):
    with pytest.raises(ValidationError, match="is not a number"):
        read_number(text)


@pytest.mark.parametrize(
    ("text", "ways"), [("1,500", "1500 or 1.5"), ("20.500", "20.5 or 20500"), ("20.000", "20 or 20000")]
)
def test_a_number_with_two_readings_is_asked_about(text, ways):
    with pytest.raises(ValidationError, match=f"Write {ways}"):
        read_number(text)


def test_a_whole_number_has_no_decimals_to_doubt():
    assert [read_number(text, whole=True) for text in ("1,500", "1.500", "1e3")] == [1500, 1500, 1000]
    with pytest.raises(ValidationError, match="not a whole number"):
        read_number("2,5", whole=True)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("20, 500", [20, 500]),
        ("18,35,65", [18, 35, 65]),
        ("18 35 65,", [18, 35, 65]),
        ("0.5,1.5", [0.5, 1.5]),
        ("1,5; 2,5", [1.5, 2.5]),
        ("1,000, 20,000", [1000, 20000]),
        ("20 000", [20000]),
    ],
)
def test_a_list_with_one_reading_is_taken(text, numbers):
    assert read_numbers(text) == numbers


@pytest.mark.parametrize(
    ("text", "ways"),
    [
        ("20,500", "20500 or 20.5 for one number, or “20, 500” for 2"),
        ("100,200,500", "100200500 for one number, or “100, 200, 500” for 3"),
        ("1,5, 3", "1.5 for one number, or “1, 5” for 2"),
        ("20 500", "20500 for one number, or “20, 500” for 2"),
    ],
)
def test_a_list_with_two_readings_is_asked_about(text, ways):
    with pytest.raises(ValidationError, match=ways):
        read_numbers(text)


@quickly
@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False) | st.integers(0, 10**6).map(lambda n: n / 1000))
)
def test_the_cut_points_that_a_page_shows_read_back_the_same(cuts):
    field = CutsField("number", required=False)

    assert field.clean(field.prepare_value(cuts)) == cuts


@quickly
@given(st.lists(st.integers(1, 10**6).map(lambda n: n / 10**6), min_size=1))
def test_the_percentages_that_a_page_shows_read_back_the_same(shares):
    assert PercentsField().clean(PercentsField().prepare_value(shares)) == shares
