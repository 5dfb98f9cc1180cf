import pytest

from tests.results import bushy, compared
from trees.reports.pages.page import result_context
from trees.reports.pages.upper_levels import UPPER_LEVELS, Asked


def trees_of(result, asked=UPPER_LEVELS):
    return result_context(result, asked)["result_view"]["trees"]


def test_a_huge_tree_is_cut_at_a_whole_level_that_counts_what_is_below():
    sent = trees_of(bushy(6, 4))

    assert len(sent["rows"]) == len(sent["cards"][0]) == 1 + 6 + 36 + 216
    assert [row["unsent"] for row in sent["rows"] if "unsent" in row] == [[6]] * 216


def test_each_side_counts_its_own_nodes(monkeypatch):
    monkeypatch.setattr("trees.reports.pages.upper_levels.MOST_ROWS", 3)
    sent = trees_of(compared())

    assert [row.get("unsent") for row in sent["rows"]] == [None, [2, 2], [2, 2], [2, 0], [0, 2], [2, 2]]


def test_a_node_that_is_asked_for_comes_with_the_way_to_it_and_its_children():
    result = bushy(6, 5)
    sent = trees_of(result, Asked(nodes=[(0, 1000), (0, 10**8), (1, 0)]))

    assert len(sent["rows"]) == 259 + 6 + 6
    assert all(sent["cards"][0][node.id] for node in result.tree.nodes[1000].walk())
    assert len(trees_of(bushy(6, 4), Asked(everything=True))["rows"]) == 1555


@pytest.mark.parametrize("result", [bushy(3, 3), compared()], ids=["one tree", "two"])
def test_the_pieces_of_a_whole_tree_follow_one_another(monkeypatch, result):
    whole = trees_of(result)["rows"]
    monkeypatch.setattr("trees.reports.pages.upper_levels.ROWS_A_PIECE", 3)
    pieces = [trees_of(result, Asked(everything=True))]
    while pieces[-1]["hasMore"]:
        last = [(side, at) for side, at in enumerate(pieces[-1]["rows"][-1]["nodes"]) if at is not None]
        pieces.append(trees_of(result, Asked(last[-1:], everything=True)))

    assert [row for piece in pieces for row in piece["rows"]] == whole
    assert max(len(piece["rows"]) for piece in pieces) == 3
