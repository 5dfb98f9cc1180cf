"""C4.5 as a method, and its words."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from trees.base.settings.values import MAX_DEPTH
from trees.base.variable import Variable
from trees.base.wording import number
from trees.growing.c45.candidates import Gain
from trees.growing.c45.settings import C45Settings
from trees.growing.method import Evidence, Splitter, ValueMethod
from trees.tree.nodes import Node, Tree

if TYPE_CHECKING:
    from trees.counting.tables import Counter, Schema


class C45(ValueMethod[C45Settings, Gain]):
    """Gives each category a branch, splits by gain ratio, and prunes by a cautious estimate of errors."""

    name = "c45"
    title = "C4.5"
    settings = C45Settings
    spreads_missing = True
    defaults: ClassVar[Mapping[str, Any]] = {
        "max_depth": MAX_DEPTH,
        "min_parent": 2,
        "min_child": 2,
        "prune": True,
    }
    obstacles: ClassVar[Mapping[str, str]] = {
        "no_division": "No split on it gains anything and leaves enough rows in two branches."
    }

    def splitter(self, schema: Schema, settings: C45Settings) -> Splitter:
        from trees.growing.c45.splitter import HighestRatio

        return HighestRatio(schema, settings)

    def load_kernels(self) -> None:
        import_module("trees.growing.c45.splitter")

    def finished(self, tree: Tree, counter: Counter, settings: C45Settings) -> Tree:
        from trees.growing.c45.pruning import pruned

        return replace(tree, root=pruned(tree.root, counter, settings))

    def read_candidate(self, predictor: int, figures: Mapping[str, Any]) -> Gain:
        keys = ("statistic", "gain", "strength", "groups", "exact", "obstacle", "below_average")
        return Gain(predictor, *(figures[key] for key in keys))

    def evidence(self, candidate: Gain, target: Variable, settings: C45Settings) -> Evidence:
        return Evidence(
            f"gain ratio = {number(candidate.statistic)}", effect=f"gain = {number(candidate.gain)}"
        )

    def evidence_note(self, settings: C45Settings) -> str:
        return "A gain is in bits for each row. Its ratio allows for the number and sizes of the branches."

    def weakness(self, candidate: Gain, settings: C45Settings) -> str:
        return "Its gain is below the average." if candidate.is_below_average else ""

    def merit(self, node: Node, predictor: str) -> str:
        if node.split and node.split.evidence not in node.candidates:
            return f"The split on {predictor} was raised from the largest branch in pruning."
        return f"Of the predictors with at least the average gain, {predictor} has the highest gain ratio."

    def stop_reasons(self, settings: C45Settings) -> Mapping[str, str]:
        return {
            "no_fewer_errors": "splitting it left as many rows in the wrong class",
            "estimated_errors": "its split was not expected to make fewer errors on new rows, and was pruned",
            "filled": "it got its rows only in pruning",
        }
