"""What resampling says of a tree's predictors."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self


class Standing(NamedTuple):
    """One predictor across the resamples. Each figure but `importance` is a share of them."""

    predictor: str
    importance: float  # its mean share of the impurity that the splits remove
    used: float  # it split some node
    close: float  # it came a close second in some node
    behind: str | None  # the predictor that it was a close second to, in the most rows


class Stability(NamedTuple):
    """The part of a `stability` run that is not in the tree's nodes."""

    n_resamples: int
    predictors: tuple[Standing, ...]  # those that were ever used or close, the most important first

    def to_dict(self) -> dict[str, Any]:
        return {"resamples": self.n_resamples, "predictors": [each._asdict() for each in self.predictors]}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        return cls(values["resamples"], tuple(Standing(**each) for each in values["predictors"]))
