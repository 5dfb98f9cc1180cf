"""The settings of a run."""

from trees.base.settings import CommonSettings


class Settings(CommonSettings):
    """Everything that decides a result, apart from the data."""
