"""Reading a run's stored trees, with what the user has since said of them."""

from dataclasses import replace
from typing import Any

from django.db import models, transaction

from trees.analysis.result import Result
from trees.base.settings import ColumnSettings
from trees.models.stored_tree import PackedResult, StoredTree, unpack
from trees.models.work import Work
from trees.tree.grafting import with_nodes
from trees.tree.nodes import Tree
from trees.tree.profiles import Profile


class RunResult(Work):
    """The part of a run that gives its result. Names, the profile and profits change without a new tree."""

    settings = models.JSONField()  # as asked for; the resolved ones are in the result
    names = models.JSONField(default=dict, blank=True)  # of the nodes of the tree to use, by id
    profile = models.JSONField(null=True, blank=True, editable=False)  # of its segments

    class Meta(Work.Meta):
        abstract = True

    def tree_to_edit(self, result: Result, node: int) -> Tree:
        """The tree of its result, in which only this node need have its candidates."""
        candidates = result.read_candidates(self.candidates_in("full", node))
        tree = result.tree
        return replace(
            tree, root=with_nodes(tree.root, {node: tree.nodes[node]._replace(candidates=candidates)})
        )

    def candidates_for(self, own: Tree, edited: Tree) -> dict[int, bytes]:
        """Its packed candidates, by the ids that their nodes have after an edit.

        A node whose rows the edit left alone still has the very same summary.
        """
        packed = self._latest_tree(StoredTree.objects.only("kind", "partner")).packed_candidates("full")
        by_summary = {id(node.summary): packed[node.id] for node in own.nodes if node.id in packed}
        return {node.id: found for node in edited.nodes if (found := by_summary.get(id(node.summary)))}

    @property
    def resolved_settings(self) -> dict[str, Any]:
        """Those of the result or, while there is none, those asked for."""
        if not self.is_done:
            return dict(self.settings)
        return self._as_now(unpack(self._latest_tree(StoredTree.objects.only("summary")).summary))

    def candidates_in(self, kind: str, node: int) -> list[dict[str, Any]]:
        """One node's candidates, as a result's JSON has them."""
        return self._latest_tree(StoredTree.objects.only("kind", "partner")).candidates_in(kind, node)

    def set_name(self, node: int, name: str) -> None:
        """An empty name takes the node's name away."""
        with transaction.atomic():
            names = self._row().select_for_update().values_list("names", flat=True).get() | {str(node): name}
            self._change(self._row(), names={key: each for key, each in names.items() if each})

    def set_profits(self, profits: dict[str, float] | None, cutoff: float | None) -> None:
        """The tree does not depend on them."""
        self._change_settings(profits=profits, cutoff=cutoff)

    def _change_settings(self, **changes: Any) -> None:
        """Of the settings as they are now, which another request may have changed."""
        with transaction.atomic():
            settings = self._row().select_for_update().values_list("settings", flat=True).get()
            self._change(self._row(), settings=settings | changes)

    def set_profile(self, profile: Profile | None) -> None:
        self._change(self._row(), profile=profile and profile.to_dict())

    def with_profile(self, result: Result) -> Result:
        """Its result with its profile, if it has one, and the dataset's words for those columns."""
        if not self.profile:
            return result
        profile, words = Profile.from_dict(self.profile), self.dataset.words
        names = words.keys() & {column.variable.name for column in profile.columns}
        columns = {name: ColumnSettings(**words[name]) for name in names} | result.settings.columns
        settings = result.settings.model_copy(update={"columns": columns})
        return replace(result, settings=settings, saved_profile=profile)

    def result(self, *, candidates: bool = True) -> Result:
        """The run's latest result, with the user's names and words.

        Without `candidates` it is quicker: no node has any, and the profile is left out too.
        """
        if candidates:
            values = self.result_dict()
            result = Result.from_dict(values | {"settings": self._as_now(values)})
        else:
            stored = self._latest_tree(StoredTree.objects.select_related("partner"))
            result = stored.result(self._as_now(unpack(stored.summary)))
        result = self.with_profile(result) if candidates else result
        return result.named({int(node): name for node, name in self.names.items()}) if self.names else result

    def result_to_show(self) -> Result:
        """As `result` without candidates, but a node is unpacked only when it is used. It is for requests."""
        # In one query, as a run under way replaces its tree at any time.
        trees = StoredTree.objects.select_related("parts").defer("content", "summary")
        parts = self._latest_tree(trees).opened_parts()
        return parts.result(self._as_now(parts.head), {int(node): name for node, name in self.names.items()})

    def result_dict(self, *, candidates: bool = True) -> dict[str, Any]:
        return self._latest_tree(StoredTree.objects.select_related("partner")).result_dict(
            candidates=candidates
        )

    def _as_now(self, result: dict[str, Any]) -> dict[str, Any]:
        """A stored result's settings, with the class of interest, profits and words as they are now."""
        settings: dict[str, Any] = result["settings"]
        words, focus = self.dataset.words, self.settings.get("focus")
        if focus in (result["target"].get("labels") or ()):
            settings = settings | {"focus": focus}
        # As they were asked for, they may spell a class otherwise than the result, which then has it right.
        if set(self.settings.get("profits") or ()) <= set(result["target"].get("labels") or ()):
            settings = settings | {key: self.settings.get(key) for key in ("profits", "cutoff")}
        return settings | {
            "columns": {name: words.get(name, {}) | each for name, each in settings["columns"].items()}
        }

    def replace_trees(self, packed: PackedResult) -> None:
        """Call it in a transaction."""
        StoredTree.objects.filter(run=self.pk).only("pk").delete()
        packed.save(run_id=self.pk)
        self._change(self._row(), size=packed.size)

    def _latest_tree(self, trees: models.QuerySet[StoredTree]) -> StoredTree:
        """The one that holds the run's result. An experiment's row keeps its trees when it is opened."""
        return trees.filter(run=self.pk).last() or trees.filter(trial__run=self.pk).latest("pk")
