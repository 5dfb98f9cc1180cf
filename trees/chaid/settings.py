"""The settings of a run, shared by the web form, the command line and Python."""

from collections.abc import Mapping
from difflib import get_close_matches
from itertools import pairwise
from typing import Annotated, Any, Literal, Self, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from trees.chaid.errors import InputError
from trees.chaid.variable import Level, number_label

MAX_DEPTH = 30
MAX_INTERVALS = 100
MAX_FOLDS = 100

Design = Literal["balanced", "paper", "simple"]


def _as_label(value: object) -> object:
    if isinstance(value, bool):
        return str(value)
    return number_label(value) if isinstance(value, int | float) else value


# JSON and Python callers write the categories and names 1, 2, 3 as numbers.
Label = Annotated[str, BeforeValidator(_as_label)]


def _as_rate(value: Any) -> float | str:
    try:
        if value == "auto" or (not isinstance(value, bool) and 0 < (value := float(value)) <= 1):
            return cast("float | str", value)
    except (TypeError, ValueError):
        pass
    raise ValueError(f"it should be greater than 0 and less than or equal to 1, or auto, not {value!r}")


Rate = Annotated[float | Literal["auto"], BeforeValidator(_as_rate)]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ColumnSettings(_Strict):
    """How one column is to be treated, where that differs from what was inferred."""

    level: Level | None = Field(default=None, description="Nominal, ordinal or scale.")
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
    missing: tuple[Label, ...] = Field(default=(), description="Values to treat as missing.")
    scores: tuple[float, ...] | None = Field(
        default=None, description="The scores of an ordinal target's classes, in their order (1, 2, 3, ...)."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.cuts and self.intervals:
            raise ValueError("give either cuts or intervals, not both")
        if self.cuts and any(low >= high for low, high in pairwise(self.cuts)):
            raise ValueError("cuts must rise from one to the next")
        if self.order and len(set(self.order)) < len(self.order):
            raise ValueError("order lists a label twice")
        if (self.cuts or self.intervals) and self.level not in (None, "scale"):
            raise ValueError("cuts and intervals need the level scale")
        if self.scores and self.level not in (None, "ordinal"):
            raise ValueError("scores need the level ordinal")
        if self.order and (self.level == "scale" or self.cuts or self.intervals):
            raise ValueError("a scale column takes no order")
        return self

    @property
    def stated_level(self) -> Level | None:
        """The level, whether given outright or implied by the other keys."""
        if self.level:
            return self.level
        if self.cuts or self.intervals:
            return "scale"
        return "ordinal" if self.order or self.scores else None


class Cost(_Strict):
    """What one kind of mistake costs, where that is not 1."""

    actual: Label
    predicted: Label
    cost: float = Field(ge=0, le=1e12)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.actual == self.predicted and self.cost:
            raise ValueError("a right prediction costs nothing")
        return self


class Edit(_Strict):
    """One change made by hand, to the tree as the edits before it left it."""

    node: int = Field(ge=0, description="The node's id.")
    action: Literal["split", "prune", "grow"]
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
    levels: int | None = Field(
        default=None,
        ge=0,
        le=MAX_DEPTH,
        description="How many levels then grow by themselves; by default to max_depth.",
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.action == "split") != (self.predictor is not None):
            raise ValueError("a split, and only a split, needs a predictor")
        if (self.groups is not None) + (self.cuts is not None) > (self.action == "split"):
            raise ValueError("only a split takes groups or cuts, and not both")
        labels = [label for group in self.groups or () for label in group]
        if len(set(labels)) < len(labels):
            raise ValueError("a label is in two groups")
        if any(low >= high for low, high in pairwise(self.cuts or ())):
            raise ValueError("cuts must rise from one to the next")
        if self.missing is not None and (self.cuts is None or self.missing > len(self.cuts)):
            raise ValueError("missing must be one of the intervals that cuts make")
        return self


class Settings(_Strict):
    """Everything that decides a result, apart from the data. The defaults are those of SPSS Statistics."""

    target: Label = Field(description="The column to explain.")
    predictors: tuple[Label, ...] | None = Field(
        default=None, min_length=1, description="The columns that may split; by default all usable ones."
    )
    columns: dict[Label, ColumnSettings] = Field(
        default_factory=dict, description="Levels, orders, intervals and missing values, by column."
    )
    frequency: Label | None = Field(default=None, description="A column that says how often each row occurs.")
    weight: Label | None = Field(
        title="Survey weight", default=None, description="A column of survey weights."
    )
    missing: Literal["category", "drop"] = Field(
        title="Missing predictor values",
        default="category",
        description="Keep a missing predictor value as a category, or drop its row.",
    )
    method: Literal["chaid", "exhaustive", "park-cho"] = Field(
        default="chaid", description="The growing method."
    )
    statistic: Literal["pearson", "likelihood-ratio"] = Field(
        default="pearson", description="The chi-square statistic for a nominal target."
    )
    max_depth: int = Field(
        title="Greatest depth", default=3, ge=0, le=MAX_DEPTH, description="Most levels below the root."
    )
    min_parent: int = Field(
        title="Smallest parent",
        default=100,
        ge=1,
        le=10**15,
        description="Fewest rows in a node that may split.",
    )
    min_child: int = Field(
        title="Smallest child", default=50, ge=1, le=10**15, description="Fewest rows in a child node."
    )
    alpha_split: float = Field(
        title="Alpha to split", default=0.05, gt=0, le=1, description="A node splits when p is at most this."
    )
    alpha_merge: float = Field(
        title="Alpha to merge",
        default=0.05,
        gt=0,
        le=1,
        description="Two categories merge when p exceeds this.",
    )
    bonferroni: bool = Field(
        title="Bonferroni adjustment",
        default=True,
        description="Adjust p for the number of ways to group the categories.",
    )
    resplit: bool = Field(
        title="Re-splitting", default=False, description="Let a merged group of categories be divided again."
    )
    min_effect: float = Field(
        title="Smallest effect",
        default=0.0,
        ge=0,
        le=1,
        description="Least effect size (Cramér's V, or eta squared) that tells groups apart.",
    )
    first_split: Label | None = Field(default=None, description="A predictor that must split the root.")
    costs: tuple[Cost, ...] = Field(default=(), description="Misclassification costs, where they are not 1.")
    focus: Label | None = Field(
        title="Class of interest",
        default=None,
        description="The class that gains are for; by default the rarest.",
    )
    holdout: float | None = Field(
        title="Hold-out", default=None, gt=0, lt=1, description="Share of the rows to keep back for testing."
    )
    folds: int | None = Field(
        default=None, ge=2, le=MAX_FOLDS, description="Cross-validate in this many folds."
    )
    edits: tuple[Edit, ...] = Field(default=(), max_length=500, description="Changes made by hand, in order.")
    rate: Rate | None = Field(
        default=None, description="Share of the rows to sample, or auto to have one advised."
    )
    design: Design = Field(
        title="Sampling design", default="balanced", description="How the sample is drawn."
    )
    seed: int = Field(
        default=0, ge=0, lt=2**63, description="The same seed gives the same sample and test rows."
    )
    full: Literal["grow", "verify", "skip"] = Field(
        default="grow", description="With a rate: what to do about the full tree."
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        predictors = self.predictors or ()
        if len(set(predictors)) < len(predictors):
            raise ValueError("predictors lists a column twice")
        if self.target in predictors:
            raise ValueError(f"the target {self.target!r} cannot also be a predictor")
        roles = [name for name in (self.target, self.frequency, self.weight) if name is not None]
        for name in roles[1:]:
            if roles.count(name) > 1 or name in predictors:
                raise ValueError(f"{name!r} holds frequencies or weights, so it can have no other role")
        if self.first_split in roles:
            raise ValueError(f"first_split names {self.first_split!r}, which is not a predictor")
        if self.rate == "auto" and self.design != "balanced":
            raise ValueError("a rate of auto needs the balanced design")
        if self.edits and (self.rate or self.folds):
            raise ValueError(
                "edits are made to the full tree alone, so they go with neither a rate nor folds"
            )
        if self.holdout and self.folds:
            raise ValueError("give either holdout or folds, not both")
        if self.full != "grow" and self.rate is None:
            raise ValueError(f"full is {self.full!r}, which needs a rate")
        return self

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Settings from plain values, or an InputError that names each bad key."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(" ".join(map(_explain, error.errors()))) from None

    def replace(self, **changes: Any) -> Self:
        return self.parse({**dict(self), **changes})

    @property
    def share(self) -> float:
        """The rate, once it is known to be a number."""
        assert isinstance(self.rate, float)
        return self.rate

    def column(self, name: str) -> ColumnSettings:
        return self.columns.get(name, _AS_INFERRED)

    def named_columns(self) -> list[str]:
        single = (self.target, self.frequency, self.weight, self.first_split)
        return [name for name in (*single, *(self.predictors or ()), *self.columns) if name is not None]

    def to_dict(self) -> dict[str, Any]:
        values = self.model_dump(mode="json")
        values["columns"] = {
            name: column.model_dump(mode="json", exclude_defaults=True)
            for name, column in self.columns.items()
        }
        values["edits"] = [edit.model_dump(mode="json", exclude_defaults=True) for edit in self.edits]
        return values


_AS_INFERRED = ColumnSettings()


def _explain(error: ErrorDetails) -> str:
    key = ".".join(map(str, error["loc"]))
    if error["type"] == "extra_forbidden":
        known = [*Settings.model_fields, *ColumnSettings.model_fields]
        close = get_close_matches(str(error["loc"][-1]), known, n=1)
        return f"There is no setting {key!r}." + (f" Did you mean {close[0]!r}?" if close else "")
    if error["type"] == "missing":
        return f"The setting {key!r} is required."
    reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if error["type"] == "value_error":
        return f"Bad setting{f' {key!r}' if key else 's'}: {reason}."
    return f"Bad setting {key!r} ({error['input']!r}): {reason}."
