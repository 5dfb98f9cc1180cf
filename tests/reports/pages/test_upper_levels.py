from tests.results import bushy, compared
from trees.reports.pages.page import result_context
from trees.reports.pages.upper_levels import upper_levels


def trees_of(result):
    return result_context(result)["result_view"]["trees"]


def test_a_huge_tree_is_cut_at_a_whole_level_that_counts_what_is_below():
    sent = upper_levels(trees_of(bushy(6, 4)))

    assert len(sent["rows"]) == len(sent["cards"][0]) == 1 + 6 + 36 + 216
    assert [row["unsent"] for row in sent["rows"] if "unsent" in row] == [[6]] * 216


def test_each_side_counts_its_own_nodes(monkeypatch):
    monkeypatch.setattr("trees.reports.pages.upper_levels.MOST_ROWS", 3)
    sent = upper_levels(trees_of(compared()))

    assert [row.get("unsent") for row in sent["rows"]] == [None, [2, 2], [2, 2], [2, 0], [0, 2], [2, 2]]
