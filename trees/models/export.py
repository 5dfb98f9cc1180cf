"""A run's result as a file that takes too long to build during a request."""

import json
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from django.contrib.auth.models import User
from django.db import models
from django.db.models.signals import pre_delete
from django.urls import reverse

from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.engine import wait_for_engine
from trees.exports.formats import FORMATS, Format
from trees.models.access import Access, AnyUser
from trees.models.job import one_at_a_time
from trees.models.run import Run
from trees.models.scoring import Scoring, trend_over
from trees.models.work import FileWork, WorkQuerySet, remove_files
from trees.sources.replacing import replacing

MONITORING = FORMATS["html"]._replace(name="monitoring", title="Monitoring report")


def write_export(run: Run, chosen: Format, class_code: int | None = None, **options: Any) -> bytes:
    """`class_code` is the position of another class of interest. `options` are those of `Format.write`."""
    if chosen is MONITORING:
        from trees.exports.monitoring import monitoring_report  # slow to import

        return monitoring_report(trend_over(run.result_to_show(), options["waves"]))
    # Candidates can be most of a result. Besides its JSON, only the verdict on a sample alone looks at them.
    needs_candidates = chosen.name == "json" or (chosen.is_for_people and bool(run.rate) and not run.verdict)
    result = run.result() if needs_candidates else run.with_profile(run.result(candidates=False))
    if class_code is not None and class_code < len(labels := result.tree.target.labels):
        result = result.with_focus(labels[class_code])
    return chosen.write(result, **options)


def _fingerprint(run: Run, *asked: object) -> str:
    """Changes with all that shows in the file, such as a segment's name or a value's label."""
    trees = list(run.trees.values_list("pk", flat=True))  # they are replaced when more is found out
    state = [Run.objects.filter(pk=run.pk).values().get(), trees, run.dataset.words, *asked]
    return sha256(json.dumps(state, default=str, sort_keys=True).encode()).hexdigest()


class ExportQuerySet(WorkQuerySet["Export"]):
    """Starts exports, and clears away old ones."""

    def visible_to(self, user: AnyUser) -> Self:
        """An export is for the user who asked, even a viewer. It reads no database, so no error is secret."""
        own = self._guarded_by(user, "dataset__", "run__dataset__").with_dataset().filter(owner=user.pk)
        # Scores hold rows, which a viewer may not have.
        own = own.filter(~models.Q(options__has_key="scoring") | models.Q(access__gte=Access.ANALYSE))
        return own.annotate(access=models.Value(Access.CHANGE.value), reason=models.F("error"))

    def start(
        self,
        run: Run,
        chosen: Format,
        owner: User,
        options: dict[str, Any],
        template: bytes | None = None,
        since: datetime | None = None,
    ) -> "Export":
        """Asking for the same again builds nothing, unless the file is lost, or is for another `since`."""
        self.clear_old()
        if template is not None:
            options = options | {"template": sha256(template).hexdigest()}
        defaults = {**run.same_rows, "options": options}
        asked = {
            "run": run,
            "owner": owner,
            "format": chosen.name,
            "fingerprint": _fingerprint(run, options, since),
        }
        with one_at_a_time(owner):
            export = self.start_once(defaults, **asked)
            if export.is_done and not export.has_file:
                export.restart(size=0)
            if template is not None and not export.is_done and not export.template_path.exists():
                export.dataset.folder.mkdir(parents=True, exist_ok=True)
                with replacing(export.template_path) as file:
                    file.write(template)
        return export

    def start_scores(self, scoring: Scoring, name: str, owner: User) -> "Export":
        """A scoring's rows in the format of this name. The file lies with the dataset that was scored."""
        self.clear_old()
        options = {"scoring": scoring.pk}
        defaults = {**scoring.same_rows, "options": options}
        asked = {"format": name, "fingerprint": _fingerprint(scoring.run, options, scoring.reading)}
        with one_at_a_time(owner):
            return self.start_once(defaults, run=scoring.run, owner=owner, **asked)


class Export(FileWork):
    """One user's download of a run's result or of its scores, in one format."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="exports")
    format = models.CharField(max_length=16)
    options = models.JSONField(default=dict, blank=True)
    fingerprint = models.CharField(max_length=64, editable=False)

    objects = ExportQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.chosen.title} of run {self.run_id}"

    def get_absolute_url(self) -> str:
        return reverse("export", args=[self.pk])

    @property
    def chosen(self) -> Format:
        if self.scoring_id:
            return Format(self.format, "Scores", f".{self.format}", "application/octet-stream", "")
        return MONITORING if self.format == MONITORING.name else FORMATS[self.format]

    @property
    def scoring_id(self) -> int | None:
        found: int | None = self.options.get("scoring")
        return found

    @property
    def file_url(self) -> str:
        if self.scoring_id:
            return f"{reverse('scoring-csv', args=[self.scoring_id])}?as={self.format}"
        return reverse("export-file", args=[self.pk])

    @property
    def file_stem(self) -> str:
        return f"export-{self.pk}"

    @property
    def template_path(self) -> Path:
        return self.dataset.folder / f"{self.file_stem}-template"

    def perform(self, progress: Progress) -> None:
        if self.scoring_id:
            if not (scoring := Scoring.objects.filter(pk=self.scoring_id).first()):
                raise InputError("The scores have been deleted. Score the table again.")
            wait_for_engine(progress)
            with self._writing() as path:
                scoring.write(path, progress)
                self.finish(size=path.stat().st_size)
            return
        progress("Laying out the result", 0)
        template = {"template": self.template_path} if "template" in self.options else {}
        content = write_export(self.run, self.chosen, **self.options | template, progress=progress)
        self.dataset.folder.mkdir(parents=True, exist_ok=True)  # rows that stay in their database have none
        with self._writing() as path:
            self.finish(size=path.write_bytes(content))

    def _path(self, claim: int) -> Path:
        return super()._path(claim).with_suffix(self.chosen.suffix)


pre_delete.connect(remove_files, sender=Export)
