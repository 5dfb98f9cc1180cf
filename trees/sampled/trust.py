"""How far a sampled tree can be trusted, without the full tree to compare it with.

The sample that chose a split flatters it: of many predictors, one looks good by luck. Intervals from those
rows cover the truth in under a fifth of a balanced tree's estimated nodes, so a second sample is the judge.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import betaincinv, stdtrit

from trees.base.progress import Progress
from trees.counting.pooling import pooled
from trees.counting.rows import Rows
from trees.counting.tables import Counter
from trees.growing.repeats import Repeat
from trees.growing.resampling import Recurrences, decided_again
from trees.growing.settings import Settings
from trees.sampled.sample import Sample
from trees.sources.population import SamplingFrame
from trees.tree.nodes import Node, Recurrence, Tree
from trees.tree.summary import Summary

_TAIL = 0.025
_MOST_RESAMPLES = 50
_FEWEST_RESAMPLES = 20
# A large sample is resampled less often, so that about this many rows are counted in all.
_RESAMPLED_ROWS = 2_000_000


def with_trust(
    tree: Tree, sample: Sample, population: SamplingFrame, settings: Settings, progress: Progress
) -> Tree:
    """With intervals in its estimated nodes and, with no full tree, each estimated split's recurrence."""
    by_tables = settings.growing.statistics == "tables"
    is_root_exact = sample.is_everything or (sample.cube is not None and (by_tables or sample.is_in_cube))
    if next(_estimated(tree.root, is_root_exact), None) is None:
        return tree
    random = np.random.default_rng([settings.seed, 2])
    rows = population.random_rows(sample.n_cases, random)
    second = replace(sample, rows=rows.weighted(np.full(len(rows), population.n_cases / sample.n_cases)))
    # A search for exact thresholds in each resample would take longer than the full tree.
    is_resampled = by_tables and settings.full == "skip"
    recurrences = _recurrences(tree, second, settings, random, progress) if is_resampled else {}

    def visit(node: Node) -> Node:
        return replace(node, children=tuple(map(visit, node.children)), recurrence=recurrences.get(node.id))

    tree = replace(tree, root=visit(tree.root))
    return with_bounds(tree, second.rows, sample.n_cases / population.n_cases, is_root_exact=is_root_exact)


def with_bounds(tree: Tree, judge: Rows, share: float, *, is_root_exact: bool = False) -> Tree:
    """With intervals in its estimated nodes, from weighted rows that are a random `share` of the cases."""
    estimated, schema = set(_estimated(tree.root, is_root_exact)), judge.schema
    by_leaf = judge.totals([leaf.path for leaf in tree.leaves])
    totals = {leaf.id: row for leaf, row in zip(tree.leaves, by_leaf, strict=True)}

    def visit(node: Node) -> Node:
        node = replace(node, children=tuple(map(visit, node.children)))
        if node.children:
            totals[node.id] = pooled(schema, [totals[child.id] for child in node.children])
        if node.id not in estimated:
            return node
        found = schema.summary(totals[node.id].tolist())
        return replace(
            node, bounds=bounds_for(node.summary, found, max(1e-9, 1 - share), tree.root.summary.sd)
        )

    return replace(tree, root=visit(tree.root))


def _estimated(node: Node, is_exact: bool) -> Iterator[int]:
    if not is_exact:
        yield node.id
    for child in node.children:
        yield from _estimated(child, is_exact and bool(node.split and node.split.exact))


def bounds_for(
    shown: Summary, found: Summary, unsampled: float, overall_sd: float
) -> tuple[tuple[float, float], ...]:
    """Jeffreys's interval for each share, or Student's for the mean, widened to reach the figure shown."""
    size = found.effective / unsampled
    if shown.counts:
        centres, hits = np.array(shown.counts) / shown.n, np.array(found.counts) * size / (found.n or 1)
        low, high = (betaincinv(hits + 0.5, (size - hits).clip(0) + 0.5, q) for q in (_TAIL, 1 - _TAIL))
    else:
        centres = np.array([shown.mean])
        reach = (
            stdtrit(found.effective - 1, 1 - _TAIL) * found.sd / math.sqrt(size)
            if found.effective > 2
            else 2 * overall_sd
        )
        low, high = ((found.mean if found.n else shown.mean) + side * reach for side in (-1, 1))
    return tuple(zip(np.minimum(low, centres).tolist(), np.maximum(high, centres).tolist(), strict=True))


def _recurrences(
    tree: Tree, sample: Sample, settings: Settings, random: np.random.Generator, progress: Progress
) -> dict[int, Recurrence]:
    estimated = [node for node in tree.nodes if node.split and not node.split.exact]
    if not estimated:
        return {}
    n_resamples = min(_MOST_RESAMPLES, max(_FEWEST_RESAMPLES, _RESAMPLED_ROWS // len(sample.rows)))
    resamples = [Repeat[Counter]("Checking the estimates", settings, partial(sample.resampled, random))]
    recurrences = Recurrences(tree, estimated, sample.rows)
    for again in decided_again(tree, estimated, resamples * n_resamples, progress):
        recurrences.add(again)
    return recurrences.by_node()
