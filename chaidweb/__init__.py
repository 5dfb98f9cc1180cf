"""CHAID decision trees, grown on full data or on a cube sample.

Names load on first use, so that `chaidweb --help` and Django start without the engine.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from trees.analysis.api import analyze, audit, compare_methods, sweep
    from trees.analysis.estimators import ChaidClassifier as ChaidClassifier
    from trees.analysis.estimators import ChaidRegressor as ChaidRegressor
    from trees.analysis.next_wave import next_wave
    from trees.analysis.result import Result
    from trees.analysis.trend import monitor
    from trees.base.errors import InputError
    from trees.exports.monitoring import write_monitoring
    from trees.exports.rows.sample_file import write_sample
    from trees.growing.settings import Settings

# Without the estimators, so that `import *` does not need scikit-learn.
__all__ = [
    "InputError",
    "Result",
    "Settings",
    "analyze",
    "audit",
    "compare_methods",
    "monitor",
    "next_wave",
    "sweep",
    "write_monitoring",
    "write_sample",
]

_HOMES = {
    "ChaidClassifier": "trees.analysis.estimators",
    "ChaidRegressor": "trees.analysis.estimators",
    "InputError": "trees.base.errors",
    "Result": "trees.analysis.result",
    "Settings": "trees.growing.settings",
    "analyze": "trees.analysis.api",
    "audit": "trees.analysis.api",
    "compare_methods": "trees.analysis.api",
    "monitor": "trees.analysis.trend",
    "next_wave": "trees.analysis.next_wave",
    "sweep": "trees.analysis.api",
    "write_monitoring": "trees.exports.monitoring",
    "write_sample": "trees.exports.rows.sample_file",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(_HOMES[name]), name)
    except ModuleNotFoundError as error:
        if not str(error.name).startswith("sklearn"):
            raise
        message = f"{name} needs scikit-learn. Run: pip install 'chaidweb[sklearn]'"
        raise ModuleNotFoundError(message, name="sklearn") from None
