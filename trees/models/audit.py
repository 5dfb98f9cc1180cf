"""The audit of a sample. It may scan a database, so it is a job."""

from dataclasses import replace
from typing import Any

from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import pre_delete
from django.urls import reverse

from trees.base.progress import Progress, within
from trees.engine import wait_for_engine
from trees.models.run import Run
from trees.models.stored_rows import with_cells
from trees.models.work import FileWork, WorkQuerySet, remove_files


class AuditQuerySet(WorkQuerySet["Audit"]):
    """Starts audits. A run has at most one."""

    def start(self, run: Run, owner: User) -> "Audit":
        return self.start_once({"owner": owner, **run.same_rows}, run=run)


class Audit(FileWork):
    """A run's sample, drawn again, held against the full data and kept as a file."""

    LARGE_FIELDS = ("content",)

    run = models.OneToOneField(Run, on_delete=models.CASCADE, related_name="audit")
    content: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict, blank=True)

    objects = AuditQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Audit of run {self.run_id}"

    def get_absolute_url(self) -> str:
        return reverse("run-audit", args=[self.run_id])

    @property
    def file_stem(self) -> str:
        return f"sample-{self.run_id}"

    def perform(self, progress: Progress) -> None:
        from trees.analysis.audit import audit_sample
        from trees.exports.rows.sample_file import write_sample
        from trees.reports.pages.audit_page import audit_to_dict
        from trees.sources.opening import SharedProgress

        result = self.run.result()
        wait_for_engine(progress)
        shared = SharedProgress(within(progress, 0, 0.5))
        with self.open(shared) as source:
            audit = audit_sample(source, result, shared)
        if audit.table:
            audit = replace(audit, table=with_cells(self.dataset, audit.table, within(progress, 0.5, 0.9)))
        progress("Writing the sample", 0.9)
        with self._writing() as path:
            write_sample(audit, path)
            self.finish(content=audit_to_dict(audit), size=path.stat().st_size)


pre_delete.connect(remove_files, sender=Audit)
