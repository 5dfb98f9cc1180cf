"""Cost-complexity pruning: the chain of ever smaller trees that a rising price for each leaf gives."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from trees.tree.nodes import Node, PruningStep, Tree, numbered

_TIE = 1e-9


class _Link(NamedTuple):
    """Splits that go together once the price of a leaf reaches `saving / n_leaves`."""

    saving: float  # of risk
    n_leaves: int  # that they add

    @property
    def price(self) -> float:
        return self.saving / self.n_leaves


class CostComplexity:
    """A complexity is the price of a leaf, as a share of the root's risk."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._risks = [tree.loss_by_priors(node.summary) / tree.root.summary.n for node in tree.nodes]
        self._unit = self._risks[0] or 1.0
        self._prices: dict[int, float] = {}  # the complexity at which a node becomes a leaf
        self.steps = self._steps(self._links(tree.root))

    def pruned(self, complexity: float) -> Tree:
        def visit(node: Node) -> Node:
            if node.children and self._prices[node.id] <= complexity * (1 + _TIE):
                return node._replace(split=None, children=(), stop="complexity")
            return node._replace(children=tuple(map(visit, node.children)))

        return replace(self._tree, root=numbered(visit(self._tree.root)))

    def summed(self, by_node: NDArray[np.float64], complexities: Iterable[float]) -> NDArray[np.float64]:
        """For each complexity, the rows of `by_node` summed over the leaves of the tree that it gives."""
        nodes = self._tree.nodes
        # A node is a leaf from its own price on, until it goes with a node above it.
        first, gone = (
            np.array([self._prices.get(node.id, 0.0) for node in nodes]),
            np.full(len(nodes), np.inf),
        )
        for node in nodes:
            for child in node.children:
                gone[child.id] = min(gone[node.id], first[node.id])
        prices = (complexity * (1 + _TIE) for complexity in complexities)
        return np.array([by_node[(first <= price) & (price < gone)].sum(axis=0) for price in prices])

    def _links(self, node: Node) -> list[_Link]:
        """Those of its subtree, cheapest first. Any that is worth more than the node's own joins that."""
        if not node.children:
            return []
        links = sorted(
            (link for child in node.children for link in self._links(child)), key=lambda x: x.price
        )
        saving = self._risks[node.id] - sum(self._risks[child.id] for child in node.children)
        own = _Link(saving if saving > _TIE * self._risks[node.id] else 0.0, len(node.children) - 1)
        while links and links[-1].price >= own.price:
            below = links.pop()
            own = _Link(own.saving + below.saving, own.n_leaves + below.n_leaves)
        self._prices[node.id] = own.price / self._unit
        return [*links, own]

    def _steps(self, links: Sequence[_Link]) -> tuple[PruningStep, ...]:
        """Each has a complexity from the middle of its range, which suits a tree from other rows too."""
        risk, n_leaves = sum(self._risks[leaf.id] for leaf in self._tree.leaves), len(self._tree.leaves)
        steps, last = [], 0.0
        for link in links:
            if (price := link.price / self._unit) > last * (1 + _TIE):
                steps.append(PruningStep(math.sqrt(last * price), n_leaves, risk))
                last = price
            risk, n_leaves = risk + link.saving, n_leaves - link.n_leaves
        return (*steps, PruningStep(math.sqrt(last), n_leaves, risk))


def simplest(steps: Sequence[PruningStep], n_errors: float) -> PruningStep:
    """The smallest tree within so many standard errors of the least risk, on test rows if there are any."""
    risks = [step.risk if step.test_risk is None else step.test_risk for step in steps]
    error = steps[risks.index(min(risks))].standard_error or 0.0
    allowed = (min(risks) + n_errors * error) * (1 + _TIE)
    return [step for step, risk in zip(steps, risks, strict=True) if risk <= allowed][-1]
