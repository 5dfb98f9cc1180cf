"""Where each node stands across a top-down drawing."""

from dataclasses import dataclass, field
from typing import NamedTuple

from trees.tree.nodes import Node

_COUSINS_APART = 1.1  # in columns; siblings are one apart


@dataclass(frozen=True)
class Shown:
    """A node with those of its children that a drawing includes."""

    node: Node
    children: tuple["Shown", ...] = ()
    columns: int = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", sum(child.columns for child in self.children) or 1)

    @classmethod
    def down_to(cls, node: Node, levels: int | None = None) -> "Shown":
        below = None if levels is None else levels - 1
        return cls(node, tuple(cls.down_to(child, below) for child in node.children if levels != 0))


class Places(NamedTuple):
    """Where nodes stand across a drawing, in columns from its left edge."""

    middles: dict[int, float]  # by the node's id
    columns: float


# The leftmost and the rightmost middle on each level of a branch, measured from its top's.
_Outline = list[tuple[float, float]]


def places(top: Shown) -> Places:
    """Branches stand as close as their outlines allow, and a parent over the middle of its children.

    The page folds branches without the server, so static/result/places.js has the same rule.
    """
    offsets: dict[int, float] = {}

    def outline(shown: Shown) -> _Outline:
        outlines = list(map(outline, shown.children))
        # Packed from one side only, small branches would huddle there.
        from_left = _packed(outlines)
        from_right = _packed([[(-right, -left) for left, right in each] for each in outlines[::-1]])[::-1]
        levels = {0: (0.0, 0.0)}
        for i, child in enumerate(shown.children):
            offset = (from_left[i] - from_left[-1] / 2 - from_right[i] + from_right[0] / 2) / 2
            offsets[child.node.id] = offset
            for depth, (left, right) in enumerate(outlines[i], 1):
                levels[depth] = (levels[depth][0] if depth in levels else offset + left, offset + right)
        return list(levels.values())

    lefts, rights = zip(*outline(top), strict=True)
    middles, waiting = {top.node.id: 0.5 - min(lefts)}, [top]
    for shown in waiting:
        for child in shown.children:
            middles[child.node.id] = middles[shown.node.id] + offsets[child.node.id]
        waiting += shown.children
    return Places(middles, max(rights) - min(lefts) + 1)


def _packed(outlines: list[_Outline]) -> list[float]:
    """How far each branch stands from the first, when each is pushed against those before it."""
    edge: list[float] = []
    shifts: list[float] = []
    for levels in outlines:
        facing = enumerate(zip(edge, levels, strict=False))
        shift = max((end - left + (_COUSINS_APART if d else 1) for d, (end, (left, _)) in facing), default=0)
        edge[: len(levels)] = [shift + right for _, right in levels]
        shifts.append(shift)
    return shifts


def strips(top: Shown) -> Places:
    """Each node in the middle of a strip as wide as its leaves, which its box may fill."""
    middles, waiting = {}, [(top, 0)]
    for shown, first in waiting:
        middles[shown.node.id] = first + shown.columns / 2
        for child in shown.children:
            waiting.append((child, first))
            first += child.columns
    return Places(middles, top.columns)
