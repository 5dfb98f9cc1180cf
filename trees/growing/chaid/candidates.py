"""CHAID's evidence for a split."""

import math
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, Self

from trees.tree.nodes_json import finite, or_infinite, plain

Obstacle = Literal["one_category", "one_group", "small_missing", "used"]


class Grouping(NamedTuple):
    """The best grouping of one predictor in one node, and its test."""

    predictor: int
    unmerged_statistic: float
    statistic: float  # infinite for an F test with no variation inside the groups
    df: float
    df_within: float | None  # the second df of an F test
    log_p: float  # Bonferroni-adjusted; a log, because p underflows to zero on full data
    effect: float  # Cramér's V, or eta squared
    n_groups: int
    exact: bool
    obstacle: Obstacle | None

    @property
    def strength(self) -> float:
        return math.sqrt(-2 * self.log_p)

    def figures(self) -> dict[str, Any]:
        df = plain(self.df)
        return {
            "unmerged_statistic": finite(self.unmerged_statistic),
            "statistic": finite(self.statistic),
            "df": df if self.df_within is None else [df, plain(self.df_within)],
            "p": math.exp(self.log_p),
            "log_p": finite(self.log_p),
            "effect": self.effect,
            "groups": self.n_groups,
            "exact": self.exact,
            "obstacle": self.obstacle,
        }

    @classmethod
    def from_figures(cls, predictor: int, figures: Mapping[str, Any]) -> Self:
        df, df_within = figures["df"] if isinstance(figures["df"], list) else (figures["df"], None)
        return cls(
            predictor,
            or_infinite(figures["unmerged_statistic"]),
            or_infinite(figures["statistic"]),
            df,
            df_within,
            or_infinite(figures["log_p"], -1),
            figures["effect"],
            figures["groups"],
            figures["exact"],
            figures["obstacle"],
        )
