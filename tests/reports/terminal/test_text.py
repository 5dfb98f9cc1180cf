from tests.results import alone, build, compared
from trees.base.variable import Variable
from trees.reports.tables import Cell, Group, ReportTable, words
from trees.reports.terminal.text import result_text, table_lines


def test_text_shows_both_trees_with_their_marks_and_times():
    text = result_text(compared())
    assert "├─ region: north  —  2,000 rows (20.0%), 25.0% yes" in text
    assert "split by size: χ² = 24.5, df = 1, p = 2.0×10⁻⁵, V = 0.100  [regrouped]" in text
    assert "split by plan: χ² = 24.5, df = 1, p = 2.0×10⁻⁵, V = 0.100  [extra, estimated]" in text
    assert "500 ms in total, 200 ms without sampling" in text


def test_text_lists_what_was_not_used_but_no_warnings():
    result = compared(left_out=(("id", "all differ"),), dropped=(("no target", 12),), warnings=("Beware",))
    text = result_text(result)
    assert "1 column left out\n  id: all differ" in text
    assert "12 rows dropped\n  12 rows: no target" in text
    assert "Beware" not in text


def test_control_characters_in_labels_are_spelled_out():
    predictor = Variable("a\nb", "nominal", labels=("\x1b[2J", "서울\x9b\u202e"))
    tree = build((0, {(0,): (9, 1), (1,): (1, 9)}), predictors=(predictor,))
    text = result_text(alone(tree, left_out=(("\x07", "constant"),)))
    assert not set(text) & set("\x1b\x9b\x07\u202e")
    assert r"a\nb: \x1b[2J" in text
    assert "서울" in text


def test_columns_line_up_after_wide_letters_and_marks_that_take_no_room():
    labels = ["abcd", "서울", "cafe\u0301", "ที่นี่ab"]  # each four cells wide
    groups = [Group("", ["Name"], words=True), Group("", ["Rows"])]

    lines = table_lines(ReportTable("", groups, [[words(label), Cell("7")] for label in labels]))

    assert lines[2:] == [f"  {label}     7" for label in labels]
