"""Naming and editing a node of a finished run. Each edit makes a new version of the run."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from django.contrib.auth.models import User
from django.http import Http404

from trees.analysis.labelling import labelled_tree
from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.base.settings import Edit
from trees.base.variable import MISSING, value_label
from trees.growing.settings import Settings
from trees.models import Access, Breakdown, Run, Status
from trees.models.job import UNSUCCESSFUL
from trees.operations.jobs import find, require
from trees.operations.quotas import within_quota
from trees.reports import rule_words, wording
from trees.reports.origins import named_trees
from trees.reports.segments import rule_key
from trees.tree.nodes import Node, Tree

MAX_NAME = 80
# A name is passed on in the request that gives it, so only to this many of the latest versions.
MOST_VERSIONS_NAMED = 100
_WIDTH = 80  # of a rule or a group, in an edit's description


class FoundNode(NamedTuple):
    """A node, with the tree, result and run that it is part of, and the user who asked for it."""

    user: User
    run: Run
    result: Result
    tree: Tree
    node: Node

    @property
    def is_editable(self) -> bool:
        """Edits are made to a full tree, of all the dataset's rows."""
        return self.result.full is not None and self.tree is self.result.tree and not self.run.lacks_its_rows


def find_node(
    user: User, run_id: int, node_id: int, needed: Access = Access.VIEW, side: int = 0
) -> FoundNode:
    """`side` is the position of the node's tree on the page. The tree to use is always the first."""
    run = find(user, Run, needed, pk=run_id)
    if not (run.is_done or (run.early_tree and needed == Access.VIEW)):
        raise Http404
    result = run.result_to_show()
    trees = [grown.tree for _, grown in named_trees(result)]
    if not (0 <= side < len(trees) and 0 <= node_id < len(trees[side].nodes)):
        raise Http404
    return FoundNode(user, run, result, trees[side], trees[side].nodes[node_id])


def name_node(user: User, run_id: int, node_id: int, name: str) -> str:
    """Names the nodes with its rule in the owner's other versions too. An empty name takes the name away.

    It returns the name as it is kept: on one line, and without control characters.
    """
    _, run, _, tree, node = find_node(user, run_id, node_id, Access.CHANGE)
    name = "".join(letter for letter in " ".join(name.split()) if letter >= " ")
    if len(name) > MAX_NAME:
        raise InputError(f"A name has at most {MAX_NAME} characters, and this has {len(name):,}.", "name")
    run.set_name(node.id, name)
    for version in _other_versions(run):
        for alike in _alike(version.result_to_show().tree, tree, node):
            version.set_name(alike.id, name)
    return name


def edit_node(found: FoundNode, edit: Edit) -> Run:
    """Starts the next version. It takes what `find_node` gave, as making an edit needs the node too."""
    user, run = found.user, found.run
    require(run, Access.ANALYSE)
    if not found.is_editable:
        raise Http404
    if edit.node != found.node.id:
        raise InputError(f"The edit is of node {edit.node}, not of node {found.node.id}.", "node")
    kept = run.settings_to_edit(found.result)
    settings = Settings.parse({**kept, "edits": [*run.settings.get("edits", ()), edit]})
    words = _edit_in_words(edit, found.result, found.node)
    run.versions.filter(owner=user, status__in=UNSUCCESSFUL).delete()
    with within_quota(user):
        return Run.objects.start(
            run.dataset,
            user,
            settings,
            previous=run,
            reading=run.reading,
            original=run.original if run.n_edits else run,
            edit_words=[*run.edit_words, words],
        )


def bins_for(found: FoundNode, edit: Edit) -> Breakdown:
    """The job that counts what is needed to preview a split, started if need be."""
    require(found.run, Access.ANALYSE)
    names = [predictor.name for predictor in found.tree.predictors]
    if not found.is_editable or edit.predictor not in names:
        raise Http404
    position = names.index(edit.predictor)
    with within_quota(found.user):
        return Breakdown.objects.having(found.run, found.node.id, position, edit.cuts or (), found.user)


def shown_label(label: str | None) -> str:
    return "(missing)" if label is None else label


def edits_in_words(run: Run, result: Result) -> list[str]:
    """With today's titles and labels. One that a later edit replaced keeps the words that it was made in."""
    words: list[str] = list(run.edit_words)
    for node in map(result.tree.nodes.__getitem__, result.tree.tally.edited):
        if node.edit and node.edit <= len(words):
            words[node.edit - 1] = _edit_in_words(result.settings.edits[node.edit - 1], result, node)
    return words


def _edit_in_words(edit: Edit, result: Result, node: Node) -> str:
    tree = labelled_tree(result.tree, result.settings)
    if edit.action == "costs":
        return _costs_in_words(edit, dict(zip(result.tree.target.labels, tree.target.labels, strict=True)))
    place = rule_words.rule(tree, node, _WIDTH) if node.path else "the root"
    for old, new in zip(result.tree.predictors, tree.predictors, strict=True):
        if old.name == edit.predictor and edit.groups:
            labels: dict[str | None, str] = dict(zip(old.labels, new.labels, strict=True))
            groups = [[labels.get(value, value) for value in group] for group in edit.groups]
            edit = edit.model_copy(update={"groups": groups})
    return f"{_describe(edit, tree, node)}, at {place}"


def _costs_in_words(edit: Edit, classes: dict[str, str]) -> str:
    costs = [
        f"{cost.cost:g} for predicting {classes.get(cost.predicted)} for {classes.get(cost.actual)}"
        for cost in edit.costs or ()
    ]
    return f"Set the costs to {wording.shortened(costs, 2 * _WIDTH) or '1 for every mistake'}"


def _describe(edit: Edit, tree: Tree, node: Node) -> str:
    if edit.action == "grow" and edit.levels:
        return f"Grew {wording.counted(edit.levels, 'level')}"
    if edit.action != "split":
        return "Pruned" if edit.action == "prune" else "Grown on"
    predictor = next((each for each in tree.predictors if each.name == edit.predictor), None)
    if predictor is None:
        raise InputError(f"The run has no predictor {edit.predictor!r}.", "predictor")
    name = predictor.display_name
    if edit.groups is not None:
        groups = (wording.shortened(list(map(shown_label, group)), _WIDTH) for group in edit.groups)
        return f"Regrouped {name} as {' | '.join(groups)}"
    if edit.cuts is None:
        return f"Split on {name}"
    points = wording.listed([value_label(cut, predictor.kind) for cut in edit.cuts]) or "no point"
    if not any(MISSING in child.path[-1].codes for child in node.children):
        return f"Cut {name} at {points}"
    joins = (
        "apart"
        if edit.missing is None or edit.missing > len(edit.cuts)
        else f"in interval {edit.missing + 1}"
    )
    return f"Cut {name} at {points}, with missing {joins}"


def _alike(other: Tree, tree: Tree, node: Node) -> Iterator[Node]:
    """The other tree's nodes with this one's rule and size. They lie below splits on its predictors alone."""
    rule, level = rule_key(tree, node), [other.root]
    names = {name for name, _ in rule}
    while level := [each for each in level if each.summary.n >= node.summary.n * (1 - 1e-9)]:
        yield from (
            each
            for each in level
            if math.isclose(each.summary.n, node.summary.n) and rule_key(other, each) == rule
        )
        level = [
            child
            for each in level
            if each.split and other.predictors[each.split.predictor].name in names
            for child in each.children
        ]


def _other_versions(run: Run) -> Iterator[Run]:
    """The original among them."""
    original = run.original_id or run.pk
    others = Run.objects.brief().filter(owner=run.owner_id, status=Status.DONE).exclude(pk=run.pk)
    yield from others.filter(pk=original)
    yield from others.filter(original=original)[:MOST_VERSIONS_NAMED].iterator()
