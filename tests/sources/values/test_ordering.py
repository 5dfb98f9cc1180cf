import re

import pandas as pd
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

from chaidweb import analyze
from trees.sources.values.ordering import natural_key, order_of


@given(st.lists(st.text("aB 0019-é", max_size=6), unique=True))
def test_numbers_in_labels_go_by_their_value_and_letters_whatever_their_case(labels):
    def plainly(label):
        parts = re.split("([0-9]+)", label.casefold())
        return [int(part) if i % 2 else part for i, part in enumerate(parts)], label

    assert sorted(labels, key=natural_key) == sorted(labels, key=plainly)


@settings(max_examples=25, deadline=None)
@given(st.text("aé", max_size=9), st.sets(st.text("a\0é😀", max_size=12)))
def test_very_many_labels_are_in_code_point_order(prefix, odd_ones):
    labels = [prefix + rest for rest in (*map(str, range(10_001)), *sorted(odd_ones, key=len))]

    order = order_of(pa.array(["left out", *labels], pa.large_string())[1:])

    assert [labels[position] for position in order] == sorted(labels)


def test_a_filter_leaves_a_few_of_very_many_labels_in_natural_order():
    frame = pd.DataFrame({"n": range(12_000), "shop": [f"s{n}" for n in range(12_000)], "y": [0, 1] * 6000})

    result = analyze(frame, target="y", predictors=["shop"], where="n >= 8 AND n < 12")

    assert result.tree.predictors[0].labels == ("s8", "s9", "s10", "s11")
