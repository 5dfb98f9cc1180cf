"""The one store of trees, for runs and for the rows of experiments."""

import json
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from django.db import IntegrityError, models, transaction

from trees.analysis.parts import Parts, to_parts
from trees.analysis.result import Result
from trees.tree.nodes_json import dicts_by_level


class StoredTree(models.Model):
    """A tree that a job has grown, in the form that a result's JSON gives it. A job may have many.

    A result has one tree or two. The one that was stored last also holds the rest of the result, in
    `summary`, and points to the other as its `partner`. So many sampled trees can share one full tree.
    """

    class Kind(models.TextChoices):
        """A tree's key in a result's JSON."""

        FULL = "full"
        SAMPLED = "sampled"

    # It belongs to one of these two, and is deleted with it.
    run = models.ForeignKey("Run", models.CASCADE, null=True, related_name="trees")
    trial = models.ForeignKey("Trial", models.CASCADE, null=True, related_name="trees")

    kind = models.CharField(max_length=16, choices=Kind)
    content = models.BinaryField()  # packed, less the nodes' candidates
    summary = models.BinaryField(null=True)  # packed
    partner = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return f"{self.get_kind_display()} tree"

    def result_dict(self, *, candidates: bool = True) -> dict[str, Any]:
        """The `Result.to_dict()` that was stored with this tree. Without `candidates`, no node has any."""
        values: dict[str, Any] = unpack(self.summary)
        for tree in filter(None, (self, self.partner)):
            by_node = dict(tree.candidates.values_list("node", "content")) if candidates else {}
            values[tree.kind] = _unpacked_tree(tree.content, by_node)
        return values

    def result(self, settings: dict[str, Any]) -> Result:
        """Without candidates, and with these settings in place of the stored ones."""
        trees = tuple((tree.kind, bytes(tree.content)) for tree in filter(None, (self, self.partner)))
        return _opened(bytes(self.summary or b""), trees, json.dumps(settings))

    def opened_parts(self) -> Parts:
        try:
            content = self.parts.content
        except ResultParts.DoesNotExist:  # of an experiment's row, or stored by an earlier release
            result = Result.from_dict(self.result_dict())
            content = to_parts(result, result.to_dict())
            with suppress(IntegrityError), transaction.atomic():  # another request may have been quicker
                ResultParts.objects.create(tree=self, content=content)
        return Parts(bytes(content))

    def candidates_in(self, kind: str, node: int) -> list[dict[str, Any]]:
        """Of one node of this tree or, for the other `kind`, of its partner."""
        tree = self.pk if kind == self.kind else self.partner_id
        found = NodeCandidates.objects.filter(tree=tree, node=node).first()
        return unpack(found.content) if found else []

    def packed_candidates(self, kind: str) -> dict[int, bytes]:
        """As `candidates_in`, for every node."""
        found = NodeCandidates.objects.filter(tree=self.pk if kind == self.kind else self.partner_id)
        return {node: bytes(content) for node, content in found.values_list("node", "content")}


class NodeCandidates(models.Model):
    """One node's candidates. With many predictors they are nearly all of a tree, and few pages need them."""

    tree = models.ForeignKey(StoredTree, models.CASCADE, related_name="candidates")
    node = models.PositiveIntegerField()
    content = models.BinaryField()  # packed

    class Meta:
        verbose_name_plural = "node candidates"
        constraints = (models.UniqueConstraint(fields=["tree", "node"], name="candidates_once_a_node"),)

    def __str__(self) -> str:
        return f"Candidates in node {self.node}"


class ResultParts(models.Model):
    """A tree's result once more, in the form that pages read. One that is missing is made again."""

    tree = models.OneToOneField(StoredTree, models.CASCADE, primary_key=True, related_name="parts")
    content = models.BinaryField()

    class Meta:
        verbose_name_plural = "result parts"

    def __str__(self) -> str:
        return f"Parts of tree {self.pk}"


class PackedResult:
    """A result made ready to store. That can take a while, so it is done before the transaction begins."""

    def __init__(
        self,
        result: Result,
        full: StoredTree | None = None,
        candidates: Mapping[int, bytes] | None = None,
        *,
        for_pages: bool = True,
    ) -> None:
        """`full` is the result's full tree, if the job has stored that already.

        `candidates` are packed already, and are for those nodes of a lone tree that come without any.
        A result that may never be opened need not be made ready `for_pages`.
        """
        values = result.to_dict()
        self._parts = to_parts(result, values) if for_pages else b""
        self._packed_before = candidates or {}
        self._stored_before = full
        self._trees: list[StoredTree] = []
        self._candidates: list[NodeCandidates] = []
        for kind in StoredTree.Kind.values:
            content, values[kind] = values[kind], None
            if content and not (full and kind == full.kind):
                self._add(kind, content)
        self._trees[-1].summary = pack(values)

    @property
    def size(self) -> int:
        """In bytes."""
        parts = [each.content for each in self._trees] + [each.content for each in self._candidates]
        return sum(map(len, parts)) + len(self._trees[-1].summary or b"") + len(self._parts)

    def save(self, *, run_id: int | None = None, trial_id: int | None = None) -> StoredTree:
        """Call it in a transaction. It returns the tree that holds the result."""
        partner = self._stored_before
        for tree in self._trees:
            tree.run_id, tree.trial_id, tree.partner = run_id, trial_id, partner
            tree.save()
            partner = tree
        NodeCandidates.objects.bulk_create(self._candidates, batch_size=20)  # MySQL limits a query's size
        if self._parts:
            ResultParts.objects.create(tree=self._trees[-1], content=self._parts)
        return self._trees[-1]

    def _add(self, kind: str, content: dict[str, Any]) -> None:
        tree = StoredTree(kind=kind)
        for node in dicts_by_level(content["tree"]):
            candidates = node.pop("candidates")
            if packed := pack(candidates) if candidates else self._packed_before.get(node["id"]):
                self._candidates.append(NodeCandidates(tree=tree, node=node["id"], content=packed))
        tree.content = pack(content)
        self._trees.append(tree)


def pack(value: Any) -> bytes:
    """Compressed JSON. Unlike a JSON column, it also keeps the order of keys."""
    return zlib.compress(json.dumps(value, separators=(",", ":")).encode(), level=1)


def unpack(packed: Any) -> Any:
    return json.loads(zlib.decompress(packed))


# Opening a large tree is much of a job, and a user tries one edit or preview after another.
# The key is all that the result is made from, so what is kept is never out of date.
@lru_cache(maxsize=2)
def _opened(summary: bytes, trees: tuple[tuple[str, bytes], ...], settings: str) -> Result:
    values = unpack(summary) | {kind: _unpacked_tree(content, {}) for kind, content in trees}
    return Result.from_dict(values | {"settings": json.loads(settings)})


def _unpacked_tree(packed: Any, candidates: Mapping[int, Any]) -> Any:
    content = unpack(packed)
    for node in dicts_by_level(content["tree"]):
        node["candidates"] = unpack(candidates[node["id"]]) if node["id"] in candidates else []
    return content
