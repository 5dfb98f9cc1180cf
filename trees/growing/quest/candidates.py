"""QUEST's evidence for a split."""

from __future__ import annotations

import math
from typing import Any, Literal, NamedTuple

from trees.tree.nodes_json import finite, plain


class Test(NamedTuple):
    """Whether one predictor differs between the classes in one node."""

    predictor: int
    test: Literal["means", "spreads", "chi-square"]
    statistic: float
    df: float
    df_within: float | None  # the second df of an F test
    log_p: float  # adjusted for the number of predictors
    n_groups: int
    exact: bool
    obstacle: str | None
    # A scale's test of spreads, which takes this one's place where it decides the node.
    second: Test | None = None

    @property
    def strength(self) -> float:
        return math.sqrt(-2 * min(0.0, self.log_p))

    def figures(self) -> dict[str, Any]:
        return {
            "unmerged_statistic": finite(self.statistic),
            "statistic": finite(self.statistic),
            "df": plain(self.df) if self.df_within is None else [plain(self.df), plain(self.df_within)],
            "p": math.exp(self.log_p),
            "log_p": finite(self.log_p),
            "test": self.test,
            "groups": self.n_groups,
            "exact": self.exact,
            "obstacle": self.obstacle,
        }
