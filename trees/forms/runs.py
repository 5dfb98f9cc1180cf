"""The form that starts a run: what it offers for a dataset, and the settings that it gives."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, cast

from django import forms
from django.http import QueryDict

from trees.forms.corrections import at_level
from trees.forms.costs import cost_grid
from trees.forms.expressions import ExpressionField
from trees.forms.labels import Choices, LabelChoiceField, on_one_line
from trees.forms.methods import BY_CLASS, VARYING, method_facts, with_defaults_switched
from trees.forms.run_fields import PROPOSED_VALIDATION, VALIDATIONS, RunFields
from trees.forms.screening import OVERRULES, Findings, boxes_of, file_weight, findings, leaks_of
from trees.forms.target import Target
from trees.growing.methods import METHODS
from trees.growing.settings import METHOD_KEYS, Settings, default_of
from trees.models import Dataset
from trees.operations.runs import rate_to_try, saving_on
from trees.reports.wording import duration, rate

_OTHER_ROLES = ("target", "frequency", "weight")


class RunForm(RunFields):
    """A run's settings. Once valid it has them as `parsed`; `start_run` checks them against the table."""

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
        initial["validation"] = next((name for name in VALIDATIONS if earlier.get(name)), "")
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
        """Whether the list has, or may have, a suspect. A run screens a list only if it is asked to."""
        return bool(predictors and (self.dataset.in_place or set(predictors) & set(self.findings.suspects)))

    def ignored(self) -> list[str]:
        unused = [name for name in VALIDATIONS if name != self.data.get("validation")]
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
        is_same_target: bool = values["target"] == self.earlier.get("target")
        return is_same_target and set(values.get("profits") or ()) <= set(classes)

    def _columns(self) -> Choices:
        named = ((column["name"], self.dataset.title_of(column)) for column in self.dataset.columns)
        return [(name, name if title in ("", name) else f"{name}: {title[:60]}") for name, title in named]
