"""Bringing a table in, and correcting how it was read."""

import shutil
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import filesizeformat

from trees.base.errors import InputError, concerning
from trees.base.settings import ColumnSettings
from trees.base.settings.columns import WORDS
from trees.base.wording import quoted
from trees.models import Access, Connection, Dataset, Run
from trees.operations.jobs import find
from trees.operations.quotas import check_upload, within_quota
from trees.sources.options import ReadOptions
from trees.sources.sql.address import SQLITE_SIGNATURE
from trees.sources.variables import coding_for


def too_large_message() -> str:
    return f"The file is larger than the limit of {filesizeformat(settings.MAX_UPLOAD_BYTES)}."


def is_sqlite_upload(file: "UploadedFile[bytes]") -> bool:
    file.seek(0)
    start = file.read(len(SQLITE_SIGNATURE))
    file.seek(0)
    return bool(start == SQLITE_SIGNATURE)


def upload_file(user: User, file: "UploadedFile[bytes] | None", n_jobs: int = 1) -> Dataset:
    """Keeps the file as it came, and queues its reading. `n_jobs` counts the caller's jobs on it too."""
    if file is None:
        raise InputError("Choose a file to upload.", "file")
    if not file.size:
        raise InputError("The file is empty.", "file")
    if file.size > settings.MAX_UPLOAD_BYTES:
        raise InputError(too_large_message(), "file")
    with concerning("file"):
        check_upload(user, file.size, n_jobs)
    dataset = Dataset(owner=user, name=file.name or "", upload=file, upload_size=file.size, size=file.size)
    dataset.in_place = is_sqlite_upload(file)
    try:
        dataset.save()
    except Exception:
        shutil.rmtree(dataset.folder, ignore_errors=True)
        raise
    dataset.send()
    return dataset


def connect_table(user: User, connection_id: int, table: str, query: str, *, in_place: bool) -> Dataset:
    """A dataset from a connection's table, or else from a query."""
    connection = get_object_or_404(Connection.objects.visible_to(user), pk=connection_id)
    if not (table or query):
        raise InputError("Choose a table or give a query.", "table")
    with within_quota(user, None if in_place else user):
        return Dataset.objects.connect(connection, table, query, in_place=in_place)


def read_again(user: User, dataset_id: int, options: ReadOptions) -> Dataset:
    dataset = find(user, Dataset, Access.CHANGE, pk=dataset_id)
    with within_quota(user):  # the new table takes the place of the old
        dataset.read_again(options.to_dict())
    return dataset


def count_every_row(user: User, dataset_id: int) -> Dataset:
    dataset = find(user, Dataset, Access.CHANGE, pk=dataset_id)
    with within_quota(user):
        dataset.count_every_row()
    return dataset


def correct_column(user: User, dataset_id: int, name: str, correction: Mapping[str, Any]) -> None:
    """As `correct_columns`, but it also opens the stored table, to check that the column can be coded so.

    The correction's `title` and `labels` replace the column's, in the runs that there are too.
    """
    dataset = _to_correct(user, dataset_id, {name: correction})
    asked, field = ColumnSettings(**correction), dataset.load_with_new().columns[name].field
    level = asked.stated_level
    # Of a number without labels, only a run finds out which categories it has.
    if level == "scale" or (level and field.labels is not None):
        with concerning("scores" if asked.scores else "level"):
            coding_for(field, level, asked, as_target=bool(asked.scores))
    dataset.correct({name: {key: value for key, value in correction.items() if key not in WORDS}})
    dataset.reword({name: asked.model_dump(include=set(WORDS), exclude_defaults=True)})
    Run.objects.filter(dataset=dataset, target=name).update(target_title=dataset.title_for(name))


def correct_columns(user: User, dataset_id: int, corrections: Mapping[str, Mapping[str, Any]]) -> None:
    """Each correction is an entry of the `columns` setting, for new runs. An empty one is taken away."""
    _to_correct(user, dataset_id, corrections).correct(corrections)


def _to_correct(user: User, dataset_id: int, corrections: Mapping[str, Mapping[str, Any]]) -> Dataset:
    dataset = find(user, Dataset, Access.CHANGE, pk=dataset_id)
    with concerning("dataset"):
        dataset.check_is_read()
    names = {column["name"] for column in dataset.columns}
    for name, correction in corrections.items():
        if name not in names:
            raise InputError(f"The table has no column {quoted(name)}.", "column")
        ColumnSettings(**correction)  # refuses a bad key or value
    return dataset
