"""Getting the compiled engine ready in a worker process, without holding up the reading of files."""

import threading
from functools import cache
from importlib import import_module

from trees.chaid.progress import Progress


@cache
def start_engine() -> threading.Thread:
    # Imported before the thread starts: two threads that import the same packages can deadlock.
    for module in ("trees.analysis.run", "trees.sources.opening"):
        import_module(module)
    from trees.chaid.kernels import warm_up

    thread = threading.Thread(target=warm_up, name="warm-up", daemon=True)
    thread.start()
    return thread


def wait_for_engine(progress: Progress) -> None:
    from trees.chaid.kernels import is_cached

    thread = start_engine()
    while thread.is_alive():
        compiling = "Compiling the engine. This happens once, and takes about half a minute"
        progress("Loading the engine" if is_cached() else compiling, 0)
        thread.join(0.25)
