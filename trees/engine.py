"""Getting the compiled engine ready in a worker process, without holding up the reading of files."""

import fcntl
import gc
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module

from trees.base.progress import COMPILING, Progress
from trees.growing.settings import Settings


@cache
def start_engine() -> threading.Thread:
    # Imported before the thread starts: two threads that import the same packages can deadlock.
    for module in ("trees.analysis.run", "trees.sources.opening", "trees.sources.readers.files"):
        import_module(module)
    Settings(target="").growing.load_kernels()  # the default method's; any other compiles when first used
    thread = threading.Thread(target=_warm_up, name="warm-up", daemon=True)
    thread.start()
    return thread


def _warm_up() -> None:
    import numpy as np
    import pyarrow as pa

    from trees.counting.codes import MANY_ROWS, code_counts, look_up
    from trees.counting.distinct import repeated_numbers
    from trees.counting.kernels import compiler
    from trees.sources.values.raw import raw_text

    # numba compiles one thing at a time, so the kernels that reading a file needs come first.
    raw_text(pa.nulls(0, pa.large_string()))
    repeated_numbers(np.zeros(1))
    code_counts(look_up(np.zeros(2, np.int8), np.zeros(MANY_ROWS, np.int8)), 1)
    if not compiler.is_cached():
        # One process compiles, and the others then load its cache. A process that dies frees the lock.
        folder = compiler.cache_root()
        with suppress(OSError):  # numba has other places for its cache
            folder.mkdir(parents=True, exist_ok=True)
            with (folder / "lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not compiler.is_cached():
                    compiler.warm_up()
    compiler.warm_up()
    # A full collection of all that numba has loaded takes 100 ms, which would land in some run's timing.
    gc.collect()
    gc.freeze()


def wait_for_engine(progress: Progress) -> None:
    from trees.counting.kernels.compiler import is_cached

    thread = start_engine()
    while thread.is_alive():
        progress("Loading the engine" if is_cached() else COMPILING, 0)
        thread.join(0.25)
