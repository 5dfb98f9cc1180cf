"""The registry: every growing method, by its name. The first is the default."""

from typing import Any

from trees.growing import chaid
from trees.growing.c45.method import C45
from trees.growing.cart.method import Cart
from trees.growing.method import Method
from trees.growing.quest.method import Quest

_ALL: tuple[Method[Any, Any], ...] = (*chaid.METHODS, Cart(), Quest(), C45())
METHODS = {method.name: method for method in _ALL}
