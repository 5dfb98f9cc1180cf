import wcwidth
from hypothesis import given, settings
from hypothesis import strategies as st

from trees.reports.line_breaks import broken


def test_a_long_word_parts_at_its_joints_or_is_cut_short():
    assert broken("Transport/Comm/Utility", 21) == ["Transport/Comm/", "Utility"]
    assert broken("net_household_income", 15) == ["net_household_", "income"]
    assert broken("by Transport/Comm", 15) == ["by", "Transport/Comm"]
    assert broken("a Haftpflichtversicherung b", 10) == ["a", "Haftpflic…", "b"]
    assert broken("東京都千代田区", 8) == ["東京都千", "代田区"]


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.text("abé", min_size=1, max_size=8), min_size=1), st.integers(8, 30), st.integers(1, 4))
def test_words_that_fit_a_line_stay_whole_and_in_order(words, columns, most):
    lines, fewer = broken(" ".join(words), columns), broken(" ".join(words), columns, most)

    assert " ".join(lines).split() == words
    assert max(map(wcwidth.width, lines + fewer)) <= columns
    assert fewer == lines or (len(fewer) == most and fewer[-1].endswith("…"))
