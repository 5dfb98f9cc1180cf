"""Choosing how far to prune by cross-validation, as rpart does."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trees.counting.pooling import pooled_by
from trees.counting.rows import Rows
from trees.sources.population import Population
from trees.tree.assessment import Assessment, Segment
from trees.tree.nodes import PruningStep, Tree
from trees.tree.pruning import CostComplexity
from trees.tree.summary import Summary
from trees.tree.walking import summed_up


class Fold(NamedTuple):
    """A tree that was grown without some rows, and not pruned; and those rows."""

    tree: Tree
    test: Population


def tested_steps(steps: Sequence[PruningStep], folds: Iterable[Fold]) -> tuple[PruningStep, ...]:
    """With the risk of the folds' trees, pruned at each step's complexity, on rows that they never saw."""
    sizes, sums = np.zeros(2), np.zeros((len(steps), 2))
    for tree, test in folds:
        observed = _by_node(tree, test)
        sizes += (observed[0].n, observed[0].effective)
        sums += CostComplexity(tree).summed(_losses(tree, observed, test), (s.complexity for s in steps))
    losses, squares = sums.T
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


def _losses(tree: Tree, observed: dict[int, Summary], test: Population) -> NDArray[np.float64]:
    """For each node as a leaf: the losses of its test rows summed, and their squares summed."""
    powers = (
        _fourth_powers(tree, test.in_memory()) if tree.target.level == "scale" else np.zeros(len(observed))
    )
    segments = (Segment(node.id, node.summary, observed[node.id]) for node in tree.nodes)
    return np.array(
        [Assessment(tree, (each,), power).losses for each, power in zip(segments, powers, strict=True)]
    )


def _fourth_powers(tree: Tree, rows: Rows) -> NDArray[np.float64]:
    """For each node, of its rows' distances from its mean. The rows climb from their leaves to the root."""
    parents, means = np.full(len(tree.nodes), -1), np.array([node.summary.mean for node in tree.nodes])
    for node in tree.nodes:
        parents[[child.id for child in node.children]] = node.id
    here, sums = np.flatnonzero(rows.classes >= 0), np.zeros(len(parents))
    nodes = np.array([leaf.id for leaf in tree.leaves])[rows.route([leaf.path for leaf in tree.leaves])[here]]
    while len(here):
        powers = np.square(np.square(rows.values[here] - means[nodes]))
        sums += np.bincount(nodes, powers * rows.weights[here] if len(rows.weights) else powers, len(sums))
        here, nodes = here[nodes > 0], parents[nodes[nodes > 0]]
    return sums
