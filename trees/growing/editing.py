"""Changing a grown tree by hand. Each edit counts again only the nodes that it touches."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from trees.base.errors import InputError
from trees.base.names import find_name
from trees.base.settings import Edit
from trees.counting.tables import Counter
from trees.growing.grower import Grower, children_of
from trees.growing.hand_splits import by_hand
from trees.growing.keeping import kept_below, recounted, same_rows
from trees.growing.method import Division
from trees.growing.resuming import resume, search_in
from trees.growing.settings import Settings
from trees.tree.grafting import moved, with_nodes
from trees.tree.nodes import Node, Tree, numbered


def grow_edited(counter: Counter, settings: Settings, before: Tree | None = None) -> Tree:
    """`before` is the tree as all but the last edit left it, which then need not be made again."""
    counter = settings.growing.counter(counter)
    tree = before or Grower(counter.schema, settings).grow(counter)
    first = len(settings.edits) if before else 1
    for number, edit in enumerate(settings.edits[first - 1 :], start=first):
        try:
            if edit.node >= len(tree.nodes):
                raise InputError(f"the tree has no node {edit.node} by then.")
            if edit.action == "costs":
                tree = _with_costs(tree, edit, settings)
            else:
                node = _Editor(counter, settings, tree, number).apply(edit, tree.nodes[edit.node])
                tree = replace(tree, root=numbered(with_nodes(tree.root, {edit.node: node})))
        except InputError as error:
            raise InputError(f"Edit {number} cannot be made: {error}") from None
    return replace(tree, pruning=())


def _with_costs(tree: Tree, edit: Edit, settings: Settings) -> Tree:
    def real(label: str) -> str:
        if (found := find_name(label, tree.target.labels)) is None:
            raise InputError(f"{tree.target.name!r} has no class {label!r}.")
        return found

    costs = [
        cost.model_copy(update={"actual": real(cost.actual), "predicted": real(cost.predicted)})
        for cost in edit.costs or ()
    ]
    return replace(tree, costs=settings.model_copy(update={"costs": costs}).cost_matrix(tree.target))


class _Editor:
    """Makes one edit, which has this `number` among the settings' edits."""

    def __init__(self, counter: Counter, settings: Settings, tree: Tree, number: int) -> None:
        self._counter, self._schema, self._settings, self._number = counter, counter.schema, settings, number
        self._grower = resume(counter, settings, tree)

    def apply(self, edit: Edit, node: Node) -> Node:
        levels_left = self._settings.max_depth - node.depth
        if edit.action == "prune":
            node = node._replace(split=None, children=(), stop="pruned")
        elif edit.action == "split":
            n_levels = max(0, levels_left - 1) if edit.levels is None else edit.levels
            node = self._with_branches(edit, node, self._split(edit, node), n_levels)
        elif edit.below == "keep":
            return self._with_leaves_grown(node, edit.levels or 1)
        else:
            (node,) = self._grown([node], edit.levels or max(1, levels_left))
        return node._replace(edited=True, edit=self._number)

    def _with_branches(self, edit: Edit, before: Node, node: Node, n_levels: int) -> Node:
        children = self._grown(node.children, 0 if edit.below in ("keep", "leaves") else n_levels)
        old = {same_rows(child): child for child in before.children}
        if edit.below == "keep":
            models = kept_below(self._counter, before, [c for c in children if same_rows(c) not in old])
            fresh = recounted(self._counter, self._grower.splitter, models, self._number)
            children = [fresh.get(child.path, child) for child in children]
        elif edit.below is None:  # what was done by hand below a branch that keeps its rows stays
            old = {rows: child for rows, child in old.items() if any(each.edited for each in child.walk())}
        else:
            old = {}
        children = [moved(same, c.path) if (same := old.get(same_rows(c))) else c for c in children]
        return node._replace(children=tuple(children))

    def _with_leaves_grown(self, node: Node, n_levels: int) -> Node:
        """A leaf that was pruned by hand grows only if it is asked for itself."""
        leaves = [each for each in node.walk() if not each.split and (each is node or each.stop != "pruned")]
        grown: dict[int, Node] = {}
        for _, alike in groupby(leaves, lambda leaf: leaf.depth):
            level = list(alike)
            grown |= zip((leaf.id for leaf in level), self._grown(level, n_levels), strict=True)
        if not any(each.split for each in grown.values()):
            raise InputError("the usual rules split no leaf here. Choose a predictor to split on.")
        return with_nodes(node, grown)

    def _grown(self, nodes: Sequence[Node], n_levels: int) -> list[Node]:
        starts = [(node.path, self._schema.totals(node.summary)) for node in nodes]
        grown = self._grower.to_depth(nodes[0].depth + n_levels).grow_below(starts, self._counter, n_levels)
        return [new._replace(summary=old.summary) for new, old in zip(grown, nodes, strict=True)]

    def _split(self, edit: Edit, node: Node) -> Node:
        names = [predictor.name for predictor in self._schema.predictors]
        if edit.predictor not in names:
            raise InputError(f"{edit.predictor!r} is not one of the predictors.")
        position, counter, splitter = names.index(edit.predictor), self._counter, self._grower.splitter
        division: Division | str = ""
        if edit.groups is not None or edit.cuts is not None:
            candidates = node.candidates or tuple(search_in(counter, splitter, [node]).candidates(0))
            split, totals = by_hand(edit, node, candidates[position], counter)
            division = Division(replace(split, evidence=splitter.tested(split.evidence, totals)), totals)
        else:
            search = search_in(counter, splitter, [node])
            candidates = tuple(search.candidates(0))
            if candidates[position].n_groups > 1:
                (division,) = search.divisions({0: position})
        if isinstance(division, str):
            if self._settings.growing.statistics == "values":
                raise InputError(
                    f"{self._settings.growing.title} finds no split of node {node.id} by {edit.predictor!r} "
                    "that gains anything and leaves children of the least size allowed."
                )
            raise InputError(
                f"merging {edit.predictor!r} into children of the least size allowed "
                f"leaves all of node {node.id}'s rows on one side."
            )
        children = tuple(
            Node(0, path, self._schema.summary(totals.tolist()))
            for path, totals in children_of(self._schema, node.path, division)
        )
        return Node(node.id, node.path, node.summary, division.split, children, candidates)
