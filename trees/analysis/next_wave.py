"""A run's settings on other data, and its tree held against the one that grows there."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from trees.analysis.api import analyzed
from trees.analysis.result import Result
from trees.analysis.two_runs import Scores, TwoRuns, have_one_target
from trees.base.progress import Progress, no_progress
from trees.growing.settings import Settings
from trees.scoring.predicting import score_cells
from trees.scoring.scored import Scored
from trees.sources.columns import Table
from trees.sources.opening import SharedProgress
from trees.sources.options import ReadOptions
from trees.tree.comparison import align, predicted_alike
from trees.tree.crossing import Crossed
from trees.tree.summary import WEIGHT, Summary


def wave_settings(result: Result) -> Settings:
    """The same predictors and levels. Edits name nodes, which other data would change."""
    return result.settings.replace(edits=(), first_look=False)


def next_wave(
    result: Result,
    data: Any,
    *,
    read: ReadOptions | Mapping[str, Any] | None = None,
    progress: Progress = no_progress,
    **opening: Any,
) -> tuple[Result, TwoRuns]:
    """Grow a result's tree again on other data, given as to `analyze`, and align the two trees."""
    opening |= {"read": read, "snapshot": True}
    with analyzed(data, wave_settings(result), SharedProgress(progress), **opening) as (table, later):
        assert isinstance(table, Table)
        return later, compare_waves(table, result, later)


def compare_waves(table: Table, first: Result, second: Result) -> TwoRuns:
    """Both trees score the table, as one of them was grown on other labels and cut points."""
    one, other = score_cells(first, table), score_cells(second, table)
    lefts, rights = (
        np.searchsorted([leaf.id for leaf in each.tree.leaves], each.nodes) for each in (one, other)
    )
    width = len(second.tree.leaves)
    pairs, of_row = np.unique(lefts * width + rights, return_inverse=True)
    shared = np.bincount(of_row, other.amounts)
    totals = np.zeros((len(pairs), WEIGHT + 1))  # aligning needs only the sizes
    totals[:, WEIGHT] = shared
    crossed = Crossed(pairs // width, pairs % width, totals)
    scores = None
    if have_one_target(first.tree, second.tree) and one.assessment and other.assessment:
        sd = Summary.pooled([each.observed for each in other.assessment.segments]).sd
        agreement = shared[predicted_alike(first.tree, second.tree, crossed, sd)].sum() / shared.sum()
        scores = Scores(float(agreement), _accuracy(one), _accuracy(other))
    return TwoRuns(align(first.tree, second.tree, crossed), round(shared.sum()), scores)


def _accuracy(scored: Scored) -> float:
    assert scored.assessment
    if scored.focus is not None:
        return scored.assessment.accuracy
    r_squared = scored.assessment.r_squared
    return 1.0 if r_squared is None else r_squared
