"""Changing a grown tree by hand. Each edit counts again only the nodes that it touches."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.names import NameIndex
from trees.base.settings import Edit
from trees.base.variable import MISSING, Variable
from trees.counting.pooling import pooled_by
from trees.counting.tables import Counter, Schema, Tables
from trees.growing.dividing import divided
from trees.growing.grower import Grower, children_of
from trees.growing.method import Division, Level
from trees.growing.settings import Settings
from trees.tree.nodes import Candidate, Node
from trees.tree.routes import Path
from trees.tree.summary import WEIGHT

# An interval's code is one byte.
_MOST_CUTS = 125


class AutomaticIntervals:
    """Hides the cut points that edits added, so that automatic splits see the intervals they always did.

    The rows of each automatic interval are shown as all in its last part. The other parts then count as
    unseen, and follow by their order.
    """

    def __init__(self, counter: Counter, automatic: Schema) -> None:
        self.schema, self._counter = counter.schema, counter
        self._moves = np.arange(self.schema.offsets[-1])
        for i, (fine, coarse) in enumerate(zip(self.schema.predictors, automatic.predictors, strict=True)):
            if fine.cuts != coarse.cuts:
                tops = np.append(np.searchsorted(fine.cuts, coarse.cuts), len(fine.cuts))
                first = self.schema.offsets[i]
                self._moves[first : first + fine.n_codes] = (
                    first + tops[tops.searchsorted(range(fine.n_codes))]
                )

    def count(self, paths: Sequence[Path]) -> Tables:
        tables = self._counter.count(paths)
        moved = [pooled_by(self.schema, node, self._moves, len(node)) for node in tables.totals]
        return tables._replace(totals=np.array(moved))


def with_edit_cuts(schema: Schema, edits: Sequence[Edit]) -> Schema:
    """With every cut point that the edits use."""

    def widened(predictor: Variable) -> Variable:
        added = {cut for edit in edits if edit.predictor == predictor.name for cut in edit.cuts or ()}
        cuts = tuple(sorted({*predictor.cuts, *added})) if predictor.level == "scale" else ()
        if len(cuts) > _MOST_CUTS:
            raise InputError(f"With the edits {predictor.name!r} has over {_MOST_CUTS} different cut points.")
        return replace(predictor, cuts=cuts)

    return replace(schema, predictors=tuple(map(widened, schema.predictors)))


def grow_edited(counter: Counter, automatic: Schema, settings: Settings) -> Node:
    """`counter` has the cut points of `with_edit_cuts`, and `automatic` those that the run would have had."""
    editor = _Editor(counter, AutomaticIntervals(counter, automatic), settings)
    root = editor.grower.grow(editor.automatic)
    for number, edit in enumerate(settings.edits, start=1):
        nodes = list(root.walk())
        try:
            if edit.node >= len(nodes):
                raise InputError(f"the tree has no node {edit.node} by then.")
            root = _numbered(_with_node(root, replace(editor.apply(edit, nodes[edit.node]), edit=number)))
        except InputError as error:
            raise InputError(f"Edit {number} cannot be made: {error}") from None
    return root


class _Editor:
    def __init__(self, counter: Counter, automatic: Counter, settings: Settings) -> None:
        self._counter, self._schema, self._settings = counter, counter.schema, settings
        self.automatic, self.grower = automatic, Grower(counter.schema, settings)

    def apply(self, edit: Edit, node: Node) -> Node:
        if edit.action == "prune":
            return replace(node, split=None, children=(), stop="pruned", edited=True)
        levels_left = self._settings.max_depth - node.depth
        if edit.action == "grow":
            return replace(self._grown([node], edit.levels or max(1, levels_left))[0], edited=True)
        before, node = node.children, self._split(edit, node)
        n_levels = max(0, levels_left - 1) if edit.levels is None else edit.levels
        # What was done by hand below a branch that this edit leaves as it is must stay.
        worked_on = {_rows_of(child): child for child in before if any(each.edited for each in child.walk())}
        grown = self._grown(node.children, n_levels)
        children = (_moved(old, new.path) if (old := worked_on.get(_rows_of(new))) else new for new in grown)
        return replace(node, children=tuple(children))

    def _grown(self, nodes: Sequence[Node], n_levels: int) -> list[Node]:
        starts = [(node.path, self._schema.totals(node.summary)) for node in nodes]
        grown = self.grower.to_depth(nodes[0].depth + n_levels).grow_below(starts, self.automatic, n_levels)
        return [replace(new, summary=old.summary) for new, old in zip(grown, nodes, strict=True)]

    def _split(self, edit: Edit, node: Node) -> Node:
        names = [predictor.name for predictor in self._schema.predictors]
        if edit.predictor not in names:
            raise InputError(f"{edit.predictor!r} is not one of the predictors.")
        position, by_hand = names.index(edit.predictor), edit.groups is not None or edit.cuts is not None
        search = self.grower.splitter.search(
            Level([node.path], self.automatic.count([node.path]), self.automatic)
        )
        candidates, predictor = tuple(search.candidates(0)), self._schema.predictors[position]
        if by_hand:
            division = self._by_hand(edit, node, candidates[position])
        elif candidates[position].n_groups > 1:
            (division,) = search.divisions({0: position})
        else:
            raise InputError(
                f"merging {predictor.name!r} into children of the least size allowed "
                f"leaves all of node {node.id}'s rows on one side."
            )
        children = tuple(
            Node(0, path, self._schema.summary(totals.tolist()))
            for path, totals in children_of(self._schema, node.path, division)
        )
        return Node(node.id, node.path, node.summary, division.split, children, candidates, edited=True)

    def _by_hand(self, edit: Edit, node: Node, candidate: Candidate) -> Division:
        schema, position = self._schema, candidate.predictor
        (tables,) = self._counter.count([node.path]).totals
        groups = _groups_of(edit, schema.predictors[position], tables[schema.rows_of(position), WEIGHT])
        if len(groups) < 2:
            raise InputError(f"those groups leave all of node {node.id}'s rows on one side.")
        split, totals = divided(schema, candidate, tuple(groups), tables)
        return Division(replace(split, evidence=self.grower.splitter.tested(candidate, totals)), totals)


def _rows_of(child: Node) -> tuple[int, frozenset[int]]:
    """Equal for two children of one node that have the same rows."""
    return child.path[-1].predictor, frozenset(child.path[-1].codes)


def _moved(node: Node, path: Path) -> Node:
    return replace(node, path=path, children=tuple(_moved(c, (*path, c.path[-1])) for c in node.children))


def _groups_of(edit: Edit, predictor: Variable, sizes: NDArray[np.float64]) -> list[tuple[int, ...]]:
    """Those of the edit's groups that have rows, as codes. A code without rows still goes where it is put."""
    wanted = "cuts" if predictor.level == "scale" else "groups"
    if getattr(edit, wanted) is None:
        raise InputError(f"{predictor.name!r} is {predictor.level}, so give {wanted}.")
    if edit.cuts is not None:
        child_of = dict(enumerate(np.searchsorted(edit.cuts, [*predictor.cuts, np.inf]).tolist()))
        child_of[MISSING] = len(edit.cuts) + 1 if edit.missing is None else edit.missing
    else:
        child_of = _children_by_code(edit.groups or (), predictor, sizes)
    members: dict[int, list[int]] = {}
    for code in (*range(predictor.n_codes), MISSING):
        if code in child_of:
            members.setdefault(child_of[code], []).append(code)
    groups = [tuple(codes) for codes in members.values() if sizes[codes].any()]
    in_order = [code for group in groups for code in group if code != MISSING]
    if predictor.level == "ordinal" and in_order != sorted(in_order):
        raise InputError(
            f"{predictor.name!r} is ordinal, so each group must be a run of neighbouring categories."
        )
    return groups


def _children_by_code(
    groups: Sequence[Sequence[str | None]], predictor: Variable, sizes: NDArray[np.float64]
) -> dict[int, int]:
    codes: Mapping[str | None, int] = {None: MISSING} | {label: i for i, label in enumerate(predictor.labels)}
    lookup = NameIndex({label: code for code, label in enumerate(predictor.labels)})
    child_of: dict[int, int] = {}
    for child, group in enumerate(groups):
        for label in group:
            if (code := MISSING if label is None else lookup.find(label)) is None:
                raise InputError(f"{predictor.name!r} has no category {label!r}.")
            if child_of.setdefault(code, child) != child:
                raise InputError(f"{label!r} is in two groups.")
    child_of.setdefault(MISSING, len(groups))
    for label, code in codes.items():
        if sizes[code] > 0 and code not in child_of:
            raise InputError(f"the groups leave out {label!r}, which has rows in this node.")
    return child_of


def _with_node(node: Node, new: Node) -> Node:
    """The tree below `node`, with `new` in the place that its path leads to."""
    if node.path == new.path:
        return new
    on_the_way = new.path[: node.depth + 1]
    return replace(
        node, children=tuple(_with_node(c, new) if c.path == on_the_way else c for c in node.children)
    )


def _numbered(root: Node) -> Node:
    ids = {node.path: number for number, node in enumerate(root.walk())}

    def visit(node: Node) -> Node:
        return replace(node, id=ids[node.path], children=tuple(map(visit, node.children)))

    return visit(root)
