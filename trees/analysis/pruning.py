"""Choosing how far to prune by cross-validation, as rpart does."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from trees.counting.pooling import pooled_by
from trees.sources.population import Population
from trees.tree.assessment import Assessment, Segment
from trees.tree.nodes import Node, PruningStep, Tree
from trees.tree.pruning import CostComplexity
from trees.tree.summary import Summary
from trees.tree.walking import summed_up


class Fold(NamedTuple):
    """A tree that was grown without some rows, and not pruned; and those rows."""

    tree: Tree
    test: Population


def tested_steps(steps: Sequence[PruningStep], folds: Iterable[Fold]) -> tuple[PruningStep, ...]:
    """With the risk of the folds' trees, pruned at each step's complexity, on rows that they never saw."""
    n_steps, sizes = len(steps), np.zeros(2)
    losses, squares = np.zeros((2, n_steps))
    for tree, test in folds:
        chain, observed = CostComplexity(tree), _by_node(tree, test)
        sizes += (observed[0].n, observed[0].effective)
        by_size: dict[int, tuple[float, float]] = {}
        for i, step in enumerate(steps):
            leaves = chain.leaves(step.complexity)
            if len(leaves) not in by_size:
                by_size[len(leaves)] = _losses(tree, leaves, observed, test)
            losses[i] += by_size[len(leaves)][0]
            squares[i] += by_size[len(leaves)][1]
    risks = losses / sizes[0]
    errors = np.sqrt((squares / sizes[0] - risks**2).clip(0) / sizes[1])
    return tuple(
        step._replace(test_risk=risk, standard_error=error)
        for step, risk, error in zip(steps, risks.tolist(), errors.tolist(), strict=True)
    )


def _by_node(tree: Tree, test: Population) -> dict[int, Summary]:
    """The test rows, as common as the priors say."""
    crossed, summary = test.cross([leaf.path for leaf in tree.leaves], [()]), test.schema.summary
    by_leaf = pooled_by(test.schema, crossed.totals, crossed.lefts, len(tree.leaves)).tolist()
    found = {leaf.id: tree.by_priors(summary(row)) for leaf, row in zip(tree.leaves, by_leaf, strict=True)}
    return summed_up([tree.root], found)


def _losses(
    tree: Tree, leaves: Sequence[Node], observed: dict[int, Summary], test: Population
) -> tuple[float, float]:
    """Summed over the test rows, and their squares summed."""
    segments = tuple(
        Segment(leaf.id, leaf.summary, observed[leaf.id]) for leaf in leaves if observed[leaf.id].n
    )
    paths, means = [leaf.path for leaf in leaves], [leaf.summary.mean for leaf in leaves]
    fourth_powers = test.fourth_powers(paths, means) if tree.target.level == "scale" else 0.0
    return Assessment(tree, segments, fourth_powers).losses
