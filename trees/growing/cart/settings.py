"""CART's own settings."""

from typing import Literal

from pydantic import Field

from trees.growing.binary.settings import BinarySettings


class CartSettings(BinarySettings):
    """The defaults are those of SPSS Statistics."""

    impurity: Literal["gini", "twoing"] = Field(
        default="gini", description="How a split of classes is judged; a scale target uses least squares."
    )
    min_improvement: float = Field(
        title="Smallest improvement",
        default=0.0001,
        ge=0,
        description="Least fall in impurity, for each row of the root, at which a node splits.",
    )
