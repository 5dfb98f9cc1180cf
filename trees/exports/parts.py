"""A large tree, cut into parts that can each be read on one page."""

from math import ceil
from typing import NamedTuple

from trees.analysis.result import Result
from trees.reports import rule_words
from trees.reports.layout import LEADING, Drawing, draw
from trees.reports.places import Shown
from trees.tree.nodes import Node

_RULE_WIDTH = 80
_LINKS = 140  # the height that links, tests and long branches add to three levels of nodes


class TreePart(NamedTuple):
    """As much of a tree as fits one page."""

    title: str
    rule: str  # of the node at its top
    drawing: Drawing


def parts(result: Result, width: float, height: float, noun: str, first: int = 1) -> list[TreePart]:
    """Each fits about that size. They refer to each other by `noun` and a number from `first`."""
    tree = result.tree
    root = draw(result, Shown(tree.root))
    columns = max(1, int(width // root.width))
    if len(tree.leaves) <= columns:
        whole = draw(result)
        if whole.height <= height or not tree.root.children:
            return [TreePart("The tree", "All rows", whole)]
    cut = _cut(tree.root, columns, three_levels=3 * root.height + _LINKS <= height)
    onward: dict[int, str] = {}
    for number, (shown, _) in enumerate(cut, first):
        onward.setdefault(shown.node.id, f"{noun} {number}")

    def title(node: Node) -> str:
        if not node.condition:
            return "The top of the tree"
        predictor = tree.predictors[node.condition.predictor]
        return node.name or f"{predictor.display_name}: {rule_words.branch_into(tree, node, 40)}"

    def rule(node: Node) -> str:
        return f"Node {node.id} · {rule_words.rule(tree, node, _RULE_WIDTH)}"

    return [
        TreePart(title(shown.node) + of, rule(shown.node), draw(result, shown, onward)) for shown, of in cut
    ]


def without_tests(drawing: Drawing) -> Drawing:
    """Under a node that is shown with its children, only the predictor's name stays."""
    cards = list(drawing.cards)
    for i in {card.parent for card in cards if card.parent is not None}:
        *boxes, foot = cards[i].boxes
        name = tuple(line for line in foot.lines if line.bold)
        foot = foot._replace(lines=name, height=foot.height - LEADING * (len(foot.lines) - len(name)))
        cards[i] = cards[i]._replace(boxes=(*boxes, foot))
    return drawing._replace(cards=cards)


def _cut(node: Node, columns: int, *, three_levels: bool) -> list[tuple[Shown, str]]:
    """The node over its children, on as few pages as hold them; then the branches that go on."""

    def is_twig(child: Node) -> bool:
        return len(child.children) <= columns and not any(each.children for each in child.children)

    children = [Shown.down_to(child, int(three_levels and is_twig(child))) for child in node.children]
    if not node.path and len(_in_runs(children, columns)) > 1:
        # The first split is best seen in one piece.
        children = [Shown(child) for child in node.children]
    n_pages = len(_in_runs(children, columns))
    # The narrowest pages that are no more in number, so that the last is not nearly empty.
    narrowest = ceil(sum(child.columns for child in children) / n_pages)
    runs = next(
        runs for width in range(narrowest, columns + 1) if len(runs := _in_runs(children, width)) <= n_pages
    )
    cut = [
        (Shown(node, tuple(run)), f" ({i} of {len(runs)})" if len(runs) > 1 else "")
        for i, run in enumerate(runs, 1)
    ]
    for child in children:
        if child.node.children and not child.children:
            cut += _cut(child.node, columns, three_levels=three_levels)
    return cut


def _in_runs(children: list[Shown], columns: int) -> list[list[Shown]]:
    runs: list[list[Shown]] = [[]]
    for child in children:
        if runs[-1] and sum(each.columns for each in runs[-1]) + child.columns > columns:
            runs.append([])
        runs[-1].append(child)
    return runs
