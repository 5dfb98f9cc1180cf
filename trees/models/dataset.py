"""A table that a user brought, from a file or a database, and its coded columns."""

import re
import shutil
import uuid
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from django.conf import settings
from django.contrib.auth.models import User
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from trees.analysis.memo import Memo
from trees.base.errors import InputError
from trees.base.progress import Progress, within
from trees.models.access import AnyUser, Guarded, GuardedQuerySet
from trees.models.connection import PREVIEW_ROWS, Connection
from trees.models.job import UNSUCCESSFUL, Job, Status, one_at_a_time
from trees.sources.checksums import DamagedError, StoredFile, write_checksums

if TYPE_CHECKING:
    from trees.sources.columns import Table
    from trees.sources.sql.source import SqlSource


class DatasetQuerySet(GuardedQuerySet["Dataset"]):
    def visible_to(self, user: AnyUser) -> Self:
        return self._guarded_by(user, "")

    def connect(self, connection: Connection, table: str, query: str, *, in_place: bool) -> "Dataset":
        """A dataset of the connection's owner, from a table or else a query."""
        # Not named for the connection, whose name may be its address, as the dataset may be shared.
        name = table[:255] or f"Query of {timezone.now():%Y-%m-%d %H:%M}"
        source = {"connection": connection, "table": table, "query": query, "in_place": in_place}
        return self.submit(connection.owner, {"name": name}, **source)

    def of_example(self, owner: User, name: str) -> "Dataset":
        """The user's copy of an example, queued if there is none yet."""
        from trees.sources.examples import EXAMPLES

        with one_at_a_time(owner):
            dataset = self.brief().filter(owner=owner, example=name).exclude(status__in=UNSUCCESSFUL).first()
            if dataset is None:
                dataset = self.create(owner=owner, name=f"{EXAMPLES[name].title} (synthetic)", example=name)
                dataset.send()
        return dataset


@lru_cache(maxsize=1)
def _memo(stored_folder: Path) -> Memo:
    """Each reading of a dataset has a folder of its own, which never changes."""
    return Memo()


def upload_path(dataset: "Dataset", name: str) -> str:
    # The end of a name tells its format, and 50 characters of any script fit a file system's 255 bytes.
    safe = re.sub(r"[^\w.-]", "_", name[-50:])
    return f"{dataset.key}/upload/{safe}"


class Dataset(Guarded, Job):
    """As a job, a dataset is the reading of its source."""

    LARGE_FIELDS = ("preview", "corrections", "shelved", "fingerprints")

    name = models.CharField(max_length=255)
    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)
    # The source is an upload, an example, or a connection's table or query.
    upload = models.FileField(upload_to=upload_path, max_length=100, blank=True)
    upload_size = models.PositiveBigIntegerField(default=0, editable=False)  # 0 if it is not known
    example = models.CharField(max_length=32, blank=True)
    connection = models.ForeignKey(
        Connection, on_delete=models.SET_NULL, null=True, blank=True, related_name="datasets"
    )
    table = models.TextField(blank=True)
    query = models.TextField(blank=True)
    in_place = models.BooleanField(default=False)  # the rows stay in the database
    options = models.JSONField("reading options", default=dict, blank=True)
    corrections = models.JSONField(default=dict, blank=True)  # in the form of `Settings.columns`
    shelved = models.JSONField(default=dict, editable=False)  # by sheet, the corrections of earlier readings

    size = models.PositiveBigIntegerField(default=0)  # bytes stored: the upload and the coded columns
    n_rows = models.PositiveBigIntegerField("rows", null=True, blank=True)
    n_columns = models.PositiveIntegerField("columns", null=True, blank=True)
    preview = models.JSONField(default=dict, blank=True)  # what `inspect` says, and the first rows
    read_at = models.DateTimeField("last read", null=True, blank=True)
    stored_claim = models.PositiveIntegerField(default=0, editable=False)  # the attempt whose table is in use
    # A reading is one table that the source has given. They count from 1; one that recurs keeps its number.
    reading = models.PositiveIntegerField(default=0, editable=False)
    fingerprints = models.JSONField(default=list, editable=False)  # of each reading

    objects = DatasetQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding and self.upload:
            self.upload_size = self.upload.size
        super().save(*args, **kwargs)

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    @property
    def folder(self) -> Path:
        return Path(settings.MEDIA_ROOT) / str(self.key)

    @property
    def is_from_database(self) -> bool:
        return bool(self.table or self.query)

    @property
    def columns(self) -> list[dict[str, Any]]:
        """What `inspect` found in each column, at the last reading."""
        return list(self.preview.get("columns", ()))

    @property
    def stored_folder(self) -> Path:
        return self._table_folder(self.stored_claim)

    def hand_over(self, owner: User) -> None:
        """The former owner's work on it goes along. Its connection does not."""
        with transaction.atomic():
            scored_by_its_runs = self.scorings.model.objects.filter(run__dataset=self)
            for jobs in (
                self.runs,
                self.audits,
                self.comparisons,
                self.experiments,
                self.scorings,
                scored_by_its_runs,
            ):
                jobs.filter(owner=self.owner_id).update(owner=owner)
            self.shares.filter(user=owner).delete()
            self._row().update(owner=owner)

    def read_again(self, options: dict[str, Any]) -> None:
        """Asking again while the same reading is under way starts nothing new."""
        if self.upload:
            self.whole_upload()  # or the attempt would only cost the table that is in use
        self.refresh_from_db(fields=["status", "options"])
        if not (self.is_unfinished and options == self.options):
            self.restart(options=options)

    def correct(self, changes: Mapping[str, Mapping[str, Any]]) -> None:
        """Replaces the corrections of just these columns. An empty one is taken away."""
        with transaction.atomic():
            saved = self._row().select_for_update().values_list("corrections", flat=True).get()
            self._change(self._row(), corrections={k: v for k, v in {**saved, **changes}.items() if v})

    def level_of(self, column: dict[str, Any]) -> str:
        return str(self.corrections.get(column["name"], {}).get("level", column["level"]))

    @property
    def memo(self) -> Memo | None:
        """What this process's last run on these stored rows has kept. A database's rows may change."""
        return None if self.in_place else _memo(self.stored_folder)

    def check_is_read(self) -> None:
        if self.is_unfinished:
            raise InputError("The dataset is being read. Try again when that has ended.")
        if not self.is_done:
            raise InputError(f"The dataset could not be read. {self.error or 'Its reading was cancelled.'}")

    def load(self) -> "Table":
        """What is stored here, for forms, with its rows unchecked. In place, there are no rows."""
        from trees.sources.store import load_table

        self.check_is_read()
        return load_table(self.stored_folder, check_rows=False)

    def whole_upload(self) -> Path:
        """Only its size is checked, so a request may call this."""
        path = Path(self.upload.path)
        if not path.is_file() or self.upload_size not in (0, path.stat().st_size):
            raise DamagedError(path)
        return path

    def checked_upload(self) -> Path:
        """Every byte is checked, against the checksums that its first use has left."""
        file = StoredFile(self.whole_upload())
        file.check()
        if not file.has_checksums:
            write_checksums(file.path)
        return file.path

    def perform(self, progress: Progress) -> None:
        from trees.sources.store import save_table

        table, preview = self._describe(within(progress, 0, 0.9))
        progress("Storing the coded columns", 0.9)
        # Each attempt has its own folder, so that a half-written table is never the one in use.
        folder = self._table_folder(self.claims)
        try:
            save_table(table, folder)
            self.finish(
                preview={"format": 1, **preview},
                stored_claim=self.claims,
                **self._identity_of(table, preview),
                read_at=timezone.now(),
                **self._corrections_for(table),
                n_rows=preview["rows"],
                n_columns=len(table.columns),
                size=sum(path.stat().st_size for path in folder.iterdir()) + self.upload_size,
            )
        except Exception:
            shutil.rmtree(folder if self._row().exists() else self.folder, ignore_errors=True)
            raise
        for earlier in range(self.claims):
            shutil.rmtree(self._table_folder(earlier), ignore_errors=True)

    def discard(self, claim: int) -> None:
        if claim != self.stored_claim:
            shutil.rmtree(self._table_folder(claim), ignore_errors=True)

    def _end(self, row: models.QuerySet[Self], **changes: Any) -> bool:
        # A file can be read again, but a database's earlier state cannot, so a failure leaves it in use.
        if self.is_from_database and self.stored_claim:
            changes["status"] = Status.DONE
        return super()._end(row, **changes)

    def _identity_of(self, table: "Table", preview: dict[str, Any]) -> dict[str, Any]:
        """`reading` and `fingerprints` after a new reading. Of rows in place, only the preview is at hand."""
        from trees.sources import fingerprints
        from trees.sources.store import add_checksums, load_table

        known = list(self.fingerprints)
        if self.reading and not known:  # release 0.1 kept none
            known = [fingerprints.of_summary(self.preview)]
            if not self.in_place:
                with suppress(DamagedError):
                    add_checksums(self.stored_folder, lambda: self.preview)
                    known = [fingerprints.of_table(load_table(self.stored_folder))]
        rough = fingerprints.of_summary(preview)
        exact = rough if self.in_place else fingerprints.of_table(table)
        known = [exact if each == rough else each for each in known]
        if exact not in known:
            known.append(exact)
        return {"reading": known.index(exact) + 1, "fingerprints": known}

    def _corrections_for(self, table: "Table") -> dict[str, Any]:
        """`corrections` and `shelved` after a new reading. Each sheet has its own, and none is ever dropped.

        A sheet that is read for the first time takes the last one's, for columns of the same name.
        """
        left, shelved = self.preview.get("reading", {}).get("sheet", ""), dict(self.shelved)
        shown = {column["name"] for column in self.columns}
        # Another header row or delimiter may have hidden some of a sheet's columns.
        hidden = {name: fix for name, fix in shelved.get(left, {}).items() if name not in shown}
        shelved[left] = hidden | self.corrections
        found = shelved.get(table.reading.get("sheet", ""), self.corrections)
        corrections = {name: fix for name, fix in found.items() if name in table.columns}
        return {"corrections": corrections, "shelved": shelved}

    def open_database(self, progress: Progress) -> AbstractContextManager["Table | SqlSource"]:
        if self.connection is None:
            raise InputError("The dataset's connection has been deleted. Connect the database again.")
        return self.connection.open(self.table, self.query, progress, snapshot=not self.in_place)

    def _describe(self, progress: Progress) -> tuple["Table", dict[str, Any]]:
        """The table to store, and its preview."""
        import numpy as np

        from trees.sources.columns import Column, Table
        from trees.sources.inspection import head, inspect

        opened = self.open_database(progress) if self.is_from_database else nullcontext(self._read(progress))
        with opened as source:
            if isinstance(source, Table):
                first_rows = head(source, PREVIEW_ROWS)
                return source, {**inspect(source), "head": first_rows, "cells": source.cells is not None}
            preview = {**source.inspect(), "head": source.head(PREVIEW_ROWS)}
            columns = {name: Column(field, np.empty(0)) for name, field in source.fields().items()}
            return Table(0, columns), preview

    def _read(self, progress: Progress) -> "Table":
        from trees.sources.examples import EXAMPLES
        from trees.sources.frames import read_frame
        from trees.sources.options import ReadOptions
        from trees.sources.readers.files import read_file

        if self.example:
            progress("Making the example", 0)
            example = EXAMPLES[self.example]
            return read_frame(example.make(example.rows, 0))
        return read_file(self.checked_upload(), ReadOptions.parse(self.options), progress)

    def _table_folder(self, claim: int) -> Path:
        return self.folder / f"table-{claim}"


@receiver(post_delete, sender=Dataset)
def _remove_files(instance: Dataset, **kwargs: Any) -> None:
    """A signal, because bulk and cascading deletions do not call `delete`."""
    folder = instance.folder
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))
