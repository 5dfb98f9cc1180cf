"""QUEST as a method, and its words."""

from __future__ import annotations

import math
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from trees.base.variable import Variable
from trees.base.wording import number, p_value
from trees.growing.binary.method import BinaryMethod
from trees.growing.method import Evidence, Splitter
from trees.growing.quest.candidates import Test
from trees.growing.quest.settings import QuestSettings
from trees.tree.nodes import Node
from trees.tree.nodes_json import or_infinite

if TYPE_CHECKING:
    from trees.counting.tables import Schema

_SYMBOLS = {"means": "F", "spreads": "Levene’s F", "chi-square": "χ²"}


class Quest(BinaryMethod[QuestSettings, Test]):
    """Picks the predictor by a test, and only then looks for the split, so that none is favoured."""

    name = "quest"
    title = "QUEST"
    settings = QuestSettings
    obstacles: ClassVar[Mapping[str, str]] = {
        "one_category": "The rows that have it hold only one value, or one class."
    }

    def splitter(self, schema: Schema, settings: QuestSettings) -> Splitter:
        from trees.growing.quest.splitter import TestFirst

        return TestFirst(schema, settings)

    def load_kernels(self) -> None:
        import_module("trees.growing.quest.splitter")

    def read_candidate(self, predictor: int, figures: Mapping[str, Any]) -> Test:
        df, df_within = figures["df"] if isinstance(figures["df"], list) else (figures["df"], None)
        statistic, log_p = or_infinite(figures["statistic"]), or_infinite(figures["log_p"], -1)
        rest = (figures[key] for key in ("groups", "exact", "obstacle"))
        return Test(predictor, figures["test"], statistic, df, df_within, log_p, *rest)

    def evidence(self, candidate: Test, target: Variable, settings: QuestSettings) -> Evidence:
        degrees = (
            number(df).replace(",", "") for df in (candidate.df, candidate.df_within) if df is not None
        )
        statistic = f"{_SYMBOLS[candidate.test]} = {number(candidate.statistic)}"
        return Evidence(statistic, f"df = {', '.join(degrees)}", p_value(candidate.log_p))

    def evidence_note(self, settings: QuestSettings) -> str:
        bias = " As in SPSS, an F with p under 10⁻¹⁶ beats a stronger chi-square, which favours scales."
        return "Each p is adjusted for the number of predictors." + bias * settings.as_spss

    def weakness(self, candidate: Test, settings: QuestSettings) -> str:
        is_weak = candidate.log_p > math.log(settings.alpha_split)
        return f"Not significant at {settings.alpha_split:g}." if is_weak else ""

    def merit(self, node: Node, predictor: str) -> str:
        if node.split and any(each.strength > node.split.strength for each in node.candidates):
            return f"{predictor} has the smallest p once tiny ones are rounded as SPSS rounds them."
        return f"{predictor} has the smallest p."

    def stop_reasons(self, settings: QuestSettings) -> Mapping[str, str]:
        weak = f"no predictor is significant at {settings.alpha_split:g}"
        return {**super().stop_reasons(settings), "not_significant": weak}
