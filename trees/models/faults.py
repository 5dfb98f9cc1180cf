"""The faults of the machine that pages and workers both meet."""

import errno

from django.db import InterfaceError, OperationalError

LOST_DATABASE = (OperationalError, InterfaceError)
DISK_FULL = (
    "The server's disk is full, so nothing was stored. Delete a dataset or free some space, and try again."
)


def is_disk_full(error: BaseException | None) -> bool:
    """Looks through the errors that were raised in handling it, too."""
    while error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return True
        if getattr(error, "sqlite_errorname", "") == "SQLITE_FULL":
            return True
        error = error.__cause__ or error.__context__
    return False
