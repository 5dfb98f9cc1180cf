"""Changing a grown tree by hand. Each edit counts again only the nodes that it touches."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.settings import Edit
from trees.base.variable import MISSING, Variable
from trees.counting.pooling import pooled, pooled_by
from trees.counting.tables import WEIGHT, Counter, Schema, Tables
from trees.growing.chaid.groupings import Groupings
from trees.growing.grower import Grower
from trees.growing.settings import Settings
from trees.tree.nodes import Candidate, Condition, Node, Path
from trees.tree.routes import conditions

# An interval's code is one byte.
_MOST_CUTS = 125


class UsualIntervals:
    """Hides the cut points that edits added, so that automatic splits see the intervals they always did.

    The rows of each usual interval are shown as all in its last part. The other parts then count as unseen,
    and follow by their order.
    """

    def __init__(self, counter: Counter, usual: Schema) -> None:
        self.schema, self._counter = counter.schema, counter
        self._moves = np.arange(self.schema.offsets[-1])
        for i, (fine, coarse) in enumerate(zip(self.schema.predictors, usual.predictors, strict=True)):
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


def grow_edited(counter: Counter, usual: Schema, settings: Settings) -> Node:
    """`counter` has the cut points of `with_edit_cuts`, and `usual` those that the run would have had."""
    editor = _Editor(counter, UsualIntervals(counter, usual), settings)
    root = editor.grower.grow(editor.usual)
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
    def __init__(self, counter: Counter, usual: Counter, settings: Settings) -> None:
        self._counter, self._schema, self._settings = counter, counter.schema, settings
        self.usual, self.grower = usual, Grower(counter.schema, settings)

    def apply(self, edit: Edit, node: Node) -> Node:
        if edit.action == "prune":
            return replace(node, split=None, children=(), merges=(), stop="pruned", edited=True)
        usual_levels = self._settings.max_depth - node.depth
        if edit.action == "grow":
            return replace(self._grown([node], edit.levels or max(1, usual_levels))[0], edited=True)
        before, node = node.children, self._split(edit, node)
        n_levels = max(0, usual_levels - 1) if edit.levels is None else edit.levels
        # What was done by hand below a branch that this edit leaves as it is must stay.
        worked_on = {_rows_of(child): child for child in before if any(each.edited for each in child.walk())}
        grown = self._grown(node.children, n_levels)
        children = (_moved(old, new.path) if (old := worked_on.get(_rows_of(new))) else new for new in grown)
        return replace(node, children=tuple(children))

    def _grown(self, nodes: Sequence[Node], n_levels: int) -> list[Node]:
        starts = [(node.path, self._schema.totals(node.summary)) for node in nodes]
        grown = self.grower.to_depth(nodes[0].depth + n_levels).grow_below(starts, self.usual, n_levels)
        return [replace(new, summary=old.summary) for new, old in zip(grown, nodes, strict=True)]

    def _split(self, edit: Edit, node: Node) -> Node:
        names = [predictor.name for predictor in self._schema.predictors]
        if edit.predictor not in names:
            raise InputError(f"{edit.predictor!r} is not one of the predictors.")
        position, by_hand = names.index(edit.predictor), edit.groups is not None or edit.cuts is not None
        predictor, tables = self._schema.predictors[position], self.usual.count([node.path])
        groupings = Groupings(self._schema, self._settings, tables)
        candidates = groupings.candidates(0)
        split, groups, merges = (
            candidates[position],
            groupings.groups(0, position),
            groupings.merges(0, position),
        )
        table = (self._counter.count([node.path]) if by_hand else tables).totals[
            0, self._schema.rows_of(position)
        ]
        if by_hand:
            groups, merges = _groups_of(edit, predictor, table[:, WEIGHT]), ()
        if len(groups) < 2:
            why = (
                "those groups leave"
                if by_hand
                else f"merging {predictor.name!r} into children of the least size allowed leaves"
            )
            raise InputError(f"{why} all of node {node.id}'s rows on one side.")
        totals = np.array([pooled(self._schema, table.take(group, axis=0)) for group in groups])
        if by_hand:
            split = self._tested(totals)._replace(
                predictor=position, unmerged_statistic=split.unmerged_statistic
            )
        branches = conditions(position, predictor, groups, totals[:, WEIGHT].tolist())
        children = tuple(
            Node(0, (*node.path, _with_rows_only(condition, table[:, WEIGHT])), self._schema.summary(row))
            for condition, row in zip(branches, totals.tolist(), strict=True)
        )
        return Node(node.id, node.path, node.summary, split, children, tuple(candidates), merges, edited=True)

    def _tested(self, totals: NDArray[np.float64]) -> Candidate:
        """The test of groups just as they are. Nothing was searched, so p is not adjusted."""
        schema = replace(
            self._schema, predictors=(Variable("", "nominal", labels=("",) * (len(totals) - 1)),)
        )
        as_given = {
            "method": "chaid",
            "alpha_merge": 1.0,
            "min_child": 0,
            "min_effect": 0.0,
            "bonferroni": False,
        }
        tables = Tables(totals[None], np.ones((1, 1), bool))
        return Groupings(schema, self._settings.model_copy(update=as_given), tables).candidates(0)[0]


def _rows_of(child: Node) -> tuple[int, frozenset[int]]:
    """Equal for two children of one node that have the same rows."""
    return child.path[-1].predictor, frozenset(child.path[-1].codes)


def _moved(node: Node, path: Path) -> Node:
    return replace(node, path=path, children=tuple(_moved(c, (*path, c.path[-1])) for c in node.children))


def _with_rows_only(condition: Condition, sizes: NDArray[np.float64]) -> Condition:
    empty = tuple(code for code in condition.codes if sizes[code] == 0)
    codes = tuple(code for code in condition.codes if code not in empty)
    return condition._replace(codes=codes, unseen=(*condition.unseen, *empty))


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
    child_of: dict[int, int] = {}
    for child, group in enumerate(groups):
        for label in group:
            code = codes[label] if label in codes else _code_in_another_case(label or "", predictor)
            if child_of.setdefault(code, child) != child:
                raise InputError(f"{label!r} is in two groups.")
    child_of.setdefault(MISSING, len(groups))
    for label, code in codes.items():
        if sizes[code] > 0 and code not in child_of:
            raise InputError(f"the groups leave out {label!r}, which has rows in this node.")
    return child_of


def _code_in_another_case(label: str, predictor: Variable) -> int:
    alike = [code for code, known in enumerate(predictor.labels) if known.casefold() == label.casefold()]
    if len(alike) != 1:
        raise InputError(f"{predictor.name!r} has no category {label!r}.")
    return alike[0]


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
