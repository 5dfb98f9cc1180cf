"""The settings that CART and QUEST share."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from trees.base.errors import InputError
from trees.base.settings.values import Label
from trees.growing.shared_settings import PrunedSettings


def _as_surrogates(value: Any) -> int | str:
    if value != "all" and not (str(value).isascii() and str(value).isdigit() and len(str(value)) < 10):
        raise InputError(f"It should be a whole number from 0, or all, not {value!r}.")
    return "all" if value == "all" else int(value)


def _as_priors(value: Any) -> Any:
    if isinstance(value, str) and value in ("data", "equal"):
        return value
    try:
        if isinstance(value, Mapping) and value and all(0 < float(share) < 1e12 for share in value.values()):
            return dict(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError("It should be data, equal, or a share above 0 for each class.")


class BinarySettings(PrunedSettings):
    """The defaults are those of SPSS Statistics."""

    surrogates: Annotated[int | Literal["all"], BeforeValidator(_as_surrogates)] = Field(
        default="all", description="Most other predictors that stand in at a split for a missing value."
    )
    complexity: float | None = Field(
        default=None,
        ge=0,
        description="Prune each split that saves no more than this share of the root's risk.",
    )
    prune_se: float = Field(
        title="Standard errors in pruning",
        default=1.0,
        ge=0,
        le=100,
        description="Without a complexity: take the smallest tree whose risk is this near the least.",
    )
    priors: Annotated[Literal["data", "equal"] | dict[Label, float], BeforeValidator(_as_priors)] = Field(
        default="data", description="How common each class is taken to be."
    )
    as_spss: bool = Field(
        title="As SPSS",
        default=False,
        description="Copy two habits of SPSS that make trees worse, to reproduce its output.",
    )
