"""The settings of a run: those that all methods share, and each method's own."""

from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field, create_model

from trees.base.settings import CommonSettings
from trees.growing.method import Method
from trees.growing.methods import METHODS

if TYPE_CHECKING:

    class _OfAllMethods(CommonSettings):
        method: str = ""

else:
    _OfAllMethods = create_model(
        "_OfAllMethods",
        __base__=tuple(dict.fromkeys(method.settings for method in METHODS.values())),
        method=(Literal[*METHODS], Field(default=next(iter(METHODS)), description="The growing method.")),
    )


class Settings(_OfAllMethods):
    """Everything that decides a result, apart from the data."""

    @property
    def growing(self) -> Method[Any, Any]:
        """The method that `method` names."""
        return METHODS[self.method]
