"""What CART, QUEST and C4.5 share: they search each node's own rows, and cut a scale at any value."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from trees.base.settings import CommonSettings
from trees.base.variable import MISSING
from trees.counting.members import MemberCounter, Members
from trees.counting.seating import Seating
from trees.counting.tables import Schema
from trees.growing.method import Division, Level
from trees.tree.nodes import Candidate, Split
from trees.tree.routes import UNPLACED, Groups, Path, Route, Rule, conditions

S = TypeVar("S", bound=CommonSettings)
C = TypeVar("C", bound=Candidate)


@dataclass(frozen=True)
class Found(Generic[C]):
    """What one predictor offers in each node of a level."""

    candidates: Sequence[C]
    rule: Callable[[int], Rule]  # for a node in which it has two groups or more


@dataclass(frozen=True)
class Proposal:
    """A node with the rule that should split it."""

    path: Path
    members: Members
    evidence: Candidate
    rule: Rule
    children: NDArray[np.int16]  # where the rule sends each member
    sizes: NDArray[np.float64]  # of what it sends to each child


@dataclass(frozen=True)
class _Search:
    candidates: Callable[[int], Sequence[Candidate]]
    choice: Callable[[int], int | str]
    divisions: Callable[[Mapping[int, int]], Sequence[Division | str]]


class ValueSplitter(ABC, Generic[S, C]):
    """A `Splitter` whose level is counted by a `MemberCounter`."""

    counter: MemberCounter
    root: NDArray[np.float64]  # its row of a count table

    def __init__(self, schema: Schema, settings: S) -> None:
        self.schema, self.settings = schema, settings
        chosen = [settings.column(predictor.name) for predictor in schema.predictors]
        # A scale is binned only if the user asks for that.
        self.is_exact = [
            predictor.level == "scale" and not (column.cuts or column.intervals)
            for predictor, column in zip(schema.predictors, chosen, strict=True)
        ]

    @abstractmethod
    def find(self, seating: Seating, predictor: int, totals: NDArray[np.float64]) -> Found[C]:
        """`totals` has each node's row of a count table."""

    @abstractmethod
    def choose(self, candidates: list[C]) -> tuple[Sequence[C], int | str]:
        """A node's candidates, once they have been compared, and the search's choice."""

    @abstractmethod
    def routes(self, proposals: Sequence[Proposal]) -> list[Route | str]:
        """Or the key of the reason why a node stays a leaf after all."""

    def search(self, level: Level) -> _Search:
        assert isinstance(level.counter, MemberCounter)
        counter = self.counter = level.counter
        if not level.paths[0]:
            self.root = level.totals[0]
        nodes = [counter.members(path) for path in level.paths]
        seating = Seating(counter, nodes, self.is_exact)
        found = seating.each(lambda i: self.find(seating, i, level.totals))
        judged = [self.choose([each.candidates[node] for each in found]) for node in range(len(nodes))]

        def proposal(node: int, predictor: int) -> Proposal:
            rule, members = found[predictor].rule(node), nodes[node]
            children = counter.children_by(rule, members.rows)
            sizes = counter.sizes(members, children, 1 + max(rule.children))
            return Proposal(level.paths[node], members, judged[node][0][predictor], rule, children, sizes)

        def divisions(chosen: Mapping[int, int]) -> list[Division | str]:
            proposals = [proposal(*pair) for pair in chosen.items()]
            return [
                route if isinstance(route, str) else self._division(each, route)
                for each, route in zip(proposals, self.routes(proposals), strict=True)
            ]

        return _Search(lambda node: tuple(judged[node][0]), lambda node: judged[node][1], divisions)

    def is_nominal(self, predictor: int) -> bool:
        return self.schema.predictors[predictor].level == "nominal"

    def cut_at(self, predictor: int, threshold: float, low: int = 0) -> Rule:
        """Values of its lines up to the threshold go to the child `low`, and the rest to the other."""
        variable = self.schema.predictors[predictor]
        if variable.level == "scale":
            cut = threshold if self.is_exact[predictor] else variable.cuts[math.floor(threshold)]
            return Rule(predictor, (low, 1 - low, UNPLACED), (cut,))
        n_low = math.floor(threshold) + 1
        return Rule(predictor, (*[low] * n_low, *[1 - low] * (variable.n_codes - n_low), UNPLACED))

    def _division(self, proposal: Proposal, route: Route) -> Division:
        counter, path = self.counter, proposal.path
        children = counter.divide(proposal.members, route, proposal.children)
        groups = groups_of(counter, proposal.members, route)
        branches = conditions(route, groups, self.schema.predictors[proposal.rule.predictor])
        counter.remember(
            path, {(*path, branch): each for branch, each in zip(branches, children, strict=True)}
        )
        return Division(
            Split(groups, route, proposal.evidence), np.array(list(map(counter.totals, children)))
        )


def groups_of(counter: MemberCounter, members: Members, route: Route) -> Groups:
    """The codes that have rows in each child. Missing values are a child's own only if they all go there."""
    rule = route.rules[0]
    variable = counter.schema.predictors[rule.predictor]
    groups: list[list[int]] = [[] for _ in range(route.n_children)]
    counts = counter.code_counts(members, rule.predictor).tolist()
    if rule.fits(variable):
        for code, (child, n_rows) in enumerate(zip(rule.by_slot(variable), counts, strict=False)):
            if n_rows:
                groups[child].append(code)
    if sum(counts) < len(members.rows) and len(route.rules) == 1 and not counter.spreads:
        groups[route.default].append(MISSING)
    return tuple(map(tuple, groups))
