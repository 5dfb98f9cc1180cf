"""How kernels are compiled and cached.

An `entry` is called from Python and has one signature, read from its annotations, so `warm_up` can
compile everything ahead of a timed run. A `kernel` is called only by other kernels.
"""

import hashlib
import os
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar, cast, get_args, get_origin

import numba
import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

P = ParamSpec("P")
R = TypeVar("R")


def _array(dtype: str, n_dims: int, *, writes: bool = False) -> Any:
    return numba.types.Array(getattr(numba, dtype), n_dims, "C", readonly=not writes)


Floats = Annotated[NDArray[np.float64], _array("float64", 1)]
Floats3 = Annotated[NDArray[np.float64], _array("float64", 3)]
Ints = Annotated[NDArray[np.int64], _array("int64", 1)]
Ints2 = Annotated[NDArray[np.int64], _array("int64", 2)]
Ids = Annotated[NDArray[np.int32], _array("int32", 1)]
OutFloats2 = Annotated[NDArray[np.float64], _array("float64", 2, writes=True)]
OutFloats3 = Annotated[NDArray[np.float64], _array("float64", 3, writes=True)]
OutInts = Annotated[NDArray[np.int64], _array("int64", 1, writes=True)]
OutIds = Annotated[NDArray[np.int32], _array("int32", 1, writes=True)]
OutIds2 = Annotated[NDArray[np.int32], _array("int32", 2, writes=True)]
OutCodes = Annotated[NDArray[np.int8], _array("int8", 1, writes=True)]

_SCALARS = {int: numba.int64, float: numba.float64, bool: numba.boolean}
_compilers: list[Callable[[], object]] = []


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


@cache
def cache_folder() -> str:
    # numba notices a change in an entry's own file, but not in the files of the kernels that it calls.
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    root = os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("chaidweb")
    return str(Path(root) / f"kernels-{hashlib.sha256(sources).hexdigest()[:16]}")


def _inner(function: Callable[P, R], *, allocates: bool, inlined: bool = False) -> Callable[P, R]:
    options = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast("Callable[P, R]", numba.njit(_nrt=allocates, forceinline=inlined, **options)(function))


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    return _inner(function, allocates=True)


def lean(function: Callable[P, R]) -> Callable[P, R]:
    """A kernel that makes no arrays. It counts no references, which would take most of its time."""
    return _inner(function, allocates=False)


def inlined(function: Callable[P, R]) -> Callable[P, R]:
    """A lean kernel that is called so often that passing its arguments would take most of its time."""
    return _inner(function, allocates=False, inlined=True)


def entry(function: Callable[P, R]) -> Callable[P, R]:
    @cache
    def compiled() -> Callable[P, R]:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, cache_folder()
        try:
            dispatcher = numba.njit(nogil=True, cache=True, _nrt=True, error_model="numpy")(function)
        finally:
            numba.config.CACHE_DIR = usual
        hints = function.__annotations__
        dispatcher.compile(tuple(_numba_type(hints[name]) for name in hints if name != "return"))
        dispatcher.disable_compile()
        return cast("Callable[P, R]", dispatcher)

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        return cast("Callable[..., R]", compiled())(*map(_with_read_only_members, args))

    _compilers.append(compiled)
    return call


def is_cached() -> bool:
    """Whether `warm_up` will only load the kernels, rather than compile them."""
    return warm_up.cache_info().currsize > 0 or len(list(Path(cache_folder()).glob("*/*.nbi"))) >= len(
        _compilers
    )


@cache
def warm_up() -> None:
    """Compile every kernel, or load it from the cache."""
    for compiled in _compilers:
        compiled()
