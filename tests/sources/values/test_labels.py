import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from trees.sources.values.labels import label_values


def label(counts):
    return label_values(pa.array(list(counts), pa.string()), lambda: np.array(list(counts.values())))


def test_the_commonest_spelling_names_a_label_and_all_are_remembered():
    found = label({"MALE": 3, "male ": 2, "male": 2, "Female": 1, " ": 1})

    assert (found.labels, found.codes.tolist()) == (("Female", "male"), [1, 1, 1, 0, -1])
    assert found.stored == {"male": ("MALE", "male", "male ")}


@pytest.mark.parametrize(
    ("spellings", "labels"),
    [
        (["yes", "Yes", "NO", "no", "No"], ("No", "Yes")),
        (["y", "Y", "n"], ("n", "y")),
        (["e\u0301te\u0301", "été"], ("été",)),
        (["AA", "Aa", "aa"], ("AA", "Aa", "aa")),
        (["UK", "uk", "Mr", "mr"], ("Mr", "uk")),
        (["AB", "ab", "CO", "Co"], ("AB", "ab", "CO", "Co")),
        (["Ａ１", "A1"], ("A1",)),
        (["a", "A", "y", "Y"], ("A", "a", "Y", "y")),
        (["q10", "q2", "Q1"], ("Q1", "q2", "q10")),
    ],
)
def test_words_merge_and_short_codes_do_not_whatever_their_order(spellings, labels):
    for order in (spellings, spellings[::-1]):
        assert label(dict.fromkeys(order, 1)).labels == labels


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.dictionaries(st.text("aAeé\u0301 1", max_size=5), st.integers(1, 3), max_size=12))
def test_a_value_gets_the_same_label_among_few_values_as_among_many(counts):
    few, many = label(counts), label(counts | {f"other {i}": 1 for i in range(300)})

    def names(found):
        return [found.labels[code] if code >= 0 else None for code in found.codes[: len(counts)]]

    assert (names(few), few.stored) == (names(many), many.stored)
