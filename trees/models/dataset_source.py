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
from trees.sources.checksums import DamagedError, StoredFile, write_checksums

if TYPE_CHECKING:
    from trees.sources.columns import Table
    from trees.sources.sql.source import SqlSource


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
    options = models.JSONField("reading options", default=dict, blank=True)

    class Meta:
        abstract = True

    @property
    def folder(self) -> Path:
        return Path(settings.MEDIA_ROOT) / str(self.key)

    @property
    def is_from_database(self) -> bool:
        return bool(self.table or self.query)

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
        import numpy as np

        from trees.sources.columns import Column, Table
        from trees.sources.inspection import head, inspect

        opened = (
            self.open_database(progress) if self.is_from_database else nullcontext(self._read_here(progress))
        )
        with opened as source:
            if isinstance(source, Table):
                first_rows = head(source, PREVIEW_ROWS)
                return source, {**inspect(source), "head": first_rows, "cells": source.cells is not None}
            preview = {**source.inspect(), "head": source.head(PREVIEW_ROWS)}
            columns = {name: Column(field, np.empty(0)) for name, field in source.fields().items()}
            return Table(0, columns), preview

    def _read_here(self, progress: Progress) -> "Table":
        """An example or an upload."""
        from trees.sources.examples import EXAMPLES
        from trees.sources.frames import read_frame
        from trees.sources.options import ReadOptions
        from trees.sources.readers.files import read_file

        if self.example:
            progress("Making the example", 0)
            example = EXAMPLES[self.example]
            return read_frame(example.make(example.rows, 0))
        return read_file(self.checked_upload(), ReadOptions.parse(self.options), progress)
