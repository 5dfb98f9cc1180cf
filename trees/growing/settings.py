"""The settings of a run: those that all methods share, and each method's own."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, create_model, model_validator

from trees.base.errors import InputError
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


# The settings that only some methods have, or whose default depends on the method.
METHOD_KEYS = frozenset(
    key
    for method in METHODS.values()
    for key in (*method.defaults, *method.settings.model_fields.keys() - CommonSettings.model_fields.keys())
)


def default_of(method: Method[Any, Any], key: str) -> Any:
    """Of any setting, whether or not the method has it."""
    return method.defaults.get(key, Settings.model_fields[key].default)


def overridden(values: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Earlier settings with some changes.

    Another method brings its own defaults, but keeps what the user had changed, if it has that setting.
    Edits and a complexity were chosen for the other tree, and go.
    """
    old, new = (METHODS.get(str(each.get("method"))) for each in (values, changes))
    if old and new and old is not new:
        has = new.settings.model_fields
        gone = {key for key in METHOD_KEYS if key not in has or values.get(key) == default_of(old, key)}
        values = {key: value for key, value in values.items() if key not in {*gone, "edits", "complexity"}}
    implied = {} if changes.get("complexity") is None else {"prune": True}
    return {**values, **implied, **changes}


class Settings(_OfAllMethods):
    """Everything that decides a result, apart from the data."""

    @model_validator(mode="before")
    @classmethod
    def _with_method_defaults(cls, values: dict[str, Any]) -> dict[str, Any]:
        given = {key: value for key, value in values.items() if value is not None or key not in METHOD_KEYS}
        method = METHODS.get(str(given.get("method")))
        return {
            **(method.defaults if method else {}),
            **({"prune": True} if "complexity" in given else {}),
            **given,
        }

    @model_validator(mode="after")
    def _check_method(self) -> Self:
        fields = type(self).model_fields
        for key in reversed(self._of_other_methods()):
            if getattr(self, key) != fields[key].default:
                titles = ", ".join(
                    each.title for each in METHODS.values() if key in each.settings.model_fields
                )
                raise InputError(f"It does not apply to {self.growing.title}, only to {titles}.", key)
        return self

    @property
    def growing(self) -> Method[Any, Any]:
        """The method that `method` names."""
        return METHODS[self.method]

    def to_dict(self) -> dict[str, Any]:
        others = self._of_other_methods()
        return {key: value for key, value in super().to_dict().items() if key not in others}

    def _of_other_methods(self) -> list[str]:
        return [key for key in type(self).model_fields if key not in self.growing.settings.model_fields]
