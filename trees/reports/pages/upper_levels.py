"""The nodes that a page draws. Of a huge tree it gets the upper levels, and asks for more as needed."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from trees.analysis.result import Result
from trees.base.lazy import Lazy
from trees.reports import origins, verdict
from trees.reports.cards import card
from trees.tree.comparison import Pair
from trees.tree.nodes import Node, Tree

MOST_ROWS = 500
ROWS_A_PIECE = 2_000  # of a tree that is asked for whole


class Asked(NamedTuple):
    """What a page has asked for beyond the upper levels."""

    nodes: Sequence[tuple[int, int]] = ()  # by side and id: the way down to each, and its children
    # Instead every row, a piece at a time. The piece is that which follows the row of the node in `nodes`.
    everything: bool = False


UPPER_LEVELS = Asked()


class Side(NamedTuple):
    """One of the trees on a page."""

    result: Result
    name: str  # as in `named_trees`
    tree: Tree


Ways = set[tuple[int, int]]  # nodes, by side and id


class _Placed(NamedTuple):
    pair: Pair
    depth: int
    is_open: bool


def drawn(sides: Sequence[Side], root: Pair | None, asked: Asked) -> dict[str, Any]:
    """The rows, depth first, and each side's cards by id. `root` aligns two trees, and is None for one.

    A row whose branch is left out has `unsent`: the number of nodes in that, on each side.
    """
    trees = [side.tree for side in sides]
    root, ways = root or _alone(trees[0].root), set(_ways_to(asked.nodes, trees))
    if asked.everything:
        after = _after(root, 0, ways) if asked.nodes else _from(root, 0)
        placed = list(islice(after, ROWS_A_PIECE + 1))
    else:
        placed = list(_upper(root, 0, _deepest(root), ways))
    has_more = asked.everything and len(placed) > ROWS_A_PIECE
    rows, cards = [], [dict[int, Any]() for _ in sides]
    for pair, depth, is_open in placed[: len(placed) - has_more]:
        ids = [pair.full, pair.sampled][: len(sides)]
        row: dict[str, Any] = {"depth": depth, "nodes": ids}
        for (result, name, tree), own, at in zip(sides, cards, ids, strict=True):
            if at is not None:
                own[at] = card(
                    tree, tree.nodes[at], result.settings, result.focus, sampled=name != origins.FULL
                )
        if len(sides) > 1:
            row["status"] = pair.status
            if verdict.has_close_cuts(pair, *trees):
                row["closeCuts"] = f"The cut points differ a little: {verdict.CLOSE_CUTS}."
        if pair.children and not is_open:
            row["unsent"] = [0 if at is None else t.n_below[at] for t, at in zip(trees, ids, strict=True)]
        rows.append(row)
    by_id = [list(map(own.get, range(max(own, default=-1) + 1))) for own in cards]
    return {"rows": rows, "cards": by_id, "hasMore": has_more}


def _upper(pair: Pair, depth: int, deepest: int, ways: Ways) -> Iterator[_Placed]:
    is_open = depth < deepest or _is_on(pair, ways)
    yield _Placed(pair, depth, is_open)
    for child in pair.children if is_open else ():
        yield from _upper(child, depth + 1, deepest, ways)


def _from(pair: Pair, depth: int) -> Iterator[_Placed]:
    return (_Placed(each, level, is_open=True) for level, each in pair.walk(depth))


def _after(pair: Pair, depth: int, way: Ways) -> Iterator[_Placed]:
    """All that follows the end of a way, which goes through this pair."""
    children = list(pair.children)
    passed = next((i + 1 for i, child in enumerate(children) if _is_on(child, way)), 0)
    if passed:
        yield from _after(children[passed - 1], depth + 1, way)
    for child in children[passed:]:
        yield from _from(child, depth + 1)


def _is_on(pair: Pair, ways: Ways) -> bool:
    return (0, pair.full) in ways or (1, pair.sampled) in ways


def _alone(node: Node) -> Pair:
    return Pair(node.id, None, "leaf", Lazy(len(node.children), lambda i: _alone(node.children[i])))


def _deepest(root: Pair) -> int:
    """The depth of the last whole level that `MOST_ROWS` allows, and at least 1."""
    level, depth, n_rows = list(root.children), 1, 1 + len(root.children)
    while level and (n_rows := n_rows + sum(len(pair.children) for pair in level)) <= MOST_ROWS:
        level, depth = [child for pair in level for child in pair.children], depth + 1
    return depth


def _ways_to(nodes: Sequence[tuple[int, int]], trees: Sequence[Tree]) -> Iterator[tuple[int, int]]:
    """These nodes and all above them. One that the trees lack is passed over."""
    for side, number in nodes:
        if side < len(trees) and number < len(trees[side].nodes):
            node = trees[side].root
            for condition in trees[side].nodes[number].path:
                node = node.children[condition.child]
                yield side, node.id
