"""A tree's routes, in the form in which the kernels follow them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import Variable
from trees.counting.kernels.rows import N_CODES, Router
from trees.tree.routes import Path, Rule, follow


def router_for(paths: Sequence[Path], predictors: Sequence[Variable], columns: NDArray[np.int64]) -> Router:
    """Sends each row to its position in `paths`: nodes of one tree, none of them below another."""
    nowhere, described = len(paths), columns.tolist()
    # A target node routes every code to itself, so rows that have arrived stay put.
    places = [[*described[0][:N_CODES], 0, place] for place in range(nowhere + 1)]
    targets, depths = list(range(nowhere + 1)), [0] * (nowhere + 1)

    def by_rule(rule: Rule, onward: list[int]) -> int:
        places.append([*described[rule.predictor], len(targets)])
        targets.extend([onward[child] for child in rule.by_slot(predictors[rule.predictor])])
        depths.append(1 + max(depths[place] for place in onward))
        return len(places) - 1

    root = follow(paths, range(nowhere), nowhere, by_rule)
    return Router(np.array(places, np.int64), np.array(targets, np.int32), root, depths[root], nowhere)
