"""Finding special codes: numbers such as -9 or 999 that stand for "refused" or "not asked"."""

import re
from collections.abc import Collection
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from trees.base.variable import MAX_CODES, number_label
from trees.sources.columns import FEW_VALUES, Field
from trees.sources.screening.evidence import Evidence, values_of

_NO_ANSWER = re.compile(
    r"\W*(-?\d+\W+)?(refus(ed|al|e)?|declined?( to .*)?|prefer(s|red)? not to .*|(do ?n.?t|do not) know"
    r"|can.?t (say|choose)|no (answer|response|reply)"
    r"|not (applicable|asked|answered|stated|ascertained|known)"
    r"|inapplicable|missing|unknown|skipped|dk|na|n/a|nap|iap|keine angabe|wei(ß|ss) nicht|verweigert"
    r"|ne sait pas|no sabe|no contesta|모름|무응답)(\s*(?:[/,;(]|\bor\b| - ).*| answer| to answer)?\W*",
    re.IGNORECASE,
)
_LOOKS_LIKE_A_CODE = re.compile(r"-[1-9]|-?(9+[4-9]|7{2,}|8{2,}|6{3,}|9+\.9+)|[789]")
# A code recurs, unless it lies this many times the range of the other values beyond them.
_FEWEST_ROWS, _VERY_FAR = 3, 5
# A negative code beside the lowest values stands out if it is this many times as common as they are.
_SPIKE = 5


def special_codes(field: Field, evidence: Evidence, missing: Collection[str | float]) -> tuple[float, ...]:
    """Those that the file labels as no answer, and those far from the rest. `missing` ones are none."""
    if field.kind != "number":
        return ()
    found = {
        value
        for label, values in field.stored.items()
        if _NO_ANSWER.fullmatch(label)
        for value in values
        if not isinstance(value, str) and value not in missing
    }
    # A database lists a column's numbers only if they are few, and every source must find the same codes.
    is_listed = field.numbers is not None and len(field.numbers) <= FEW_VALUES
    seen = np.asarray(field.numbers) if is_listed else values_of(evidence.few.columns[field.name])
    known = [*found, *(value for value in missing if not isinstance(value, str))]
    seen = seen[~np.isin(seen, known)] if known else seen
    if _may_have_codes(seen):
        values = values_of(evidence.more(field.name).columns[field.name])
        distinct, counts = np.unique(values[~(np.isnan(values) | np.isin(values, known))], return_counts=True)
        # A number with a label of its own is a category, such as 7 for "very often".
        answers = {value for label, each in field.stored.items() for value in each if label != _spelt(value)}
        found |= {code for code in _far_codes(distinct, counts) if abs(code) > 9 or code not in answers}
    return tuple(sorted(found))[:MAX_CODES]


def _spelt(value: str | float) -> str:
    return value if isinstance(value, str) else number_label(value)


def _looks_like_a_code(value: float) -> bool:
    return bool(_LOOKS_LIKE_A_CODE.fullmatch(number_label(value)))


def _may_have_codes(seen: NDArray[np.float64]) -> bool:
    """Whether these numbers would have any, if each recurred, and the negative ones most."""
    if not len(seen) or not any(_looks_like_a_code(end.reduce(seen)) for end in (np.fmin, np.fmax)):
        return False
    values = np.unique(seen[~np.isnan(seen)])
    counts = np.where(values < 0, _SPIKE * _FEWEST_ROWS, _FEWEST_ROWS)
    return bool(_far_codes(values, counts))


def _far_codes(values: NDArray[np.float64], counts: NDArray[np.intp]) -> list[float]:
    """Of rising distinct values: the most, at either end, that look like codes and stand apart."""
    n = len(values)
    low = len(list(takewhile(_looks_like_a_code, values[values < 0][:MAX_CODES].tolist())))
    high = len(list(takewhile(_looks_like_a_code, values[values > 0][::-1][:MAX_CODES].tolist())))
    first = next((i for i in range(low, 0, -1) if _are_low_codes(values, counts, i, n - high)), 0)
    ends = range(n - high, n)
    last = next((i for i in ends if _are_high_codes(values[first:], counts[first:], i - first)), n)
    return [*values[:first].tolist(), *values[last:].tolist()]


def _is_far(gap: float, rest: NDArray[np.float64], n_rows: int) -> bool:
    span = rest[-1] - rest[0]
    return bool(gap >= _VERY_FAR * span or (gap >= span / 2 and n_rows >= _FEWEST_ROWS))


def _are_low_codes(values: NDArray[np.float64], counts: NDArray[np.intp], first: int, last: int) -> bool:
    """Whether those before `first` are. Those from `last` on may be high codes."""
    rest = values[first : max(last, first + 2)]
    if len(rest) < 2 or values[0] == -values[-1] > -10:  # a scale such as -2 to 2
        return False
    gap, n_rows = rest[0] - values[first - 1], int(counts[:first].max())
    if rest[0] < 0:
        return bool(values[first - 1] < -9 and _is_far(gap, rest, n_rows))
    # They are the only negative values. Do they just carry on from the lowest of the others?
    is_apart = gap >= 2 * np.diff(rest[:6]).max() or (gap > 9 and _is_far(gap, rest, n_rows))
    is_spike = len(rest) >= 10 and n_rows >= _SPIKE * counts[first : first + 3].max()
    return bool((is_apart and (n_rows >= _FEWEST_ROWS or gap >= _VERY_FAR * np.ptp(rest))) or is_spike)


def _are_high_codes(values: NDArray[np.float64], counts: NDArray[np.intp], last: int) -> bool:
    """Whether those from `last` on are."""
    if last < 2 or (gap := values[last] - values[last - 1]) < 3:
        return False
    rest, n_rows = values[:last], int(counts[last:].max())
    if values[last] < 10:  # only beside a short scale, and unlike the thin tail of a count
        is_scale = rest[0] in (0, 1) and (np.diff(rest) == 1).all()
        return bool(is_scale and values[-1] == 9 and n_rows >= _FEWEST_ROWS)
    ends_in_nine = (rest > 10) & (np.floor(rest) % 10 == 9)
    are_prices = counts[:last][ends_in_nine].sum() > counts[:last].sum() / 2
    return bool(not are_prices and gap >= 10 and _is_far(gap, rest, n_rows))
