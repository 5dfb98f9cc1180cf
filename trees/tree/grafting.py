"""Putting branches in other places of a tree."""

from collections.abc import Mapping

from trees.tree.nodes import Node
from trees.tree.routes import Path


def moved(node: Node, path: Path) -> Node:
    return node._replace(path=path, children=tuple(moved(c, (*path, c.path[-1])) for c in node.children))


def with_nodes(node: Node, new: Mapping[int, Node]) -> Node:
    """The tree below `node`, with others in the places of the nodes that have these ids."""
    if node.id in new:
        return new[node.id]
    return node._replace(children=tuple(with_nodes(child, new) for child in node.children))
