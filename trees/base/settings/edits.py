"""A change to a tree, as a setting, so that a run can be repeated with it."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from trees.base.errors import InputError
from trees.base.settings.costs import Cost
from trees.base.settings.strict import Strict
from trees.base.settings.values import MAX_DEPTH, Label, check_rising


class Edit(Strict):
    """One change made by hand, to the tree as the edits before it left it."""

    node: int = Field(ge=0, description="The node's id.")
    action: Literal["split", "prune", "grow", "costs"]
    predictor: Label | None = Field(default=None, description="What to split on.")
    groups: tuple[tuple[Label | None, ...], ...] | None = Field(
        default=None,
        description="Each child's labels, None being missing; by default they are merged as usual.",
    )
    cuts: tuple[float, ...] | None = Field(
        default=None, max_length=20, description="Or a scale's cut points."
    )
    missing: int | None = Field(
        default=None, ge=0, description="With cuts: the child that missing joins, from 0."
    )
    codes: dict[Label, Annotated[int, Field(ge=0)]] | None = Field(
        default=None, description="With cuts: the child that each special code joins, as for missing."
    )
    below: Literal["keep", "regrow", "leaves"] | None = Field(
        default=None,
        description="What becomes of the branches below; by default they regrow, but for those edited.",
    )
    costs: tuple[Cost, ...] | None = Field(default=None, description="The whole tree's costs from now on.")
    levels: int | None = Field(
        default=None,
        ge=0,
        le=MAX_DEPTH,
        description="How many levels then grow by themselves; by default to max_depth.",
    )

    @property
    def can_be_replaced(self) -> bool:
        """Whether it leaves a mark on its node, which it would be news to lose."""
        starts_afresh = self.action == "prune" and self.node == 0
        return not (starts_afresh or self.action == "costs" or (self.action, self.below) == ("grow", "keep"))

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.action == "split") != (self.predictor is not None):
            raise InputError("A split, and only a split, needs a predictor.", "predictor")
        if (self.groups is not None) + (self.cuts is not None) > (self.action == "split"):
            raise InputError("Only a split takes groups or cut points, and not both.", "action")
        labels = [label for group in self.groups or () for label in group]
        if len(set(labels)) < len(labels):
            raise InputError("A label is in two groups.", "groups")
        check_rising(self.cuts)
        if self.codes and self.cuts is None:
            raise InputError("Special codes are placed with cut points.", "codes")
        is_placed = self.missing is None or self.missing in (self.codes or {}).values()
        if not is_placed and (self.cuts is None or (self.missing or 0) > len(self.cuts)):
            raise InputError("Missing values must join one of the cut points' intervals.", "missing")
        if self.below and self.action != "split" and (self.action, self.below) != ("grow", "keep"):
            raise InputError("Only a split takes that. Growing takes only keep.", "below")
        if (self.action == "costs") != (self.costs is not None):
            raise InputError("A change of costs, and only that, needs costs.", "costs")
        return self
