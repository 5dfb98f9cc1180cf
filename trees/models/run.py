"""One analysis of a dataset, with the trees that it grew and the times that it took."""

import math
from collections.abc import Iterator
from typing import Any, Self

from django.contrib.auth.models import User
from django.db import models, transaction
from django.urls import reverse

from trees.analysis.result import Result
from trees.base.progress import Progress
from trees.base.settings import Edit
from trees.engine import wait_for_engine
from trees.growing.settings import Settings
from trees.models.access import AnyUser
from trees.models.dataset import Dataset
from trees.models.job import IN_VAIN, Status
from trees.models.work import Work, WorkQuerySet, changed_data
from trees.reports import wording
from trees.reports.segments import carried_names, rule_key

# A name is passed on in the request that gives it, so only to this many of the latest versions.
MOST_VERSIONS_NAMED = 100


class Place(models.TextChoices):
    """Where a version stands, once its owner has gone back or forward among the versions."""

    CHOSEN = "chosen"
    LEFT = "left"


class RunQuerySet(WorkQuerySet["Run"]):
    def listed_for(self, user: AnyUser) -> Self:
        """Without rows of experiments. Of a user's line of edited versions, only the one they are at."""
        later = Run.objects.filter(
            previous=models.OuterRef("pk"), owner=models.OuterRef("owner"), status=Status.DONE
        ).exclude(place=Place.LEFT)
        passed = (
            models.Q(models.Exists(later), place="")
            | models.Q(place=Place.LEFT)
            | models.Q(status__in=IN_VAIN, previous__isnull=False)
        )
        return self.visible_to(user).filter(experiment=None).exclude(passed & models.Q(n_edits__gt=0))

    def record(self, result: Result, **fields: Any) -> "Run":
        """A finished run, for a result that another job has made. Call it in a transaction."""
        settings = result.settings
        run = self.create(
            settings=settings.to_dict(),
            target=settings.target,
            rate=settings.rate,
            status=Status.RUNNING,
            **fields,
        )
        run._store(result)
        return run

    def start(self, dataset: Dataset, owner: User, settings: Settings, **fields: Any) -> "Run":
        copies = {
            "target": settings.target,
            "rate": None if settings.rate == "auto" else settings.rate,
            "n_edits": len(settings.edits),
        }
        return self.submit_on(dataset, owner, copies, settings=settings.to_dict(), **fields)


class Run(Work):
    LARGE_FIELDS = ("settings", "summary", "names")

    experiment = models.ForeignKey(
        "Experiment", on_delete=models.CASCADE, null=True, blank=True, related_name="opened_runs"
    )
    settings = models.JSONField()  # as asked for; the resolved ones are in the result
    summary = models.JSONField(default=dict, blank=True)  # the result's JSON, less its trees and times
    names = models.JSONField(default=dict, blank=True)  # of the nodes of the tree to use, by id

    # Of an edited version: the run that its last edit was made to, and the one that its first was made to.
    previous = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="versions")
    original = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    place = models.CharField(max_length=8, choices=Place, blank=True, editable=False)
    edit_words = models.JSONField(default=list, blank=True)
    # The run that this one verifies or runs again, and takes its names from.
    repeats = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    verifies = models.BooleanField(default=False, editable=False)

    # Copies, so that lists need no JSON.
    target = models.TextField()
    rate = models.FloatField(null=True, blank=True)  # an advised one is known only at the end
    n_edits = models.PositiveIntegerField("edits", default=0)
    verdict = models.CharField(max_length=64, blank=True)
    splits_kept = models.FloatField(null=True, blank=True)

    objects = RunQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Run {self.pk}: {self.target}{' (edited)' if self.n_edits else ''}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def rate_label(self) -> str:
        return wording.rate(self.rate) if self.rate else ""

    @property
    def is_on_subset(self) -> bool:
        """Whether an experiment grew it on only some of the dataset's rows or columns."""
        return self.experiment is not None and (self.experiment.is_paper or self.experiment.by == "rows")

    def perform(self, progress: Progress) -> None:
        from trees.analysis.run import run_analysis
        from trees.sources.opening import SharedProgress

        wait_for_engine(progress)
        progress = SharedProgress(progress)
        with self.open(progress) as source:
            result = run_analysis(source, Settings.parse(self.settings), progress, self.dataset.memo)
        if self.previous:
            self._follow(self.previous.result(rivals=False), result)
        elif self.repeats_id:
            # Asked for afresh, as it may have been deleted while the trees grew.
            named = Run.objects.filter(pk=self.repeats_id, target=self.target).first()
            if named and self.verifies and self.dataset.in_place:
                self._check_sample(named.result(), result)
            if named and named.names:
                self._take_names(named.result(rivals=False), result)
        self._store(result)

    def repeat(self, owner: User, settings: Settings) -> "Run":
        """Starts another run on the same dataset, so whoever sees its names may already see these."""
        # One that gave no tree passes on the names that it would have had.
        named = self if self.is_done else self.previous or self.repeats
        return Run.objects.start(self.dataset, owner, settings, repeats=named)

    def verify(self, owner: User) -> "Run":
        """Starts the run that verifies this one's sampled tree into the full tree."""
        settings = Settings.parse({**self.settings, "rate": self.rate, "full": "verify"})
        return Run.objects.start(
            self.dataset, owner, settings, repeats=self, reading=self.reading, verifies=True
        )

    def edit(self, owner: User, edit: Edit, words: str) -> "Run":
        """Starts the next version. Edits are made to the full tree alone, so the rate and the folds go."""
        edits = [*self.settings.get("edits", ()), edit]
        kept = {name: value for name, value in self.settings.items() if name not in ("rate", "full", "folds")}
        settings = Settings.parse({**kept, "edits": edits})
        self.versions.filter(owner=owner, status__in=IN_VAIN).delete()
        return Run.objects.start(
            self.dataset,
            owner,
            settings,
            previous=self,
            reading=self.reading,
            original=self.original if self.n_edits else self,
            edit_words=[*self.edit_words, words],
        )

    def leave_for(self, version: "Run", user: User) -> None:
        """Undo, or the way forward again: the user's lists then show that version in place of this one."""
        own = Run.objects.filter(owner=user)
        with transaction.atomic():
            own.filter(pk=self.pk).update(place="" if version.previous_id == self.pk else Place.LEFT)
            own.filter(pk=version.pk).update(place=Place.CHOSEN)

    @property
    def later_versions(self) -> "list[Run]":
        return list(self.versions.filter(status=Status.DONE).only("previous", "edit_words").order_by("pk"))

    @property
    def unedited_settings(self) -> dict[str, Any]:
        """To start other runs from. Edits name nodes, which other settings would change."""
        return {**self.settings, "edits": []}

    def rivals_in(self, node: int, *, sampled: bool) -> list[dict[str, Any]]:
        """One node's candidates, as a result's JSON has them."""
        kind = Tree.Kind.SAMPLED if sampled else Tree.Kind.FULL
        found = Rivals.objects.filter(tree__run=self, tree__kind=kind, node=node).first()
        return found.candidates if found else []

    def name_node(self, node: int, name: str) -> None:
        """And the nodes with its rule in the owner's other versions. An empty name takes the name away."""
        self._name(node, name)
        if not (self.original_id or self.versions.exists()):
            return
        tree = self.result(rivals=False).tree
        size, rule = tree.nodes[node].summary.n, rule_key(tree, tree.nodes[node])
        for version in self._other_versions():
            other = version.result(rivals=False).tree
            for alike in other.nodes:
                if math.isclose(alike.summary.n, size) and rule_key(other, alike) == rule:
                    version._name(alike.id, name)

    def result(self, *, rivals: bool = True) -> Result:
        """The finished run's result, with the user's names. Without `rivals`, no node has candidates."""
        result = Result.from_dict(self.result_dict(rivals=rivals))
        return result.named({int(node): name for node, name in self.names.items()}) if self.names else result

    def result_dict(self, *, rivals: bool = True) -> dict[str, Any]:
        """The `Result.to_dict()` that was stored, put together again from its rows."""
        values: dict[str, Any] = {**self.summary, "seconds": {}} | dict.fromkeys(Tree.Kind.values)
        for tree in self.trees.all():
            values[tree.kind] = {**tree.content, "seconds": {}}
            by_node = dict(tree.rivals.values_list("node", "candidates")) if rivals else {}
            for node in _nodes(tree.content["tree"]):
                node["candidates"] = by_node.get(node["id"], [])
        for timing in self.timings.all():
            (values[timing.kind] if timing.kind else values)["seconds"][timing.stage] = timing.seconds
        return values

    def _name(self, node: int, name: str) -> None:
        with transaction.atomic():
            names = self._row().select_for_update().values_list("names", flat=True).get()
            self._change(self._row(), names={k: v for k, v in (names | {str(node): name}).items() if v})

    def _other_versions(self) -> Iterator["Run"]:
        """The original among them."""
        first = self.original_id or self.pk
        others = Run.objects.brief().filter(owner=self.owner_id, status=Status.DONE).exclude(pk=self.pk)
        yield from others.filter(pk=first)
        yield from others.filter(original=first)[:MOST_VERSIONS_NAMED].iterator()

    def _follow(self, before: Result, result: Result) -> None:
        """Takes over the names of the version before, unless the edit has fallen on another tree."""
        edited = result.settings.edits[-1].node
        old, new = (
            (rule_key(tree, node), round(node.summary.n, 3))
            for tree in (before.tree, result.tree)
            for node in [tree.nodes[edited]]
        )
        if old != new:
            raise changed_data(self.dataset)
        self._take_names(before, result)

    def _check_sample(self, before: Result, result: Result) -> None:
        """A database's rows may change without the dataset being read again."""
        from trees.analysis.audit import are_alike

        assert before.sampled
        assert result.sampled
        if not are_alike(before.sampled.tree, result.sampled.tree):
            raise changed_data(self.dataset)

    def _take_names(self, before: Result, result: Result) -> None:
        self.names = {str(node): name for node, name in carried_names(before.tree, result.tree).items()}

    def _store(self, result: Result) -> None:
        summary = result.to_dict()
        rivals: list[Rivals] = []
        trees, seconds = [], {"": summary.pop("seconds")}
        for kind, grown in ((Tree.Kind.FULL, result.full), (Tree.Kind.SAMPLED, result.sampled)):
            content = summary.pop(kind)
            if grown:
                seconds[kind] = content.pop("seconds")
                trees.append(Tree(run=self, kind=kind, n_nodes=len(grown.tree.nodes), content=content))
                rivals += (
                    Rivals(tree=trees[-1], node=node["id"], candidates=candidates)
                    for node in _nodes(content["tree"])
                    if (candidates := node.pop("candidates"))
                )
        comparison = result.comparison
        with transaction.atomic():
            self.finish(
                summary=summary,
                names=self.names,
                rate=result.settings.rate,
                verdict=comparison.verdict if comparison else "",
                splits_kept=comparison.splits_kept if comparison and result.tree.root.split else None,
            )
            if self.previous_id:
                Run.objects.filter(pk=self.previous_id, owner=self.owner_id).update(place="")
            for tree in trees:
                tree.save()
            Rivals.objects.bulk_create(rivals, batch_size=20)
            Timing.objects.bulk_create(
                Timing(run=self, kind=kind, stage=stage, seconds=taken)
                for kind, stages in seconds.items()
                for stage, taken in stages.items()
            )


def _nodes(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield node
    for child in node["children"]:
        yield from _nodes(child)


class Tree(models.Model):
    class Kind(models.TextChoices):
        FULL = "full"
        SAMPLED = "sampled"

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="trees")
    kind = models.CharField(max_length=16, choices=Kind)
    n_nodes = models.PositiveIntegerField("nodes")
    content = models.JSONField()  # the result's entry for this tree, less its times and candidates

    class Meta:
        constraints = (models.UniqueConstraint(fields=["run", "kind"], name="one_tree_of_a_kind"),)

    def __str__(self) -> str:
        return f"{self.get_kind_display()} tree"


class Rivals(models.Model):
    """A node's candidates. With many predictors they are nearly all of a tree, and few pages need them."""

    tree = models.ForeignKey(Tree, on_delete=models.CASCADE, related_name="rivals")
    node = models.PositiveIntegerField()
    candidates = models.JSONField()

    class Meta:
        verbose_name_plural = "rivals"
        constraints = (models.UniqueConstraint(fields=["tree", "node"], name="one_list_a_node"),)

    def __str__(self) -> str:
        return f"Rivals in node {self.node}"


class Timing(models.Model):
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="timings")
    kind = models.CharField("tree", max_length=16, choices=Tree.Kind, blank=True)  # blank if shared by both
    stage = models.CharField(max_length=32)
    seconds = models.FloatField()

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return f"{self.kind} {self.stage}".strip()
