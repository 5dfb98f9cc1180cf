from io import BytesIO

import openpyxl
import pytest

from tests.results import alone, build
from trees.base.variable import Variable
from trees.exports.workbook import workbook


def with_labels(labels):
    predictor = Variable("shop", "nominal", labels=(*labels, "other"))
    tree = build(
        (0, {tuple(range(len(labels))): (10, 90), (len(labels),): (90, 10)}), predictors=(predictor,)
    )
    return openpyxl.load_workbook(BytesIO(workbook(alone(tree))))


@pytest.mark.parametrize(("filler", "n_labels"), [("x" * 20, 3000), ("😀" * 20, 900)])
def test_a_rule_too_long_for_a_cell_says_where_it_goes_on_and_loses_nothing(filler, n_labels):
    labels = [f"{filler}{i:04}" for i in range(n_labels)]

    book = with_labels(labels)

    (cut,) = (cell for cell in book["Segments"]["C"] if filler in (cell.value or ""))
    start, _, mark = cut.value.rpartition("…")
    rests = [row[2] for row in book["Long texts"].values if row[:2] == ("Segments", cut.coordinate)]
    assert "Long texts" in mark
    assert ", ".join(labels) in "".join([start, *rests])
    cells = [str(value) for sheet in book for row in sheet.values for value in row]
    assert max(len(cell.encode("utf-16-le")) // 2 for cell in cells) <= 32_767


def test_short_rules_need_no_further_sheet():
    assert "Long texts" not in with_labels(["a", "b"]).sheetnames
