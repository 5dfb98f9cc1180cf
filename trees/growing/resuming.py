"""Taking up a tree that has been grown already, without growing it again."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from trees.base.settings import Cost
from trees.counting.members import MemberCounter
from trees.counting.rows import Rows
from trees.counting.tables import Counter, Schema
from trees.growing.grower import Grower
from trees.growing.method import Level, Search, Splitter
from trees.growing.settings import Settings
from trees.tree.nodes import Node, Tree


def resume(counter: Counter, settings: Settings, tree: Tree) -> Grower:
    """A grower that knows what it would have learnt at the root, and grows by the tree's present costs."""
    grower = _grower(counter, settings, tree)
    if settings.growing.learns_at_root and settings.growing.statistics == "tables":
        search_in(counter, grower.splitter, [tree.root])
    return grower


def tester(settings: Settings, tree: Tree) -> Splitter:
    """A splitter without rows, which is enough for `tested`."""
    no_rows = Rows(Schema(tree.target, tree.predictors), (), np.empty(0, np.int8))
    return _grower(settings.growing.counter(no_rows), settings, tree).splitter


def search_in(counter: Counter, splitter: Splitter, nodes: Sequence[Node]) -> Search:
    """Of nodes of one depth."""
    return splitter.search(level_of(counter, nodes))


def level_of(counter: Counter, nodes: Sequence[Node]) -> Level:
    """Its tables are counted once at most."""
    paths, totals = [node.path for node in nodes], [counter.schema.totals(node.summary) for node in nodes]
    return Level(paths, np.array(totals), cache(lambda: counter.count(paths)), counter)


def _grower(counter: Counter, settings: Settings, tree: Tree) -> Grower:
    settings = settings.model_copy(update={"costs": Cost.listed(tree.costs, tree.target.labels)})
    grower = Grower(counter.schema, settings.for_rows(tree.root.summary.n))
    if settings.growing.statistics == "values":
        from trees.growing.by_values import ValueSplitter  # whose kernels CHAID must not wait for

        splitter = grower.splitter
        assert isinstance(splitter, ValueSplitter)
        assert isinstance(counter, MemberCounter)
        splitter.counter, splitter.root = counter, counter.schema.totals(tree.root.summary)
    return grower
