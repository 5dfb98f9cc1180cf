"""Each expected value is worked out by hand."""

import math
from datetime import date

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trees.base.errors import InputError
from trees.base.settings import Preparation
from trees.expressions.errors import ExpressionError
from trees.expressions.facts import Base
from trees.expressions.quoting import for_reading, quote_name, quote_value
from trees.sources.frames import read_frame
from trees.sources.prepared.bench import Bench
from trees.sources.prepared.inputs import formulas_on
from trees.sources.values.decoding import decoded

FRAME = pd.DataFrame(
    {
        "a": [7, -7, 2.5, None],
        "b": [2, 2, 0, 1],
        "region": ["North", "south", None, "Île d'Yeu"],
        "gene": ["Aa", "AA", "aa", None],
        "member": pd.array([True, False, None, True], "boolean"),
        "default": [1, 0, 0, 1],
        "Sepal.Length": [1, 2, 3, 4],
        "net income": [10, -9, 30, 40],
        "age": ["30", "unknown", "41", "52"],
        "born": pd.to_datetime(["2000-02-29 00:00", "1969-12-31 18:30", None, "2020-06-15 00:00"]),
        "seen": pd.to_datetime(["2021-02-28", "1970-01-02", "2021-01-01", "2021-06-15"]),
    }
)
TABLE = read_frame(FRAME)
T, F, N = "True", "False", None
VALUES = {
    "a / b": [3.5, -3.5, N, N],
    "7 / 2": [3.5] * 4,
    "a % b": [1, -1, N, N],
    "-a + b * 2": [-3, 11, -2.5, N],
    "a > 0": [T, F, T, N],
    "NOT a > 0": [F, T, F, N],
    "a > 0 AND b = 2": [T, F, F, F],
    "a > 0 or b == 1": [T, F, T, T],
    "a ≥ 2.5 AND b ≠ 0": [T, F, F, N],
    "(a > 0) IS NOT TRUE": [F, T, F, T],
    "a NOT IN (7, -7)": [F, F, T, N],
    "a IN (b + 5, '2.5')": [T, F, T, N],
    "a NOT BETWEEN 2.5 AND 7": [F, T, F, N],
    "a IS NOT NULL": [T, T, T, F],
    "(a > 0) + (b > 0)": [2, 1, 1, N],
    "region = ' SOUTH'": [F, T, N, F],
    "region != 'île D''YEU'": [T, T, N, F],
    "region NOT LIKE '%TH'": [F, F, N, T],
    "region LIKE '_o%t%'": [T, T, N, F],
    "region <> ''": [T, T, F, T],
    "gene = 'Aa'": [T, F, F, N],
    "LOWER(gene) = 'aa'": [T, T, T, N],
    "COALESCE(region, 'none')": ["North", "south", "none", "Île d'Yeu"],
    "UPPER(LEFT(region, 2)) || '-' || b": ["NO-2", "SO-2", N, "ÎL-1"],
    "LENGTH(SUBSTR(region, 3))": [3, 3, N, 7],
    "CASE WHEN a > 5 THEN 'high' WHEN a > 0 THEN 'low' END": ["high", N, "low", N],
    "CASE b WHEN 2 THEN 'two' ELSE b END": ["two", "two", "0", "1"],
    "IF(member, a, 0)": [7, 0, 0, N],
    "member = TRUE AND default": [T, F, F, T],
    "member = 'false' OR default = 1": [T, T, N, T],
    "COALESCE(member, FALSE)": [T, F, F, T],
    'Sepal.Length + "net income" + [B] + `b`': [15, -3, 33, 46],
    "NULLIF(b, 2)": [N, N, 0, 1],
    "ROUND(a / 2)": [4, -4, 1, N],
    "ROUND(a / 3, 1)": [2.3, -2.3, 0.8, N],
    "CEIL(a / 2) + FLOOR(a / 2) + ABS(a)": [14, 0, 5.5, N],
    "CAST(a / 2 AS INT) + b::float": [5, -1, 1, N],
    "GREATEST(a, b, 1.5)": [7, 2, 2.5, 1.5],
    "LOG10(b * 500) + SQRT(a + 2)": [6, N, N, N],
    "LN(b)": [round(math.log(2), 12)] * 2 + [N, 0],
    "POWER(a, b)": [49, 49, 1, N],
    "EXP(1000 * b)": [N, N, 1, N],
    "seen - born": [7670, pytest.approx(1 + 5.5 / 24), N, 365],
    "DATEDIFF(seen, born)": [7670, 2, N, 365],
    "DATEDIFF(month, born, seen)": [252, 1, N, 12],
    "TIMESTAMPDIFF(YEAR, born, seen)": [20, 0, N, 1],
    "YEAR(born) * 100 + EXTRACT(MONTH FROM born)": [200002, 196912, N, 202006],
    "QUARTER(born) * 100 + DAY(born)": [129, 431, N, 215],
    "HOUR(born) * 10 + ISODOW(born)": [2, 183, N, 1],
    "seen >= '2021-01-01' AND seen < DATE '2021-06-15'": [T, F, T, F],
    "seen - INTERVAL 1 DAY = CAST(born AS DATE) + 1": [F, T, N, F],
    "DATE_TRUNC('month', born)": [date(2000, 2, 1), date(1969, 12, 1), N, date(2020, 6, 1)],
}


def values(text, **more):
    return decoded(Bench(TABLE, Preparation(derived=(("new", text),), **more)).column("new")).to_pylist()


def count_rows(table, preparation):
    """The rows where `where` is true, and those of them that `holdout_where` picks."""
    bench = Bench(table, preparation)
    where, holdout = bench.formulas.where, bench.formulas.holdout
    return len(bench.rows_where(where)), len(bench.rows_where(where, holdout)) if holdout else 0


@pytest.mark.parametrize("text", VALUES)
def test_values(text):
    assert values(text) == VALUES[text]


def test_codes_that_are_marked_missing_are_null():
    missing = (("net income", ("-9",)), ("AGE", ("unknown",)))

    assert values('"net income" / 10', missing=missing) == [1, N, 3, 4]
    assert values("age + 1", missing=missing) == [31, N, 42, 53]


def test_a_condition_keeps_only_the_rows_where_it_is_true():
    derived = (("twice", "half * 4"), ("half", "a / 2"))

    assert count_rows(TABLE, Preparation("twice > 0", derived, "b = 0")) == (2, 1)


@pytest.mark.parametrize(
    ("text", "part", "reason"),
    [
        ("a > 1 AND regoin = 'x'", "regoin", "Did you mean region"),
        ('region = "West"', '"West"', "single quotes"),
        ("region = 'West", "'West", "never closed"),
        ("region = ‘West’", "‘", "straight quote"),
        ("(a > 1", "(", "never closed"),
        ("a > 1)", ")", "never opened"),
        ("a > 1 AND", "AND", "missing"),
        ("net income > 3", "income", "double quotes"),
        ("b > 0 AND a = NULL", "a", "IS NULL"),
        ("a = 7 OR 8", "8", "a condition is needed"),
        ("1 < a < 5", "1 < a < 5", "two things at a time"),
        ("a + 1", "a + 1", "a condition is needed"),
        ("b > 0 AND region > 'A'", "region > 'A'", "no order"),
        ("age > 30", "age > 30", "mark them missing"),
        ("a > 'many'", "a > 'many'", "not a number"),
        ("seen > '31/01/2020'", "seen > '31/01/2020'", "2024-01-31"),
        ("seen > 2020-01-31", "seen > 2020-01-31", "a date is needed"),
        ("YEAR(a) = 1", "a", "a date is needed"),
        ("seen < CURRENT_DATE", "CURRENT_DATE", "another tree each day"),
        ("sleep(9) = 1", "sleep(9", "no function SLEEP"),
        ("a IN (SELECT 1)", "SELECT", "no SELECT"),
        ("a > 1; DROP TABLE t", ";", "semicolon"),
        ("a > 1 & b > 1", "&", "Write AND"),
        ("a > 1e999", "1e999", "not a number"),
        ("(" * 30 + "a" + ")" * 30, "(", "deep"),
    ],
)
def test_a_mistake_is_pointed_at(text, part, reason):
    with pytest.raises(ExpressionError, match=reason) as raised:
        formulas_on(Preparation(text), TABLE.fields)

    assert (raised.value.field, text[raised.value.start : raised.value.end]) == ("where", part)


@pytest.mark.parametrize(
    ("derived", "reason"),
    [
        ({"x": "y + 1", "y": "x + 1"}, "by way of itself"),
        ({"REGION": "1"}, "already a column 'region'"),
        ({"x": " + ".join("a" * 3000)}, "too large"),
        ({"x": "- " * 3000 + "a"}, "derived.x"),
        ({"x0": "a"} | {f"x{i + 1}": f"x{i} * x{i}" for i in range(40)}, "too large"),
    ],
)
def test_derived_columns_that_cannot_be(derived, reason):
    with pytest.raises(InputError, match=reason) as raised:
        formulas_on(Preparation(derived=tuple(derived.items())), TABLE.fields)

    assert raised.value.field == "derived"


WORDS = sorted({word for text in VALUES for word in text.replace("(", "( ").replace(")", " )").split()})


@settings(max_examples=400, deadline=None, derandomize=True)
@given(
    st.sampled_from(sorted(VALUES)),
    st.lists(st.tuples(st.integers(0, 12), st.sampled_from([*WORDS, "NULL", ""]))),
)
def test_a_mangled_expression_has_values_or_is_refused_in_words(text, changes):
    words = text.replace("(", "( ").replace(")", " )").split()
    for at, word in changes[:2]:
        words[at % len(words)] = word
    try:
        found = values(" ".join(words))
    except ExpressionError:
        return
    assert len(found) == 4


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.text("aZ9_ .'\"`[]\\%-≥“한;", min_size=1).map(str.strip).filter(bool)
    | st.sampled_from(["end", "order"])
)
def test_any_name_and_value_can_be_quoted(text):
    table = read_frame(pd.DataFrame({text: [text, "other"]}))
    condition = f"{quote_name(text)} <> {quote_value(text)}"

    assert count_rows(table, Preparation(condition)) == (1, 0)


def test_a_long_condition_is_cut_in_a_base():
    assert str(Base("x = 1 OR " * 50 + "x = 2", 5, 1000)) == "x = 1 OR " * 11 + "…: 5 of 1,000 rows"


def test_a_condition_is_shown_with_signs_but_its_text_is_left():
    assert for_reading("hours >= 30\n AND note <> '>='") == "hours ≥ 30 AND note ≠ '>='"


@pytest.mark.parametrize("sign", ["<", "<=", "==", "!=", ">=", ">"])
@pytest.mark.parametrize("value", [0.1, 0.7])
def test_a_single_precision_column_compares_as_it_prints(sign, value):
    tenths = pd.DataFrame({"x": [i / 10 for i in range(30)]})
    condition = f"x {sign} {value}"

    found, _ = count_rows(read_frame(tenths.astype("float32")), Preparation(condition))

    assert found == len(tenths.query(condition))
