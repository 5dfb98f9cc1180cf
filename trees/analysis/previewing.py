"""Counting a node of a finished run by one predictor, for an edit that is being thought of."""

import math
from collections.abc import Sequence
from typing import Any

from trees.analysis.growing import counter_for_edits, is_of
from trees.analysis.run import prepare
from trees.base.memo import Memo
from trees.base.progress import Progress
from trees.growing.breakdown import break_down
from trees.growing.settings import Settings
from trees.sources.columns import Table
from trees.sources.data import as_source
from trees.sources.population import Source
from trees.tree.nodes import Tree
from trees.tree.summary import WEIGHT


def count_bins(
    data: Table | Source,
    settings: Settings,
    tree: Tree,
    asked: tuple[int, int, Sequence[float]],
    progress: Progress,
    memo: Memo | None,
) -> dict[str, Any] | None:
    """`asked` is the node's id, the predictor's position and any cut points. None if the rows are others."""
    plan, population = prepare(as_source(data, settings), settings, {}, progress, memo)
    node, position, cuts = tree.nodes[asked[0]], *asked[1:]
    if not is_of(tree, population):
        return None
    progress("Counting the node's rows", 0.5)
    counter = counter_for_edits(population, plan.settings, memo)
    found = break_down(counter, plan.settings, tree, node, position, cuts)
    return found if math.isclose(sum(row[WEIGHT] for row in found["table"]), node.summary.n) else None
