"""Running kernels on all cores.

Kernels release the GIL and run on a thread pool. numba's own parallel loops would break after a fork,
and when two threads enter them at once.
"""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from itertools import pairwise
from typing import TypeVar

import numba

from trees.base.progress import SECONDS_BETWEEN_REPEATS, still_working

T = TypeVar("T")
R = TypeVar("R")

# Handing work to another thread costs about as much as this many steps of a simple loop.
MIN_STEPS = 600_000
_LONG_STEPS = 30 * MIN_STEPS


def n_threads() -> int:
    """The cores that this process may use, or NUMBA_NUM_THREADS."""
    return int(numba.config.NUMBA_NUM_THREADS)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(n_threads(), thread_name_prefix="chaidweb")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def _result(future: Future[R]) -> R:
    while not (future.done() or wait([future], SECONDS_BETWEEN_REPEATS).done):
        still_working()
    return future.result()


def over_ranges(
    work: Callable[[int, int], R], n_items: int, steps_each: float, halt: Callable[[], object] | None = None
) -> list[R]:
    """The results of `work(start, stop)` on consecutive parts of `range(n_items)`.

    `halt` makes the work end early. Python hears Ctrl-C only between kernels, so this thread then only waits.
    """
    n_parts = max(1, min(n_threads(), n_items, int(n_items * steps_each / MIN_STEPS)))
    parts = list(pairwise(n_items * part // n_parts for part in range(n_parts + 1)))
    n_here = 0 if halt and n_items * steps_each > _LONG_STEPS else 1
    futures = [_pool().submit(work, *bounds) for bounds in parts[n_here:]]
    try:
        return [*(work(*bounds) for bounds in parts[:n_here]), *map(_result, futures)]
    finally:
        if halt:
            halt()
        # Kernels hold bare addresses, so none may outlive the caller's arrays, even on Ctrl-C.
        for future in futures:
            future.exception()


def over_items(work: Callable[[T], R], items: Iterable[T], steps_each: float) -> list[R]:
    """`work` on each item. It must not itself use the pool."""
    if steps_each < MIN_STEPS:
        return [work(item) for item in items]
    futures = [_pool().submit(work, item) for item in items]
    try:
        return list(map(_result, futures))
    finally:
        for future in futures:
            future.cancel()
