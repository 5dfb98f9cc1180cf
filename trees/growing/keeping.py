"""Keeping the splits below a branch whose rows an edit has changed: the same rules, counted afresh."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import MISSING, Variable
from trees.counting.tables import Counter
from trees.growing.grower import children_of, most_nodes_at_once
from trees.growing.hand_splits import paths_by, totals_of
from trees.growing.method import Division, Splitter
from trees.growing.resuming import level_of
from trees.tree.nodes import Node, Split
from trees.tree.routes import UNPLACED, Groups, Path, Route, largest, rule_for
from trees.tree.summary import WEIGHT

Pair = tuple[Node, Node]  # a leaf with new rows, and the node whose splits it is to have


def same_rows(child: Node) -> tuple[object, ...]:
    """Equal for two children of one node that have the same rows."""
    branch = child.path[-1]
    values = (branch.interval, branch.has_missing) if branch.interval else frozenset(branch.codes)
    return branch.predictor, values, round(child.summary.n, 6), *np.round(child.summary.counts, 6)


def kept_below(counter: Counter, before: Node, children: Sequence[Node]) -> list[Pair]:
    """Each new child of a node, with the earlier child that had most of its rows."""
    if not (before.split and children):
        return []
    paths = [path for child in children for path in paths_by(child.path, before.split.route)]
    shared = totals_of(counter, paths)[:, WEIGHT].reshape(len(children), -1).tolist()
    return [(child, before.children[largest(row)]) for child, row in zip(children, shared, strict=True)]


def recounted(counter: Counter, splitter: Splitter, pairs: Sequence[Pair], edit: int) -> dict[Path, Node]:
    """The leaves, which are of one depth, with their models' splits. They are found by their paths."""
    if not pairs:
        return {}
    splitting, size = [pair for pair in pairs if pair[1].split], most_nodes_at_once(counter.schema)
    divided: dict[Path, tuple[Node, list[Pair]]] = {}
    for start in range(0, len(splitting), size):
        divided |= _divided(counter, splitter, splitting[start : start + size])
    below = recounted(counter, splitter, [pair for _, some in divided.values() for pair in some], edit)
    found = {}
    for leaf, model in pairs:
        node = leaf._replace(stop="pruned" if model.stop == "pruned" else "kept")
        if leaf.path in divided:
            node, children = divided[leaf.path]
            node = node._replace(children=tuple(below[child.path] for child, _ in children), edit=edit)
        if model.edited and bool(model.split) == bool(node.split):
            node = node._replace(edited=True, edit=model.edit)
        found[leaf.path] = node
    return found


def _divided(
    counter: Counter, splitter: Splitter, pairs: Sequence[Pair]
) -> dict[Path, tuple[Node, list[Pair]]]:
    """A branch that no row takes any more goes, and so does a split that is left with one."""
    schema, level = counter.schema, level_of(counter, [leaf for leaf, _ in pairs])
    search, splits = splitter.search(level), [model.split for _, model in pairs if model.split]
    sizes = [level.tables().totals[i, schema.rows_of(s.predictor), WEIGHT] for i, s in enumerate(splits)]
    routes = [_placing(split.route, own) for split, own in zip(splits, sizes, strict=True)]
    paths = [path for own, route in zip(level.paths, routes, strict=True) for path in paths_by(own, route)]
    by_node = np.split(totals_of(counter, paths), np.cumsum([route.n_children for route in routes])[:-1])
    found = {}
    for i, ((leaf, model), route, totals) in enumerate(zip(pairs, routes, by_node, strict=True)):
        taken, position = np.flatnonzero(totals[:, WEIGHT]).tolist(), splits[i].predictor
        if len(taken) < 2:
            continue
        predictor, candidates = schema.predictors[position], tuple(search.candidates(i))
        if len(taken) < len(totals):
            route, totals = _with_only(route, taken, predictor, totals[taken]), totals[taken]
        has_missing_placed = len(route.rules) == 1 and not getattr(counter, "spreads", False)
        groups = _seen(route, predictor, sizes[i], default_takes_missing=has_missing_placed)
        split = Split(groups, route, splitter.tested(candidates[position], totals))
        starts = children_of(schema, leaf.path, Division(split, totals))
        children = [
            (Node(0, path, schema.summary(row.tolist())), model.children[child])
            for (path, row), child in zip(starts, taken, strict=True)
        ]
        found[leaf.path] = (Node(0, leaf.path, leaf.summary, split, candidates=candidates), children)
    return found


def _placing(route: Route, sizes: NDArray[np.float64]) -> Route:
    """Unless surrogates place them, categories that are new to the node join the default child."""
    rule = route.rules[0]
    if len(route.rules) > 1 or rule.cuts is not None:
        return route
    *known, missing = rule.children
    children = (route.default if c == UNPLACED and n else c for c, n in zip(known, sizes, strict=False))
    return Route((rule._replace(children=(*children, missing)),), route.default)


def _with_only(route: Route, taken: list[int], predictor: Variable, totals: NDArray[np.float64]) -> Route:
    """Only a split of more than two ways can come here, and those have no surrogates."""
    rule = route.rules[0]
    predictor = replace(predictor, cuts=rule.cuts or ())
    slots = list(zip((*range(predictor.n_codes), MISSING), rule.by_slot(predictor), strict=True))
    groups = tuple(tuple(code for code, each in slots if each == child) for child in taken)
    default = taken.index(route.default) if route.default in taken else largest(totals[:, WEIGHT].tolist())
    return Route((rule_for(rule.predictor, predictor, groups),), default)


def _seen(
    route: Route, predictor: Variable, sizes: NDArray[np.float64], *, default_takes_missing: bool
) -> Groups:
    """As `Split.groups`."""
    rule = route.rules[0]
    if rule.fits(predictor):
        child_of = dict(enumerate(rule.by_slot(predictor)[:-1]))
    else:
        child_of = {i: rule.child_at(v) for i, (v, _) in enumerate(predictor.special, predictor.n_ordered)}
    child_of[MISSING] = rule.children[-1]
    if default_takes_missing:
        child_of = {code: route.default if child == UNPLACED else child for code, child in child_of.items()}
    return tuple(
        tuple(code for code, each in child_of.items() if each == child and sizes[code])
        for child in range(route.n_children)
    )
