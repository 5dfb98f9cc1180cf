from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from trees.base.errors import InputError
from trees.sources.frames import read_frame
from trees.sources.inspection import head
from trees.sources.values.coding import as_categories


def column_of(values):
    return read_frame(pd.DataFrame({"x": values})).columns["x"]


@pytest.mark.parametrize(
    "make", [pd.DataFrame, pl.DataFrame, pa.table, lambda d: pd.DataFrame(d, dtype="category")]
)
def test_every_library_gives_the_same_codes(make):
    table = read_frame(make({"t": ["b10", None, "b9"], "n": [3, 1, None], "f": [True, None, False]}))

    assert [(c.field.labels, c.data.tolist()) for c in table.columns.values()] == [
        (("b9", "b10"), [1, -1, 0]),
        (("1", "3"), [1, 0, -1]),
        (("False", "True"), [1, -1, 0]),
    ]


def test_categories_and_floats_are_not_copied():
    frame = pd.DataFrame({"c": pd.Categorical(["a", "b"] * 1000), "f": np.linspace(0, 1, 2000)})

    columns = read_frame(frame).columns

    assert np.shares_memory(columns["c"].data, frame["c"].array.codes)
    assert np.shares_memory(columns["f"].data, frame["f"].to_numpy())


def test_ordered_categories_are_ordinal_in_their_order():
    order = ["low", "mid", "high"]
    for frame in (
        pd.DataFrame({"x": pd.Categorical(order[::-1], order, ordered=True)}),
        pl.DataFrame({"x": pl.Series(order[::-1], dtype=pl.Enum(order))}),
    ):
        field = read_frame(frame).fields["x"]
        assert (field.level, field.labels) == ("ordinal", tuple(order))


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        ([1, "a", None, 2.5], "text", ["1", "a", "", "2.5"]),
        ([1, "2", np.nan], "number", ["1", "2", ""]),
        ([1.5, np.inf, np.nan, -0.0], "number", ["1.5", "", "", "0"]),
        (np.array([0.1, 0.2], np.float32), "number", ["0.1", "0.2"]),
        (pd.Categorical(np.array([0.1, 0.2], np.float32)), "number", ["0.1", "0.2"]),
        (pd.array([1, None], "Int8"), "number", ["1", ""]),
        ([Decimal("0.3"), None], "number", ["0.3", ""]),
        ([2**60 + 1, 2**60], "text", [str(2**60 + 1), str(2**60)]),
        ([datetime(2024, 3, 5, 6), None], "date", ["2024-03-05 06:00:00", ""]),
        ([date(1900, 1, 2), None], "date", ["1900-01-02", ""]),
        (pd.cut([1, 9], [0, 5, 10]), "text", ["(0, 5]", "(5, 10]"]),
        (pd.Categorical([None, None], ["a"]), "text", ["", ""]),
        ([[1], [2]], "text", ["[1]", "[2]"]),
        ([None, None], "text", ["", ""]),
    ],
)
def test_each_pandas_type_keeps_its_values(values, kind, expected):
    table = read_frame(pd.DataFrame({"x": values}))

    assert (table.fields["x"].kind, [row[0] for row in head(table, 9)]) == (kind, expected)


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        (["a"] * 2000, "it has only one value"),
        (pd.Categorical(["b"] * 2000, ["a", "b", "c"]), "it has only one value"),
        (["a", None] * 1000, None),
        ([np.nan] * 2000, "it has no values"),
        (range(1, 2001), "it only counts the rows, like an identifier"),
        (range(0, 4000, 2), None),
        ([f"id{i}" for i in range(2000)], "nearly every value is different, like an identifier"),
    ],
)
def test_constant_empty_and_identifier_columns_are_unusable(values, reason):
    assert column_of(values).field.why_unusable == reason


def test_names_become_unique_text_and_can_be_chosen():
    frame = pd.DataFrame([[1, 2, 3]], columns=[7, "a", "a"])

    assert list(read_frame(frame).columns) == ["7", "a", "a_2"]
    assert head(read_frame(frame, ["a_2", "unknown"]), 1) == [["3"]]


def test_many_numbers_are_coded_on_demand():
    column = column_of([np.nan, *np.arange(300, 0, -1) / 2])

    coded = as_categories(column)

    assert column.field.labels is None
    assert (coded.data.tolist(), coded.field.labels[:2]) == ([-1, *range(299, -1, -1)], ("0.5", "1"))


@pytest.mark.parametrize("frame", [pd.DataFrame({"x": []}), [1, 2], pd.Series([1])])
def test_what_is_not_a_table_with_rows_is_refused(frame):
    with pytest.raises(InputError):
        read_frame(frame)


@pytest.mark.parametrize("late", [[], ["only at the end", None]])
def test_shared_string_objects_and_small_whole_numbers_are_read_as_any_others(late):
    random = np.random.default_rng(0)
    words = ["b", "a", "".join(["a"] * 2), "aa", None, float("nan")]
    texts = [words[i] for i in random.integers(0, len(words), 40_000)] + late
    numbers = np.append(random.choice([-3, 0, 7], len(texts) - 1), 5)
    frame = pd.DataFrame({"text": pd.Series(texts, dtype=object), "number": numbers})

    got = read_frame(frame).columns

    for name, column in read_frame(frame.astype({"text": "string", "number": float})).columns.items():
        assert list(got[name].field.labels) == list(column.field.labels)
        assert (got[name].data == column.data).all()
    assert list(got["number"].field.labels) == ["-3", "0", "5", "7"]
