"""The comparison of all methods on one run's settings. It grows a tree for each, so it is a job."""

from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from trees.base.progress import Progress
from trees.engine import wait_for_engine
from trees.growing.settings import Settings
from trees.models.run import Run
from trees.models.work import Work, WorkQuerySet


class ContestQuerySet(WorkQuerySet["Contest"]):
    """Starts contests. A run has at most one."""

    def start(self, run: Run, owner: User) -> "Contest":
        return self.start_once({"owner": owner, **run.same_rows}, run=run)


class Contest(Work):
    """A run's method against all the others that suit its target."""

    LARGE_FIELDS = ("content",)

    run = models.OneToOneField(Run, on_delete=models.CASCADE, related_name="contest")
    content: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict, blank=True)

    objects = ContestQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Methods compared on run {self.run_id}"

    def get_absolute_url(self) -> str:
        return reverse("run-compare", args=[self.run_id])

    def perform(self, progress: Progress) -> None:
        from trees.analysis.contest import run_contest
        from trees.sources.opening import SharedProgress

        wait_for_engine(progress)
        shared = SharedProgress(progress)
        with self.open(shared) as source:
            compared = run_contest(source, Settings.parse(self.run.settings), shared)
        self.finish(content=compared.to_dict())
