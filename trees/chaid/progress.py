"""How long work reports on itself."""

from collections.abc import Callable

# Called with the stage in plain words and the share of the whole job done. It may raise, to cancel.
Progress = Callable[[str, float], None]


def no_progress(stage: str, share: float) -> None:
    """For callers that do not listen."""
