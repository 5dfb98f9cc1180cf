import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from trees.counting.distinct import repeated_numbers
from trees.sources.frames import read_frame


@given(st.lists(st.integers(-(2**63), 2**63 - 1), min_size=1, max_size=16), st.data())
def test_numbers_share_a_code_only_if_they_are_equal(pool, data):
    rows = data.draw(st.lists(st.sampled_from(pool), min_size=1))

    firsts, codes = repeated_numbers(np.array(rows))

    distinct = list(dict.fromkeys(rows))
    assert codes.tolist() == list(map(distinct.index, rows))
    assert firsts.tolist() == list(map(rows.index, distinct))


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
