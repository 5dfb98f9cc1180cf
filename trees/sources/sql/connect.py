"""An address -> a session."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from importlib import import_module

from trees.base.errors import InputError
from trees.sources.sql.address import DEFAULT_TIME_LIMIT, Address
from trees.sources.sql.session import Session

_SESSIONS = {
    "mysql": "MysqlSession",
    "postgresql": "PostgresqlSession",
    "spark": "SparkSession",
    "sqlite": "SqliteSession",
}
_EXTRAS = ("postgresql", "spark")
_LONGEST_LIMIT = 14 * 86_400  # PostgreSQL counts milliseconds in 31 bits


@contextmanager
def open_session(
    address: Address, *, time_limit: float = DEFAULT_TIME_LIMIT, heartbeat: Callable[[], None] = lambda: None
) -> Iterator[Session]:
    """Each query may take `time_limit` seconds.

    While one runs, `heartbeat` is called a few times a second in the caller's thread. If it raises, the query
    is stopped on the server.
    """
    if not 0.001 <= time_limit <= _LONGEST_LIMIT:
        raise InputError(f"The time limit must be above 0 and at most {_LONGEST_LIMIT:,} seconds.")
    try:
        module = import_module(f"trees.sources.sql.engines.{address.engine}")
    except ImportError as error:
        package = f"chaidweb[{address.engine}]" if address.engine in _EXTRAS else "chaidweb"
        raise InputError(f"The driver is not installed ({error}). Run: pip install '{package}'") from None
    with closing(getattr(module, _SESSIONS[address.engine])(address, time_limit, heartbeat)) as session:
        session.open()
        yield session
