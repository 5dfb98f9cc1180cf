"""How far a sampled tree can be trusted, without the full tree to compare it with.

The sample that chose a split flatters it: of many predictors, one looks good by luck. Intervals from those
rows cover the truth in under a fifth of a balanced tree's estimated nodes, so a second sample is the judge.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import betaincinv, stdtrit

from trees.base.progress import Progress
from trees.counting.rows import Rows
from trees.growing.settings import Settings
from trees.sampled.recurrence import recurrences
from trees.sampled.sample import Sample
from trees.sources.population import SamplingFrame
from trees.tree.nodes import Node, Tree
from trees.tree.summary import Summary
from trees.tree.walking import annotated, summed_up

_TAIL = 0.025

Bounds = tuple[tuple[float, float], ...]


def with_trust(
    tree: Tree, sample: Sample, population: SamplingFrame, settings: Settings, progress: Progress
) -> Tree:
    """With intervals in its estimated nodes and, with no full tree, each estimated split's recurrence."""
    by_tables = settings.growing.statistics == "tables"
    is_root_exact = sample.is_everything or (sample.cube is not None and (by_tables or sample.is_in_cube))
    tops = list(_first_estimated(tree.root)) if is_root_exact else [tree.root]
    if not tops:
        return tree
    random = np.random.default_rng([settings.seed, 2])
    rows = population.random_rows(sample.n_cases, random)
    second = replace(sample, rows=rows.weighted(np.full(len(rows), population.n_cases / sample.n_cases)))
    # A search for exact thresholds in each resample would take longer than the full tree.
    is_resampled = by_tables and settings.full == "skip"
    return annotated(
        tree,
        recurrence=recurrences(tree, second, settings, random, progress) if is_resampled else {},
        bounds=_judged(tree, tops, second.rows, sample.n_cases / population.n_cases),
    )


def with_bounds(tree: Tree, judge: Rows, share: float) -> Tree:
    """With intervals in all its nodes, from weighted rows that are a random `share` of the cases."""
    return annotated(tree, bounds=_judged(tree, [tree.root], judge, share))


def _first_estimated(node: Node) -> Iterator[Node]:
    """Below an exact node, the children of estimated splits. All below those are estimates too."""
    for child in node.children:
        yield from _first_estimated(child) if node.split and node.split.exact else [child]


def _judged(tree: Tree, tops: Sequence[Node], judge: Rows, share: float) -> dict[int, Bounds]:
    nodes = [node for top in tops for node in top.walk()]
    leaves = [node for node in nodes if not node.children]
    totals = judge.totals([leaf.path for leaf in leaves]).tolist()
    by_leaf = {leaf.id: judge.schema.summary(row) for leaf, row in zip(leaves, totals, strict=True)}
    found = summed_up(tops, by_leaf)
    return bounds_for(tree, nodes, [found[node.id] for node in nodes], max(1e-9, 1 - share))


def bounds_for(
    tree: Tree, nodes: Sequence[Node], found: Sequence[Summary], unsampled: float
) -> dict[int, Bounds]:
    """By id: Jeffreys's interval for each share, or Student's for the mean, widened to reach the node's own.

    `found` are the rows that judge each node.
    """
    n, mean, sd, effective = np.array([(s.n, s.mean, s.sd, s.effective) for s in found]).T[..., None]
    size, shown = effective / unsampled, [node.summary for node in nodes]
    if tree.root.summary.counts:
        centres = np.array([each.counts for each in shown]) / [[each.n] for each in shown]
        hits = np.array([each.counts for each in found]) * size / np.where(n > 0, n, 1)
        low, high = (betaincinv(hits + 0.5, (size - hits).clip(0) + 0.5, q) for q in (_TAIL, 1 - _TAIL))
    else:
        centres = np.array([[each.mean] for each in shown])
        error = stdtrit(effective.clip(2) - 1, 1 - _TAIL) * sd / np.sqrt(size.clip(2))
        reach = np.where(effective > 2, error, 2 * tree.root.summary.sd)
        low, high = (np.where(n > 0, mean, centres) + side * reach for side in (-1, 1))
    ends = zip(nodes, np.minimum(low, centres).tolist(), np.maximum(high, centres).tolist(), strict=True)
    return {node.id: tuple(zip(lows, highs, strict=True)) for node, lows, highs in ends}
