"""Keeping the web process's memory level, however large the results that requests open."""

import ctypes
import gc
from typing import Any

import psutil

# Tidying holds up every thread, so it waits until there is this much to gain.
_GROWTH = 32 * 2**20


class Tidier:
    """Receives `request_finished`, and gives back what requests have left once the process has grown.

    An opened result refers to itself, so only the collector frees it. The collector counts objects and not
    bytes, so a few long texts do not wake it. Besides, glibc keeps a thread's freed memory for that thread.
    """

    def __init__(self) -> None:
        self._process = psutil.Process()
        self._level = self._size()
        self._trim = getattr(ctypes.CDLL(None), "malloc_trim", None)  # only glibc has it

    def __call__(self, **signal: Any) -> None:
        size = self._size()
        if size > self._level + _GROWTH:
            gc.collect()
            if self._trim:
                self._trim(0)
            self._level = self._size()
        else:
            self._level = min(self._level, size)

    def _size(self) -> int:
        return int(self._process.memory_info().rss)
