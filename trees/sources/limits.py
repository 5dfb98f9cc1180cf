"""The largest input that is read, set well above what analysts bring."""

from trees.base.errors import InputError

MAX_BYTES = 8 * 2**30  # of a file, and of its content once unpacked
MAX_COLUMNS = 10_000
MAX_SHEET_CELLS = 200_000_000  # filled or not, each takes 32 bytes while the sheet is read


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise InputError(
            f"The data takes more than the limit of {MAX_BYTES / 2**30:g} GB, counted unpacked. "
            "Leave out the rows or columns that are not needed."
        )


def check_sheet(n_rows: int, n_columns: int) -> None:
    if n_rows * n_columns > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet reaches row {n_rows:,} and column {n_columns:,}, and the limit is {MAX_SHEET_CELLS:,} "
            "cells. Delete any stray cells outside the table, or save the table as CSV."
        )


def check_width(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(f"The data has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}.")
