"""The settings of a run, shared by the web form, the command line and Python."""

from trees.chaid.settings.columns import ColumnSettings
from trees.chaid.settings.edits import Edit
from trees.chaid.settings.run import Cost, Settings
from trees.chaid.settings.strict import Strict
from trees.chaid.settings.values import MAX_DEPTH, Design

__all__ = ["MAX_DEPTH", "ColumnSettings", "Cost", "Design", "Edit", "Settings", "Strict"]
