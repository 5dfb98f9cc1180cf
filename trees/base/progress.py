"""How long work reports on itself."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

# Called with the stage in plain words and the share of the whole job done. It may raise, to cancel.
Progress = Callable[[str, float], None]

COMPILING = "Compiling the engine, which happens once and takes about 10 seconds"

SECONDS_BETWEEN_REPEATS = 0.1
_repeat: ContextVar[Callable[[], None] | None] = ContextVar("repeat", default=None)


def no_progress(stage: str, share: float) -> None:
    """For callers that do not listen."""


def within(progress: Progress, low: float, high: float, prefix: str = "") -> Progress:
    """For a part of the job that takes it from the share `low` to `high`."""
    return lambda stage, share: progress(prefix + stage, low + share * (high - low))


@contextmanager
def repeating(repeat: Callable[[], None]) -> Iterator[None]:
    """Lets work that has no `Progress` of its own be cancelled: `still_working` repeats the last report."""
    last = monotonic()

    def when_due() -> None:
        nonlocal last
        if monotonic() - last >= SECONDS_BETWEEN_REPEATS:
            repeat()
            last = monotonic()

    token = _repeat.set(when_due)
    try:
        yield
    finally:
        _repeat.reset(token)


def still_working() -> None:
    if repeat := _repeat.get():
        repeat()
