"""CHAID decision trees, grown on full data or on a cube sample.

Names load on first use, so that `chaidweb --help` and Django start without the engine.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trees.analysis.api import analyze
    from trees.analysis.result import Result
    from trees.chaid.errors import InputError
    from trees.chaid.settings import Settings

__all__ = ["InputError", "Result", "Settings", "analyze"]

_HOMES = {
    "InputError": "trees.chaid.errors",
    "Result": "trees.analysis.result",
    "Settings": "trees.chaid.settings",
    "analyze": "trees.analysis.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
