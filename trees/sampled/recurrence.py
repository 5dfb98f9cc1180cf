"""How often each estimated split comes again in resamples of a sample.

The cases are dealt into random blocks, which are counted once. A resample draws blocks with replacement, so
its tables are sums of theirs, and predictors that go together in the rows still do in it.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from trees.base.progress import Progress
from trees.counting.calibration import calibrated
from trees.counting.dealing import Deal
from trees.counting.pooling import pooled
from trees.counting.tables import Counter, Schema, Tables
from trees.growing.grower import most_nodes_at_once
from trees.growing.method import Level, Search
from trees.growing.repeats import Repeat
from trees.growing.resampling import Recurrences, decided_again, same_groups
from trees.growing.settings import Settings
from trees.sampled.sample import Sample
from trees.tree.nodes import Candidate, Node, Recurrence, Tree

# More would add little: the luck of the sample itself is three times that of so many resamples.
_RESAMPLES = 20
_BLOCKS = 32
# An estimate that is this many standard errors behind the best, or has no strength, is not tried again.
_OUT_OF_REACH = 3.0
# A node's blocks are numbered in 16 bits.
_MOST_NODES = (1 << 15) // _BLOCKS - 1


def recurrences(
    tree: Tree, sample: Sample, settings: Settings, random: np.random.Generator, progress: Progress
) -> dict[int, Recurrence]:
    """By id. Each split is decided again with those above it unchanged, and beside the same cube."""
    nodes = [node for node in tree.nodes if node.split and not node.split.exact]
    found, settings = Recurrences(tree, sample.rows), settings.for_rows(tree.root.summary.n)
    at_once = min(_MOST_NODES, most_nodes_at_once(sample.schema) // _BLOCKS)
    # Where a choice hangs on more than the node's own tables, it takes the grower to make it.
    if settings.growing.learns_at_root or not at_once:
        regrown, nodes = nodes, []
    else:
        regrown = [node for node in nodes if settings.first_split and not node.path]
        nodes = nodes[len(regrown) :]
    if regrown:
        resample = Repeat[Counter]("Checking the estimates", settings, partial(sample.resampled, random))
        for again in decided_again(tree, regrown, [resample] * _RESAMPLES, progress):
            found.add(regrown, again)
    if nodes:
        resamples = _Resamples(sample, settings, random)
        for batch in _batches(nodes, at_once):
            progress("Checking the estimates", 0.0)
            resamples.decide(batch, found)
    return found.by_node()


def _batches(nodes: Sequence[Node], size: int) -> Iterator[list[Node]]:
    for _, same_depth in groupby(nodes, lambda node: node.depth):
        level = list(same_depth)
        yield from (level[start : start + size] for start in range(0, len(level), size))


class _Resamples:
    """Decides a node in all the resamples at once, among the predictors that might win it."""

    def __init__(self, sample: Sample, settings: Settings, random: np.random.Generator) -> None:
        self._sample, self._schema, self._settings = sample, sample.schema, settings
        self._rows = rows = sample.rows
        if len(rows.frequencies):
            deal = Deal(rows.frequencies, [1 / _BLOCKS] * _BLOCKS, random)
            counts = np.array([deal.hand(block) for block in range(_BLOCKS)])
            self._blocks, positions = counts.nonzero()
            self._rows = rows.take(positions, counts[self._blocks, positions])
        else:
            self._blocks = random.integers(_BLOCKS, size=len(rows))
        self._draws = random.integers(_BLOCKS, size=(_RESAMPLES, _BLOCKS))

    def decide(self, nodes: Sequence[Node], found: Recurrences) -> None:
        """`nodes` are of one depth."""
        paths = [node.path for node in nodes]
        whole = self._sample.count(paths)
        search = self._search(self._schema, nodes, whole)
        contenders = [self._contenders(node, search.candidates(i)) for i, node in enumerate(nodes)]
        counted = sorted({predictor for each in contenders for predictor in each})
        groups = (self._rows.route(paths) * _BLOCKS + self._blocks).astype(np.int16)
        by_block = self._rows.tables_by(groups, len(nodes) * _BLOCKS, counted)
        slots = self._schema.slots_of(counted)
        for i, (node, predictors) in enumerate(zip(nodes, contenders, strict=True)):
            schema, own_slots = self._schema.only(predictors), self._schema.slots_of(predictors)
            blocks = by_block[i * _BLOCKS : (i + 1) * _BLOCKS].take(slots.searchsorted(own_slots), axis=1)
            exact = whole.exact[i, predictors]
            totals = self._resampled(blocks)
            is_known = exact.repeat(np.diff(schema.offsets))
            totals[:, is_known] = whole.totals[i, own_slots[is_known]]
            tables = Tables(totals, np.tile(exact, (_RESAMPLES, 1)), whole.efficiency)
            self._tally(node, predictors, self._search(schema, [node] * _RESAMPLES, tables), found)

    def _resampled(self, blocks: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.array([pooled(self._schema, blocks.take(draw, axis=0)) for draw in self._draws])

    def _search(self, schema: Schema, nodes: Sequence[Node], tables: Tables) -> Search:
        totals = np.array([schema.totals(node.summary) for node in nodes])
        level = Level(
            [node.path for node in nodes], totals, lambda: calibrated(schema, tables, totals), self._sample
        )
        return self._settings.growing.splitter(schema, self._settings).search(level)

    def _contenders(self, node: Node, candidates: Sequence[Candidate]) -> list[int]:
        """Rising: its own predictor, estimates within reach, and the best exact one, which never changes."""
        assert node.split
        weakness = partial(self._settings.growing.weakness, settings=self._settings)
        able = [each for each in candidates if not each.obstacle and not weakness(each)]
        best = max((each.strength for each in able if not each.exact), default=0.0)
        least = max(0.0, best - _OUT_OF_REACH)
        estimates = [each for each in candidates if not each.exact and each.strength > least]
        exact = sorted((each for each in able if each.exact), key=lambda each: -each.strength)
        return sorted({node.split.predictor, *(each.predictor for each in (*estimates, *exact[:1]))})

    @staticmethod
    def _tally(node: Node, predictors: Sequence[int], search: Search, found: Recurrences) -> None:
        """`search` has a node for each resample, and only these `predictors`."""
        assert node.split
        choices, own = list(map(search.choice, range(_RESAMPLES))), predictors.index(node.split.predictor)
        won = search.divisions({i: own for i, choice in enumerate(choices) if choice == own})
        n_same = sum(not isinstance(each, str) and same_groups(node.split, each.split) for each in won)
        found.count(node, [None if isinstance(each, str) else predictors[each] for each in choices], n_same)
