from itertools import groupby, pairwise

import pytest

from tests.results import build, random_tree
from trees.reports.places import Shown, places


def test_a_leaf_takes_no_room_on_the_levels_below_it():
    three = (1, {(0,): (5, 5), (1,): (5, 5), (2,): (5, 5)})
    placed = places(Shown.down_to(build((2, {(0,): three, (1,): (5, 5)})).root))
    assert placed == ({0: 2, 1: 1.5, 2: 2.5, 3: 0.5, 4: 1.5, 5: 2.5}, 3)


@pytest.mark.parametrize("seed", range(10))
def test_neighbours_are_a_column_apart_and_a_parent_is_amid_its_children(seed):
    tree = random_tree(seed)
    middles, columns = places(Shown.down_to(tree.root))

    for _, level in groupby(tree.nodes, lambda node: node.depth):
        assert all(middles[right.id] - middles[left.id] > 0.999 for left, right in pairwise(level))
    for node in tree.nodes:
        if node.children:
            ends = middles[node.children[0].id] + middles[node.children[-1].id]
            assert middles[node.id] == pytest.approx(ends / 2)
    assert (min(middles.values()), max(middles.values())) == pytest.approx((0.5, columns - 0.5))
