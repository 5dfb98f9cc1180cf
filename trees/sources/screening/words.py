"""What the rules decided, in a line each, with the way to overrule it."""

from collections.abc import Mapping, Sequence

from trees.base.settings import CommonSettings
from trees.base.variable import number_label
from trees.base.wording import brief
from trees.sources.columns import Field
from trees.sources.variables import label_of

_MOST_COLUMNS = 8


def weight_note(name: str, role: str | None) -> str:
    """`role` is the one that the file's own weight has in the run."""
    if role is None:
        return f"The file weights its cases by {name!r} (SPSS’s Weight Cases), but this run does not."
    used = "a frequency" if role == "frequency" else "a survey weight"
    return (
        f"{name!r} is applied as {used}, as the file’s Weight Cases says. Turn weight_cases off to undo that."
    )


def codes_by_column(fields: Mapping[str, Field], settings: CommonSettings) -> str:
    """The predictors' special codes, given resolved settings; empty if they have none."""

    def spelt(name: str, code: float) -> str:
        number, label = number_label(code), label_of(fields[name], code)
        return number if label == number else f"{number} = {label}"

    found = [(name, codes) for name in settings.predictors or () if (codes := settings.column(name).codes)]
    shown = [
        f"{name} ({', '.join(spelt(name, code) for code in codes)})" for name, codes in found[:_MOST_COLUMNS]
    ]
    return "; ".join(shown) + (f" and {len(found) - len(shown):,} more" if len(found) > len(shown) else "")


def codes_note(by_column: str, *, are_missing: bool) -> str:
    fate = "count as missing, as this method cannot keep them apart" if are_missing else "are kept apart"
    return f"Special codes {fate}: {by_column}. If they are real amounts, turn find_codes off."


def target_note(name: str, values: Sequence[float], *, are_dropped: bool) -> str:
    codes = ", ".join(map(number_label, values))
    if are_dropped:
        return f"Rows in which the target {name!r} is a special code ({codes}) are dropped."
    return (
        f"The target {name!r} seems to hold special codes ({codes}), which count as real values. "
        "Turn drop_target_codes on to leave those rows out."
    )


def giveaway_note(name: str, target: str) -> str:
    return (
        f"{brief(name)!r} all but gives {brief(target)!r} away. If it is known only afterwards, "
        "or was made from the target, leave it out of the predictors."
    )
