"""The three kinds of CHAID as methods, and their words."""

from __future__ import annotations

import math
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from trees.base.variable import Variable
from trees.base.wording import number, p_value
from trees.growing.chaid.candidates import Grouping
from trees.growing.chaid.settings import ChaidSettings
from trees.growing.method import Evidence, Method, Splitter
from trees.tree.nodes import Node

if TYPE_CHECKING:
    from trees.counting.tables import Schema


class Chaid(Method[ChaidSettings, Grouping]):
    """Merges each predictor's like categories, and splits on the one with the smallest adjusted p."""

    name = "chaid"
    title = "CHAID"
    settings = ChaidSettings
    obstacles: ClassVar[Mapping[str, str]] = {
        "one_category": "It has only one value here.",
        "one_group": "Its categories merge into one group, or leave one that is too small.",
        "small_missing": "Its only other group, the missing values, is too small.",
        "used": "It is already used above, and this method uses each predictor once.",
    }

    def splitter(self, schema: Schema, settings: ChaidSettings) -> Splitter:
        from trees.growing.chaid.splitters import SmallestP

        return SmallestP(schema, settings)

    def load_kernels(self) -> None:
        import_module("trees.growing.chaid.splitters")

    def rough_settings(self, settings: ChaidSettings) -> dict[str, Any]:
        return {"alpha_split": 1.0, "bonferroni": settings.bonferroni}

    def read_candidate(self, predictor: int, figures: Mapping[str, Any]) -> Grouping:
        return Grouping.from_figures(predictor, figures)

    def evidence(self, candidate: Grouping, target: Variable, settings: ChaidSettings) -> Evidence:
        degrees = [
            number(df).replace(",", "") for df in (candidate.df, candidate.df_within) if df is not None
        ]
        nominal = "χ²" if settings.statistic == "pearson" else "G²"
        symbol = {"nominal": nominal, "ordinal": "H²", "scale": "F"}[target.level]
        return Evidence(
            f"{symbol} = {number(candidate.statistic)}",
            f"df = {', '.join(degrees)}",
            p_value(candidate.log_p),
            f"{'η²' if target.level == 'scale' else 'V'} = {candidate.effect:.3f}",
        )

    def evidence_note(self, settings: ChaidSettings) -> str:
        return f"Each p is {'Bonferroni-adjusted' if settings.bonferroni else 'unadjusted'}."

    def weakness(self, candidate: Grouping, settings: ChaidSettings) -> str:
        if candidate.log_p > math.log(settings.alpha_split):
            return f"Not significant at {settings.alpha_split:g}."
        return (
            f"Its effect is under {settings.min_effect:g}." if candidate.effect < settings.min_effect else ""
        )

    def merit(self, node: Node, predictor: str) -> str:
        if all(each.exact for each in node.candidates):
            return f"{predictor} has the smallest p of the predictors that can split it."
        return (
            f"{predictor} ranks first once estimates are put on the full data’s scale, "
            "less a margin for chance."
        )

    def stop_reasons(self, settings: ChaidSettings) -> Mapping[str, str]:
        return {
            "not_significant": f"no predictor is significant at {settings.alpha_split:g}",
            "small_effect": "no predictor has a large enough effect",
        }


class ExhaustiveChaid(Chaid):
    """Merges down to two groups, and keeps the most significant stage."""

    name = "exhaustive"
    title = "Exhaustive CHAID"

    def splitter(self, schema: Schema, settings: ChaidSettings) -> Splitter:
        from trees.growing.chaid.splitters import SmallestP

        return SmallestP(schema, settings, exhaustive=True)


class ParkCho(Chaid):
    """The paper's method: predictors are ranked once, at the root, and each is used once on a path."""

    name = "park-cho"
    title = "Park and Cho (2004)"
    learns_at_root = True

    def splitter(self, schema: Schema, settings: ChaidSettings) -> Splitter:
        from trees.growing.chaid.splitters import RankedAtRoot

        return RankedAtRoot(schema, settings.model_copy(update={"bonferroni": False}), fewest_groups=1)

    def evidence_note(self, settings: ChaidSettings) -> str:
        return "Each p is unadjusted."

    def merit(self, node: Node, predictor: str) -> str:
        return f"Of the predictors that can split it, {predictor} ranks highest at the root."
