"""What can be said about one column."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from trees.base.errors import InputError
from trees.base.settings.strict import Strict
from trees.base.settings.values import MAX_INTERVALS, Label, check_rising
from trees.base.variable import MAX_CODES, Level

# The keys that only change what people read. No tree depends on them.
WORDS = ("title", "labels")
MAX_WORDS = 200


def _as_words(text: str) -> str:
    """On one line, and without control characters."""
    text = "".join(letter for letter in " ".join(text.split()) if letter >= " ")
    if len(text) > MAX_WORDS:
        raise InputError(f"A title or label has at most {MAX_WORDS} characters, and this has {len(text):,}.")
    return text


class ColumnSettings(Strict):
    """How one column is to be treated, where that differs from what was inferred."""

    level: Level | None = Field(default=None, description="Unordered, ordered, or a quantity.")
    order: tuple[Label, ...] | None = Field(
        default=None, description="An ordinal column's labels, lowest first."
    )
    intervals: int | None = Field(
        default=None,
        ge=2,
        le=MAX_INTERVALS,
        description="Intervals of equal count for a scale predictor (10).",
    )
    cuts: tuple[float, ...] | None = Field(
        default=None, min_length=1, max_length=MAX_INTERVALS, description="Cut points, closed on the right."
    )
    missing: tuple[Label, ...] = Field(
        default=(), description="Codes that mean no value, such as 99 or refused."
    )
    codes: tuple[float, ...] | None = Field(
        default=None,
        max_length=MAX_CODES,
        description="Numbers such as -9 or 999 that are kinds of answer, to be kept apart from the amounts.",
    )
    scores: tuple[float, ...] | None = Field(
        default=None, description="The scores of an ordinal target's classes, in their order (1, 2, 3, ...)."
    )
    title: Annotated[Label, AfterValidator(_as_words)] = Field(
        default="", description="What pages and documents call the column, in place of its name."
    )
    labels: dict[Label, Annotated[Label, AfterValidator(_as_words)]] = Field(
        default_factory=dict, description="What they call each of its values, such as Defaulted for 1."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cuts and self.intervals:
            raise InputError("Give either cut points or a number of intervals, not both.", "cuts")
        check_rising(self.cuts)
        if self.order and len(set(self.order)) < len(self.order):
            raise InputError("The order lists a label twice.", "order")
        if (self.cuts or self.intervals) and self.level not in (None, "scale"):
            raise InputError("Cut points and intervals need the level scale.", "level")
        if self.scores and self.level not in (None, "ordinal"):
            raise InputError("Scores need the level ordinal.", "level")
        if self.order and (self.level == "scale" or self.cuts or self.intervals):
            raise InputError("A scale column takes no order.", "order")
        return self

    @property
    def stated_level(self) -> Level | None:
        """The level, whether given outright or implied by the other keys."""
        if self.level:
            return self.level
        if self.cuts or self.intervals:
            return "scale"
        return "ordinal" if self.order or self.scores else None
