"""C4.5's own settings."""

from pydantic import Field

from trees.growing.shared_settings import PrunedSettings


class C45Settings(PrunedSettings):
    """The defaults are those of J48."""

    confidence: float = Field(
        title="Confidence in pruning", default=0.25, gt=0, le=0.5, description="A lower one prunes more."
    )
