"""The form that starts a run."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, cast

from django import forms
from django.http import QueryDict

from trees.forms.corrections import at_level
from trees.forms.costs import CostsField, cost_grid
from trees.forms.expressions import ExpressionField
from trees.forms.fields import GeneratedForm
from trees.forms.labels import Choices, LabelChoiceField, LabelChoicesField, on_one_line
from trees.forms.methods import BY_CLASS, VARYING, SharesField, method_facts, with_defaults_switched
from trees.forms.numbers import PercentField, WholeNumberField
from trees.forms.screening import OVERRULES, Findings, boxes_of, file_weight, findings, leaks_of
from trees.forms.target import Target
from trees.growing.methods import METHODS
from trees.growing.settings import METHOD_KEYS, Settings, default_of
from trees.models import Dataset
from trees.operations.runs import rate_to_try, saving_on
from trees.reports.wording import CHOICES, duration, rate

PROPOSED_VALIDATION = {"holdout": 0.3, "folds": 10}
_VALIDATIONS = (*PROPOSED_VALIDATION, "holdout_where")
_OTHER_ROLES = ("target", "frequency", "weight")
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
    *_VALIDATIONS,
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


class RunForm(GeneratedForm):
    """A run's settings. Once valid it has them as `parsed`; `start_run` checks them against the table."""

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

    def __init__(
        self,
        data: QueryDict | None,
        dataset: Dataset,
        earlier: Mapping[str, Any],
        asked: Mapping[str, Any] | None = None,
    ) -> None:
        """`earlier` holds the settings of a run to start from, and `asked` a target to show instead."""
        self._saved_formulas = dict(dataset.derived)
        as_now = bool((data or asked or {}).get("columns_as_now"))
        self.dataset = dataset = dataset.as_in(earlier, as_now=as_now)
        self.earlier = earlier
        # The preview's stored key `flaw` says why a column is no predictor by default.
        self.usable = [column["name"] for column in dataset.columns if not column["flaw"]]
        initial = {name: value for name, value in earlier.items() if value is not None or name == "rate"}
        if initial.get("rate") == "auto":
            initial |= {"rate": rate_to_try(dataset, earlier.get("predictors")), "advise": True}
        initial["predictors"] = earlier.get("predictors") or self.usable
        initial["where"] = earlier.get("where") if earlier else dataset.where
        initial["validation"] = next((name for name in _VALIDATIONS if earlier.get(name)), "")
        if isinstance(initial.get("priors"), dict):
            initial |= {"priors": BY_CLASS, "shares": initial["priors"]}
        super().__init__(data and with_defaults_switched(data), initial=initial | boxes_of(earlier))
        for key in (*OVERRULES.values(), "cutoff"):  # which is chosen once the segments are known
            del self.fields[key]
        for name in ("where", "holdout_where"):
            cast(ExpressionField, self.fields[name]).dataset = dataset
        self._follow_method()
        self.fields["missing"].help_text = "If kept, they are a category in CHAID. Other methods place them."
        self._propose_rate()
        self._offer("target", [("", "Choose a column"), *self._columns()])
        self._offer("predictors", self._columns())
        numbers = {column["name"] for column in dataset.columns if self._holds_numbers(column)}
        for name in ("frequency", "weight"):
            self._offer(name, [("", "None"), *(each for each in self._columns() if each[0] in numbers)])
        self._follow_target(data or asked or earlier)

    def _follow_method(self) -> None:
        method = METHODS.get(self["method"].value()) or METHODS[self.fields["method"].initial]
        self.not_of_method = METHOD_KEYS - method.settings.model_fields.keys()
        self.method_facts = method_facts()
        self.fields["defaults_of"].initial = method.name
        for key in VARYING:
            field = self.fields[key]
            field.initial = default_of(method, key)
            if "placeholder" in field.widget.attrs:
                field.widget.attrs["placeholder"] = field.initial

    def _propose_rate(self) -> None:
        field = self.fields["rate"]
        if saving := saving_on(self.dataset, self.earlier.get("predictors")):
            field.initial = saving.rate
            field.help_text = (
                f"Reading for {rate(saving.rate)} takes about {duration(saving.sampled_seconds)}, and for "
                f"all the rows about {duration(saving.full_seconds)}. Empty takes no sample."
            )
        elif self.dataset.in_place and "cost" not in self.dataset.preview:
            field.help_text = "Empty takes no sample. Refresh the preview to have a rate proposed."

    def _holds_numbers(self, column: dict[str, Any]) -> bool:
        is_made_a_scale = column["kind"] == "text" and self.dataset.level_of(column) == "scale"
        return bool(column["kind"] == "number" or is_made_a_scale)

    def _offer(self, name: str, choices: Choices) -> None:
        cast(LabelChoiceField, self.fields[name]).offer(choices)

    def _named(self, values: Mapping[str, Any], role: str) -> str:
        """The column that was sent for a role, before the form is cleaned."""
        return cast(LabelChoiceField, self.fields["target"]).meant_by(values.get(role, ""))

    def _follow_target(self, values: Mapping[str, Any]) -> None:
        """Sets what depends on the target: the corrections, and the levels and classes on offer."""
        names, name = dict(self._columns()), self._named(values, "target")
        self.initial["columns_as_now"] = as_now = bool(values.get("columns_as_now"))
        columns = self.dataset.corrections if as_now else self._earlier_columns(name)
        self.corrections = {key: each for key, each in columns.items() if each and key in names}
        self.chosen: Target | None = None
        if name not in names:
            return
        level = values.get("target_level")
        if name == self.earlier.get("target"):
            level = level or self.earlier["columns"].get(name, {}).get("level")
        else:
            self.initial.update(focus=None, costs=(), shares={}, drop_target_codes=False)
        self._target_name = name
        self.chosen = Target(self.dataset, name, columns.get(name, {}), level)
        if self.chosen.correction:
            self.corrections[name] = self.chosen.correction
        self.initial["target_level"] = self.chosen.level
        self.fields["target_level"].help_text = self.chosen.meaning
        self._offer("target_level", self.chosen.levels)
        labels = self.dataset.words.get(name, {}).get("labels", {})
        self.class_labels = {on_one_line(value): label for value, label in labels.items()}
        classes = [(value, labels.get(value, value)) for value in self.chosen.classes]
        self._offer("focus", [("", "Automatic"), *classes])
        for by_class in ("costs", "shares"):
            self.fields[by_class].classes = self.chosen.classes  # type: ignore[attr-defined]

    def _earlier_columns(self, target: str) -> dict[str, Any]:
        """The earlier run's corrections, without the level that its target had for that run alone."""
        now = self.dataset.corrections
        if not self.earlier:
            return dict(now)
        columns, former = dict(self.earlier["columns"]), self.earlier["target"]
        made_since = self._saved_formulas.keys() - self.earlier.get("derived", {})
        columns |= {name: now[name] for name in made_since if name in now}
        then, saved = columns.get(former, {}), now.get(former, {})
        only_level_differs = "level" in then and then == at_level(saved, then["level"])
        if former != target or only_level_differs:
            columns[former] = saved
        return {name: correction for name, correction in columns.items() if correction}

    def text_field(self) -> forms.Field:
        """A setting that is free text names a column."""
        return LabelChoiceField([("", "None"), *self._columns()], required=False)

    @property
    def columns_changed(self) -> bool:
        """Whether the dataset's corrections differ from the earlier run's, its target's level apart."""
        then, now = self._earlier_columns(self.earlier.get("target", "")), self.dataset.corrections
        formulas = self.earlier.get("derived", {}).items()
        is_remade = any(self._saved_formulas.get(name, text) != text for name, text in formulas)
        return is_remade or any(then.get(name) != now.get(name) for name, _ in self._columns())

    @property
    def columns_gone(self) -> list[str]:
        """Those that the earlier run used, and that a new reading has taken away."""
        used = [self.earlier.get(key) for key in (*_OTHER_ROLES, "first_split")]
        present = dict(self._columns())
        named = dict.fromkeys([*used, *(self.earlier.get("predictors") or ())])
        return [name for name in named if name and name not in present]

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

    @property
    def prior_shares(self) -> list[tuple[str, str]]:
        typed = self["shares"].value()
        return [(label, typed.get(label, "")) for label in self.classes]

    @property
    def classes(self) -> list[str]:
        """The target's, as the form carries them."""
        return list(map(on_one_line, self.chosen.classes if self.chosen else ()))

    @property
    def cost_grid(self) -> list[list[dict[str, str]]]:
        return cost_grid(self.classes, self["costs"].value())

    @property
    def cost_list(self) -> list[dict[str, str]]:
        return [*self["costs"].value(), {}]

    @property
    def predictor_boxes(self) -> list[dict[str, Any]]:
        """For the template to draw: Django's widget takes ten times as long over thousands of columns."""
        chosen = set(self["predictors"].value() or ())
        return [
            {
                **column,
                "title": self.dataset.title_of(column),
                "level": self.corrections.get(column["name"], {}).get("level", column["level"]),
                "value": on_one_line(column["name"]),
                "checked": on_one_line(column["name"]) in chosen,
            }
            for column in self.dataset.columns
        ]

    @cached_property
    def findings(self) -> Findings:
        if not self.chosen:
            return Findings({})
        return findings(self.dataset, self._target_name, self.corrections)

    @property
    def screening(self) -> list[tuple[str, forms.BoundField]]:
        return [(line, self[box]) for box, line in self.findings.lines.items()]

    def _lists_suspects(self, predictors: Sequence[str]) -> bool:
        """Or may do. A list is screened only if the settings ask for that."""
        return bool(predictors and (self.dataset.in_place or set(predictors) & set(self.findings.suspects)))

    def ignored(self) -> list[str]:
        unused = [name for name in _VALIDATIONS if name != self.data.get("validation")]
        unused += self.not_of_method
        if "priors" in unused or self.data.get("priors") != BY_CLASS:
            unused.append("shares")
        if self.cleaned_data.get("advise"):
            unused += ["rate", "design"]
        if not self.classes:
            unused += ["focus", "costs"]
        return unused if self.chosen else [*unused, "target_level"]

    def clean_target(self) -> str:
        if self.chosen and self.chosen.problem:
            raise forms.ValidationError(self.chosen.problem)
        return str(self.cleaned_data["target"])

    def clean_predictors(self) -> list[str] | None:
        taken = {self._named(self.data, role) for role in _OTHER_ROLES}
        if not (self.data.get("unweighted") or self.data.get("frequency") or self.data.get("weight")):
            taken.add(file_weight(self.dataset) or "")
        chosen = [name for name in self.cleaned_data["predictors"] if name not in taken]
        if not chosen:
            raise forms.ValidationError("Choose at least one predictor besides the target.")
        self._ticked = chosen
        # Left to the default, the result says which columns were left out and why.
        return None if chosen == [name for name in self.usable if name not in taken] else chosen

    def _settle_leaks(self) -> None:
        """A run leaves out what gives the target or the test rows away only from its default predictors."""
        values = self.cleaned_data
        is_by_period = values.get("validation") == "holdout_where"
        leaks = leaks_of(
            self.dataset, values["target"], values.get("holdout_where") if is_by_period else None
        )
        if not leaks.keys() & set(self._ticked):
            return
        if values["keep_suspects"]:
            values["predictors"] = self._ticked
        elif values["predictors"]:
            values["predictors"] = [name for name in self._ticked if name not in leaks] or self._ticked

    def clean(self) -> None:
        name = self.cleaned_data.get("validation")
        if name and name not in self.errors and self.cleaned_data[name] in (None, ""):
            wanted = "a number" if name in PROPOSED_VALIDATION else "a condition"
            self.add_error(name, f"Give {wanted}, or choose no validation.")
        if self.cleaned_data.keys() >= {"target", "predictors"}:
            self._settle_leaks()
        has_complexity = "complexity" not in self.not_of_method and self.cleaned_data.get("complexity")
        if has_complexity and not self.cleaned_data["prune"]:
            self.add_error("complexity", "Tick Prune, or leave this empty.")
        super().clean()

    def values(self) -> dict[str, Any]:
        kept = {name: value for name, value in self.earlier.items() if name not in self.fields}
        given = {name: value for name, value in super().values().items() if name in Settings.model_fields}
        values = (
            kept
            | {"where": None}
            | given
            | {"columns": self.corrections, "derived": dict(self.dataset.preparation.derived)}
        )
        values |= {key: not self.cleaned_data[box] for box, key in OVERRULES.items()}
        if values["screen_predictors"] and not self._lists_suspects(self.cleaned_data["predictors"] or ()):
            values["screen_predictors"] = None
        if self.cleaned_data.get("advise"):
            values["rate"] = "auto"
        if values.get("priors") == BY_CLASS:
            values["priors"] = self.cleaned_data["shares"]
        if not self._keeps_profits(values):
            values |= {"profits": None, "cutoff": None}
        if "rate" not in values:
            values.pop("full", None)
        return values

    def _keeps_profits(self, values: Mapping[str, Any]) -> bool:
        """Whether the earlier run's are for classes that this one has."""
        classes = self.chosen.classes if self.chosen else ()
        return values["target"] == self.earlier.get("target") and set(values.get("profits") or ()) <= {
            *classes
        }

    def _columns(self) -> Choices:
        named = ((column["name"], self.dataset.title_of(column)) for column in self.dataset.columns)
        return [(name, name if title in ("", name) else f"{name}: {title[:60]}") for name, title in named]
