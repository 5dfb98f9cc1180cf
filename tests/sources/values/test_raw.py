import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trees.sources.values.raw import raw_text


def assert_coded_plainly(array):
    texts = array.to_pylist()
    codes = {text: code for code, text in enumerate(dict.fromkeys(t for t in texts if t is not None))}

    found = raw_text(array)

    assert found.values.to_pylist() == list(codes)
    assert found.codes.tolist() == [codes.get(text, -1) for text in texts]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.none() | st.text("a\0é", max_size=3) | st.text("ab", max_size=26)), st.integers(0, 9))
def test_texts_are_numbered_as_they_first_appear(texts, skipped):
    array = pa.array(texts * 2, pa.string())

    assert_coded_plainly(array[skipped:])
    assert_coded_plainly(array.cast(pa.large_string())[skipped:])
    assert_coded_plainly(pa.chunked_array([array[:skipped], array]))


@pytest.mark.parametrize("n_distinct", [127, 128, 4096, 4097, 70_000])
@pytest.mark.parametrize("form", ["{}", "{} is a long text", "a long text with {} inside it"])
def test_any_number_of_texts_are_told_apart(n_distinct, form):
    order = np.random.default_rng(0).permutation(2 * n_distinct) // 2

    assert_coded_plainly(pa.array([form.format(i) for i in order.tolist()]))


def test_texts_with_one_hash_are_told_apart():
    # The hash ignores the top bit of the last byte.
    texts = pa.array([b"1234567\x01", b"1234567\x81"] * 2, pa.large_binary()).view(pa.large_string())

    assert raw_text(texts).codes.tolist() == [0, 1, 0, 1]
