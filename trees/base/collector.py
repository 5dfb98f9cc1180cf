"""Sparing long work most of Python's search for garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """For work that makes many lasting objects. The search takes a third of a large tree's time."""
    usual = gc.get_threshold()
    # Another thread may have raised it, and will then put it back. A program may have turned it off, with 0.
    is_ours = 0 < usual[0] < _OBJECTS_BETWEEN_COLLECTIONS
    if is_ours:
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        if is_ours:
            gc.set_threshold(*usual)
