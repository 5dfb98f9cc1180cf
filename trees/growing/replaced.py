"""Which of a tree's edits a later one has undone."""

from collections.abc import Sequence

from trees.base.settings import Edit
from trees.tree.nodes import Tree


def knows_its_edits(tree: Tree) -> bool:
    """Release 0.1 did not store which edit changed a node."""
    return all(tree.nodes[each].edit for each in tree.tally.edited)


def replaced_edits(edits: Sequence[Edit], tree: Tree) -> list[int]:
    """Their numbers, from 1."""
    if not (edits and knows_its_edits(tree)):
        return []
    in_force = {tree.nodes[each].edit for each in tree.tally.edited}
    return [number for number, edit in enumerate(edits, 1) if edit.can_be_replaced and number not in in_force]
