"""A table that a user brought: the file as it came, and its coded columns."""

import re
import shutil
import uuid
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from django.conf import settings
from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from trees.chaid.errors import InputError
from trees.chaid.progress import Progress
from trees.models.job import Job, JobQuerySet

if TYPE_CHECKING:
    from trees.sources.columns import Table

PREVIEW_ROWS = 8


class DatasetQuerySet(JobQuerySet["Dataset"]):
    def visible_to(self, user: AbstractBaseUser | AnonymousUser) -> Self:
        """The one place that decides who may reach a dataset."""
        return self.filter(owner=user.pk).brief()


def upload_path(dataset: "Dataset", name: str) -> str:
    # The end of a name tells its format, and 50 characters of any script fit a file system's 255 bytes.
    safe = re.sub(r"[^\w.-]", "_", name[-50:])
    return f"{dataset.key}/upload/{safe}"


class Dataset(Job):
    """As a job, a dataset is the reading of its source."""

    LARGE_FIELDS = ("preview", "corrections")

    name = models.CharField(max_length=255)
    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    # The source is one of these two.
    upload = models.FileField(upload_to=upload_path, max_length=100, blank=True)
    example = models.CharField(max_length=32, blank=True)
    options = models.JSONField("reading options", default=dict, blank=True)
    corrections = models.JSONField(default=dict, blank=True)  # in the form of `Settings.columns`

    size = models.PositiveBigIntegerField(default=0)  # bytes stored: the upload and the coded columns
    n_rows = models.PositiveBigIntegerField("rows", null=True, blank=True)
    n_columns = models.PositiveIntegerField("columns", null=True, blank=True)
    preview = models.JSONField(default=dict, blank=True)  # what `inspect` says, and the first rows

    objects = DatasetQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    @property
    def folder(self) -> Path:
        return Path(settings.MEDIA_ROOT) / str(self.key)

    @property
    def columns(self) -> list[dict[str, Any]]:
        """What `inspect` found in each column, at the last reading."""
        return list(self.preview.get("columns", ()))

    @property
    def dependents(self) -> list[JobQuerySet[Any]]:
        return [self.runs.all()]

    def level_of(self, column: dict[str, Any]) -> str:
        return str(self.corrections.get(column["name"], {}).get("level", column["level"]))

    def load(self) -> "Table":
        from trees.sources.store import load_table

        if not self.is_done:
            raise InputError(f"The dataset could not be read. {self.error or 'Its reading was cancelled.'}")
        return load_table(self._table_folder(self.claims))

    def perform(self, progress: Progress) -> None:
        from trees.sources.inspection import head, inspect
        from trees.sources.store import save_table

        table = self._read(lambda stage, share: progress(stage, 0.9 * share))
        progress("Storing the coded columns", 0.9)
        # Each attempt has its own folder, so that a half-written table is never the one in use.
        folder = self._table_folder(self.claims)
        try:
            save_table(table, folder)
            preview = {"format": 1, **inspect(table), "head": head(table, PREVIEW_ROWS)}
            for earlier in range(self.claims):
                shutil.rmtree(self._table_folder(earlier), ignore_errors=True)
            self.finish(
                preview=preview,
                corrections={name: fix for name, fix in self.corrections.items() if name in table.columns},
                n_rows=table.n_rows,
                n_columns=len(table.columns),
                size=sum(path.stat().st_size for path in self.folder.rglob("*") if path.is_file()),
            )
        except Exception:
            shutil.rmtree(folder if self._row().exists() else self.folder, ignore_errors=True)
            raise

    def _read(self, progress: Progress) -> "Table":
        from trees.sources.examples import EXAMPLES
        from trees.sources.files import read_file
        from trees.sources.frames import read_frame
        from trees.sources.options import ReadOptions

        if self.example:
            progress("Making the example", 0)
            example = EXAMPLES[self.example]
            return read_frame(example.make(example.rows, 0))
        return read_file(Path(self.upload.path), ReadOptions.parse(self.options), progress)

    def _table_folder(self, claim: int) -> Path:
        return self.folder / f"table-{claim}"


@receiver(post_delete, sender=Dataset)
def _remove_files(instance: Dataset, **kwargs: Any) -> None:
    """A signal, because bulk and cascading deletions do not call `delete`."""
    folder = instance.folder
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))
