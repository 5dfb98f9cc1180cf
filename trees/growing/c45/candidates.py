"""C4.5's evidence for a split."""

from typing import Any, NamedTuple


class Gain(NamedTuple):
    """The best split on one predictor in one node."""

    predictor: int
    statistic: float  # the gain ratio
    gain: float  # in bits for each row
    strength: float
    n_groups: int
    exact: bool
    obstacle: str | None
    is_below_average: bool = False  # in gain, among the node's candidates

    def figures(self) -> dict[str, Any]:
        return {
            **dict.fromkeys(("unmerged_statistic", "df", "p")),
            "statistic": self.statistic,
            "gain": self.gain,
            "strength": self.strength,
            "groups": self.n_groups,
            "exact": self.exact,
            "obstacle": self.obstacle,
            "below_average": self.is_below_average,
        }
