"""The largest input that is read, set well above what analysts bring."""

from trees.chaid.errors import InputError

MAX_BYTES = 8 * 2**30  # of a file, and of its content once unpacked
MAX_COLUMNS = 10_000


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise InputError(
            f"The data takes more than the limit of {MAX_BYTES / 2**30:g} GB, counted unpacked. "
            "Leave out the rows or columns that are not needed."
        )


def check_width(n_columns: int) -> None:
    if n_columns > MAX_COLUMNS:
        raise InputError(f"The data has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}.")
