"""Settings that more than one method has."""

from pydantic import Field

from trees.base.settings import CommonSettings


class TestedSettings(CommonSettings):
    """Of a method that splits where a test is significant."""

    alpha_split: float = Field(
        title="Alpha to split", default=0.05, gt=0, le=1, description="A node splits when p is at most this."
    )


class PrunedSettings(CommonSettings):
    """Of a method that can prune what it has grown."""

    prune: bool = Field(default=False, description="Remove the splits that do not earn their place.")
