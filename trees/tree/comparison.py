"""Two trees on the same data, aligned by what their nodes mean."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from trees.tree.crossing import Crossed
from trees.tree.nodes import Node, Tree
from trees.tree.summary import MEAN, PAYLOAD, SPREAD, WEIGHT

Verdict = Literal["identical", "inner-nodes-differ", "predictors-differ"]
# `alike` is the same split below one that was not kept, which does not count as kept.
Status = Literal["kept", "regrouped", "replaced", "lost", "extra", "alike", "leaf"]
Children = Sequence[Node]
# Two cut points are the same when they send this share of their node's rows the same way.
SAME_WAY = 0.98


@dataclass(frozen=True, slots=True)
class Pair:
    """A node of the full tree beside its counterpart; either may have none."""

    full: int | None  # node ids
    sampled: int | None
    status: Status  # what became of the split here
    children: Sequence["Pair"] = ()

    def walk(self, level: int = 1) -> Iterator[tuple[int, "Pair"]]:
        """Each pair with its level, the root's being 1."""
        yield level, self
        for child in self.children:
            yield from child.walk(level + 1)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        children = tuple(map(cls.from_dict, values["children"]))
        return cls(values["full"], values["sampled"], values["status"], children)


@dataclass(frozen=True, slots=True)
class Alignment:
    """How two trees differ in structure. Of two runs' trees, the first stands for the full one."""

    verdict: Verdict
    splits_kept: float  # share of the full tree's splits; if it has none, 1 unless the other has some
    levels: tuple[int, ...]  # where the trees part, the root's split being level 1
    root: Pair = field(kw_only=True)
    # Kept splits whose cut points are the same only by SAME_WAY.
    n_close: int = field(default=0, kw_only=True)

    def count(self, status: Status) -> int:
        return sum(pair.status == status for _, pair in self.root.walk())


@dataclass(frozen=True, slots=True)
class TreeComparison(Alignment):
    """A sampled tree against the full one: their splits, and their predictions for the full data."""

    # On the full data. For a scale target: the share of rows whose predictions lie within a
    # tenth of the target's standard deviation, and R squared.
    agreement: float
    full_accuracy: float
    sampled_accuracy: float


def compare(full: Tree, sampled: Tree, crossed: Crossed) -> TreeComparison:
    """`crossed` holds the full data's totals by (leaf of `full`, leaf of `sampled`)."""
    aligned = align(full, sampled, crossed)
    scores = agreement_and_accuracies(full, sampled, crossed)
    return TreeComparison(
        aligned.verdict,
        aligned.splits_kept,
        aligned.levels,
        *scores,
        root=aligned.root,
        n_close=aligned.n_close,
    )


def align(full: Tree, sampled: Tree, crossed: Crossed) -> Alignment:
    aligner = _Aligner(full, sampled, crossed)
    root = aligner.pair(full.root, sampled.root, same_node=True)
    n_splits = len(full.nodes) - len(full.leaves)
    n_kept = sum(pair.status == "kept" for _, pair in root.walk())
    levels = tuple(sorted(set(_parting_levels(root))))
    verdict: Verdict = "inner-nodes-differ" if full.order == sampled.order else "predictors-differ"
    share = n_kept / n_splits if n_splits else float(not levels)
    return Alignment(verdict if levels else "identical", share, levels, root=root, n_close=aligner.n_close)


def _parting_levels(pair: Pair, level: int = 1) -> Iterator[int]:
    if pair.status == "kept":
        for child in pair.children:
            yield from _parting_levels(child, level + 1)
    elif pair.status != "leaf":
        yield level


class _Aligner:
    def __init__(self, full: Tree, sampled: Tree, crossed: Crossed) -> None:
        self._full, self._sampled, self._crossed = full, sampled, crossed
        self._starts = crossed.lefts.searchsorted(np.arange(len(full.leaves) + 1)).tolist()
        self.n_close = 0
        self._full_leaves = {leaf.id: i for i, leaf in enumerate(full.leaves)}
        self._sampled_leaves = {leaf.id: i for i, leaf in enumerate(sampled.leaves)}

    def pair(self, full: Node | None, sampled: Node | None, *, same_node: bool) -> Pair:
        lefts, rights = (full.children if full else ()), (sampled.children if sampled else ())
        status, partner = self._status(full, sampled), {}
        if status == "regrouped":
            partner = self._with_same_groups(lefts, rights)
            if not partner and (partner := self._with_close_cuts(lefts, rights)):
                self.n_close += same_node
            status = status if not partner else "kept" if same_node else "alike"
        partner = partner or self._with_most_rows(lefts, rights)
        matched: list[tuple[Node | None, Node | None]] = [(left, partner.get(left.id)) for left in lefts]
        taken = {right.id for right in partner.values()}
        unmatched = [(None, right) for right in rights if right.id not in taken]
        children = (self.pair(*two, same_node=status == "kept") for two in [*matched, *unmatched])
        return Pair(full.id if full else None, sampled.id if sampled else None, status, tuple(children))

    def _status(self, full: Node | None, sampled: Node | None) -> Status:
        """Two splits on one predictor count as regrouped, until their groups are found to be the same."""
        if not (full and full.split):
            return "extra" if sampled and sampled.split else "leaf"
        if not (sampled and sampled.split):
            return "lost"
        one, other = (
            self._full.predictors[full.split.predictor],
            self._sampled.predictors[sampled.split.predictor],
        )
        return "regrouped" if one.name == other.name else "replaced"

    def _with_same_groups(self, lefts: Children, rights: Children) -> dict[int, Node]:
        by_meaning = {_meaning(self._sampled, right): right for right in rights}
        meanings = {left.id: _meaning(self._full, left) for left in lefts}
        return (
            {i: by_meaning[each] for i, each in meanings.items()}
            if {*meanings.values()} == {*by_meaning}
            else {}
        )

    def _with_close_cuts(self, lefts: Children, rights: Children) -> dict[int, Node]:
        """Cut points that were not chosen from one list never agree exactly, so they go by their rows."""
        rules = [children[0].path[-1].route.rules[0] for children in (lefts, rights)]
        one, other = self._full.predictors[rules[0].predictor], self._sampled.predictors[rules[1].predictor]
        if rules[0].cuts is None or rules[1].cuts is None or rules[0].children != rules[1].children:
            return {}
        if rules[0].special != rules[1].special or len(lefts) != len(rights):
            return {}
        if one.cuts == other.cuts and all(rule.fits(one) for rule in rules):
            return {}
        shared, intervals = self._shared_rows(lefts, rights), rules[0].children[:-1]
        for cut in range(1, len(intervals)):
            below, above = intervals[:cut], intervals[cut:]
            n_crossing = shared[np.ix_(below, above)].sum() + shared[np.ix_(above, below)].sum()
            if n_crossing > (1 - SAME_WAY) * shared.sum():
                return {}
        return {left.id: right for left, right in zip(lefts, rights, strict=True)}

    def _with_most_rows(self, lefts: Children, rights: Children) -> dict[int, Node]:
        if not (lefts and rights):
            return {}
        from scipy.optimize import linear_sum_assignment  # slow to import, and most runs never get here

        shared = self._shared_rows(lefts, rights)
        best = zip(*linear_sum_assignment(shared, maximize=True), strict=True)
        return {lefts[int(i)].id: rights[int(j)] for i, j in best if shared[i, j] > 0}

    def _shared_rows(self, lefts: Children, rights: Children) -> NDArray[np.float64]:
        child_of = np.full(len(self._sampled_leaves), len(rights))
        for child, right in enumerate(rights):
            child_of[_below(right, self._sampled_leaves)] = child
        shared, (_, leaves, totals), starts = [], self._crossed, self._starts
        for left in lefts:
            pairs = [
                pair for i in _below(left, self._full_leaves) for pair in range(starts[i], starts[i + 1])
            ]
            shared.append(np.bincount(child_of[leaves[pairs]], totals[pairs, WEIGHT], len(rights) + 1)[:-1])
        return np.array(shared)


def _below(node: Node, leaf_positions: dict[int, int]) -> list[int]:
    return [leaf_positions[leaf.id] for leaf in node.walk() if not leaf.children]


def _meaning(tree: Tree, node: Node) -> object:
    """The node's condition in terms that do not depend on how the tree codes the predictor."""
    condition = node.path[-1]
    labels = frozenset(condition.labels(tree.predictors[condition.predictor]))
    return condition.interval, labels, condition.has_missing


def predicted_alike(full: Tree, sampled: Tree, crossed: Crossed, sd: float = 0.0) -> NDArray[np.bool_]:
    """For each pair of leaves: the same class, or means within a tenth of the target's `sd`."""
    one, other = (
        np.array([tree.prediction(leaf) for leaf in tree.leaves])[leaves]
        for tree, leaves in ((full, crossed.lefts), (sampled, crossed.rights))
    )
    alike: NDArray[np.bool_] = (
        np.abs(one - other) <= 0.1 * sd if full.target.level == "scale" else one == other
    )
    return alike


def agreement_and_accuracies(full: Tree, sampled: Tree, crossed: Crossed) -> tuple[float, float, float]:
    cells, sides = crossed.totals, ((full, crossed.lefts), (sampled, crossed.rights))
    sizes = cells[:, WEIGHT]
    total = sizes.sum()
    if full.target.level == "scale":
        means = [np.array([leaf.summary.mean for leaf in tree.leaves])[leaves] for tree, leaves in sides]
        spread, *errors = (
            (cells[:, SPREAD] + sizes * (cells[:, MEAN] - predicted) ** 2).sum()
            for predicted in (np.full(1, np.average(cells[:, MEAN], weights=sizes)), *means)
        )
        alike = predicted_alike(full, sampled, crossed, np.sqrt(spread / total))
        scores = [1 - error / spread if full.root.summary.sd else 1.0 for error in errors]
    else:
        # By label, as two runs may order their classes differently.
        code_of = full.target.labels.index
        classes = [
            np.array([code_of(tree.prediction(leaf)) for leaf in tree.leaves])[leaves]
            for tree, leaves in sides
        ]
        alike = predicted_alike(full, sampled, crossed)
        scores = [cells[np.arange(len(cells)), PAYLOAD + predicted].sum() / total for predicted in classes]
    return float(sizes[alike].sum() / total), float(scores[0]), float(scores[1])
