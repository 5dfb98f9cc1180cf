"""Completing a two-way split with its surrogates: other predictors' splits that mimic it."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from trees.counting.seating import Seating
from trees.growing.binary.kernels.mimics import UNKNOWN, best_mimics
from trees.growing.binary.method import priors_of
from trees.growing.binary.settings import BinarySettings
from trees.growing.by_values import Proposal, ValueSplitter
from trees.growing.method import SIZE_SLACK
from trees.tree.nodes import Candidate, class_masses
from trees.tree.routes import UNPLACED, Route, Rule, largest
from trees.tree.summary import PAYLOAD

S = TypeVar("S", bound=BinarySettings)
C = TypeVar("C", bound=Candidate)


class _Mimics(NamedTuple):
    """One predictor's best mimic of each node's split, on the rows that are known for both."""

    sides: NDArray[np.float64]  # (n_nodes, 2): where the real split sends those rows
    agreeing: NDArray[np.float64]  # how many the mimic sends the same way
    rule: Callable[[int], Rule]


class BinarySplitter(ValueSplitter[S, C]):
    """What CART's and QUEST's splitters share: the limit on a child's size, priors and surrogates."""

    @cached_property
    def masses(self) -> NDArray[np.float64]:
        """What a row of each class counts for, given the priors."""
        if self.schema.is_scale:
            return np.ones(1)
        return np.array(
            class_masses(priors_of(self.settings, self.schema.target), self.root[PAYLOAD:].tolist())
        )

    def routes(self, proposals: Sequence[Proposal]) -> list[Route | str]:
        least = self.settings.child_rows * SIZE_SLACK
        kept = {
            i: each for i, each in enumerate(proposals) if len(each.sizes) > 1 and each.sizes.min() >= least
        }
        surrogates = dict(zip(kept, self._surrogates(list(kept.values())), strict=True))
        return [
            Route((each.rule, *surrogates[i]), largest(each.sizes.tolist())) if i in kept else "small_child"
            for i, each in enumerate(proposals)
        ]

    def _surrogates(self, proposals: Sequence[Proposal]) -> list[list[Rule]]:
        most = None if self.settings.surrogates == "all" else int(self.settings.surrogates)
        if most == 0 or not proposals:
            return [[] for _ in proposals]
        sides = [np.where(each.children == UNPLACED, UNKNOWN, each.children) for each in proposals]
        seating = Seating(self.counter, [each.members for each in proposals], self.is_exact, sides)
        mimics = seating.each(lambda i: self._mimics(seating, i))
        known = np.array([each.sides.sum(axis=1) for each in mimics]).T.tolist()
        larger = np.array([each.sides.max(axis=1) for each in mimics]).T.tolist()
        agreeing = np.array([each.agreeing for each in mimics]).T.tolist()
        found = []
        for node, proposal in enumerate(proposals):
            # By predictor: the rows known for both, and those that a blind guess and the mimic get right.
            rows, guessed, right = known[node], larger[node], agreeing[node]
            others = (i for i in range(len(rows)) if i != proposal.rule.predictor)
            better = [i for i in others if right[i] * SIZE_SLACK > guessed[i]]
            better.sort(key=lambda i: -round(right[i] / rows[i], 10))
            shares = {i: (right[i] - guessed[i]) / (rows[i] - guessed[i]) for i in better[:most]}
            found.append([mimics[i].rule(node)._replace(association=min(1.0, shares[i])) for i in shares])
        return found

    def _mimics(self, seating: Seating, predictor: int) -> _Mimics:
        if not self.is_nominal(predictor):
            found = np.zeros((seating.n_nodes, 5))
            best_mimics(seating.lines(predictor), found)
            thresholds, lows = found[:, 3].tolist(), found[:, 4].astype(int).tolist()
            return _Mimics(
                found[:, :2], found[:, 2], lambda i: self.cut_at(predictor, thresholds[i], lows[i])
            )
        table = seating.table(predictor)[..., :UNKNOWN]
        sides = table.sum(axis=1)

        def rule(node: int) -> Rule:
            left, right = table[node].T
            is_tied = np.abs(left - right) <= (1 - SIZE_SLACK) * left
            children = np.where(is_tied, largest(sides[node].tolist()), right > left)
            return Rule(predictor, (*np.where(left + right > 0, children, UNPLACED).tolist(), UNPLACED))

        return _Mimics(sides, table.max(axis=2).sum(axis=1), rule)
