"""What the jobs that work on a dataset have in common."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from django.db import models

from trees.models.access import AnyUser, Guarded, GuardedQuerySet
from trees.models.dataset import Dataset
from trees.models.job import J, Job


class WorkQuerySet(GuardedQuerySet[J]):
    """Jobs that work on a dataset. Those who may reach the dataset may reach them."""

    def visible_to(self, user: AnyUser) -> Self:
        return self._guarded_by(user, "dataset__").with_dataset()

    def with_dataset(self) -> Self:
        large = [f"dataset__{name}" for name in Dataset.LARGE_FIELDS]
        return self.select_related("dataset__owner").brief().defer(*large)


class Work(Guarded, Job):
    dataset = models.ForeignKey(Dataset, on_delete=models.CASCADE, related_name="%(class)ss")

    class Meta(Job.Meta):
        abstract = True

    @property
    def waits_for(self) -> Job | None:
        return self.dataset if self.dataset.is_unfinished else None


class FileWork(Work):
    """Work that leaves a CSV file in the dataset's folder."""

    class Meta(Work.Meta):
        abstract = True

    @property
    def file_stem(self) -> str:
        raise NotImplementedError

    @property
    def path(self) -> Path:
        return self._path(self.claims)

    def discard(self, claim: int) -> None:
        if not (self.is_done and claim == self.claims):
            self._path(claim).unlink(missing_ok=True)

    @contextmanager
    def _writing(self) -> Iterator[Path]:
        """The file stays only if the block ends well, so `finish` belongs inside it."""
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
    instance.dataset.remove_on_commit(f"{instance.file_stem}-*.csv")
