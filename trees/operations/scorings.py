"""Applying a run's tree to an upload or to another dataset."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django.contrib.auth.models import User
from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet

from trees.base.errors import InputError
from trees.base.progress import no_progress
from trees.models import Access, Dataset, Export, Run, Scoring, Status
from trees.models.extract import is_quick
from trees.models.job import UNSUCCESSFUL
from trees.operations.datasets import is_sqlite_upload, upload_file
from trees.operations.jobs import find
from trees.operations.quotas import within_quota

# A workbook or an SPSS file is written cell by cell. So many take about a second, which a request may.
QUICK_CELLS = 100_000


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
    with within_quota(user, dataset.owner):
        return Scoring.objects.start(run, dataset, user)


def score_upload(user: User, run_id: int, file: "UploadedFile[bytes] | None") -> Scoring:
    """The file becomes a dataset like any other."""
    run = find(user, Run, Access.ANALYSE, pk=run_id, status=Status.DONE)
    if file and is_sqlite_upload(file):
        raise InputError(
            "An SQLite file cannot be scored here. Save its table as CSV, and score that.", "file"
        )
    return Scoring.objects.start(run, upload_file(user, file, n_jobs=2), user)


def scores_as(user: User, scoring_id: int, ending: str) -> bytes | Export:
    """The scored rows in a format of `WRITERS`, or else the job that writes them, which may be done."""
    from trees.exports.rows.writing import WRITERS
    from trees.exports.rows.xlsx_file import check_fits

    scoring = find(user, Scoring, Access.ANALYSE, pk=scoring_id, status=Status.DONE)
    if ending not in WRITERS:
        raise InputError(f"Scores come only as {', '.join(WRITERS)} files.")
    name = f"scored{ending}"
    if scoring.is_outdated:
        raise InputError("The dataset has been read again since it was scored. Score it again first.")
    if ending == ".xlsx":
        check_fits(scoring.content["rows"])
    n_cells = scoring.content["rows"] * (scoring.dataset.n_columns or 0)
    if not is_quick(scoring.dataset) or n_cells > QUICK_CELLS:
        with within_quota(user, scoring.dataset.owner):
            return Export.objects.start_scores(scoring, ending[1:], user)
    with TemporaryDirectory() as folder:
        scoring.write(Path(folder, name), no_progress)
        return Path(folder, name).read_bytes()
