"""CHAID's own settings."""

from typing import Literal

from pydantic import Field

from trees.growing.shared_settings import TestedSettings


class ChaidSettings(TestedSettings):
    """The defaults are those of SPSS Statistics."""

    statistic: Literal["pearson", "likelihood-ratio"] = Field(
        default="pearson", description="The chi-square statistic for a nominal target."
    )
    alpha_merge: float = Field(
        title="Alpha to merge",
        default=0.05,
        gt=0,
        le=1,
        description="Two categories merge when p exceeds this.",
    )
    bonferroni: bool = Field(
        title="Bonferroni adjustment",
        default=True,
        description="Adjust p for the number of ways to group the categories.",
    )
    resplit: bool = Field(
        title="Re-splitting", default=False, description="Let a merged group of categories be divided again."
    )
    min_effect: float = Field(
        title="Smallest effect",
        default=0.0,
        ge=0,
        le=1,
        description="Least effect size (Cramér's V, or eta squared) that tells groups apart.",
    )
