"""Changing a grown tree by hand. Each edit counts again only the nodes that it touches."""

from collections.abc import Sequence
from dataclasses import replace

from trees.base.errors import InputError
from trees.base.settings import Edit
from trees.counting.tables import Counter
from trees.growing.grower import Grower, children_of
from trees.growing.hand_splits import by_hand
from trees.growing.method import Division, Level
from trees.growing.settings import Settings
from trees.tree.nodes import Node, Tree, numbered
from trees.tree.routes import Path


def grow_edited(counter: Counter, settings: Settings) -> Tree:
    editor = _Editor(settings.growing.counter(counter), settings)
    tree = editor.grower.grow(editor.counter)
    for number, edit in enumerate(settings.edits, start=1):
        try:
            if edit.node >= len(tree.nodes):
                raise InputError(f"the tree has no node {edit.node} by then.")
            node = replace(editor.apply(edit, tree.nodes[edit.node]), edit=number)
        except InputError as error:
            raise InputError(f"Edit {number} cannot be made: {error}") from None
        tree = replace(tree, root=numbered(_with_node(tree.root, node)), pruning=())
    return tree


class _Editor:
    def __init__(self, counter: Counter, settings: Settings) -> None:
        self.counter, self._schema, self._settings = counter, counter.schema, settings
        self.grower = Grower(counter.schema, settings)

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
        grown = self.grower.to_depth(nodes[0].depth + n_levels).grow_below(starts, self.counter, n_levels)
        return [replace(new, summary=old.summary) for new, old in zip(grown, nodes, strict=True)]

    def _split(self, edit: Edit, node: Node) -> Node:
        names = [predictor.name for predictor in self._schema.predictors]
        if edit.predictor not in names:
            raise InputError(f"{edit.predictor!r} is not one of the predictors.")
        position, counter, splitter = names.index(edit.predictor), self.counter, self.grower.splitter
        totals = self._schema.totals(node.summary)[None]
        search = splitter.search(Level([node.path], totals, lambda: counter.count([node.path]), counter))
        candidates = tuple(search.candidates(0))
        division: Division | str = ""
        if edit.groups is not None or edit.cuts is not None:
            split, totals = by_hand(edit, node, candidates[position], counter)
            division = Division(replace(split, evidence=splitter.tested(split.evidence, totals)), totals)
        elif candidates[position].n_groups > 1:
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
        return Node(node.id, node.path, node.summary, division.split, children, candidates, edited=True)


def _rows_of(child: Node) -> tuple[object, ...]:
    """Equal for two children of one node that have the same rows."""
    branch = child.path[-1]
    values = (branch.interval, branch.has_missing) if branch.interval else frozenset(branch.codes)
    return branch.predictor, values, round(child.summary.n, 6)


def _moved(node: Node, path: Path) -> Node:
    return replace(node, path=path, children=tuple(_moved(c, (*path, c.path[-1])) for c in node.children))


def _with_node(node: Node, new: Node) -> Node:
    """The tree below `node`, with `new` in the place that its path leads to."""
    if node.path == new.path:
        return new
    on_the_way = new.path[: node.depth + 1]
    return replace(
        node, children=tuple(_with_node(c, new) if c.path == on_the_way else c for c in node.children)
    )
