"""Words for numbers, branches, splits and leaves, shared by the page, the terminal and exported files."""

import math
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import Literal, get_origin

from trees.base.variable import Variable, value_label
from trees.base.wording import count as count
from trees.base.wording import counted as counted
from trees.base.wording import number as number
from trees.base.wording import p_value as p_value
from trees.base.wording import size_limit
from trees.growing.method import Evidence, ValueMethod
from trees.growing.methods import METHODS
from trees.growing.settings import Settings
from trees.tree.nodes import Candidate, Node, Split, Tree
from trees.tree.routes import Condition, Path, Rule

_MOST_DECIMALS = 7
_THRESHOLD_DIGITS = 6
# The settings' choices that take more than a capital letter to be read.
CHOICES = {
    **{name: method.title for name, method in METHODS.items()},
    "likelihood-ratio": "Likelihood ratio",
    "category": "Keep the row",
    "drop": "Drop the row",
    "grow": "Grow it too, and compare",
    "verify": "Verify the sampled tree into it",
    "skip": "Skip it",
}


def percent(share: float, decimals: int = 1) -> str:
    """Rounding never turns some into none, or nearly all into all."""
    step = 10.0**-decimals
    value = round(100 * share, 9)
    if 0 < value < step:
        return f"<{step:.{decimals}f}%"
    if 100 - step < value < 100:
        return f">{100 - step:.{decimals}f}%"
    return f"{value:.{0 if value in (0, 100) else decimals}f}%"


def rate(share: float) -> str:
    return f"{100 * share:g}%"


def duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.{1 if seconds < 0.01 else 0}f} ms"
    if seconds < 120:
        return f"{seconds:.{2 if seconds < 10 else 1}f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s"


def listed(items: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(items[:-1])} {last} {items[-1]}" if len(items) > 1 else "".join(items)


def shortened(items: Sequence[str], width: int | None) -> str:
    """As many items as fit in `width` characters, and at least one; the rest are counted."""
    shown, length = 0, -2
    for item in items:
        length += len(item) + 2
        if width is not None and shown and length > width:
            break
        shown += 1
    # "and 1 more" is seldom shorter than the item that it stands for.
    if shown >= len(items) - 1:
        return ", ".join(items)
    return f"{', '.join(items[:shown])} and {count(len(items) - shown)} more"


def branch(
    predictor: Variable, condition: Condition, width: int | None = None, *, exact: bool = False
) -> str:
    """The values that lead into a node. A `width` shortens lists; `exact` leaves cut points unrounded."""
    if predictor.level == "nominal":
        values = shortened([_item(label) for label in condition.labels(predictor)], width)
    else:
        values = _in_order(predictor, condition, width, exact=exact)
    if not condition.has_missing:
        return values
    # In brackets, because a category may itself be called "missing".
    return f"{values} or (missing)" if values else "(missing)"


def _in_order(predictor: Variable, condition: Condition, width: int | None, *, exact: bool) -> str:
    """With the special codes that it has, and less those that a range of numbers would seem to include."""
    n, low, high = predictor.n_ordered, math.inf, -math.inf
    if predictor.level == "scale":
        values = _interval(predictor, *condition.interval, exact=exact) if condition.interval else ""
        if condition.interval:
            low, high = (
                inf if end is None else end for end, inf in zip(condition.interval, (high, low), strict=True)
            )
    else:
        seen = [code for code in condition.codes if 0 <= code < n]
        taken = sorted({*seen, *(code for code in condition.unseen if 0 <= code < n)}) if seen else []
        if values := _span(predictor, taken):
            numbers = [float(stored[0]) for stored in predictor.stored[:n]]
            low, high = sorted((numbers[taken[0]], numbers[taken[-1]]))
            low, high = -math.inf if low == min(numbers) else low, math.inf if high == max(numbers) else high
        values = values or shortened(_runs(predictor, taken), width)
    if not (special := dict(enumerate(predictor.special, n))):
        return values
    labels = code_labels(predictor)
    here = {*condition.codes, *condition.unseen}
    if others := [
        labels[code] for code, each in special.items() if code not in here and low < each.value <= high
    ]:
        values += f" (not {', '.join(map(_item, others))})"
    own = ", ".join(_item(labels[code]) for code in condition.codes if code >= n)
    return " or ".join(filter(None, (values, own)))


def code_labels(variable: Variable, *, exact: bool = False) -> Sequence[str]:
    """Its categories or, at the scale level, its intervals."""
    if variable.level != "scale":
        return variable.labels
    ends = pairwise((None, *variable.cuts, None))
    intervals = [_interval(variable, low, high, exact=exact) for low, high in ends]
    return [*intervals, *(each.label for each in variable.special)]


def _item(label: str) -> str:
    return f"“{label}”" if ", " in label else label


def cut_point(predictor: Variable, cut: float, *, exact: bool = False) -> str:
    """Unless `exact`, a long fraction has only the digits that set it well apart from the other cuts."""
    whole = value_label(cut, predictor.kind)
    if exact or predictor.kind != "number" or len(whole.partition(".")[2]) <= _MOST_DECIMALS:
        return whole
    if cut not in predictor.cuts:
        return _threshold(cut)
    gap = min(abs(cut - other) for other in (0, *predictor.cuts) if other != cut)
    return number(cut, gap).replace(",", "") if gap >= 10**-4 else whole


def _threshold(cut: float) -> str:
    """Rows may lie very near it, so it is never rounded: an ellipsis stands for its last digits."""
    text = f"{cut:.15g}"  # without the noise of halving, as in 0.6244999999999999
    whole, _, decimals = text.partition(".")
    if "e" in text or len(decimals) <= _MOST_DECIMALS:
        return text
    n_whole = len(whole.lstrip("-0"))
    n_zeros = 0 if n_whole else len(decimals) - len(decimals.lstrip("0"))
    kept = decimals[: max(2, n_zeros + _THRESHOLD_DIGITS - n_whole)]
    return text if kept == decimals else f"{whole}.{kept}…"


def _interval(predictor: Variable, low: float | None, high: float | None, *, exact: bool) -> str:
    above, up_to = ("after", "up to") if predictor.kind == "date" else (">", "≤")
    bounds = [
        f"{word} {cut_point(predictor, bound, exact=exact)}"
        for word, bound in ((above, low), (up_to, high))
        if bound is not None
    ]
    return " and ".join(bounds) or "any value"


def _span(predictor: Variable, codes: list[int]) -> str:
    """Ordered numbers, as all that the branch takes: a new value goes with the next one up, or the last.

    Empty for labels, for two values alone, and for numbers that the user has put in an order of their own.
    """
    values = [stored[0] for stored in predictor.stored[: predictor.n_ordered]]
    numbers = [value for value in values if not isinstance(value, str)]
    if (
        not codes
        or len(values) < 3
        or [value_label(n, predictor.kind) for n in numbers] != [*predictor.labels[: len(values)]]
    ):
        return ""
    rising = sorted(numbers)
    if numbers not in (rising, rising[::-1]):
        return ""
    low, high = sorted((numbers[codes[0]], numbers[codes[-1]]))
    below, top = (
        None if low == rising[0] else rising[rising.index(low) - 1],
        None if high == rising[-1] else high,
    )
    is_counted = (
        predictor.kind == "number" and below == low - 1 and all(float(n).is_integer() for n in numbers)
    )
    if not is_counted:
        return _interval(predictor, below, top, exact=True)
    if top is None:
        return f"≥ {value_label(low, 'number')}"
    first, last = (value_label(end, "number") for end in (low, high))
    return first if low == high else f"{first}{', ' if high == low + 1 else ' to '}{last}"


def _runs(predictor: Variable, codes: list[int]) -> list[str]:
    """Three or more neighbours as a range."""
    items: list[str] = []
    for _, run in groupby(enumerate(codes), key=lambda entry: entry[1] - entry[0]):
        labels = [_item(predictor.labels[code]) for _, code in run]
        items += [f"{labels[0]} to {labels[-1]}"] if len(labels) > 2 else labels
    return items


def branch_into(tree: Tree, node: Node, width: int | None = None) -> str:
    """The values that lead from a node's parent to it, less those that cannot have reached the parent."""
    own = node.path[-1]
    narrowed = next(each for each in narrowest(node.path) if each.predictor == own.predictor)
    return branch(tree.predictors[own.predictor], narrowed._replace(interval=own.interval), width)


def rule(tree: Tree, node: Node, width: int | None = None) -> str:
    return conditions(tree.predictors, node.path, width)


def conditions(predictors: Sequence[Variable], path: Path, width: int | None = None) -> str:
    """The conditions that lead to a node, with each predictor named once."""
    named = ((predictors[condition.predictor], condition) for condition in narrowest(path))
    return "; ".join(f"{each.display_name}: {branch(each, c, width)}" for each, c in named) or "All rows"


def narrowest(path: Path) -> list[Condition]:
    """One condition for each predictor on the path."""
    latest: dict[int, Condition] = {}
    for condition in path:
        above = latest.get(condition.predictor)
        interval = condition.interval
        if above and above.interval and interval:
            low, high = (
                [b for b in both if b is not None] for both in zip(above.interval, interval, strict=True)
            )
            interval = (max(low, default=None), min(high, default=None))
        reach = {*above.codes, *above.unseen} if above else set()
        unseen = tuple(code for code in condition.unseen if code in reach) if above else condition.unseen
        latest[condition.predictor] = condition._replace(interval=interval, unseen=unseen)
    return list(latest.values())


def split_test(candidate: Candidate, tree: Tree, settings: Settings) -> Evidence:
    return settings.growing.evidence(candidate, tree.target, settings)


def setting_name(key: str) -> str:
    return Settings.model_fields[key].title or key.replace("_", " ").capitalize()


def as_in_form(settings: Settings, key: str) -> str:
    """A share or a choice as the run form shows it; empty for any other setting."""
    value = getattr(settings, key)
    if key in ("rate", "holdout") and isinstance(value, float):
        return rate(value)
    if key == "full" and not settings.rate:
        return "Grow it alone"
    is_choice = get_origin(Settings.model_fields[key].annotation) is Literal
    return CHOICES.get(value, str(value).capitalize()) if is_choice else ""


def evidence_note(settings: Settings) -> str:
    return settings.growing.evidence_note(settings)


def missing_note(tree: Tree, settings: Settings) -> str:
    """How missing values are placed, where the rules themselves do not say."""
    if isinstance(settings.growing, ValueMethod) and settings.growing.spreads_missing:
        return (
            "A row that lacks a split’s value counts in part in each branch, and sizes are rounded. "
            "Scoring sends it to the largest branch."
        )
    if tree.tally.has_surrogates:
        return "A row that lacks a split’s value follows its surrogates, and failing all the larger branch."
    return ""


def figures_note(tree: Tree, settings: Settings) -> str:
    """How to read a whole tree."""
    return f"{evidence_note(settings)} {missing_note(tree, settings)}".strip()


def sent_to(predictor: Variable, by: Rule, child: int, width: int | None = None) -> str:
    """The values that a surrogate sends to one child."""
    codes = tuple(code for code, each in enumerate(by.children[:-1]) if each == child)
    if by.cuts is None:
        return branch(predictor, Condition(by.predictor, codes), width)
    ends = (None, *by.cuts, None)
    return " or ".join(_interval(predictor, ends[i], ends[i + 1], exact=False) for i in codes)


def rows_heading(settings: Settings) -> str:
    return "Weighted rows" if settings.weight else "Rows"


def holding(node: Node) -> str:
    """Whether a node holds up on its test rows."""
    assert node.test
    if not node.test.summary.n:
        return "untested"
    return "no" if not node.test.holds_up else "yes" if node.is_confirmed else "too few to tell"


def weighting(settings: Settings) -> str:
    """What sizes are, as a clause; empty if they are plain counts of rows."""
    clauses = (
        settings.frequency and f"each row counts as often as “{settings.frequency}” says",
        settings.weight and f"sizes are weighted by “{settings.weight}”, scaled to a mean of 1",
    )
    return ", and ".join(filter(None, clauses))


def weighting_note(settings: Settings) -> str:
    clause = weighting(settings)
    return clause and f"{clause[0].upper()}{clause[1:]}."


def basis(split: Split) -> str:
    """What a split of a sampled tree rests on."""
    return "exact" if split.exact else "estimated"


def stop_reason(node: Node, settings: Settings) -> str:
    """Why a leaf was not split."""
    if node.stop == "max_depth" and settings.edits and node.depth != settings.max_depth:
        return "the edit above it grew no further"
    return {
        "": "",
        "pure": "all its rows have the same target value",
        "max_depth": f"the depth limit of {settings.max_depth} is reached",
        "min_parent": f"it has fewer than {size_limit(settings.min_parent)}",
        "no_candidate": "no predictor divides it into distinct groups that are large enough",
        "pruned": "it was pruned by hand",
        "kept": "an edit above it changed its rows, and grew nothing new",
        **settings.growing.stop_reasons(settings),
    }[node.stop or ""]
