"""From a predictor's groups to the branches of a split, which between them take every possible value."""

from collections.abc import Sequence

from trees.base.variable import MISSING, Variable
from trees.tree.nodes import Condition


def largest(sizes: Sequence[float]) -> int:
    """The child that takes what no other claims: the largest, and the first of equals."""
    return next(i for i, size in enumerate(sizes) if size >= max(sizes) * (1 - 1e-12))


def conditions(
    position: int, predictor: Variable, groups: Sequence[tuple[int, ...]], sizes: Sequence[float]
) -> list[Condition]:
    """A condition for each group. Ordered groups must come in their order."""
    seen = {code for group in groups for code in group}
    unseen: list[list[int]] = [[] for _ in groups]
    tops = {child: max(group) for child, group in enumerate(groups) if max(group) >= 0}
    last, default = max(tops, default=0), largest(sizes)
    for code in (*range(predictor.n_codes), MISSING):
        if code in seen:
            continue
        by_order = predictor.level != "nominal" and code != MISSING
        child = next((child for child, top in tops.items() if code < top), last) if by_order else default
        unseen[child].append(code)

    intervals: dict[int, tuple[float | None, float | None]] = {}
    if predictor.level == "scale":
        low = None
        for child, top in tops.items():
            intervals[child] = (low, None if child == last else predictor.cuts[top])
            low = intervals[child][1]
    return [
        Condition(position, group, tuple(unseen[child]), intervals.get(child))
        for child, group in enumerate(groups)
    ]
