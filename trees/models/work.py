"""What the jobs that work on a dataset have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from django.contrib.auth.models import User
from django.db import models, transaction
from django.utils import timezone

from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.models.access import AnyUser, Guarded, GuardedQuerySet
from trees.models.dataset import Dataset
from trees.models.job import J, Job, Status
from trees.models.stored_rows import checked_table

if TYPE_CHECKING:
    from trees.sources.columns import Table
    from trees.sources.sql.source import SqlSource

# The reading of a result that was grown elsewhere. No dataset has it, so no work mixes the two.
ELSEWHERE = 2**31 - 1
KEPT_FOR = timedelta(hours=1)  # work that can simply be asked for again, such as a download


class WorkQuerySet(GuardedQuerySet[J]):
    """Jobs that work on a dataset. Those who may reach the dataset may reach them."""

    def visible_to(self, user: AnyUser) -> Self:
        return self._guarded_by(user, "dataset__").with_dataset()

    def submit_on(
        self, dataset: Dataset, owner: User, defaults: dict[str, Any] | None = None, **asked: Any
    ) -> J:
        """Unless a `reading` is asked for, on the table that the user sees, or else the one being read."""
        read = Dataset.objects.filter(pk=dataset.pk, status=Status.DONE)
        asked.setdefault("reading", read.values_list("reading", flat=True).first())
        return self.submit(owner, defaults, dataset=dataset, **asked)

    def clear_old(self) -> None:
        self.filter(ended__lt=timezone.now() - KEPT_FOR).delete()

    def with_dataset(self) -> Self:
        large = [f"dataset__{name}" for name in Dataset.LARGE_FIELDS]
        return self.select_related("dataset__owner").brief().defer(*large)


class Work(Guarded, Job):
    """A job on one reading of a dataset. It gets its rows from `open` or `table`, which give no other's."""

    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="%(class)ss")
    # None takes the first that it meets. 0 is one that release 0.1 replaced without keeping count.
    reading = models.PositiveIntegerField(null=True, editable=False)

    class Meta(Job.Meta):
        abstract = True

    @property
    def waits_for(self) -> Job | None:
        return self.dataset if self.dataset.is_unfinished else None

    @property
    def is_outdated(self) -> bool:
        """Whether the dataset has been read again since, and now holds other rows or values."""
        return self.reading not in (None, ELSEWHERE, self.dataset.reading)

    @property
    def is_imported(self) -> bool:
        return self.reading == ELSEWHERE

    @property
    def same_rows(self) -> dict[str, Any]:
        """The fields that put further work on this one's reading of its dataset."""
        return {"dataset_id": self.dataset_id, "reading": self.reading}

    @contextmanager
    def open(self, progress: Progress) -> Iterator["Table | SqlSource"]:
        """Only a worker may call this, as it may wait on a database."""
        if self.dataset.in_place:
            self.hold_to_reading()
            with self.dataset.open_database(progress) as source:
                yield source
        else:
            yield self.table()

    def table(self) -> "Table":
        self.hold_to_reading()
        return checked_table(self.dataset)

    def hold_to_reading(self) -> None:
        if self.is_imported:
            raise InputError("This needs the rows that the result was grown on, and it was grown elsewhere.")
        self.dataset.check_is_read()
        if self.is_outdated:
            raise changed_data(self.dataset)
        if self.reading is None:
            self._change(self._attempt(), reading=self.dataset.reading)


def changed_data(dataset: Dataset) -> InputError:
    """The refusal of all work that would mix a result with other data."""
    if dataset.is_from_database:
        return InputError("The data have changed in the database since this result was made. Run it again.")
    return InputError(
        "The data have changed since this was set up, because the dataset was read again. "
        "Run it again, or read the dataset again with the earlier options."
    )


class FileWork(Work):
    """Work that leaves a CSV file in the dataset's folder."""

    size = models.PositiveBigIntegerField(default=0)  # of the file, in bytes; 0 if it is not known

    class Meta(Work.Meta):
        abstract = True

    @property
    def file_stem(self) -> str:
        raise NotImplementedError

    @property
    def path(self) -> Path:
        return self._path(self.claims)

    @property
    def has_file(self) -> bool:
        """Whether the file is there, and whole."""
        return self.is_done and self.path.is_file() and self.size in (0, self.path.stat().st_size)

    def discard(self, claim: int) -> None:
        if not (self.is_done and claim == self.claims):
            # With the draft that a killed process has left.
            for path in self.dataset.folder.glob(f"{self._path(claim).name}*"):
                path.unlink(missing_ok=True)

    @contextmanager
    def _writing(self) -> Iterator[Path]:
        """The file stays only if the block ends well, so `finish` belongs inside it."""
        for earlier in range(self.claims):
            self.discard(earlier)
        path = self.path
        try:
            yield path
        except Exception:
            path.unlink(missing_ok=True)
            raise

    def _path(self, claim: int) -> Path:
        """Each attempt has its own, so that an overtaken one cannot spoil the file in use."""
        return self.dataset.folder / f"{self.file_stem}-{claim}.csv"


def remove_files(instance: FileWork, **kwargs: object) -> None:
    """For `pre_delete`, because bulk and cascading deletions do not call `delete`."""
    folder = Dataset.objects.only("key").get(pk=instance.dataset_id).folder
    pattern = f"{instance.file_stem}-*"

    def remove() -> None:
        for path in folder.glob(pattern):
            path.unlink(missing_ok=True)

    transaction.on_commit(remove)
