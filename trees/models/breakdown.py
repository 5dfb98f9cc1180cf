"""A node's rows by one predictor's categories or fine bins, which the panel charts before an edit."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import models

from trees.base.progress import Progress
from trees.engine import wait_for_engine
from trees.growing.settings import Settings
from trees.models.job import UNSUCCESSFUL, one_at_a_time
from trees.models.run import Run
from trees.models.work import Work, WorkQuerySet, changed_data


class BreakdownQuerySet(WorkQuerySet["Breakdown"]):
    """Finds or starts breakdowns, and clears away old ones."""

    def having(self, run: Run, node: int, predictor: int, cuts: Sequence[float], owner: User) -> "Breakdown":
        """One whose bins end at these cut points. One that failed is given once, so it can be tried again."""
        asked = {"run": run, "node": node, "predictor": predictor, "owner": owner}
        with one_at_a_time(owner):
            for found in self.filter(**asked).order_by("-pk"):
                if set(cuts) <= {*found.cuts, *found.content.get("edges", ())}:
                    if found.status in UNSUCCESSFUL:
                        self.filter(pk=found.pk).delete()
                    return found
            self.clear_old()
            started = self.create(**run.same_rows, cuts=list(cuts), **asked)
            started.send()
        return started


class Breakdown(Work):
    """A job that counts one node's bins. Regrouping them then needs no rows."""

    LARGE_FIELDS = ("content",)

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="breakdowns")
    node = models.PositiveIntegerField()
    predictor = models.PositiveIntegerField()  # its position
    cuts: "models.JSONField[list[float]]" = models.JSONField(default=list, blank=True)
    content: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict, blank=True)

    objects = BreakdownQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Bins of node {self.node}"

    def perform(self, progress: Progress) -> None:
        from trees.analysis.previewing import count_bins
        from trees.sources.opening import SharedProgress

        wait_for_engine(progress)
        progress, result = SharedProgress(progress), self.run.result(candidates=False)
        settings = Settings.parse(self.run.settings_to_edit(result))
        with self.open(progress) as source:
            asked = (self.node, self.predictor, self.cuts)
            found = count_bins(source, settings, result.tree, asked, progress, self.dataset.memo)
        if found is None:
            raise changed_data(self.dataset)
        self.finish(content=found)
