"""Which child a row goes to. Counting, SQL, scoring and the exports all follow the one `Route`."""

import math
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeVar

from trees.base.variable import MISSING, Variable

T = TypeVar("T")

# In place of a child: the rule leaves such a row to the next rule, or to the route's default.
UNPLACED = -1


class Rule(NamedTuple):
    """Sends rows to children by one predictor."""

    predictor: int  # position in Tree.predictors
    children: tuple[int, ...]  # for each category, or each interval of `cuts`; and last for a missing value
    cuts: tuple[float, ...] | None = None  # of a scale predictor, closed on the right
    association: float = 1.0  # of a surrogate: the share of a blind guess's mistakes that it avoids
    special: tuple[tuple[float, int], ...] = ()  # of a scale: each special code's value, and its child

    def fits(self, variable: Variable) -> bool:
        """Whether the variable's codes are enough to follow it by, without the numbers themselves."""
        if self.special and not dict(self.special).keys() <= dict(variable.special).keys():
            return False
        return not self.cuts or set(self.cuts).issubset(variable.cuts)

    def child_at(self, value: float) -> int:
        """Of a scale."""
        return dict(self.special).get(value, self.children[bisect_left(self.cuts or (), value)])

    def by_cuts_alone(self) -> "Rule":
        """The same rule, with an interval for each special code that is just wide enough to hold it."""
        if not self.special:
            return self
        ends = (end for value, _ in self.special for end in (math.nextafter(value, -math.inf), value))
        cuts = tuple(sorted({*(self.cuts or ()), *ends}))
        return self._replace(children=(*map(self.child_at, cuts), *self.children[-2:]), cuts=cuts, special=())

    def by_slot(self, variable: Variable) -> list[int]:
        """The child for each of the variable's codes, and last for MISSING.

        The rule must fit. The variable may have further categories, which are not placed, or cut points.
        """
        *known, missing = self.children
        if self.cuts is None:
            return [*known, *[UNPLACED] * (variable.n_codes - len(known)), missing]
        intervals = [known[bisect_left(self.cuts, top)] for top in variable.cuts]
        return [*intervals, known[-1], *[self.child_at(value) for value, _ in variable.special], missing]


@dataclass(frozen=True)
class Route:
    """How a split sends rows to its children: by the first rule that places them, else to the default."""

    rules: tuple[Rule, ...]  # the split's own, and then any surrogates
    default: int

    @property
    def n_children(self) -> int:
        return 1 + max(self.default, *self.rules[0].by_cuts_alone().children)

    @cached_property
    def _hash(self) -> int:
        return hash((self.rules, self.default))

    def __hash__(self) -> int:  # paths are keys, and a rule may list thousands of categories
        return self._hash


class Condition(NamedTuple):
    """The branch into a node: a group of one predictor's values."""

    predictor: int
    codes: tuple[int, ...]  # those that had rows in the parent, if the rule fits the codes; MISSING last
    unseen: tuple[int, ...] = ()  # those that had none, and are sent this way all the same
    # Of a scale predictor: (low, high], with None for unbounded. None if the node holds no interval.
    interval: tuple[float | None, float | None] | None = None
    route: Route = Route((), 0)  # the parent's; empty in a condition that is only to be worded
    child: int = 0  # the node's position among the parent's children

    @property
    def has_missing(self) -> bool:
        return MISSING in self.codes

    def labels(self, variable: Variable) -> list[str]:
        """Of its categories or, at the scale level, its special codes."""
        if variable.level != "scale":
            return [variable.labels[code] for code in self.codes if code >= 0]
        first = variable.n_ordered
        return [variable.special[code - first].label for code in self.codes if code >= first]


Path = tuple[Condition, ...]
Groups = tuple[tuple[int, ...], ...]


def largest(sizes: Sequence[float]) -> int:
    """The child that takes what no other claims: the largest, and the first of equals."""
    least = max(sizes) * (1 - 1e-12)
    return [size >= least for size in sizes].index(True)


def rule_for(position: int, predictor: Variable, groups: Groups) -> Rule:
    """A child for each group of codes. Ordered groups must come in their order, and take the gaps below."""
    children = [UNPLACED] * (predictor.n_codes + 1)
    n_ordered, n_placed = predictor.n_ordered, 0
    tops: dict[int, int] = {}  # each ordered group's highest code
    for child, group in enumerate(groups):
        for code in group:
            children[code] = child
            if n_placed <= code < n_ordered:
                children[n_placed:code] = [child] * (code - n_placed)
                tops[child], n_placed = code, code + 1
    if tops:
        children[n_placed:n_ordered] = [max(tops)] * (n_ordered - n_placed)
    if predictor.level != "scale":
        return Rule(position, tuple(children))
    cuts = tuple([predictor.cuts[top] for top in [*tops.values()][:-1]])
    special = tuple([(value, children[code]) for code, (value, _) in enumerate(predictor.special, n_ordered)])
    return Rule(position, (*(tops or [UNPLACED]), children[MISSING]), cuts, 1.0, special)


def conditions(route: Route, groups: Groups, predictor: Variable) -> list[Condition]:
    """The branch into each child, given the codes that had rows."""
    rule, seen = route.rules[0], {code for group in groups for code in group}
    unseen: list[list[int]] = [[] for _ in groups]
    slots = [(MISSING, rule.children[MISSING])]
    if len(seen) - (MISSING in seen) < predictor.n_codes and rule.fits(predictor):
        slots[:0] = enumerate(rule.by_slot(predictor)[:-1])
    for code, child in slots:
        if code not in seen and (child != UNPLACED or len(route.rules) == 1):
            unseen[route.default if child == UNPLACED else child].append(code)
    ends = (None, *(rule.cuts or ()), None)
    intervals = {} if rule.cuts is None else dict(zip(rule.children, pairwise(ends), strict=False))
    return [
        Condition(rule.predictor, group, tuple(unseen[child]), intervals.get(child), route, child)
        for child, group in enumerate(groups)
    ]


def follow(paths: Sequence[Path], ends: Sequence[T], nowhere: T, by_rule: Callable[[Rule, list[T]], T]) -> T:
    """Builds a way to send each row down its path, such as a table for a kernel or a CASE for a database.

    `paths` lead to nodes of one tree, none of them below another, and `ends` stand for those nodes.
    `by_rule` is given a rule and where each child leads, and last where an UNPLACED row does.
    """
    return _below(list(zip(paths, ends, strict=True)), 0, nowhere, by_rule)


def _below(
    members: Sequence[tuple[Path, T]], depth: int, nowhere: T, by_rule: Callable[[Rule, list[T]], T]
) -> T:
    """Not nested in `follow`: it would refer to itself, and keep the rows alive until the collector runs."""
    first, end = members[0]
    if len(first) == depth:
        return end
    by_child: dict[int, list[tuple[Path, T]]] = {}
    for member in members:
        by_child.setdefault(member[0][depth].child, []).append(member)
    route = first[depth].route
    onward = [nowhere] * route.n_children
    for child, followers in by_child.items():
        onward[child] = _below(followers, depth + 1, nowhere, by_rule)
    otherwise = onward[route.default]
    for rule in reversed(route.rules):
        otherwise = by_rule(rule, [*onward, otherwise])
    return otherwise
