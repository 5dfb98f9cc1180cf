"""The run form's fields, and the groups in which its page shows them."""

from collections.abc import Mapping
from typing import ClassVar

from django import forms

from trees.forms.costs import CostsField
from trees.forms.expressions import ExpressionField
from trees.forms.fields import GeneratedForm
from trees.forms.labels import LabelChoiceField, LabelChoicesField
from trees.forms.methods import BY_CLASS, SharesField
from trees.forms.numbers import PercentField, WholeNumberField
from trees.forms.screening import OVERRULES
from trees.growing.settings import Settings
from trees.reports.wording import CHOICES

PROPOSED_VALIDATION = {"holdout": 0.3, "folds": 10}
VALIDATIONS = (*PROPOSED_VALIDATION, "holdout_where")
# Shown above the groups.
_UNGROUPED = (
    "target",
    "target_level",
    "predictors",
    "rate",
    "full",
    "focus",
    "costs",
    "columns_as_now",
    "defaults_of",
    "shares",
    "where",
    "max_depth",
    "validation",
    *VALIDATIONS,
    "drop_target_codes",
    *OVERRULES,
)
# A setting that is listed nowhere joins the first group.
_GROUPS = {
    "Growing": ("method", "first_split", "missing", "resplit", "impurity", "surrogates", "as_spss"),
    "Size limits": ("min_parent", "min_child", "min_improvement"),
    "Significance": ("alpha_split", "alpha_merge", "min_effect", "statistic", "bonferroni"),
    "Pruning": ("prune", "complexity", "prune_se", "confidence"),
    "Weights": ("frequency", "weight"),
    "Sampling": ("advise", "design", "seed", "first_look"),
    "Stability": ("stability",),
    "Priors": ("priors",),
}


class RunFields(GeneratedForm):
    """Declares the fields that differ from those which `Settings` gives by itself."""

    model = Settings
    choice_labels: ClassVar[Mapping[str, str]] = CHOICES
    target = LabelChoiceField(error_messages={"required": "Choose the column to explain."})
    predictors = LabelChoicesField(required=False, help_text="The columns that may split a node.")
    rate = PercentField(
        label="Sample rate (%)",
        required=False,
        help_text="Leave it empty to use every row. A sample is unlikely to be much quicker here.",
    )
    advise = forms.BooleanField(
        label="Advise a rate",
        required=False,
        help_text="Tries samples until they keep 95% of the splits. That takes longer than the full tree.",
    )
    target_level = LabelChoiceField(label="Its level", required=False)
    validation = forms.ChoiceField(
        label="Validation",
        required=False,
        initial="",
        choices=[
            ("", "None"),
            ("holdout", "Hold-out"),
            ("folds", "K-fold cross-validation"),
            ("holdout_where", "A later period"),
        ],
        help_text="Shows whether the tree holds on rows that it has not seen.",
    )
    holdout = PercentField(
        label="Hold-out (%)", initial=PROPOSED_VALIDATION["holdout"], required=False, may_be_all=False
    )
    folds = WholeNumberField(initial=PROPOSED_VALIDATION["folds"], required=False)
    where = ExpressionField(help_text="For this run alone.")
    holdout_where = ExpressionField(
        label="Test on the rows where",
        help_text="The tree is grown on the others. The columns named here are left out as predictors.",
    )
    surrogates = forms.CharField(
        required=False, help_text="Most predictors that stand in for a missing value: a number, or all."
    )
    priors = forms.ChoiceField(
        required=False, choices=[("data", "As in the data"), ("equal", "Equal"), (BY_CLASS, "By class")]
    )
    shares = SharesField(label="By class", required=False, help_text="In any unit: 1 and 3 are 25% and 75%.")
    # The method whose defaults the fields hold. Going back would not restore an input of the hidden type.
    defaults_of = forms.CharField(required=False, widget=forms.TextInput({"hidden": True}))
    costs = CostsField(required=False)
    columns_as_now = forms.BooleanField(label="Use the columns as they are now", required=False)
    unweighted = forms.BooleanField(label="Do not apply it", required=False)
    keep_suspects = forms.BooleanField(label="Use every ticked predictor all the same", required=False)
    codes_as_amounts = forms.BooleanField(label="Treat them as real amounts", required=False)
    drop_target_codes = forms.BooleanField(label="Drop the rows that have them", required=False)

    @property
    def groups(self) -> dict[str, list[forms.BoundField]]:
        groups = {title: [self[name] for name in names] for title, names in _GROUPS.items()}
        placed = set(_UNGROUPED).union(*_GROUPS.values())
        groups["Growing"] += [field for field in self if field.name not in placed]
        return groups

    @property
    def further_fields_matter(self) -> bool:
        """Whether one of them has an error, or another value than its default."""
        fields = [field for group in self.groups.values() for field in group]
        changed = any(field.errors or field.initial != field.field.initial for field in fields)
        changed = changed or "redraw" in self.data or bool(self["shares"].errors)
        return changed or any(self[name].errors or self[name].value() for name in ("focus", "costs"))
