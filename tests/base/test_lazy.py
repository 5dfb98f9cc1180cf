import pickle

import pytest

from trees.base.lazy import LazyTuple

SQUARES = (0, 1, 4, 9)


def squares():
    return LazyTuple(4, lambda i: i * i)


def test_a_lazy_tuple_stands_in_for_the_tuple_of_its_items():
    assert squares() == SQUARES
    assert squares() != SQUARES[:3]
    assert {SQUARES: "found"}[squares()] == "found"
    assert repr(squares()) == repr(SQUARES)
    assert pickle.loads(pickle.dumps(squares())) == SQUARES


@pytest.mark.parametrize("index", [0, -1, slice(1, None), slice(None, None, -2)])
def test_it_is_indexed_as_a_tuple_is(index):
    assert squares()[index] == SQUARES[index]


def test_only_the_item_asked_for_is_made():
    made = []
    LazyTuple(10**9, made.append)[7]
    assert made == [7]
