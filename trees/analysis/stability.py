"""How firm a tree is: each of its splits is decided again on bootstrap resamples of its rows."""

from collections import Counter as Tally
from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np

from trees.analysis.result import Result
from trees.base.progress import Progress
from trees.counting.rows import Rows
from trees.counting.tables import Counter
from trees.growing.repeats import Repeat
from trees.growing.resampling import Recurrences, decided_again
from trees.sampled.trust import bounds_for
from trees.tree.nodes import Node, Tree
from trees.tree.stability import Stability, Standing
from trees.tree.walking import annotated

# A rival is a close second with this share of the winner's strength.
_CLOSE = 0.9


def with_stability(result: Result, rows: Rows, progress: Progress) -> Result:
    """`rows` are those that the full tree was grown on."""
    tree, settings = result.tree, result.settings
    assert settings.stability
    n_resamples = settings.stability
    nodes, standings = [node for node in tree.nodes if node.split], _Standings(tree)
    recurrences = Recurrences(tree, rows)
    if "surrogates" in settings.growing.settings.model_fields:  # they would not change any choice
        settings = settings.replace(surrogates=0)
    resample = partial(rows.resampled, np.random.default_rng([settings.seed, 6]))
    resamples = [Repeat[Counter]("Resampling", settings, resample)] * n_resamples
    for again in decided_again(tree, nodes or [tree.root], resamples, progress):
        recurrences.add(nodes, again)
        standings.add(again)
    bounds = bounds_for(tree, tree.nodes, [node.summary for node in tree.nodes], 1.0)
    tree = annotated(tree, bounds=bounds, recurrence=recurrences.by_node())
    return replace(result.with_tree(tree), stability=standings.finished())


class _Standings:
    """Adds up what each predictor does in the resamples."""

    def __init__(self, tree: Tree) -> None:
        self._names, self._n_resamples = [predictor.name for predictor in tree.predictors], 0
        self._importance = np.zeros(len(self._names))
        self._used, self._close = Tally[int](), Tally[int]()
        self._behind = defaultdict[int, Tally[int]](Tally)

    def add(self, again: dict[int, Node]) -> None:
        removed, used, close = np.zeros(len(self._names)), set(), set()
        for node in again.values():
            if not node.split:
                continue
            winner, least = node.split.predictor, _CLOSE * node.split.strength
            sides = [child.summary for child in node.children]
            removed[winner] += max(
                0.0, node.summary.pooled(sides).spread - sum(each.spread for each in sides)
            )
            used.add(winner)
            for rival in node.candidates:
                if rival.predictor != winner and not rival.obstacle and rival.strength >= least:
                    close.add(rival.predictor)
                    self._behind[rival.predictor][winner] += round(node.summary.n)
        self._n_resamples += 1
        self._importance += removed / (removed.sum() or 1)
        self._used.update(used)
        self._close.update(close)

    def finished(self) -> Stability:
        n, names = self._n_resamples, self._names
        found = (
            Standing(
                names[i],
                float(self._importance[i]) / n,
                self._used[i] / n,
                self._close[i] / n,
                names[self._behind[i].most_common(1)[0][0]] if i in self._behind else None,
            )
            for i in sorted({*self._used, *self._close})
        )
        return Stability(n, tuple(sorted(found, key=lambda each: (-each.importance, -each.close))))
