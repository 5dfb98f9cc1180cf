"""Naming and editing a node of a finished run. Each edit makes a new version of the run."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from django.contrib.auth.models import User
from django.http import Http404

from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.base.settings import Edit
from trees.growing.settings import Settings
from trees.models import Access, Breakdown, Run, Status
from trees.models.job import UNSUCCESSFUL
from trees.operations.jobs import find, require
from trees.operations.quotas import within_quota
from trees.reports.changes import edit_in_words
from trees.reports.origins import named_trees
from trees.reports.segments import rule_key
from trees.tree.nodes import Node, Tree

MAX_NAME = 80
# A name is passed on in the request that gives it, so only to this many of the latest versions.
MOST_VERSIONS_NAMED = 100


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
    words = edit_in_words(edit, found.result, found.node)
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


def edits_in_words(run: Run, result: Result) -> list[str]:
    """With today's titles and labels. One that a later edit replaced keeps the words that it was made in."""
    words: list[str] = list(run.edit_words)
    for node in map(result.tree.nodes.__getitem__, result.tree.tally.edited):
        if node.edit and node.edit <= len(words):
            words[node.edit - 1] = edit_in_words(result.settings.edits[node.edit - 1], result, node)
    return words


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
