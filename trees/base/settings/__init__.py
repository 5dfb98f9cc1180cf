"""The settings of a run, shared by the web form, the command line and Python."""

from trees.base.settings.columns import ColumnSettings
from trees.base.settings.costs import Cost
from trees.base.settings.edits import Edit
from trees.base.settings.preparation import Preparation
from trees.base.settings.run import CommonSettings
from trees.base.settings.strict import Strict
from trees.base.settings.values import MAX_DEPTH, Design

__all__ = ["MAX_DEPTH", "ColumnSettings", "CommonSettings", "Cost", "Design", "Edit", "Preparation", "Strict"]
