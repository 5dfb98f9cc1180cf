"""The settings of a whole run."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from trees.base.errors import InputError
from trees.base.settings.columns import ColumnSettings
from trees.base.settings.costs import Cost
from trees.base.settings.edits import Edit
from trees.base.settings.preparation import MAX_DERIVED, Condition, Derived, Preparation
from trees.base.settings.strict import Strict
from trees.base.settings.values import (
    MAX_DEPTH,
    MAX_FOLDS,
    MAX_RESAMPLES,
    Design,
    Label,
    Rate,
    Size,
    size_in_rows,
)
from trees.base.variable import Variable

MAX_PROFIT = 1e12


def implied_screening(values: Mapping[str, Any]) -> dict[str, Any]:
    """Settings that were saved whole decide nothing unasked; and a weight of None means none."""
    if values.keys() >= {"predictors", "columns", "frequency", "weight"}:
        return dict.fromkeys(("weight_cases", "screen_predictors", "find_codes"), False)
    return {"weight_cases": False} if values.keys() & {"frequency", "weight"} else {}


class CommonSettings(Strict):
    """The settings that every growing method has. Each method adds its own, and may change the defaults."""

    target: Label = Field(description="The column to explain.")
    predictors: tuple[Label, ...] | None = Field(
        default=None, min_length=1, description="The columns that may split; by default all usable ones."
    )
    columns: dict[Label, ColumnSettings] = Field(
        default_factory=dict, description="Levels, orders, intervals and missing values, by column."
    )
    where: Condition = Field(
        title="Rows where", default=None, description="A condition: only rows where it is true take part."
    )
    derived: Derived = Field(
        title="New columns",
        default_factory=dict,
        max_length=MAX_DERIVED,
        description="New columns, each with its formula.",
    )
    frequency: Label | None = Field(default=None, description="A column that says how often each row occurs.")
    weight: Label | None = Field(
        title="Survey weight", default=None, description="A column of survey weights."
    )
    weight_cases: bool = Field(
        default=True, description="Apply the weight that an SPSS file was saved with, if no other is chosen."
    )
    screen_predictors: bool | None = Field(
        default=None,
        description="Leave out weights, identifiers and copies of the target; by default unless listed.",
    )
    find_codes: bool = Field(
        default=True,
        description="Look for special codes such as -9 or 999, and keep them apart.",
    )
    drop_target_codes: bool = Field(
        default=False, description="Leave out the rows in which the target is a special code."
    )
    missing: Literal["category", "drop"] = Field(
        title="Missing predictor values",
        default="category",
        description="Keep a missing predictor value as a category, or drop its row.",
    )
    method: str  # one of the registry's
    max_depth: int = Field(
        title="Greatest depth", default=3, ge=0, le=MAX_DEPTH, description="Most levels below the root."
    )
    min_parent: Size = Field(
        title="Smallest parent",
        default=100,
        description="Fewest rows in a node that may split, or a share such as 2%.",
    )
    min_child: Size = Field(
        title="Smallest child", default=50, description="Fewest rows in a child node, or a share such as 1%."
    )
    first_split: Label | None = Field(default=None, description="A predictor that must split the root.")
    costs: tuple[Cost, ...] = Field(default=(), description="Misclassification costs, where they are not 1.")
    focus: Label | None = Field(
        title="Class of interest",
        default=None,
        description="The class that gains are for; by default the rarest (of many, with 5% of the rows).",
    )
    profits: dict[Label, Annotated[float, Field(ge=-MAX_PROFIT, le=MAX_PROFIT)]] | None = Field(
        default=None, description="By class, what a selected row earns, or loses if negative."
    )
    cutoff: float | None = Field(
        title="Cut-off",
        default=None,
        ge=0,
        le=1,
        description="With profits: the largest share of the rows to select; by default what earns most.",
    )
    holdout: float | None = Field(
        title="Hold-out", default=None, gt=0, lt=1, description="Share of the rows to keep back for testing."
    )
    holdout_where: Condition = Field(
        title="Test rows where",
        default=None,
        description="A condition that picks the test rows, such as a later period.",
    )
    folds: int | None = Field(
        default=None, ge=2, le=MAX_FOLDS, description="Cross-validate in this many folds."
    )
    stability: int | None = Field(
        default=None, ge=2, le=MAX_RESAMPLES, description="Decide each split again on this many resamples."
    )
    edits: tuple[Edit, ...] = Field(default=(), max_length=500, description="Changes made by hand, in order.")
    rate: Rate | None = Field(
        title="Sample rate",
        default=None,
        description="Share of the rows to sample, or auto to have one advised.",
    )
    design: Design = Field(
        title="Sampling design", default="balanced", description="How the sample is drawn."
    )
    seed: int = Field(
        default=0, ge=0, lt=2**63, description="The same seed gives the same sample and test rows."
    )
    full: Literal["grow", "verify", "skip"] = Field(
        title="Full tree", default="grow", description="With a rate: what to do about the full tree."
    )
    first_look: bool = Field(
        default=False, description="Grow only a quick tree, from some tens of thousands of random rows."
    )

    @model_validator(mode="before")
    @classmethod
    def _with_screening(cls, values: dict[str, Any]) -> dict[str, Any]:
        return {**implied_screening(values), **values}

    @model_validator(mode="after")
    def _check(self) -> Self:
        self._check_roles()
        if self.rate == "auto" and self.design != "balanced":
            raise InputError("A rate of auto needs the balanced design.", "design")
        if self.edits and (self.rate or self.folds):
            raise InputError("Edits are made to the full tree, with no rate and no folds.", "edits")
        if self.first_look and (self.edits or self.has_holdout or self.folds):
            raise InputError("A first look goes with no edits, hold-out or folds.", "first_look")
        if self.holdout and self.holdout_where:
            raise InputError("Give the hold-out either as a share or as a condition.", "holdout_where")
        if self.has_holdout and self.folds:
            raise InputError("Give either a hold-out or folds, not both.", "folds")
        if self.stability and (self.first_look or self.full == "skip"):
            raise InputError("Resampling needs the full tree.", "stability")
        if self.cutoff is not None and not self.profits:
            raise InputError("A cut-off needs profits, by which the segments are ranked.", "cutoff")
        if self.full != "grow" and self.rate is None:
            raise InputError(f"To {self.full} the full tree, give a sample rate.", "full")
        return self

    def _check_roles(self) -> None:
        predictors = self.predictors or ()
        if len(set(predictors)) < len(predictors):
            raise InputError("A column is listed twice.", "predictors")
        if self.target in predictors:
            raise InputError(f"The target {self.target!r} cannot also be a predictor.", "predictors")
        roles = dict.fromkeys(predictors, "a predictor") | {self.target: "the target"}
        for key, name in (("frequency", self.frequency), ("weight", self.weight)):
            if name in roles:
                raise InputError(f"{name!r} is {roles[name]}, so it cannot also be the {key}.", key)
            if name is not None:
                roles[name] = f"the {key}"
        if self.first_split in roles and self.first_split not in predictors:
            role = roles[self.first_split]
            raise InputError(f"{self.first_split!r} is {role}, so it cannot split the root.", "first_split")

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """CommonSettings from plain values, or an InputError that names each bad key."""
        return cls(**{str(key): value for key, value in values.items()})

    def replace(self, **changes: Any) -> Self:
        return self.parse({**dict(self), **changes})

    @property
    def share(self) -> float:
        """The rate, once it is known to be a number."""
        assert isinstance(self.rate, float)
        return self.rate

    @property
    def has_holdout(self) -> bool:
        return bool(self.holdout or self.holdout_where)

    @property
    def is_prepared(self) -> bool:
        """Whether any setting has an expression."""
        return bool(self.where or self.derived or self.holdout_where)

    @property
    def preparation(self) -> Preparation:
        if not self.is_prepared:
            return Preparation()
        missing = tuple((name, column.missing) for name, column in self.columns.items() if column.missing)
        return Preparation(self.where, tuple(self.derived.items()), self.holdout_where, missing)

    def for_rows(self, n_rows: float) -> Self:
        """For a tree whose root has this size: with rows in place of percentages."""
        sizes = {key: size_in_rows(getattr(self, key), n_rows) for key in ("min_parent", "min_child")}
        return self.model_copy(update=sizes)

    @property
    def parent_rows(self) -> float:
        """`min_parent`, once it is known to be in rows."""
        assert not isinstance(self.min_parent, str)
        return self.min_parent

    @property
    def child_rows(self) -> float:
        """`min_child`, once it is known to be in rows."""
        assert not isinstance(self.min_child, str)
        return self.min_child

    def cost_matrix(self, target: Variable) -> tuple[tuple[float, ...], ...]:
        """As in a tree, once the costs name the classes by their labels."""
        given = {(cost.predicted, cost.actual): cost.cost for cost in self.costs}
        labels = target.labels if given else ()
        return tuple(tuple(0.0 if p == a else given.get((p, a), 1.0) for a in labels) for p in labels)

    def column(self, name: str) -> ColumnSettings:
        return self.columns.get(name, _AS_INFERRED)

    def named_columns(self) -> list[str]:
        single = (self.target, self.frequency, self.weight, self.first_split)
        return [name for name in (*single, *(self.predictors or ()), *self.columns) if name is not None]

    def columns_to_read(self) -> list[str] | None:
        """None for all."""
        return self.named_columns() if self.predictors else None

    def to_dict(self) -> dict[str, Any]:
        values = self.model_dump(mode="json")
        values["columns"] = {
            name: column.model_dump(mode="json", exclude_defaults=True)
            for name, column in self.columns.items()
        }
        values["edits"] = [edit.model_dump(mode="json", exclude_defaults=True) for edit in self.edits]
        return values


_AS_INFERRED = ColumnSettings()
