"""Results made by hand, so that a test knows every figure and mark in them."""

import math
import random
from dataclasses import replace
from itertools import count

import pandas as pd

from chaidweb import analyze
from trees.analysis.result import Grown, Result, SampleFacts
from trees.base.variable import Variable
from trees.growing.chaid.candidates import Grouping
from trees.growing.settings import Settings
from trees.tree.assessment import on_training_rows
from trees.tree.comparison import Pair, TreeComparison
from trees.tree.nodes import Node, Split, Tree
from trees.tree.routes import Route, conditions, largest, rule_for
from trees.tree.summary import Summary

TARGET = Variable("bought", "nominal", labels=("no", "yes"))
REGION = Variable("region", "nominal", labels=("north", "south", "east", "west", "<b>서울</b>"))
SIZE = Variable("size", "ordinal", labels=("small", "medium", "large"))
PLAN = Variable("plan", "nominal", labels=("free", "paid"))


def build(shape, *, target=TARGET, predictors=(REGION, SIZE, PLAN), exact=(0,)):
    """A shape is a leaf's class counts, or (predictor, {codes: shape})."""

    def node(shape, path):
        if not isinstance(shape[1], dict):
            return Node(0, path, Summary(sum(shape), shape, effective=sum(shape)), stop="not_significant")
        predictor, groups = shape
        sizes = [total(below) for below in groups.values()]
        route = Route((rule_for(predictor, predictors[predictor], (*groups,)),), largest(sizes))
        branches = conditions(route, (*groups,), predictors[predictor])
        children = tuple(
            node(below, (*path, each)) for each, below in zip(branches, groups.values(), strict=True)
        )
        counts = tuple(map(sum, zip(*(child.summary.counts for child in children), strict=True)))
        df = len(groups) - 1
        found = Grouping(predictor, 25, 24.5, df, None, math.log(2e-5), 0.1, df + 1, predictor in exact, None)
        return Node(
            0, path, Summary(sum(counts), counts), Split((*groups,), route, found), children, (found,)
        )

    def total(shape):
        return sum(map(total, shape[1].values())) if isinstance(shape[1], dict) else sum(shape)

    root = node(shape, ())
    ids = dict(zip((each.path for each in root.walk()), count()))

    def numbered(each):
        return each._replace(id=ids[each.path], children=tuple(map(numbered, each.children)))

    return Tree(target, predictors, numbered(root))


def alone(tree, **changes):
    full = Grown(tree, {"grow": 2.0, "total": 2.0}, 3, on_training_rows(tree))
    return replace(Result(Settings(target=tree.target.name), tree.root.summary.n, full), **changes)


def compared(**changes):
    """Under a kept root: a regrouped, a replaced, a lost, an extra and a kept split."""
    by_plan = (2, {(0,): (900, 100), (1,): (600, 400)})
    by_size = (1, {(0,): (800, 200), (1, 2): (700, 300)})
    regrouped = (1, {(0, 1): (800, 200), (2,): (700, 300)})
    leaf = (1500, 500)
    full = build((0, {(0,): by_size, (1,): by_size, (2,): by_plan, (3,): leaf, (4,): by_plan}))
    sampled = build((0, {(0,): regrouped, (1,): by_plan, (2,): leaf, (3,): by_plan, (4,): by_plan}))

    def pair(node, status, *leaves):
        return Pair(node, node, status, tuple(Pair(*two, "leaf") for two in leaves))

    pairs = (
        pair(1, "regrouped", (6, 6), (7, 7)),
        pair(2, "replaced", (8, 8), (9, 9)),
        pair(3, "lost", (10, None), (11, None)),
        pair(4, "extra", (None, 10), (None, 11)),
        pair(5, "kept", (12, 12), (13, 13)),
    )
    result = alone(
        full,
        settings=Settings(target="bought", rate=0.1),
        sampled=Grown(sampled, {"sample": 0.3, "grow": 0.2, "total": 0.5}, 2, on_training_rows(sampled)),
        sample=SampleFacts(1000, ("region",), 10),
        comparison=TreeComparison(
            "inner-nodes-differ", 0.4, (2,), 0.97, 0.75, 0.74, root=Pair(0, 0, "kept", pairs)
        ),
    )
    return replace(result, **changes)


def bushy(n_groups, depth):
    """A full tree in which every node above `depth` has `n_groups` children."""
    labels = tuple(f"group {i}" for i in range(n_groups))
    shape = (60, 40)
    for predictor in reversed(range(depth)):
        shape = (predictor, {(code,): shape for code in range(n_groups)})
    predictors = tuple(Variable(f"x{i}", "nominal", labels=labels) for i in range(depth))
    return alone(build(shape, predictors=predictors))


def random_tree(seed):
    rng = random.Random(seed)

    def shape(depth):
        if depth == 5 or rng.random() < 0.15 * depth:
            return rng.randint(1, 90), rng.randint(1, 90)
        return depth, {(code,): shape(depth + 1) for code in range(rng.randint(2, 4))}

    return build(shape(0), predictors=[Variable(f"x{i}", "nominal", labels=(*"abcd",)) for i in range(5)])


def plans(**settings):
    """Through the engine. Of 300 rows on each plan, 180 leave on basic and 30 on plus."""
    left = ["yes"] * 180 + ["no"] * 120 + ["yes"] * 30 + ["no"] * 270
    return analyze(
        pd.DataFrame({"plan": ["basic"] * 300 + ["plus"] * 300, "left": left}), target="left", **settings
    )


def with_weak_node(result):
    """The same result, in which the root's first child does not hold up."""
    tree = result.full.tree
    first, *others = tree.root.children
    first = first._replace(test=first.test._replace(holds_up=False))
    tree = replace(tree, root=tree.root._replace(children=(first, *others)))
    return replace(result, full=replace(result.full, tree=tree))
