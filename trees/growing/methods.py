"""The registry: every growing method, by its name. The first is the default."""

from typing import Any

from trees.growing import chaid
from trees.growing.method import Method

_ALL: tuple[Method[Any, Any], ...] = (*chaid.METHODS,)
METHODS = {method.name: method for method in _ALL}
