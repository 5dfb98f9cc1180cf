import pytest

from chaidweb import Settings
from tests.tables import random_table
from trees.analysis.run import run_analysis
from trees.base.memo import Memo
from trees.sources.frames import read_frame

FRAME, COLUMNS = random_table(8, rows=20_000, predictors=8)
TABLE = read_frame(FRAME)
FIRST = Settings(target="y", columns=COLUMNS, rate=0.05)


@pytest.mark.parametrize(
    ("changes", "is_reused"),
    [
        ({"full": "verify"}, True),
        ({"alpha_merge": 0.01, "min_child": 200, "max_depth": 2}, True),
        ({"seed": 1}, False),
        ({"rate": 0.1}, False),
        ({"missing": "drop"}, False),
        ({"holdout": 0.3}, False),
        ({"columns": {**COLUMNS, "y": {"level": "ordinal"}}}, False),
    ],
)
def test_a_later_run_reuses_the_draw_where_it_can_and_its_trees_are_unchanged(changes, is_reused):
    memo = Memo()
    first = run_analysis(TABLE, FIRST, memo=memo)

    later = run_analysis(TABLE, FIRST.replace(**changes), memo=memo)

    alone = run_analysis(TABLE, FIRST.replace(**changes))
    assert (later.full.tree, later.sampled.tree) == (alone.full.tree, alone.sampled.tree)
    assert (later.sampled.seconds["sample"] == first.sampled.seconds["sample"]) == is_reused
