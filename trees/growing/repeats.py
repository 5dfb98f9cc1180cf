"""The one loop behind experiments and resamples: the same work, again and again, on other rows."""

from collections.abc import Callable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from trees.base.progress import Progress
from trees.growing.settings import Settings

Data = TypeVar("Data")
T = TypeVar("T")


class Repeat(NamedTuple, Generic[Data]):
    """One more tree to grow."""

    stage: str  # what progress says meanwhile
    settings: Settings
    rows: Callable[[], Data]  # called when its turn comes, so that only one's rows are held at a time


def repeated(
    repeats: Sequence[Repeat[Data]],
    work: Callable[[Data, Settings, Progress], T],
    progress: Progress,
    done: int = 0,
) -> Iterator[T]:
    """What `work` gives for each, after the first `done`."""
    for i, (stage, settings, rows) in enumerate(repeats[done:], done):
        yield work(rows(), settings, held_at(progress, stage, i / len(repeats)))


def held_at(progress: Progress, stage: str, share: float) -> Progress:
    """One stage for a whole tree: a worker writes each new stage to the database, inside the timing."""
    progress(stage, share)
    return lambda *_: progress(stage, share)
