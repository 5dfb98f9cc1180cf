"""C4.5's pruning: by a cautious estimate of errors on new rows, with subtree raising."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import NormalDist

from trees.counting.members import MemberCounter, Members
from trees.counting.tables import Counter
from trees.growing.by_values import groups_of
from trees.growing.c45.kernels.gains import SMALL
from trees.growing.c45.settings import C45Settings
from trees.growing.c45.splitter import branch_for_each
from trees.tree.nodes import Candidate, Node, Split, numbered
from trees.tree.routes import Path, Route, Rule, conditions, largest

# The errors that a simpler tree may add, and still be preferred.
_ALLOWANCE = 0.1
_ALLOWANCE_IN_TRAINING = 1e-3


@dataclass(slots=True)
class _Draft:
    """A subtree, apart from the rows that reach it."""

    candidates: Sequence[Candidate] = ()
    stop: str | None = "filled"
    split: Split | None = None
    children: dict[int, "_Draft"] = field(default_factory=dict)  # by category, or by side of the cut


def pruned(root: Node, counter: Counter, settings: C45Settings) -> Node:
    assert isinstance(counter, MemberCounter)
    pruner, draft = _Pruner(counter, settings.confidence), _collapsed(root, counter)[0]
    if settings.prune:
        pruner.prune(draft, counter.everyone)
    return numbered(pruner.finished(draft, counter.everyone, ()))


def _collapsed(node: Node, counter: MemberCounter) -> tuple[_Draft, float]:
    """Without the splits below which there are no fewer errors; and the errors in its leaves as grown."""
    errors = node.summary.n - max(node.summary.counts)
    if not node.split:
        return _Draft(node.candidates, node.stop), errors
    children, below = zip(*(_collapsed(child, counter) for child in node.children), strict=True)
    if sum(below) >= errors - _ALLOWANCE_IN_TRAINING:
        return _Draft(node.candidates, "no_fewer_errors"), sum(below)
    is_nominal = counter.schema.predictors[node.split.predictor].level == "nominal"
    keys = [group[0] for group in node.split.groups] if is_nominal else range(len(children))
    return _Draft(node.candidates, None, node.split, dict(zip(keys, children, strict=True))), sum(below)


class _Pruner:
    def __init__(self, counter: MemberCounter, confidence: float) -> None:
        self._counter, self._confidence = counter, confidence
        self._z = -NormalDist().inv_cdf(confidence)

    def prune(self, draft: _Draft, members: Members) -> float:
        """Children first. It gives the estimated errors of what is left."""
        as_leaf = self._as_leaf(members)
        while draft.split:
            branches = list(self._branches(draft, members))
            as_it_is = sum(self.prune(child, rows) for _, child, rows in branches)
            draft.children = {key: child for key, child, _ in branches}
            sizes = [self._size(rows) for *_, rows in branches]
            biggest = branches[-1 - largest(sizes[::-1])][1]
            raised = self._as_subtree(biggest, members) if biggest.split else as_leaf
            if as_leaf < min(as_it_is, raised) + _ALLOWANCE + SMALL:
                draft.split, draft.children, draft.stop = None, {}, "estimated_errors"
            elif raised < as_it_is + _ALLOWANCE + SMALL:
                draft.split, draft.children = biggest.split, biggest.children
            else:
                return as_it_is
        return as_leaf

    def finished(self, draft: _Draft, members: Members, path: Path) -> Node:
        counter = self._counter
        summary = counter.schema.summary(counter.totals(members).tolist())
        if not draft.split:
            return Node(0, path, summary, None, (), draft.candidates, draft.stop)
        branches = list(self._branches(draft, members))
        route = Route(
            (self._rule(draft.split, members)[0],), largest([self._size(each[2]) for each in branches])
        )
        groups = groups_of(counter, members, route)
        steps = conditions(route, groups, counter.schema.predictors[draft.split.predictor])
        children = (
            self.finished(child, rows, (*path, step))
            for (_, child, rows), step in zip(branches, steps, strict=True)
        )
        return Node(
            0, path, summary, Split(groups, route, draft.split.evidence), (*children,), draft.candidates
        )

    def _rule(self, split: Split, members: Members) -> tuple[Rule, list[int]]:
        """With each child's key. Rows that a raised split never saw may bring it new categories."""
        variable = self._counter.schema.predictors[split.predictor]
        if variable.level != "nominal":
            return split.route.rules[0], [0, 1]
        has_rows = self._counter.code_counts(members, split.predictor) > 0
        return branch_for_each(split.predictor, has_rows), has_rows.nonzero()[0].tolist()

    def _branches(self, draft: _Draft, members: Members) -> Iterator[tuple[int, _Draft, Members]]:
        assert draft.split
        rule, keys = self._rule(draft.split, members)
        for key, rows in zip(keys, self._counter.divide(members, Route((rule,), 0)), strict=True):
            yield key, draft.children.get(key) or _Draft(), rows

    def _size(self, members: Members) -> float:
        weights = self._counter.weights(members)
        return len(members.rows) if weights is None else float(weights.sum())

    def _as_subtree(self, draft: _Draft, members: Members) -> float:
        if not draft.split:
            return self._as_leaf(members)
        return sum(self._as_subtree(child, rows) for _, child, rows in self._branches(draft, members))

    def _as_leaf(self, members: Members) -> float:
        """In a sample's own rows, since those are all that it knows."""
        counts = (self._counter.class_counts(members) * self._counter.rows.share).tolist()
        n = sum(counts)
        return n - max(counts) + self._margin(n, n - max(counts)) if n > SMALL else 0.0

    def _margin(self, n: float, errors: float) -> float:
        """How far the upper confidence limit of a leaf's errors lies above those seen."""
        if errors < 1:
            without = n * (1 - float(self._confidence ** (1 / n)))
            return without + errors * (self._margin(n, 1) - without)
        if errors + 0.5 >= n:
            return max(n - errors, 0)
        z, rate = self._z, (errors + 0.5) / n
        reach = z * math.sqrt(rate * (1 - rate) / n + z * z / (4 * n * n))
        return n * (rate + z * z / (2 * n) + reach) / (1 + z * z / n) - errors
