"""One analysis of a dataset, with the trees that it grew and the times that it took."""

from time import perf_counter
from typing import Any, Self

from django.contrib.auth.models import User
from django.db import connection, models, transaction
from django.urls import reverse

from trees.analysis.labelling import labelled_tree
from trees.analysis.result import Result
from trees.base.progress import Progress
from trees.base.wording import brief
from trees.engine import wait_for_engine
from trees.growing.settings import Settings
from trees.models.access import AnyUser
from trees.models.dataset import Dataset
from trees.models.faults import LOST_DATABASE
from trees.models.job import UNFINISHED, UNSUCCESSFUL, Status, SupersededError
from trees.models.run_result import RunResult
from trees.models.stored_tree import PackedResult
from trees.models.work import WorkQuerySet, changed_data
from trees.reports import wording
from trees.reports.changes import change_in_words
from trees.reports.segments import carried_names, rule_key
from trees.tree.gains import Gains
from trees.tree.nodes import Tree


class Place(models.TextChoices):
    """Where a version stands, once its owner has gone back or forward among the versions."""

    CHOSEN = "chosen"
    LEFT = "left"


class EarlyTree(models.TextChoices):
    """The trees that a slow run shows before its last."""

    FIRST_LOOK = "first_look"
    SAMPLED = "sampled", "Sampled tree"


class RunQuerySet(WorkQuerySet["Run"]):
    """Lists and starts runs."""

    def listed_for(self, user: AnyUser) -> Self:
        """Without rows of experiments. Of a user's line of edited versions, only the one they are at."""
        later = Run.objects.filter(
            previous=models.OuterRef("pk"), owner=models.OuterRef("owner"), status=Status.DONE
        ).exclude(place=Place.LEFT)
        edited_further = models.Q(models.Exists(later), place="")
        undone = models.Q(place=Place.LEFT)
        failed_edit = models.Q(status__in=UNSUCCESSFUL, previous__isnull=False)
        hidden = models.Q(n_edits__gt=0) & (edited_further | undone | failed_edit)
        return self.visible_to(user).filter(experiment=None).exclude(hidden)

    def start(self, dataset: Dataset, owner: User, settings: Settings, **fields: Any) -> "Run":
        copies = {
            "target": settings.target,
            "target_title": dataset.title_for(settings.target),
            "method": settings.method,
            "rate": None if settings.rate == "auto" else settings.rate,
            "n_edits": len(settings.edits),
        }
        if previous := fields.get("previous"):
            copies |= {"title": previous.title, "note": previous.note}
        return self.submit_on(dataset, owner, copies, settings=settings.to_dict(), **fields)


class Run(RunResult):
    """One analysis of a dataset. Its result is kept among its `trees`."""

    LARGE_FIELDS = ("settings", "names", "profile")
    MAX_TITLE = 80

    experiment = models.ForeignKey(
        "Experiment", on_delete=models.CASCADE, null=True, blank=True, related_name="opened_runs"
    )
    title = models.CharField("name", max_length=MAX_TITLE, blank=True)
    note = models.TextField(blank=True)

    # Of an edited version: the run that its last edit was made to, and the one that its first was made to.
    previous = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="versions")
    original = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    place = models.CharField(max_length=8, choices=Place, blank=True, editable=False)
    edit_words = models.JSONField(default=list, blank=True)
    change = models.TextField(blank=True)  # what its last edit did to the tree
    # The run that this one verifies or runs again, and takes its names from.
    repeats = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    verifies = models.BooleanField(default=False, editable=False)

    # Which one `trees` holds for now. It stays if the run is stopped there, or asked for a first look alone.
    early_tree = models.CharField(max_length=16, choices=EarlyTree, blank=True, editable=False)

    # Copies, so that lists need no JSON.
    target = models.TextField()
    target_title = models.TextField(blank=True, editable=False)
    rate = models.FloatField(null=True, blank=True)  # an advised one is known only at the end
    n_edits = models.PositiveIntegerField("edits", default=0)
    verdict = models.CharField(max_length=64, blank=True)
    splits_kept = models.FloatField(null=True, blank=True)
    method = models.CharField(max_length=32, default="chaid")
    n_leaves = models.PositiveIntegerField("leaves", null=True, blank=True)
    test_accuracy = models.FloatField(null=True, blank=True)
    test_auc = models.FloatField(null=True, blank=True)  # for the class of interest
    test_r_squared = models.FloatField(null=True, blank=True)
    size = models.PositiveBigIntegerField(default=0, editable=False)  # the bytes that its trees take

    objects = RunQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Run {self.pk}: {self.title or self.shown_target}{' (edited)' if self.n_edits else ''}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def shown_target(self) -> str:
        return brief(self.target_title or self.target)

    @property
    def method_title(self) -> str:
        return wording.CHOICES[self.method]

    @property
    def rate_label(self) -> str:
        return wording.rate(self.rate) if self.rate else ""

    @property
    def is_first_look(self) -> bool:
        return self.early_tree == EarlyTree.FIRST_LOOK

    @property
    def was_stopped(self) -> bool:
        """Whether the user kept an early tree, in place of the last one."""
        return self.is_done and bool(self.early_tree) and not self.settings.get("first_look")

    @property
    def so_far(self) -> str:
        return self.early_tree

    @property
    def is_on_subset(self) -> bool:
        """Whether an experiment grew it on only some of the dataset's rows or columns."""
        return self.experiment is not None and (self.experiment.is_paper or self.experiment.by == "rows")

    @property
    def lacks_its_rows(self) -> bool:
        """Whether the dataset does not hold just the rows that it was grown on."""
        return self.is_on_subset or self.is_imported

    def perform(self, progress: Progress) -> None:
        from trees.analysis.run import run_analysis
        from trees.sources.opening import SharedProgress

        wait_for_engine(progress)
        progress, started = SharedProgress(progress), perf_counter()
        settings, memo = Settings.parse(self.settings), self.dataset.memo
        on_tree = None if self.verifies else self._store_early  # the user has seen the sampled tree
        before = self.previous.result(candidates=False) if self.previous else None
        tree = candidates = None
        # A database's rows may have changed, so there the tree is grown again, and all its edits are made.
        if self.previous and before and not self.dataset.in_place:
            tree = self.previous.tree_to_edit(before, settings.edits[-1].node)
        with self.open(progress) as source:
            result = run_analysis(
                source, settings, progress, memo, on_tree=on_tree, started=started, before=tree
            )
        if self.previous and before:
            self._follow(before, result)
            candidates = self.previous.candidates_for(before.tree, result.tree)
        elif self.repeats_id:
            # Asked for afresh, as it may have been deleted while the trees grew.
            named = Run.objects.filter(pk=self.repeats_id, target=self.target).first()
            if named and self.verifies and self.dataset.in_place:
                self._check_sample(named.result(), result)
            if named and named.names:
                self._take_names(named.result(candidates=False), result)
        self._store(result, candidates)

    def cancel(self) -> None:
        """A run that has an early tree is done, with that tree as its result."""
        unfinished = self._row().filter(status__in=UNFINISHED)
        with transaction.atomic():
            early = unfinished.select_for_update().values_list("early_tree", flat=True).first()
            if not early:
                super().cancel()
                return
            unsampled = {"rate": None} if early == EarlyTree.FIRST_LOOK else {}
            self._end(unfinished, status=Status.DONE, share=1, early_tree=early, **unsampled)

    @property
    def later_versions(self) -> "list[Run]":
        return list(self.versions.filter(status=Status.DONE).only("previous", "edit_words").order_by("pk"))

    @property
    def unedited_settings(self) -> dict[str, Any]:
        """To start other runs from. Edits name nodes, which other settings would change."""
        costs = [edit["costs"] for edit in self.settings.get("edits", ()) if edit["action"] == "costs"]
        return {**self.settings, "edits": [], **({"costs": costs[-1]} if costs else {})}

    def settings_to_edit(self, result: Result) -> dict[str, Any]:
        """Those that grow its full tree with nothing beside it. A size that folds chose is kept."""
        beside = ("rate", "full", "folds", "stability")
        kept = {name: value for name, value in self.settings.items() if name not in beside}
        chosen = dict(result.settings).get("complexity") if result.settings.folds else None
        return kept if chosen is None else kept | {"complexity": chosen}

    def set_focus(self, label: str) -> None:
        """The tree does not depend on it. Runs and versions that start from this one take it over."""
        self._change_settings(focus=label)
        if self.test_auc is not None:
            self._change(self._row(), test_auc=listed_figures(self.result_to_show())["test_auc"])

    def _follow(self, before: Result, result: Result) -> None:
        """Takes over the names of the version before, unless the edit has fallen on another tree."""
        edit = result.settings.edits[-1]
        edited = edit.node

        def rule_and_size(tree: Tree) -> tuple[object, float]:
            return rule_key(tree, tree.nodes[edited]), round(tree.nodes[edited].summary.n, 3)

        if rule_and_size(before.tree) != rule_and_size(result.tree):
            raise changed_data(self.dataset)
        self._take_names(before, result)
        shown = (labelled_tree(tree, before.settings) for tree in (before.tree, result.tree))
        self.change = change_in_words(edit, *shown)

    def _check_sample(self, before: Result, result: Result) -> None:
        """A database's rows may change without the dataset being read again."""
        from trees.analysis.audit import are_alike

        assert before.sampled
        assert result.sampled
        if not are_alike(before.sampled.tree, result.sampled.tree):
            raise changed_data(self.dataset)

    def _take_names(self, before: Result, result: Result) -> None:
        self.names = {str(node): name for node, name in carried_names(before.tree, result.tree).items()}

    def _store(self, result: Result, candidates: dict[int, bytes] | None = None) -> None:
        packed = PackedResult(result, candidates=candidates)
        with transaction.atomic():
            early = EarlyTree.FIRST_LOOK if result.is_first_look else ""
            self.finish(names=self.names, change=self.change, early_tree=early, **listed_figures(result))
            self.replace_trees(packed)
            if self.previous_id:
                Run.objects.filter(pk=self.previous_id, owner=self.owner_id).update(place="")

    def _store_early(self, result: Result) -> None:
        packed = PackedResult(result)
        changes: dict[str, Any] = {"early_tree": EarlyTree.FIRST_LOOK}
        if not result.is_first_look:
            changes = {"early_tree": EarlyTree.SAMPLED, "rate": result.settings.rate}
        try:
            with transaction.atomic():
                if not self._change(self._attempt(), n_leaves=len(result.tree.leaves), **changes):
                    raise SupersededError
                self.replace_trees(packed)
        except LOST_DATABASE:  # the later trees do not need it
            connection.close()


def listed_figures(result: Result) -> dict[str, Any]:
    """The fields that a run copies from its result."""
    comparison, grown, focus = result.comparison, result.grown, result.focus
    test = grown.test
    separation = test and Gains(test, focus).separation
    return {
        "method": result.settings.method,
        "n_leaves": len(result.tree.leaves),
        "test_accuracy": test.accuracy if test and focus is not None else None,
        "test_auc": separation.auc if separation else None,
        "test_r_squared": test.r_squared if test and focus is None else None,
        "rate": result.settings.rate,
        "verdict": comparison.verdict if comparison else "",
        "splits_kept": comparison.splits_kept if comparison and result.tree.root.split else None,
    }
