"""The way to a node in words: a branch's values, cut points, and a segment's whole rule."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby, pairwise

from trees.base.variable import Variable, value_label
from trees.base.wording import number
from trees.reports.wording import shortened
from trees.tree.nodes import Node, Tree
from trees.tree.routes import Condition, Path, Rule

_MOST_DECIMALS = 7
_THRESHOLD_DIGITS = 6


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
    n, values = predictor.n_ordered, ""
    low, high = math.inf, -math.inf  # of the range of numbers, which is empty until one is named
    if predictor.level == "scale":
        if condition.interval:
            above, up_to = condition.interval
            values = _interval(predictor, above, up_to, exact=exact)
            low, high = -math.inf if above is None else above, math.inf if up_to is None else up_to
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


@lru_cache(maxsize=64)  # a table has thousands of branches on one predictor
def _plain_numbers(predictor: Variable) -> Sequence[float]:
    """Its ordered values. Empty for labels, for two values alone, and for numbers in the user's own order."""
    values = [stored[0] for stored in predictor.stored[: predictor.n_ordered]]
    numbers = [value for value in values if not isinstance(value, str)]
    if len(values) < 3 or [value_label(n, predictor.kind) for n in numbers] != [
        *predictor.labels[: len(values)]
    ]:
        return ()
    return numbers if numbers in (sorted(numbers), sorted(numbers, reverse=True)) else ()


def _span(predictor: Variable, codes: list[int]) -> str:
    """`_plain_numbers`, as all that the branch takes: a new value goes with the next one up, or the last."""
    if not (codes and (numbers := _plain_numbers(predictor))):
        return ""
    rising = sorted(numbers)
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


def sent_to(predictor: Variable, by: Rule, child: int, width: int | None = None) -> str:
    """The values that a surrogate sends to one child."""
    codes = tuple(code for code, each in enumerate(by.children[:-1]) if each == child)
    if by.cuts is None:
        return branch(predictor, Condition(by.predictor, codes), width)
    ends = (None, *by.cuts, None)
    return " or ".join(_interval(predictor, ends[i], ends[i + 1], exact=False) for i in codes)
