import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trees.sources.frames import read_frame
from trees.sources.repeats import repeats_in


def plainly(values):
    codes = {None: -1}
    return [codes.setdefault(value, len(codes) - 1) for value in values]


# Texts that differ only in the middle, only in length or only by a zero byte.
texts = st.builds(
    lambda before, middle, after: "x" * before + middle + "x" * after,
    st.integers(0, 18),
    st.text("xé\0", max_size=2),
    st.integers(0, 18),
)


@given(st.lists(texts, min_size=1), st.data(), st.sampled_from([pa.string(), pa.large_string()]))
def test_texts_share_a_code_only_if_they_are_equal(pool, data, kind):
    rows = [*data.draw(st.lists(st.sampled_from([*pool, None]))), *pool]
    skipped = data.draw(st.integers(0, len(rows) - 1))

    firsts, codes = repeats_in(pa.array(rows, kind).slice(skipped))

    expected = plainly(rows[skipped:])
    assert codes.tolist() == expected
    assert firsts.tolist() == [expected.index(code) for code in range(max(expected) + 1)]


@pytest.mark.parametrize("n_values", [127, 128, 32_000, 32_001])
@pytest.mark.parametrize("dtype", [object, "string"])
def test_text_keeps_its_values_on_either_side_of_each_limit(n_values, dtype):
    values = [f"code {i}" for i in range(n_values)] * 3

    column = read_frame(pd.DataFrame({"x": pd.Series(values, dtype=dtype)})).columns["x"]

    assert np.array(list(column.field.labels))[column.data].tolist() == values


def test_both_zeros_are_one_number_and_every_nan_is_missing():
    other_nan = np.array([0x7FF8_0000_0000_0001]).view(float)[0]

    column = read_frame(pd.DataFrame({"x": [0.0, -0.0, np.nan, other_nan, np.inf, 2.5] * 50})).columns["x"]

    assert (column.field.labels, column.field.n_missing) == (("0", "2.5"), 150)
    assert column.data[:6].tolist() == [0, 0, -1, -1, -1, 1]


def test_pieces_of_an_arrow_column_are_coded_as_one():
    pieces = {"text": [["b", None], [], ["a", "b"]], "number": [[7, 3], [], [3, 7]]}
    kinds = {"text": pa.string(), "number": pa.int64()}

    table = read_frame(pa.table({name: pa.chunked_array(pieces[name], kinds[name]) for name in pieces}))

    assert [column.data.tolist() for column in table.columns.values()] == [[1, -1, 0, 1], [1, 0, 0, 1]]
