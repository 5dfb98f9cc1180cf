"""From a predictor's groups to a split and its children's totals."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import Variable
from trees.counting.pooling import pooled_by
from trees.counting.tables import Schema
from trees.growing.method import Division
from trees.tree.nodes import Candidate, Merge, Split
from trees.tree.routes import Groups, Route, largest, rule_for
from trees.tree.summary import WEIGHT


def first_of_least(keys: Sequence[float]) -> int:
    """The position of the smallest key. Rounding noise must not decide a tie, so the first of equals wins."""
    least = min(keys)
    bound = least if math.isinf(least) else least + (1e-9 + 1e-12 * abs(least))
    return [key <= bound for key in keys].index(True)


def divided(
    schema: Schema,
    evidence: Candidate,
    groups: Groups,
    table: NDArray[np.float64],
    merges: Sequence[Merge] = (),
    predictor: Variable | None = None,
) -> Division:
    """`table` is the predictor's, or that of the `predictor` given, which has other cut points.

    A group may name codes without rows, which then go its way.
    """
    position = evidence.predictor
    predictor = predictor or schema.predictors[position]
    rule, weights = rule_for(position, predictor, groups), table[:, WEIGHT].tolist()
    totals = pooled_by(schema, table, rule.by_slot(predictor), len(groups))
    seen = tuple([tuple([code for code in group if weights[code] > 0]) for group in groups])
    return Division(
        Split(seen, Route((rule,), largest(totals[:, WEIGHT].tolist())), evidence, merges), totals
    )
