"""An experiment: one job that grows many trees, and stores each as it finishes so that it can be resumed."""

import math
import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING

from django.contrib.auth.models import User
from django.db import models, transaction
from django.urls import reverse
from django.utils import timezone

from trees.analysis.experiment_plan import ExperimentPlan
from trees.analysis.result import Result
from trees.base.progress import Progress
from trees.engine import wait_for_engine
from trees.growing.settings import Settings
from trees.models.dataset import Dataset
from trees.models.job import Status, SupersededError, one_at_a_time
from trees.models.queue import should_give_way
from trees.models.run import Run, listed_figures
from trees.models.stored_tree import PackedResult, StoredTree
from trees.models.work import Work, WorkQuerySet, changed_data

if TYPE_CHECKING:
    from trees.analysis.experiment import Row

# Of compressed trees. Later rows keep their figures alone.
MAX_STORED_BYTES = 75_000_000


class ExperimentQuerySet(WorkQuerySet["Experiment"]):
    """Starts experiments."""

    def start(
        self, dataset: Dataset, owner: User, settings: Settings, plan: ExperimentPlan | None
    ) -> "Experiment":
        """Without a plan, it is the paper's experiments."""
        planned = plan.model_dump(mode="json") if plan else {}
        return self.submit_on(dataset, owner, settings=settings.to_dict(), plan=planned)


class Experiment(Work):
    """Many sampled trees set against the full one. Each is a row, stored as a `Trial`."""

    IS_LONG = True

    settings = models.JSONField()
    plan = models.JSONField(blank=True)  # an ExperimentPlan; empty for the paper's experiments
    seconds = models.JSONField(default=dict, blank=True)  # the times that belong to no row
    # A checksum of the rows in place that its trials were drawn from.
    tally = models.FloatField(null=True, editable=False)
    format = models.PositiveSmallIntegerField(default=1, editable=False)  # of its plan and trials

    objects = ExperimentQuerySet.as_manager()

    def __str__(self) -> str:
        subject = "the paper's three" if self.is_paper else f"{self.settings['target']} by {self.by}"
        return f"Experiment {self.pk}: {subject}"

    def get_absolute_url(self) -> str:
        return reverse("experiment", args=[self.pk])

    @property
    def is_paper(self) -> bool:
        return not self.plan

    @property
    def by(self) -> str:
        return str(self.plan.get("by", "rate"))

    def rows(self) -> list["Row"]:
        from trees.analysis.experiment import Row

        return [Row(**figures) for figures in self.trials.values_list("figures", flat=True)]

    def perform(self, progress: Progress) -> None:
        from trees.analysis.audit import tally
        from trees.analysis.experiment import run_experiment
        from trees.analysis.paper import run_paper
        from trees.sources.opening import SharedProgress

        wait_for_engine(progress)
        progress, done = SharedProgress(progress), self.trials.count()
        if self.is_paper:
            self._keep(run_paper(self.seconds, progress, done), done)
        else:
            settings, plan = Settings.parse(self.settings), ExperimentPlan.model_validate(self.plan)
            with self.open(progress) as source:
                if self.dataset.in_place:
                    self._hold_to_tally(tally(source, settings, progress), done)
                self._keep(run_experiment(source, settings, plan, self.seconds, progress, done), done)
        self.finish(seconds=self.seconds)

    def _hold_to_tally(self, tally: float, done: int) -> None:
        """A database's rows may change between two attempts, without the dataset being read again."""
        # A database may add in another order each time.
        if done and self.tally is not None and not math.isclose(tally, self.tally, rel_tol=1e-12):
            raise changed_data(self.dataset)
        self._change(self._attempt(), tally=tally)

    def _keep(self, rows: Iterator[tuple["Row", Result | None]], done: int) -> None:
        stored = self.trials.aggregate(total=models.Sum("size", default=0))["total"]
        # A row without a rate has the full tree, which the sampled ones after it share.
        full_row = self.trials.filter(figures__rate=None).last()
        full = full_row.trees.only("kind").first() if full_row else None
        began = time.monotonic()
        for position, (row, result) in enumerate(rows, done):
            packed = None
            if result and stored < MAX_STORED_BYTES:
                packed = PackedResult(result, full if result.sampled else None, for_pages=False)
            with transaction.atomic():
                self.report(self.stage, self.share)  # raises if this attempt has been overtaken
                self._row().update(seconds=self.seconds)
                trial = self.trials.create(
                    position=position, figures=asdict(row), size=packed.size if packed else 0
                )
                if packed and (tree := packed.save(trial_id=trial.pk)).kind == StoredTree.Kind.FULL:
                    full = tree
                self._renew()
            stored += trial.size
            if should_give_way(self, time.monotonic() - began):
                self.give_way()
                raise SupersededError


class Trial(models.Model):
    """One row of an experiment. When it is first opened it gets a run, whose pages show its trees."""

    experiment = models.ForeignKey(Experiment, on_delete=models.CASCADE, related_name="trials")
    position = models.PositiveIntegerField()
    figures = models.JSONField()  # a Row
    size = models.PositiveBigIntegerField(default=0)  # of its stored tree, in bytes; 0 if it has none
    run = models.OneToOneField(Run, on_delete=models.SET_NULL, null=True, blank=True)

    class Meta:
        ordering = ("position",)
        constraints = (models.UniqueConstraint(fields=["experiment", "position"], name="one_trial_a_place"),)

    def __str__(self) -> str:
        return f"Row {self.position}"

    def as_run(self) -> Run:
        if self.run:
            return self.run
        experiment = self.experiment
        result = Result.from_dict(self.trees.latest("pk").result_dict(candidates=False))
        with one_at_a_time(experiment.owner):
            self.refresh_from_db(fields=["run"])
            self.run = self.run or experiment.opened_runs.create(
                owner=experiment.owner,
                dataset=experiment.dataset,
                reading=experiment.reading,
                settings=result.settings.to_dict(),
                target=result.settings.target,
                target_title=experiment.dataset.title_for(result.settings.target),
                status=Status.DONE,
                share=1,
                ended=timezone.now(),
                **listed_figures(result),
            )
            self.save(update_fields=["run"])
        return self.run
