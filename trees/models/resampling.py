"""Asking a finished run how firm its tree is. The answer joins that run's result."""

from dataclasses import replace

from django.contrib.auth.models import User
from django.db import models, transaction
from django.urls import reverse

from trees.analysis.result import Result
from trees.base.progress import Progress
from trees.engine import wait_for_engine
from trees.growing.settings import Settings
from trees.models.run import Run
from trees.models.stored_tree import PackedResult
from trees.models.work import Work, WorkQuerySet, changed_data
from trees.tree.nodes import Node

N_RESAMPLES = 200


class ResamplingQuerySet(WorkQuerySet["Resampling"]):
    """Starts resamplings. A run has at most one."""

    def start(self, run: Run, owner: User) -> "Resampling":
        return self.start_once({"owner": owner, **run.same_rows}, run=run)


class Resampling(Work):
    """It makes no new run, so the run keeps its edits, its versions, its names and its times."""

    run = models.OneToOneField(Run, on_delete=models.CASCADE, related_name="resampling")

    objects = ResamplingQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Resampling of run {self.run_id}"

    def get_absolute_url(self) -> str:
        return reverse("run-validation", args=[self.run_id])

    def perform(self, progress: Progress) -> None:
        from trees.analysis.run import run_analysis
        from trees.sources.opening import SharedProgress

        wait_for_engine(progress)
        run, shared = self.run, SharedProgress(progress)
        settings = Settings.parse(run.settings | {"rate": run.rate, "stability": N_RESAMPLES})
        with self.open(shared) as source:
            again = run_analysis(source, settings, shared, self.dataset.memo)
        stored = Result.from_dict(run.result_dict())
        if _shape(stored) != _shape(again):  # a database's rows may change without a new reading
            raise changed_data(self.dataset)
        packed = PackedResult(_with_answer(stored, again))
        with transaction.atomic():
            self.finish()
            run.replace_trees(packed)


def _shape(result: Result) -> list[object]:
    return [
        (node.split and node.split.predictor, f"{node.summary.n:.9g} {node.summary.spread:.6g}")
        for node in result.tree.nodes
    ]


def _with_answer(stored: Result, again: Result) -> Result:
    def visit(node: Node) -> Node:
        found, children = again.tree.nodes[node.id], tuple(map(visit, node.children))
        return node._replace(children=children, bounds=found.bounds, recurrence=found.recurrence)

    return replace(
        stored.with_tree(replace(stored.tree, root=visit(stored.tree.root))),
        settings=stored.settings.model_copy(update={"stability": again.settings.stability}),
        stability=again.stability,
        seconds={**stored.seconds, "stability": again.seconds["stability"]},
    )
