"""CART's evidence for a split."""

from typing import Any, NamedTuple


class Improvement(NamedTuple):
    """The best two-way split on one predictor in one node."""

    predictor: int
    statistic: float  # the fall in impurity, for each row of the root
    strength: float
    n_groups: int
    exact: bool
    obstacle: str | None

    def figures(self) -> dict[str, Any]:
        return {
            **dict.fromkeys(("unmerged_statistic", "df", "p")),
            "statistic": self.statistic,
            "strength": self.strength,
            "groups": self.n_groups,
            "exact": self.exact,
            "obstacle": self.obstacle,
        }
