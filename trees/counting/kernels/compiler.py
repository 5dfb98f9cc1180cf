"""How kernels are compiled and cached.

An `entry` is called from Python and has one signature, read from its annotations, so `warm_up` can
compile everything ahead of a timed run. A `kernel` is called only by other kernels.
"""

import hashlib
import logging
import os
import subprocess
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar, cast, get_args, get_origin

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numpy.typing import NDArray
from platformdirs import user_cache_path

from trees.base.collector import collecting_seldom
from trees.base.progress import still_working
from trees.counting.kernels.linking import Linked
from trees.counting.kernels.threads import n_threads

P = ParamSpec("P")
R = TypeVar("R")


def _array(dtype: str, n_dims: int, *, writes: bool = False) -> Any:
    return numba.types.Array(getattr(numba, dtype), n_dims, "C", readonly=not writes)


Floats = Annotated[NDArray[np.float64], _array("float64", 1)]
Floats2 = Annotated[NDArray[np.float64], _array("float64", 2)]
Floats3 = Annotated[NDArray[np.float64], _array("float64", 3)]
Ints = Annotated[NDArray[np.int64], _array("int64", 1)]
Ints2 = Annotated[NDArray[np.int64], _array("int64", 2)]
Ids = Annotated[NDArray[np.int32], _array("int32", 1)]
OutFloats = Annotated[NDArray[np.float64], _array("float64", 1, writes=True)]
OutFloats2 = Annotated[NDArray[np.float64], _array("float64", 2, writes=True)]
OutFloats3 = Annotated[NDArray[np.float64], _array("float64", 3, writes=True)]
OutInts = Annotated[NDArray[np.int64], _array("int64", 1, writes=True)]
OutIds = Annotated[NDArray[np.int32], _array("int32", 1, writes=True)]
OutIds2 = Annotated[NDArray[np.int32], _array("int32", 2, writes=True)]
OutShorts = Annotated[NDArray[np.int16], _array("int16", 1, writes=True)]
OutCodes = Annotated[NDArray[np.int8], _array("int8", 1, writes=True)]

_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
# The entries that have been imported but not yet compiled or loaded, each with the function that does so.
_waiting: dict[Callable[..., Any], Callable[[], object]] = {}


def _numba_type(annotation: Any) -> Any:
    if get_origin(annotation) is Annotated:
        return get_args(annotation)[1]
    if annotation in _SCALARS:
        return _SCALARS[annotation]
    members = [_numba_type(member) for member in annotation.__annotations__.values()]
    return numba.types.BaseTuple.from_types(members, annotation)


def _with_read_only_members(argument: Any) -> Any:
    """numba takes a writable array for a read-only one, but not inside a tuple."""
    if not isinstance(argument, tuple):
        return argument
    members = [member.view() if isinstance(member, np.ndarray) else member for member in argument]
    for member in members:
        if isinstance(member, np.ndarray):
            member.flags.writeable = False
    return type(argument)(*members)


def cache_root() -> Path:
    return Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("chaidweb"))


@cache
def _cache_folder(package: Path) -> Path:
    # numba notices a change in an entry's own file, but not in the files of the kernels that it calls.
    shared = Path(__file__).parents[2].glob("*/kernels/*.py")
    sources = b"".join(path.read_bytes() for path in sorted({*shared, *package.glob("*.py")}))
    return cache_root() / f"kernels-{hashlib.sha256(sources).hexdigest()[:16]}"


def _folder_of(function: Callable[..., Any]) -> Path:
    return _cache_folder(Path(function.__code__.co_filename).parent)


def _inner(function: Callable[P, R], *, allocates: bool, inlined: bool = False) -> Callable[P, R]:
    return cast("Callable[P, R]", Linked(function, _nrt=allocates, forceinline=inlined, error_model="numpy"))


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    return _inner(function, allocates=True)


def lean(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that makes no arrays. It counts no references, which would take most of its time."""
    return _inner(function, allocates=False)


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """A lean kernel that is called so often that passing its arguments would take most of its time."""
    return _inner(function, allocates=False, inlined=True)


def _checksum_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.{zlib.crc32(path.read_bytes()):08x}")


def _cache_files(function: Callable[..., Any]) -> list[Path]:
    module = function.__module__.rpartition(".")[2]
    return list(_folder_of(function).glob(f"*/{module}.{function.__name__}-*.nb[ic]"))


def _compiled(function: Callable[..., Any], *, is_kept: bool) -> Any:
    before, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_folder_of(function))
    try:
        options = {"nogil": True, "_nrt": True, "error_model": "numpy", "no_cfunc_wrapper": True}
        dispatcher = numba.njit(cache=is_kept, **options)(function)
    finally:
        numba.config.CACHE_DIR = before
    hints = function.__annotations__
    with global_compiler_lock, collecting_seldom():
        dispatcher.compile(tuple(_numba_type(hints[name]) for name in hints if name != "return"))
    dispatcher.disable_compile()
    return dispatcher


def _from_cache(function: Callable[..., Any]) -> Any:
    """numba runs whatever machine code it finds, so each file has an empty one named for its checksum."""
    for path in _cache_files(function):
        if not _checksum_of(path).exists():
            path.unlink(missing_ok=True)
    _folder_of(function).mkdir(parents=True, exist_ok=True)
    dispatcher = _compiled(function, is_kept=True)
    if dispatcher.stats.cache_misses:
        for path in _cache_files(function):
            with suppress(FileNotFoundError):  # another process is compiling too
                _checksum_of(path).touch()
    return dispatcher


@cache
def _warn_of_cache(reason: str | None) -> None:
    logging.getLogger(__name__).warning(
        "The compiled engine cannot be kept in %s (%s), so every start compiles it. "
        "Make that folder writable, or set NUMBA_CACHE_DIR to one that is.",
        cache_root(),
        reason,
    )


def entry(function: Callable[P, R]) -> Callable[P, R]:
    @cache
    def compiled() -> Callable[P, R]:
        try:
            return cast("Callable[P, R]", _from_cache(function))
        except (OSError, RuntimeError) as error:  # the second is numba's, for no writable folder
            _warn_of_cache(getattr(error, "strerror", "it is not writable"))
            return cast("Callable[P, R]", _compiled(function, is_kept=False))

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        still_working()
        return cast("Callable[..., R]", compiled())(*map(_with_read_only_members, args))

    _waiting[function] = compiled
    return call


def is_cached() -> bool:
    """Whether `warm_up` will only load the kernels, rather than compile them."""
    return all(map(_cache_files, list(_waiting)))


@contextmanager
def _second_compiler(functions: list[Callable[..., Any]]) -> Iterator[None]:
    """A process that meanwhile compiles these entries into the cache, since numba uses only one core.

    It is a new Python: `multiprocessing` would run the user's script again, and a worker may not use it.
    Nothing depends on it, as whatever is not in the cache when it is wanted is compiled here.
    """
    process = None
    # A program that embeds Python gives its own name.
    if len(functions) > 1 and n_threads() > 1 and Path(sys.executable or "").name.startswith("python"):
        modules = ", ".join(dict.fromkeys(function.__module__ for function in functions))
        with suppress(OSError):
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"import {modules}, {__name__} as engine; engine.warm_up()"],
                env=os.environ
                | {"NUMBA_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
    try:
        yield
    finally:
        if process:
            process.kill()
            process.wait()


def warm_up() -> None:
    """Compile every entry that has been imported, or load it from the cache."""
    waiting = dict(_waiting)
    with _second_compiler([function for function in waiting if not _cache_files(function)]):
        # The two start from opposite ends: this one with the method's kernels, which take longest.
        for function in reversed(waiting) if n_threads() > 1 else waiting:
            still_working()
            waiting[function]()
            _waiting.pop(function, None)
