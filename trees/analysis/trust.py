"""How far a sampled tree can be trusted, without the full tree to compare it with."""

import math
from collections import Counter
from dataclasses import replace
from itertools import groupby

import numpy as np
from scipy.special import betaincinv, stdtrit

from trees.analysis.sample import Sample
from trees.chaid.grower import Grower
from trees.chaid.settings import Settings
from trees.chaid.tree import Node, Recurrence, Summary, Tree

_TAIL = 0.025
_MOST_RESAMPLES = 50
_FEWEST_RESAMPLES = 20
# A large sample is resampled less often, so that about this many rows are counted in all.
_RESAMPLED_ROWS = 2_000_000


def with_bounds(tree: Tree, sample: Sample) -> Tree:
    """With 95% intervals for the full data's class shares, or mean, in each estimated node."""
    unsampled = 1 - sample.n_cases / tree.root.summary.n

    def visit(node: Node, anchor: Node | None, is_exact: bool) -> Node:
        """`anchor` is the nearest node above whose totals are exact."""
        children = tuple(
            visit(child, node if is_exact else anchor, is_exact and bool(node.split and node.split.exact))
            for child in node.children
        )
        if is_exact:
            return replace(node, children=children)
        # Estimates are scaled to the anchor's totals, so a node is the surer the more of the anchor it is.
        free = 1 - node.summary.n / anchor.summary.n if anchor else 1.0
        size = node.summary.effective / max(1e-9, free * unsampled)
        return replace(node, children=children, bounds=_bounds(node.summary, size))

    return replace(tree, root=visit(tree.root, None, sample.cube is not None or sample.is_everything))


def _bounds(summary: Summary, size: float) -> tuple[tuple[float, float], ...]:
    """Jeffreys's interval for each share, or Student's for the mean, as from `size` independent rows."""
    if not summary.counts:
        reach = float(stdtrit(max(1.0, summary.effective - 1), 1 - _TAIL)) * summary.sd / math.sqrt(size)
        return ((summary.mean - reach, summary.mean + reach),)
    shares = np.array(summary.counts) / summary.n
    low, high = (betaincinv(shares * size + 0.5, (1 - shares) * size + 0.5, q) for q in (_TAIL, 1 - _TAIL))
    return tuple(zip(np.minimum(low, shares).tolist(), np.maximum(high, shares).tolist(), strict=True))


def with_recurrence(tree: Tree, sample: Sample, settings: Settings) -> Tree:
    """With how often each estimated split comes again when the sample's rows are resampled."""
    estimated = [node for node in tree.nodes if node.split and not node.split.exact]
    if not estimated:
        return tree
    n_resamples = min(_MOST_RESAMPLES, max(_FEWEST_RESAMPLES, _RESAMPLED_ROWS // len(sample.rows)))
    levels = [list(nodes) for _, nodes in groupby(estimated, lambda node: node.depth)]
    random, schema = np.random.default_rng([settings.seed, 2]), sample.schema
    grower = Grower(schema, settings)
    same_predictor, same_split = Counter[int](), Counter[int]()
    for _ in range(n_resamples):
        resample = sample.resampled(random)
        if settings.method == "park-cho":
            grower.grow_below([((), schema.totals(tree.root.summary))], resample, 1)  # ranks the predictors
        for nodes in levels:
            starts = [(node.path, schema.totals(node.summary)) for node in nodes]
            for node, again in zip(nodes, grower.grow_below(starts, resample, 1), strict=True):
                if node.split and again.split and again.split.predictor == node.split.predictor:
                    same_predictor[node.id] += 1
                    same_split[node.id] += _groups(node) == _groups(again)

    def visit(node: Node) -> Node:
        node = replace(node, children=tuple(map(visit, node.children)))
        if not node.split or node.split.exact:
            return node
        shares = same_predictor[node.id] / n_resamples, same_split[node.id] / n_resamples
        return replace(node, recurrence=Recurrence(*shares, n_resamples))

    return replace(tree, root=visit(tree.root))


def _groups(node: Node) -> set[tuple[int, ...]]:
    return {child.path[-1].codes for child in node.children}
