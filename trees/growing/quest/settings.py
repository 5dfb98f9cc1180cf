"""QUEST's own settings."""

from trees.growing.binary.settings import BinarySettings
from trees.growing.shared_settings import TestedSettings


class QuestSettings(BinarySettings, TestedSettings):
    """QUEST has none of its own."""
