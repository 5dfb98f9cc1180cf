"""Where a dataset's rows come from, and how to read them from there."""

import re
import uuid
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models

from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.models.connection import PREVIEW_ROWS, Connection
from trees.models.sqlite_file import open_table, tables_in
from trees.sources.checksums import DamagedError, StoredFile, write_checksums
from trees.sources.options import ReadOptions
from trees.sources.replacing import replacing

if TYPE_CHECKING:
    from trees.sources.columns import Table
    from trees.sources.sql.source import SqlSource

NO_ROWS = "It has no rows, and only holds results that were grown elsewhere."


def upload_path(dataset: "DatasetSource", name: str) -> str:
    # The end of a name tells its format, and 50 characters of any script fit a file system's 255 bytes.
    safe = re.sub(r"[^\w.-]", "_", name[-50:])
    return f"{dataset.key}/upload/{safe}"


class DatasetSource(models.Model):
    """The part of a dataset that is its source: an upload, an example, or a connection's table or query."""

    key = models.UUIDField(default=uuid.uuid4, unique=True, editable=False)  # names its folder
    upload = models.FileField(upload_to=upload_path, max_length=100, blank=True)
    upload_size = models.PositiveBigIntegerField(default=0, editable=False)  # 0 if it is not known
    example = models.CharField(max_length=32, blank=True)
    connection = models.ForeignKey(
        Connection, on_delete=models.SET_NULL, null=True, blank=True, related_name="datasets"
    )
    table = models.TextField(blank=True)
    query = models.TextField(blank=True)
    in_place = models.BooleanField(default=False)  # the rows stay in the database
    counts_all = models.BooleanField(default=False, editable=False)  # in place, the preview sees every row
    # In place: whether some random rows are kept here, to try conditions and formulas on.
    keeps_rows = models.BooleanField(default=False, editable=False)
    options = models.JSONField("reading options", default=dict, blank=True)

    class Meta:
        abstract = True

    @property
    def folder(self) -> Path:
        return Path(settings.MEDIA_ROOT) / str(self.key)

    @property
    def is_from_database(self) -> bool:
        return bool(self.table or self.query)

    @property
    def is_rowless(self) -> bool:
        """Whether it has no source, and only holds results that were grown elsewhere, for sharing."""
        return not (self.upload or self.example or self.is_from_database)

    @property
    def is_sqlite(self) -> bool:
        """Whether it is an upload or an example that is worked in place."""
        return self.in_place and not self.is_from_database

    @property
    def example_file(self) -> Path:
        return self.folder / "example.sqlite"

    @property
    def source_size(self) -> int:
        """The bytes that the source itself takes here."""
        return self.example_file.stat().st_size if self.example and self.is_sqlite else self.upload_size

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

    def open_database(self, progress: Progress) -> AbstractContextManager["Table | SqlSource"]:
        if self.connection is None:
            raise InputError("The dataset's connection has been deleted. Connect the database again.")
        return self.connection.open(self.table, self.query, progress, snapshot=not self.in_place)

    def read_source(self, progress: Progress) -> tuple["Table", dict[str, Any]]:
        """The table to store, and its preview."""
        from trees.sources.columns import Table
        from trees.sources.inspection import head, inspect

        if self.is_rowless:
            raise InputError(NO_ROWS)
        if self.is_sqlite:
            return self._read_sqlite(progress)
        opened = (
            self.open_database(progress) if self.is_from_database else nullcontext(self._read_here(progress))
        )
        with opened as source:
            if isinstance(source, Table):
                first_rows = head(source, PREVIEW_ROWS)
                return source, {**inspect(source), "head": first_rows, "cells": source.cells is not None}
            return self._read_in_place(source, {})

    def _read_in_place(self, source: "SqlSource", reading: dict[str, Any]) -> tuple["Table", dict[str, Any]]:
        """A table without rows. The preview has `rows_seen` only if it is of a part of them."""
        import numpy as np

        from trees.sources.columns import Column, Table

        preview, fields = source.preview()
        if self.counts_all or preview["rows_seen"] >= preview["rows"]:
            preview, fields = source.inspect() | {"cost": preview["cost"]}, source.fields()
        columns = {name: Column(field, np.empty(0)) for name, field in fields.items()}
        return Table(0, columns, reading=reading), preview | {
            "head": source.head(PREVIEW_ROWS),
            "reading": reading,
        }

    def _read_sqlite(self, progress: Progress) -> tuple["Table", dict[str, Any]]:
        """Its tables are chosen as a workbook's sheets are: by default, the first that has data."""
        path, options = self._sqlite_file(progress), ReadOptions.parse(self.options)
        tables, errors = tables_in(path), []
        for name in [options.sheet] if options.sheet else tables:
            try:
                with open_table(path, name, options, progress) as source:
                    return self._read_in_place(source, {"format": "sqlite", "sheet": name, "sheets": tables})
            except InputError as error:
                errors.append(error)
        raise errors[0]

    def _sqlite_file(self, progress: Progress) -> Path:
        """An example's is made when it is first needed, and again if it is damaged."""
        from trees.sources.examples import EXAMPLES

        if self.upload:
            return self.checked_upload()
        path = self.example_file
        try:
            StoredFile(path).check()
        except DamagedError:
            progress("Making the example", 0)
            self.folder.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                file.write(EXAMPLES[self.example].as_sqlite())
            write_checksums(path)
        return path

    def _read_here(self, progress: Progress) -> "Table":
        """An example or an upload."""
        from trees.sources.examples import EXAMPLES
        from trees.sources.frames import read_frame
        from trees.sources.readers.files import read_file

        if self.example:
            progress("Making the example", 0)
            example = EXAMPLES[self.example]
            return read_frame(example.make(example.rows, 0))
        return read_file(self.checked_upload(), ReadOptions.parse(self.options), progress)
