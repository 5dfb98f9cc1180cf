"""A dataset's stored rows for the work that needs them, and what becomes of a file that is damaged."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings

from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.models.dataset import Dataset
from trees.sources.checksums import DamagedError
from trees.sources.options import ReadOptions

if TYPE_CHECKING:
    from trees.sources.columns import Table

MENDING = "The stored table is missing or damaged, and is being read again. Try again in a moment."
_LOST_UPLOAD = (
    "The server's copy of the uploaded file is missing or damaged. "
    "Upload the file again, or have it restored from a backup."
)


def checked_table(dataset: Dataset) -> "Table":
    """Each column is checked for damage when it is first used."""
    from trees.sources.store import add_checksums, load_table

    dataset.check_is_read()
    add_checksums(dataset.stored_folder, lambda: dataset.preview)
    return load_table(dataset.stored_folder)


def has_older_reading(dataset: Dataset) -> bool:
    """Whether it is a text file or a sheet that release 0.1 read, by rules that have changed since."""
    reading = dataset.preview.get("reading", {})
    return "header_row" in reading and "heading_rows" not in reading


def options_as_stored(dataset: Dataset) -> ReadOptions:
    """Those that find the stored rows and columns in the upload, whichever release read it."""
    from trees.sources.readers.text_layout import NO_DELIMITER

    options, reading = ReadOptions.parse(dataset.options), dataset.preview.get("reading", {})
    if not has_older_reading(dataset) or not reading["header_row"]:
        return options
    has_second = any(note.startswith("Left out the second heading") for note in dataset.preview["notes"])
    return options.replace(
        delimiter=reading.get("delimiter") or NO_DELIMITER,
        header_row=reading["header_row"],
        heading_rows=1 + has_second,
    )


def with_cells(dataset: Dataset, table: "Table", progress: Progress) -> "Table":
    """The table with its cells as the source wrote them. An upload is read again for them.

    An example has only its values, as has a snapshot of release 0.1.
    """
    from trees.sources.readers.files import read_file
    from trees.sources.store import load_cells

    if not dataset.upload:
        has_cells = dataset.preview.get("cells")
        return replace(table, cells=load_cells(dataset.stored_folder)) if has_cells else table
    again = read_file(dataset.checked_upload(), options_as_stored(dataset), progress, keep_cells=True)
    if (again.n_rows, len(again.columns)) != (table.n_rows, len(table.columns)):
        raise InputError(
            f"The file now reads as {again.n_rows:,} rows, but an earlier release stored {table.n_rows:,}. "
            "Choose Read again on the dataset's page, and then repeat the run."
        )
    return replace(table, cells=again.cells)


def holder_of(error: DamagedError) -> Dataset | None:
    """The dataset that the damaged file belongs to; None if it has been deleted."""
    return Dataset.objects.filter(key=error.path.relative_to(Path(settings.MEDIA_ROOT)).parts[0]).first()


def mend(dataset: Dataset, error: DamagedError) -> str | None:
    """Has the table read again from its file. Where that cannot help, it gives the remedy."""
    if error.path.is_relative_to(dataset.folder / "upload"):
        return _LOST_UPLOAD
    if dataset.is_unfinished or error.path.parent != dataset.stored_folder:  # read again meanwhile
        return None
    if dataset.in_place and not dataset.is_sqlite:
        return "The stored preview is missing or damaged. Choose Refresh the preview on the dataset's page."
    if dataset.is_from_database:  # which may have changed, so it is not asked unbidden
        return (
            "The stored snapshot is missing or damaged. "
            "Choose Take it again on the dataset's page, or have it restored from a backup."
        )
    try:
        dataset.read_again(
            options_as_stored(dataset).to_dict() if has_older_reading(dataset) else dataset.options
        )
    except DamagedError:
        return _LOST_UPLOAD
    return None
