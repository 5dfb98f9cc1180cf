"""Misclassification costs, as a setting."""

from collections.abc import Sequence
from typing import Self

from pydantic import Field, model_validator

from trees.base.errors import InputError
from trees.base.settings.strict import Strict
from trees.base.settings.values import Label


class Cost(Strict):
    """What one kind of mistake costs, where that is not 1."""

    actual: Label
    predicted: Label
    cost: float = Field(ge=0, le=1e12)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.actual == self.predicted and self.cost:
            raise InputError("A right prediction costs nothing.", "cost")
        return self

    @classmethod
    def listed(cls, matrix: Sequence[Sequence[float]], classes: Sequence[str]) -> tuple[Self, ...]:
        """From a tree's costs."""
        return tuple(
            cls(actual=actual, predicted=predicted, cost=cost)
            for predicted, row in zip(classes, matrix, strict=False)
            for actual, cost in zip(classes, row, strict=True)
            if cost != (actual != predicted)
        )
