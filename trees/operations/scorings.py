"""Applying a run's tree to an upload or to another dataset."""

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet

from trees.base.errors import InputError
from trees.models import Access, Dataset, Run, Scoring, Status
from trees.models.job import UNSUCCESSFUL
from trees.operations.datasets import is_sqlite_upload, upload_file
from trees.operations.jobs import find


def analysable_datasets(user: User) -> QuerySet[Dataset]:
    return Dataset.objects.visible_to(user).filter(access__gte=Access.ANALYSE)  # type: ignore[misc]


def scorable_datasets(user: User) -> QuerySet[Dataset]:
    """Rows that stay in their database are scored there, by the SQL export."""
    return analysable_datasets(user).filter(in_place=False).exclude(status__in=UNSUCCESSFUL)


def score_dataset(user: User, run_id: int, dataset_id: int | None) -> Scoring:
    run = find(user, Run, Access.ANALYSE, pk=run_id, status=Status.DONE)
    dataset = scorable_datasets(user).filter(pk=dataset_id or 0).first()
    if dataset is None:
        raise InputError("Choose one of your files or snapshots to score.", "dataset")
    return Scoring.objects.start(run, dataset, user)


def score_upload(user: User, run_id: int, file: "UploadedFile[bytes] | None") -> Scoring:
    """The file becomes a dataset like any other."""
    run = find(user, Run, Access.ANALYSE, pk=run_id, status=Status.DONE)
    if file and is_sqlite_upload(file):
        raise InputError(
            "An SQLite file cannot be scored here. Save its table as CSV, and score that.", "file"
        )
    return Scoring.objects.start(run, upload_file(user, file), user)
