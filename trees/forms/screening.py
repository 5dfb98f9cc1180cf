"""What the run form says of the screening before a run, and its boxes that overrule it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from django import forms

from trees.base.errors import InputError
from trees.base.settings.run import implied_screening
from trees.base.variable import number_label
from trees.base.wording import brief
from trees.forms.numbers import read_numbers
from trees.growing.settings import Settings
from trees.models import Dataset
from trees.sources.columns import Table

_MOST_VALUES = 5_000_000

# By the form's box, the setting that it turns off. An empty box leaves the default.
OVERRULES = {
    "unweighted": "weight_cases",
    "keep_suspects": "screen_predictors",
    "codes_as_amounts": "find_codes",
}
_IN_A_DATABASE = {
    "keep_suspects": "The run leaves out any identifier, survey weight or copy of the target that it finds.",
    "codes_as_amounts": "It keeps special codes such as -9 or 999 apart from the amounts.",
    "drop_target_codes": "It warns if the target has such codes.",
}


class SpecialCodesField(forms.Field):
    """A column's own. Empty leaves them to be found, which `none` prevents."""

    def __init__(self) -> None:
        help_text = "Numbers such as -9 or 999 to keep apart, or none. If empty, a run finds them."
        super().__init__(label="Special codes", required=False, help_text=help_text)

    def prepare_value(self, value: Any) -> Any:
        return (", ".join(map(number_label, value)) or "none") if isinstance(value, list | tuple) else value

    def to_python(self, value: Any) -> tuple[float, ...] | None:
        text = (value or "").strip()
        return () if text.lower() == "none" else tuple(map(float, read_numbers(text))) or None


class Findings(NamedTuple):
    """What a run with the default predictors would decide."""

    lines: Mapping[str, str]  # by the box that answers each
    suspects: tuple[str, ...] = ()


def boxes_of(earlier: Mapping[str, Any]) -> dict[str, bool]:
    """As they must be ticked to repeat a run."""
    values = {**implied_screening(earlier), **earlier}
    if values.get("predictors") and not values.get("screen_predictors"):
        values["screen_predictors"] = False
    return {box: values.get(key) is False for box, key in OVERRULES.items()}


def file_weight(dataset: Dataset) -> str | None:
    reading = dataset.preview.get("reading", {})
    return reading.get("frequency") or reading.get("weight") or None


def leaks_of(dataset: Dataset, target: str, holdout_where: str | None = None) -> dict[str, str]:
    """The columns that the formulas tie to the target or to the test rows, each with the reason."""
    preparation = dataset.preparation._replace(where=None, holdout_where=holdout_where or None)
    if not (preparation.derived or holdout_where):
        return {}
    try:
        return dataset.bench(preparation).formulas.leaks(target)
    except InputError:
        return {}  # starting the run shows it beside its field


def _with_new_columns(dataset: Dataset, settings: Settings) -> Table:
    """In as many rows as a request can wait for."""
    from trees.sources.prepared.bench import some_rows
    from trees.sources.prepared.tables import prepare_table

    table = dataset.load()
    most = min(dataset.bench(settings.preparation).table.n_rows, _MOST_VALUES // len(table.columns))
    return prepare_table(some_rows(table, most), settings)[0]


def findings(dataset: Dataset, target: str, columns: Mapping[str, Any]) -> Findings:
    # Slow to import.
    from trees.sources.memory.source import MemorySource
    from trees.sources.plan import make_plan
    from trees.sources.screening.words import codes_by_column

    leaks = [f"{brief(name)} is left out: {reason}." for name, reason in leaks_of(dataset, target).items()]
    if dataset.in_place:
        return Findings(
            _IN_A_DATABASE | {"keep_suspects": " ".join([*leaks, _IN_A_DATABASE["keep_suspects"]])}
        )
    try:
        asked = Settings.parse(
            {"target": target, "columns": columns, "derived": dict(dataset.preparation.derived)}
        )
        source = MemorySource(_with_new_columns(dataset, asked) if asked.derived else dataset.load())
        plan = make_plan(asked, source.fields(), source.categories, source)
    except InputError:
        return Findings({})  # starting the run shows it beside its field
    settings, lines = plan.settings, {}
    if codes := settings.column(target).codes:
        spelt = ", ".join(map(number_label, codes))
        lines["drop_target_codes"] = (
            f"{brief(target)} seems to hold special codes ({spelt}), which would count as real values."
        )
    if weight := settings.frequency or settings.weight:
        role = "a frequency" if settings.frequency else "a survey weight"
        lines["unweighted"] = (
            f"The file’s Weight Cases applies {brief(weight)} as {role}, unless you choose another."
        )
    if plan.suspects or leaks:
        reasons = dict(plan.left_out)
        suspects = [f"{brief(name)} is left out: {reasons[name]}." for name in plan.suspects]
        lines["keep_suspects"] = " ".join([*leaks, *suspects])
    if spelt := codes_by_column(source.fields(), settings):
        lines["codes_as_amounts"] = f"Special codes are kept apart from the amounts: {spelt}."
    return Findings(lines, plan.suspects)
