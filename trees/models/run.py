"""One analysis of a dataset, with the trees that it grew and the times that it took."""

from typing import Any, Self

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser, User
from django.db import models, transaction
from django.urls import reverse

from trees.analysis.result import Result
from trees.chaid.progress import Progress
from trees.chaid.settings import Settings
from trees.engine import wait_for_engine
from trees.exports import wording
from trees.models.dataset import Dataset
from trees.models.job import Job, JobQuerySet, Status


class RunQuerySet(JobQuerySet["Run"]):
    def visible_to(self, user: AbstractBaseUser | AnonymousUser) -> Self:
        """The one place that decides who may reach a run: those who may reach its dataset."""
        return self.filter(dataset__in=Dataset.objects.visible_to(user).values("pk")).with_dataset()

    def listed_for(self, user: AbstractBaseUser | AnonymousUser) -> Self:
        """Without those that stand for rows of experiments."""
        return self.visible_to(user).filter(experiment=None)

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

    def with_dataset(self) -> Self:
        large = [f"dataset__{name}" for name in Dataset.LARGE_FIELDS]
        return self.select_related("dataset").brief().defer(*large)

    def start(self, dataset: Dataset, owner: User, settings: Settings) -> "Run":
        run = self.create(
            dataset=dataset,
            owner=owner,
            settings=settings.to_dict(),
            target=settings.target,
            rate=None if settings.rate == "auto" else settings.rate,
        )
        run.send()
        return run


class Run(Job):
    LARGE_FIELDS = ("settings", "summary")

    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="runs")
    experiment = models.ForeignKey(
        "Experiment", on_delete=models.CASCADE, null=True, blank=True, related_name="opened_runs"
    )
    settings = models.JSONField()  # as asked for; the resolved ones are in the result
    summary = models.JSONField(default=dict, blank=True)  # the result's JSON, less its trees and times

    # Copies, so that lists need no JSON.
    target = models.TextField()
    rate = models.FloatField(null=True, blank=True)  # an advised one is known only at the end
    verdict = models.CharField(max_length=64, blank=True)
    splits_kept = models.FloatField(null=True, blank=True)

    objects = RunQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Run {self.pk}: {self.target}"

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.pk])

    @property
    def rate_label(self) -> str:
        return wording.rate(self.rate) if self.rate else ""

    @property
    def waits_for(self) -> Job | None:
        return self.dataset if self.dataset.is_unfinished else None

    def perform(self, progress: Progress) -> None:
        from trees.analysis.run import run_analysis
        from trees.sources.opening import SharedProgress

        wait_for_engine(progress)
        progress = SharedProgress(progress)
        with self.dataset.open(progress) as source:
            result = run_analysis(source, Settings.parse(self.settings), progress)
        self._store(result)

    def result_dict(self) -> dict[str, Any]:
        """The finished run's `Result.to_dict()`, put together again from its rows."""
        values: dict[str, Any] = {**self.summary, "seconds": {}} | dict.fromkeys(Tree.Kind.values)
        for tree in self.trees.all():
            values[tree.kind] = {**tree.content, "seconds": {}}
        for timing in self.timings.all():
            (values[timing.kind] if timing.kind else values)["seconds"][timing.stage] = timing.seconds
        return values

    def _store(self, result: Result) -> None:
        summary = result.to_dict()
        trees, seconds = [], {"": summary.pop("seconds")}
        for kind, grown in ((Tree.Kind.FULL, result.full), (Tree.Kind.SAMPLED, result.sampled)):
            content = summary.pop(kind)
            if grown:
                seconds[kind] = content.pop("seconds")
                trees.append(Tree(run=self, kind=kind, n_nodes=len(grown.tree.nodes), content=content))
        comparison = result.comparison
        with transaction.atomic():
            self.finish(
                summary=summary,
                rate=result.settings.rate,
                verdict=comparison.verdict if comparison else "",
                splits_kept=comparison.splits_kept if comparison else None,
            )
            Tree.objects.bulk_create(trees)
            Timing.objects.bulk_create(
                Timing(run=self, kind=kind, stage=stage, seconds=taken)
                for kind, stages in seconds.items()
                for stage, taken in stages.items()
            )


class Tree(models.Model):
    class Kind(models.TextChoices):
        FULL = "full"
        SAMPLED = "sampled"

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="trees")
    kind = models.CharField(max_length=16, choices=Kind)
    n_nodes = models.PositiveIntegerField("nodes")
    content = models.JSONField()  # the result's entry for this tree, less its times

    class Meta:
        constraints = (models.UniqueConstraint(fields=["run", "kind"], name="one_tree_of_a_kind"),)

    def __str__(self) -> str:
        return f"{self.get_kind_display()} tree"


class Timing(models.Model):
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="timings")
    kind = models.CharField("tree", max_length=16, choices=Tree.Kind, blank=True)  # blank if shared by both
    stage = models.CharField(max_length=32)
    seconds = models.FloatField()

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return f"{self.kind} {self.stage}".strip()
