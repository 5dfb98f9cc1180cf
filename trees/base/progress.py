"""How long work reports on itself."""

from collections.abc import Callable

# Called with the stage in plain words and the share of the whole job done. It may raise, to cancel.
Progress = Callable[[str, float], None]

COMPILING = "Compiling the engine, which happens once and takes about 25 seconds"


def no_progress(stage: str, share: float) -> None:
    """For callers that do not listen."""


def within(progress: Progress, low: float, high: float, prefix: str = "") -> Progress:
    """For a part of the job that takes it from the share `low` to `high`."""
    return lambda stage, share: progress(prefix + stage, low + share * (high - low))
