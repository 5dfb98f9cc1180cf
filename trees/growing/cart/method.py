"""CART as a method, and its words."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from trees.base.variable import Variable
from trees.base.wording import number
from trees.growing.binary.method import BinaryMethod
from trees.growing.cart.candidates import Improvement
from trees.growing.cart.settings import CartSettings
from trees.growing.method import Evidence, Splitter
from trees.tree.nodes import Node

if TYPE_CHECKING:
    from trees.counting.tables import Schema


class Cart(BinaryMethod[CartSettings, Improvement]):
    """Tries every two-way split of every predictor, and takes the one that lowers impurity most."""

    name = "cart"
    title = "CART"
    settings = CartSettings
    takes_scale_target = True
    obstacles: ClassVar[Mapping[str, str]] = {
        "no_division": "No split on it lowers impurity and leaves enough rows on both sides."
    }

    def splitter(self, schema: Schema, settings: CartSettings) -> Splitter:
        from trees.growing.cart.splitter import MostImprovement

        return MostImprovement(schema, settings)

    def load_kernels(self) -> None:
        import_module("trees.growing.cart.splitter")

    def read_candidate(self, predictor: int, figures: Mapping[str, Any]) -> Improvement:
        keys = ("statistic", "strength", "groups", "exact", "obstacle")
        return Improvement(predictor, *(figures[key] for key in keys))

    def evidence(self, candidate: Improvement, target: Variable, settings: CartSettings) -> Evidence:
        return Evidence(f"improvement = {number(candidate.statistic)}")

    def evidence_note(self, settings: CartSettings) -> str:
        return "An improvement is the fall in impurity, for each row of the whole tree."

    def weakness(self, candidate: Improvement, settings: CartSettings) -> str:
        is_weak = candidate.statistic < settings.min_improvement
        return f"Its improvement is under {settings.min_improvement:g}." if is_weak else ""

    def merit(self, node: Node, predictor: str) -> str:
        return f"{predictor} gives the largest improvement."

    def stop_reasons(self, settings: CartSettings) -> Mapping[str, str]:
        small = f"no split improves it by {settings.min_improvement:g}"
        return {**super().stop_reasons(settings), "small_improvement": small}
