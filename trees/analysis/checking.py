"""Checking a result that someone else has written, before a server trusts it.

Pages, exports and the kernels, which check no index, all assume a result as the grower makes it.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from functools import cache
from itertools import pairwise
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from trees.analysis.result import Grown, Result
from trees.base.errors import InputError
from trees.base.settings.values import MAX_DEPTH
from trees.base.variable import MISSING, Variable
from trees.scoring.deriving import formulas_of
from trees.tree.nodes import Node, Tree
from trees.tree.routes import UNPLACED
from trees.tree.summary import Summary

MAX_NODES = 5000
_DAMAGED = "The result is incomplete or damaged"


def checked_result(values: Any) -> Result:
    """From JSON's values. It cannot tell whether the figures are true of any data."""
    with refusing_damage():
        for kind in ("full", "sampled") if isinstance(values, Mapping) else ():
            _check_size(values.get(kind))
        result = Result.from_dict(values)
        _check_fields(result, "the result")
        _need(result.full or result.sampled, "it has no tree")
        _need(result.settings.target == result.tree.target.name, "its settings have another target")
        _need(result.settings.rate != "auto", "its rate is not resolved")
        for grown in filter(None, (result.full, result.sampled)):
            _check_grown(grown)
        _check_comparison(result)
        formulas_of(result)
        json.dumps(result.to_dict(), allow_nan=False)
    return result


@contextmanager
def refusing_damage() -> Iterator[None]:
    """For work that fails only on a result whose parts do not fit together."""
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError, AssertionError) as error:
        raise InputError(f"{_DAMAGED}: its parts do not fit together ({error}).") from error


def _need(condition: object, problem: str) -> None:
    if not condition:
        raise InputError(f"{_DAMAGED}: {problem}.")


def _check_size(part: Any) -> None:
    level, n_nodes = [part["tree"]] if part else [], 0
    for _ in range(MAX_DEPTH + 1):
        n_nodes += len(level)
        level = [child for node in level for child in node["children"]]
    if level or n_nodes > MAX_NODES:
        raise InputError(f"A tree to take in has at most {MAX_NODES:,} nodes and {MAX_DEPTH} levels.")


@cache
def _declared(kind: type) -> list[tuple[str, Any]]:
    """The fields of a dataclass or a named tuple, with their types, less those that repeat others."""
    names = [each.name for each in fields(kind)] if is_dataclass(kind) else getattr(kind, "_fields", ())
    hints = get_type_hints(kind) if names else {}
    return [(name, hints[name]) for name in names if name != "path" and (name != "tree" or kind is Grown)]


def _check_fields(value: Any, place: str) -> None:
    for name, wanted in _declared(type(value)):  # type: ignore[arg-type]
        _need(_fits(getattr(value, name), wanted, name), f"{name!r} in {place} has a wrong kind of value")


def _fits(value: Any, wanted: Any, place: str) -> bool:
    if wanted is float:
        return type(value) is float or (type(value) is int and abs(value) < 10**300)
    if wanted is int:
        return type(value) is int and abs(value) < 2**63
    if wanted in (str, bool, NoneType):
        return type(value) is wanted
    origin, parts = get_origin(wanted), get_args(wanted)
    if origin in (Union, UnionType):
        return any(_fits(value, part, place) for part in parts)
    if origin is Literal:
        return value in parts
    if origin is Sequence:
        return _fits(value, tuple[parts[0], ...], place)  # type: ignore[valid-type]
    if origin is tuple:
        if not isinstance(value, tuple | list):
            return False
        parts = parts[:1] * len(value) if parts[-1] is ... else parts
        return len(parts) == len(value) and all(map(_fits, value, parts, [place] * len(parts)))
    if origin in (Mapping, dict):
        return isinstance(value, Mapping) and all(_fits(each, parts[1], place) for each in value.values())
    _check_fields(value, repr(place))
    return bool(getattr(wanted, "_is_protocol", False)) or isinstance(value, origin or wanted)


def _check_grown(grown: Grown) -> None:
    tree, n_classes = grown.tree, len(grown.tree.target.labels)
    variables = (tree.target, *tree.predictors)
    _need(len({each.name for each in variables}) == len(variables), "two columns have one name")
    for variable in variables:
        _check_variable(variable)
    _need((tree.target.level == "scale") == (n_classes == 0), "the target's classes do not fit its level")
    _need(len(tree.priors) in (0, n_classes), "the priors do not fit the classes")
    _need(not tree.costs or {len(tree.costs), *map(len, tree.costs)} == {n_classes}, "the costs do not fit")
    _need({"grow", "total"} <= grown.seconds.keys(), "a tree has no times")
    for number, node in enumerate(tree.nodes):
        _need(node.id == number, "the nodes are not numbered level by level")
        _check_summary(node.summary, f"node {number}")
        _need(len(node.bounds) in (0, n_classes or 1), f"the bounds of node {number} do not fit the target")
        if node.test:
            _check_summary(node.test.summary, f"node {number}'s test rows")
        _check_split(tree, node)
    leaves = {None, *(leaf.id for leaf in tree.leaves)}
    for assessment in filter(None, (grown.training, grown.test)):
        for segment in assessment.segments:
            _need(segment.node in leaves, "a segment is not a leaf")
            _check_summary(segment.fitted, "a segment")
            _check_summary(segment.observed, "a segment")


def _check_variable(variable: Variable) -> None:
    name = repr(variable.name)
    _need(len(set(variable.labels)) == len(variable.labels), f"{name} has a label twice")
    _need(len(variable.stored) in (0, len(variable.labels)), f"the values of {name} do not fit its labels")
    _need(len(variable.special) <= variable.n_codes, f"the codes of {name} do not fit its labels")
    _need(_rises(variable.cuts), f"the cut points of {name} do not rise")


def _rises(cuts: tuple[float, ...]) -> bool:
    return all(low < high for low, high in pairwise(cuts))


def _check_summary(summary: Summary, whose: str) -> None:
    _need(min(summary.n, summary.sd, summary.effective, *summary.counts) >= 0, f"{whose} has a negative size")
    _need(summary.effective or not summary.n, f"{whose} has no effective size")
    gap = abs(sum(summary.counts) - summary.n) if summary.counts else 0
    _need(gap <= 1e-6 * (1 + summary.n), f"the counts of {whose} do not add up")


def _check_split(tree: Tree, node: Node) -> None:
    if node.split is None:
        return
    route, children = node.split.route, range(len(node.children))
    problem = f"the split of node {node.id} does not fit its children or its predictor"
    _need(len(children) > 1 and route.default in children, problem)
    codes = range(MISSING, tree.predictors[node.split.predictor].n_codes)
    _need(all(code in codes for group in node.split.groups for code in group), problem)
    _need(all(merge.left in codes and merge.right in codes for merge in node.split.merges), problem)
    for rule in route.rules:
        variable = tree.predictors[rule.predictor]
        _need((rule.cuts is not None) == (variable.level == "scale") and _rises(rule.cuts or ()), problem)
        n_ways = variable.n_codes if rule.cuts is None else len(rule.cuts) + 1
        _need(len(rule.children) == n_ways + 1, problem)
        _need(all(child == UNPLACED or child in range(route.n_children) for child in rule.children), problem)
    _need(route.n_children == len(children), problem)


def _check_comparison(result: Result) -> None:
    if result.comparison is None:
        return
    _need(result.full and result.sampled, "it compares two trees, but has one")
    pairs = [pair for _, pair in result.comparison.root.walk()]
    for grown, ids in ((result.full, {p.full for p in pairs}), (result.sampled, {p.sampled for p in pairs})):
        _need(grown and ids - {None} == set(range(len(grown.tree.nodes))), "its comparison is of other trees")
