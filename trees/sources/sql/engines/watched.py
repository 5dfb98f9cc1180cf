"""What all sessions share: a driver's blocking calls run in a thread, so that the caller can stop them."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

from trees.base.errors import InputError
from trees.sources.sql.address import Address

BATCH_ROWS = 5_000
_BEAT_SECONDS = 0.2

Batch = Sequence[Sequence[Any]]
T = TypeVar("T")


class WatchedSession(ABC):
    """The base of sessions whose queries can be timed out or cancelled while they run."""

    is_cluster = False

    def __init__(self, address: Address, time_limit: float, heartbeat: Callable[[], None]) -> None:
        self._address, self._time_limit, self._heartbeat = address, time_limit, heartbeat
        self._thread = ThreadPoolExecutor(1, "sql")
        self._last_beat = time.monotonic()
        self._unfinished: Generator[Any, None, None] | None = None
        self._ahead: Future[Any] | None = None  # its next item, being fetched

    @abstractmethod
    def _connect(self) -> None: ...

    @abstractmethod
    def _disconnect(self) -> None:
        """Also called if `_connect` failed."""

    @abstractmethod
    def _stream(self, sql: str, seed: int | None) -> Generator[Batch, None, None]:
        """Closing it early must stop the query and leave the connection usable."""

    @abstractmethod
    def _interrupt(self) -> None:
        """Stops the running query, if any, from another thread."""

    @abstractmethod
    def _explain(self, error: Exception) -> str | None:
        """The cause in plain words, or None if the fault is not the driver's or the server's."""

    def open(self) -> None:
        self._call(self._connect)

    def close(self) -> None:
        self._abandon()
        self._thread.submit(self._disconnect).exception()
        self._thread.shutdown()

    def batches(self, sql: str, *, seed: int | None = None) -> Iterator[Batch]:
        return self._taken(self._stream(sql, seed))

    def _taken(self, stream: Generator[T, None, None], *, is_ahead: bool = False) -> Iterator[T]:
        """Its items, made in the session's thread; if `is_ahead`, while the caller has the one before."""
        self._abandon()
        self._unfinished, step = stream, lambda: next(stream, None)
        try:
            item = self._call(step)
            while item is not None:
                self._ahead = ahead = self._thread.submit(step) if is_ahead else None
                yield item
                if self._unfinished is not stream:
                    raise RuntimeError("A session runs one query at a time.")
                item = self._awaited(ahead) if ahead else self._call(step)
        finally:
            if self._unfinished is stream:
                self._abandon()

    def _rows(self, sql: str) -> list[Sequence[Any]]:
        return [row for batch in self.batches(sql) for row in batch]

    def _alone(self, work: Callable[[], T]) -> T:
        """Runs a driver's call that is not part of `batches`."""
        self._abandon()
        return self._call(work)

    def _abandon(self) -> None:
        stream, self._unfinished = self._unfinished, None
        ahead, self._ahead = self._ahead, None
        if ahead is not None:
            self._stop(ahead)
        if stream is not None:
            # If the connection is lost, the next query says so.
            self._thread.submit(stream.close).exception()

    def _beat(self) -> None:
        if time.monotonic() - self._last_beat >= _BEAT_SECONDS:
            self._last_beat = time.monotonic()
            self._heartbeat()

    def _call(self, work: Callable[[], T]) -> T:
        self._beat()
        return self._awaited(self._thread.submit(work))

    def _stop(self, future: Future[Any]) -> None:
        # Repeated, since the first request may reach the server before the query does.
        while not future.done():
            with suppress(Exception):
                self._interrupt()
            wait([future], _BEAT_SECONDS)

    def _awaited(self, future: Future[T]) -> T:
        try:
            self._beat()
            while not wait([future], _BEAT_SECONDS).done:
                self._beat()
        finally:
            self._stop(future)
        try:
            return future.result()
        except Exception as error:
            if (cause := self._explain(error)) is None:
                raise
        raise InputError(cause)

    @property
    def _too_slow(self) -> str:
        return f"A query was stopped at the time limit of {self._time_limit:g} seconds."

    def _unreachable(self, reason: object) -> str:
        return f"Cannot reach {self._address}: {reason}. Check the host and the port."

    def _untrusted(self, reason: object) -> str:
        return (
            f"The certificate of {self._address} was not accepted: {str(reason).rstrip('.')}. "
            "It must bear this host's name, and come from an authority that the system trusts, "
            "or that SSL_CERT_FILE or the address's ssl_ca holds."
        )

    @property
    def _refused(self) -> str:
        return f"{self._address} refused the sign-in: the user's name or the password is wrong."
