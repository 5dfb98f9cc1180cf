"""The comparison of two runs. Their rows may be in a database, so it is a job."""

from typing import Any, Self

from django.contrib.auth.models import User
from django.db import models
from django.urls import reverse

from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.engine import wait_for_engine
from trees.models.access import AnyUser
from trees.models.job import Job
from trees.models.run import Run
from trees.models.stored_rows import with_cells
from trees.models.work import Work, WorkQuerySet


class ComparisonQuerySet(WorkQuerySet["Comparison"]):
    """Starts comparisons. Two runs have at most one in each order."""

    def visible_to(self, user: AnyUser) -> Self:
        """With a later wave it shows something of two datasets, so both must let the user in."""
        return self._guarded_by(user, "dataset__", "first__dataset__").with_dataset()

    def start(self, first: Run, second: Run, owner: User) -> "Comparison":
        defaults = {"owner": owner, **second.same_rows}
        return self.start_once(defaults, first=first, second=second)


class Comparison(Work):
    """The trees of two runs, aligned by sending the rows of the second one's dataset down both."""

    LARGE_FIELDS = ("content",)

    first = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="+")
    second = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="+")
    content: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict, blank=True)

    objects = ComparisonQuerySet.as_manager()

    class Meta(Work.Meta):
        constraints = (
            models.UniqueConstraint(fields=["first", "second"], name="one_comparison_of_two_runs"),
        )

    def __str__(self) -> str:
        return f"Run {self.first_id} and run {self.second_id}"

    def get_absolute_url(self) -> str:
        return reverse("comparison", args=[self.pk])

    @property
    def is_of_waves(self) -> bool:
        return self.first.dataset_id != self.dataset_id

    @property
    def waits_for(self) -> Job | None:
        return super().waits_for or (self.second if self.second.is_unfinished else None)

    def perform(self, progress: Progress) -> None:
        from trees.analysis.next_wave import compare_waves
        from trees.analysis.two_runs import compare_runs
        from trees.sources.opening import SharedProgress

        if not self.second.is_done:
            raise InputError(f"Run {self.second_id} gave no tree. {self.second.error or 'It was cancelled.'}")
        for run in (self.first, self.second):
            if run.is_on_subset:
                raise InputError(f"An experiment grew run {run.pk} on only a part of the dataset.")
            if run.is_first_look:  # whose few rows may lack some of the table's labels
                raise InputError(
                    f"Run {run.pk} has only a first look. Run it again to its end, and compare that."
                )
        if self.is_of_waves:
            wait_for_engine(progress)
            results = (run.result(candidates=False) for run in (self.first, self.second))
            table = with_cells(self.dataset, self.table(), progress)
            self.finish(content=compare_waves(table, *results).to_dict())
            return
        if self.first.reading != self.second.reading:
            raise InputError(
                "The data have changed between the two runs, because the dataset was read again. "
                "Repeat the older run, and compare with that."
            )
        wait_for_engine(progress)
        shared = SharedProgress(progress)
        with self.open(shared) as source:
            shared("Sending the rows down both trees", 0.2)
            compared = compare_runs(
                source, self.first.result(candidates=False), self.second.result(candidates=False)
            )
        self.finish(content=compared.to_dict())
