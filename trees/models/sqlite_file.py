"""An SQLite file that the server holds, worked in place. Users name its tables, and never its path."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from trees.base.errors import InputError
from trees.base.progress import Progress
from trees.sources.options import ReadOptions
from trees.sources.sql.address import Address

if TYPE_CHECKING:
    from trees.sources.sql.source import SqlSource


def tables_in(path: Path) -> list[str]:
    from trees.sources.sql.connect import open_session

    with open_session(Address.of_file(path, is_frozen=True)) as session:
        if tables := session.tables():
            return tables
    raise InputError("The SQLite file has no tables.")


@contextmanager
def open_table(path: Path, table: str, options: ReadOptions, progress: Progress) -> Iterator["SqlSource"]:
    from trees.sources.opening import open_source
    from trees.sources.sql.source import SqlSource

    address, read = Address.of_file(path, is_frozen=True), options.replace(sheet=None)
    with open_source(address, table=table, read=read, progress=progress) as source:
        assert isinstance(source, SqlSource)
        yield source
