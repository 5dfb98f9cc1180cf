"""A tree's routes, in the form in which the kernels follow them."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import Variable
from trees.counting.kernels.rows import FIRST, N_CODES, Router
from trees.tree.routes import Path, Rule, follow


def router_for(
    paths: Sequence[Path],
    predictors: Sequence[Variable],
    columns: NDArray[np.int64],
    numbers: Callable[[int], NDArray[np.float64]],
) -> Router:
    """Sends each row to its position in `paths`: nodes of one tree, none of them below another.

    A rule goes by the codes in `columns` if it can, and else by the predictor's `numbers`.
    """
    nowhere, described = len(paths), columns.tolist()
    # A target node routes every code to itself, so rows that have arrived stay put.
    places = [[*described[0][:N_CODES], 0, place] for place in range(nowhere + 1)]
    targets, depths = list(range(nowhere + 1)), [0] * (nowhere + 1)
    cuts: dict[int, float] = {}

    def by_rule(rule: Rule, onward: list[int]) -> int:
        variable, children = predictors[rule.predictor], rule.children
        if rule.fits(variable):
            places.append([*described[rule.predictor], len(targets)])
            children = tuple(rule.by_slot(variable))
        else:
            values, rule = numbers(rule.predictor), rule.by_cuts_alone()
            children = rule.children
            places.append([values.ctypes.data, values.itemsize, len(children) - 1, len(targets)])
            cuts.update(enumerate(rule.cuts or (), len(targets)))
        targets.extend([onward[child] for child in children])
        depths.append(1 + max(depths[place] for place in onward))
        return len(places) - 1

    root = follow(paths, range(nowhere), nowhere, by_rule)
    tops = np.zeros(len(targets))
    tops[list(cuts)] = list(cuts.values())
    return Router(np.array(places, np.int64), np.array(targets, np.int32), tops, root, depths[root], nowhere)


def router_by(column: NDArray[np.int64]) -> Router:
    """Each code of a row of `columns` is a node. MISSING, or a greater code, reaches none."""
    nowhere = int(column[N_CODES])
    places = np.tile(np.append(column, 0), (nowhere + 2, 1))
    places[:-1, N_CODES], places[:-1, FIRST] = 0, np.arange(nowhere + 1)
    targets = np.arange(nowhere + 1, dtype=np.int32)
    return Router(places, targets, np.zeros(len(targets)), nowhere + 1, 1, nowhere)
