"""A table that a user brought, from a file or a database, and its coded columns."""

import shutil
from contextlib import AbstractContextManager, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from django.contrib.auth.models import User
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from trees.base.memo import Memo
from trees.base.progress import Progress, within
from trees.growing.repeats import held_at
from trees.models.access import AnyUser, Guarded, GuardedQuerySet
from trees.models.connection import Connection
from trees.models.dataset_columns import (
    KEPT_FOLDER,
    KEPT_ROWS,
    KEPT_VALUES,
    DatasetColumns,
)
from trees.models.job import UNSUCCESSFUL, Status, one_at_a_time
from trees.models.readings import carry_corrections, may_be_the_same, number_reading
from trees.models.sqlite_file import open_table
from trees.sources.checksums import DamagedError
from trees.sources.options import ReadOptions

if TYPE_CHECKING:
    from trees.sources.columns import Table
    from trees.sources.sql.source import SqlSource


class DatasetQuerySet(GuardedQuerySet["Dataset"]):
    """Finds a user's datasets, and makes those that need no upload."""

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
                title, in_place = f"{EXAMPLES[name].title} (synthetic)", EXAMPLES[name].is_database
                dataset = self.create(owner=owner, name=title, example=name, in_place=in_place)
                dataset.send()
        return dataset


@lru_cache(maxsize=1)
def _memo(stored_folder: Path) -> Memo:
    """Each reading of a dataset has a folder of its own, which never changes."""
    return Memo()


class Dataset(Guarded, DatasetColumns):
    """A table that a user brought, stored as coded columns. As a job, it is the reading of its source."""

    LARGE_FIELDS = ("preview", "corrections", "shelved", "fingerprints", "words", "where", "derived")

    name = models.CharField(max_length=255)
    shelved = models.JSONField(default=dict, editable=False)  # by sheet, the corrections of earlier readings

    size = models.PositiveBigIntegerField(default=0)  # bytes stored: the upload and the coded columns
    n_rows = models.PositiveBigIntegerField("rows", null=True, blank=True)
    n_columns = models.PositiveIntegerField("columns", null=True, blank=True)
    read_at = models.DateTimeField("last read", null=True, blank=True)
    # A reading is one table that the source has given. They count from 1; one that recurs keeps its number.
    reading = models.PositiveIntegerField(default=0, editable=False)
    fingerprints = models.JSONField(default=list, editable=False)  # of each reading

    objects = DatasetQuerySet.as_manager()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("dataset", args=[self.pk])

    @property
    def sqlite_table(self) -> str:
        """The one that was last read."""
        return str(self.preview["reading"]["sheet"])

    def read_again(self, options: dict[str, Any]) -> None:
        """Asking again while the same reading is under way starts nothing new."""
        if self.upload:
            self.whole_upload()  # or the attempt would only cost the table that is in use
        self.refresh_from_db(fields=["status", "options"])
        if not (self.is_unfinished and options == self.options):
            self.restart(options=options)

    def count_every_row(self) -> None:
        """Has the preview made again, and from now on, of all the rows and not of a few."""
        self._change(self._row(), counts_all=True)
        self.read_again(self.options)

    def keep_rows(self) -> None:
        """Has the preview made again, and from now on some random rows kept with it."""
        self._change(self._row(), keeps_rows=True)
        self.read_again(self.options)

    def title_for(self, name: str) -> str:
        """Empty if the column has none, or there is no such column."""
        return next((self.title_of(column) for column in self.columns if column["name"] == name), "")

    @property
    def memo(self) -> Memo | None:
        """What this process's last run on these stored rows has kept. A database's rows may change."""
        return None if self.in_place else _memo(self.stored_folder)

    def open_database(
        self, progress: Progress, sheet: str | None = None
    ) -> AbstractContextManager["Table | SqlSource"]:
        """`sheet` is an SQLite file's table, by default the one that was last read."""
        if not self.is_sqlite:
            return super().open_database(progress)
        options = ReadOptions.parse(self.options)
        return open_table(self._sqlite_file(progress), sheet or self.sqlite_table, options, progress)

    def perform(self, progress: Progress) -> None:
        from trees.sources.fingerprints import of_summary
        from trees.sources.inspection import without_long_texts
        from trees.sources.store import save_table

        table, preview = self.read_source(within(progress, 0, 0.9))
        progress("Storing the coded columns", 0.9)
        # Each attempt has its own folder, so that a half-written table is never the one in use.
        folder = self._table_folder(self.claims)
        try:
            save_table(table, folder)
            if self.is_sqlite or self.keeps_rows:  # an SQLite file's rows are here anyway
                save_table(
                    self._some_rows(preview, held_at(progress, "Keeping some rows", 0.9)),
                    folder / KEPT_FOLDER,
                )
            known = self._known_fingerprints()
            if may_be_the_same(self.preview, preview):
                known[self.reading - 1] = of_summary(preview)
            reading, fingerprints = number_reading(known, None if self.in_place else table, preview)
            corrections, shelved = carry_corrections(self.corrections, self.shelved, self.preview, table)
            corrections |= {
                name: self.corrections[name] for name, _ in self.derived if name in self.corrections
            }
            self.finish(
                preview={"format": 1, **without_long_texts(preview)},
                stored_claim=self.claims,
                reading=reading,
                fingerprints=fingerprints,
                read_at=timezone.now(),
                corrections=corrections,
                shelved=shelved,
                n_rows=preview["rows"],
                n_columns=len(table.columns),
                size=sum(path.stat().st_size for path in folder.rglob("*.*")) + self.source_size,
            )
        except Exception:
            shutil.rmtree(folder if self._row().exists() else self.folder, ignore_errors=True)
            raise
        for earlier in range(self.claims):
            shutil.rmtree(self._table_folder(earlier), ignore_errors=True)

    def _some_rows(self, preview: dict[str, Any], progress: Progress) -> "Table":
        import numpy as np

        from trees.sources.columns import Table

        n_rows = min(KEPT_ROWS, max(1, KEPT_VALUES // len(preview["columns"])))
        with self.open_database(progress, preview["reading"].get("sheet")) as source:
            assert not isinstance(source, Table)
            return source.glimpse(n_rows, None, np.random.default_rng(0)).table

    def discard(self, claim: int) -> None:
        if claim != self.stored_claim:
            shutil.rmtree(self._table_folder(claim), ignore_errors=True)

    def _end(self, row: models.QuerySet[Self], **changes: Any) -> bool:
        # A file can be read again, but a database's earlier state cannot, so a failure leaves it in use.
        if self.is_from_database and self.stored_claim:
            changes["status"] = Status.DONE
        return super()._end(row, **changes)

    def _known_fingerprints(self) -> list[str]:
        """Release 0.1 kept none, so that of its last reading is worked out here."""
        from trees.sources import fingerprints
        from trees.sources.store import add_checksums, load_table

        if self.fingerprints or not self.reading:
            return list(self.fingerprints)
        if not self.in_place:
            with suppress(DamagedError):
                add_checksums(self.stored_folder, lambda: self.preview)
                return [fingerprints.of_table(load_table(self.stored_folder))]
        return [fingerprints.of_summary(self.preview)]


@receiver(post_delete, sender=Dataset)
def _remove_files(instance: Dataset, **kwargs: Any) -> None:
    """A signal, because bulk and cascading deletions do not call `delete`."""
    folder = instance.folder
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))
