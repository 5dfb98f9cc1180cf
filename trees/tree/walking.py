"""Passes over a whole tree: summing from the leaves up, and setting fields of some nodes."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from trees.tree.nodes import Node, Tree
from trees.tree.summary import Summary


def summed_up(tops: Iterable[Node], by_leaf: Mapping[int, Summary]) -> dict[int, Summary]:
    """By id, a summary for these nodes and all below them, given one for each of their leaves."""
    found = dict(by_leaf)
    for node in reversed([node for top in tops for node in top.walk() if node.children]):
        found[node.id] = Summary.pooled([found[child.id] for child in node.children])
    return found


def annotated(tree: Tree, **fields: Mapping[int, Any]) -> Tree:
    """Each keyword is a field of `Node`, with its new values by id."""

    def visit(node: Node) -> Node:
        changes = {name: values[node.id] for name, values in fields.items() if node.id in values}
        children = tuple(map(visit, node.children))
        if any(new is not old for new, old in zip(children, node.children, strict=True)):
            changes["children"] = children
        return node._replace(**changes) if changes else node

    return replace(tree, root=visit(tree.root))
