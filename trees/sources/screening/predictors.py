"""Columns that would split a tree well and explain nothing: weights, identifiers and copies of the target."""

import re
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from trees.sources.columns import FEW_VALUES, Column, Field, Table
from trees.sources.screening.evidence import Evidence, values_of

Values = NDArray[np.float64]

# Names and titles are matched as lower-case words with spaces between.
_WEIGHT = r"(weights?|wgts?|wghts?|wts?|gewicht|peso|poids)"
_KIND_OF_WEIGHT = (
    r"(survey|sampling|sample|samp|design|case|frequency|freq|probability|prob|population|pop|household|hh"
    r"|respondent|post ?strat\w*|rak(e|ed|ing)|replicate|expansion|fnl|psp|llcp)"
)
_SURVEY_WEIGHT = re.compile(
    rf"\b{_KIND_OF_WEIGHT} ?{_WEIGHT}\b|\b{_WEIGHT} (factor|variable)\b"
    r"|^([pf] ?weight|dweight|pweight|per ?wt|final ?wg?t|wtss\w*|wt(mec|int) ?\d.*|weighting|가중치)$"
)
_ANY_WEIGHT = re.compile(rf"{_WEIGHT}( \d+)?$|\b{_WEIGHT}\b")
_IDENTIFIER = re.compile(
    r"^id\b|\b(id|uid|key|no|nr|num|number|serial|seqn|identifier)$"
    r"|^(case|cust|customer|client|resp|respondent|user|member|emp|patient|person|subject|hh|row|p)id$"
)
_TIME = re.compile(r"\b(year|month|week|day|date|time)")

_FEWEST_ROWS = 30  # in which a pattern is more than chance
_FEWEST_OF_A_VALUE = 10
_MOSTLY = 0.9  # the share of distinct values in a column that is named like an identifier
_FEWEST_UNNAMED = 150  # rows, to tell an identifier by its values alone
# Amounts that chance would have repeated so often, and that never repeat, were handed out one by one.
_EXPECTED_REPEATS = 20


class Screen:
    """Says why a column should be no predictor of one target."""

    def __init__(self, target: str, evidence: Evidence) -> None:
        self._target, self._evidence = target, evidence

    def reason(self, field: Field) -> str | None:
        name = _words(field.name)
        if field.kind == "number" and self._is_weight(field, name):
            return "it is named like a survey weight; to apply it, choose it as the weight"
        if field.kind == "number" and self._is_identifier(field, name):
            return "its whole numbers do not repeat, like an identifier"
        if self._target_in_few.may_decide(self._evidence.few.columns[field.name]):
            more = self._evidence.more(self._target, field.name)
            if _Target(more, self._target).is_recoded_in(more.columns[field.name]):
                return "it is the target, recoded"
        return None

    @cached_property
    def _target_in_few(self) -> "_Target":
        return _Target(self._evidence.few, self._target)

    def _is_weight(self, field: Field, name: str) -> bool:
        """A bare `weight` may be a person's or a car's, so its values must also scatter about a mean of 1."""
        names = [name, _words(field.title)] if field.title else [name]
        is_plain = any(map(_SURVEY_WEIGHT.search, names))
        if not (is_plain or any(map(_ANY_WEIGHT.search, names))):
            return False
        values = _present(self._evidence.more(field.name).columns[field.name])
        if not len(values) or values.min() < 0:
            return False
        if is_plain or not (values % 1).any():
            return is_plain
        return bool(abs(values[values > 0].mean() - 1) < 0.03 and values.std() > 0.2)

    def _is_identifier(self, field: Field, name: str) -> bool:
        if field.labels is not None and len(field.labels) <= FEW_VALUES:
            return False
        column = self._evidence.few.columns[field.name]
        if (
            field.labels is not None
            and not field.n_missing
            and len(field.labels) < _MOSTLY * len(column.data)
        ):
            return False
        values = _present(column)
        if len(values) < _FEWEST_ROWS or (values[:_FEWEST_ROWS] % 1).any():
            return False
        n_distinct = _n_distinct(values)
        if n_distinct >= _MOSTLY * len(values) and _IDENTIFIER.search(name):
            return not (values % 1).any()
        if n_distinct < len(values) or len(values) < _FEWEST_UNNAMED or _TIME.search(name):
            return False
        values = _present(self._evidence.more(field.name).columns[field.name])
        if (values % 1).any() or _n_distinct(values) < len(values):
            return False
        is_dense = len(values) ** 2 / (2 * np.ptp(values)) >= _EXPECTED_REPEATS
        # Long numbers from a narrow range, in the order in which they were issued.
        is_serial = 100_000 <= values[0] > values[-1] / 2 and (np.diff(values) > 0).all()
        return bool(is_dense or is_serial)


class _Target:
    """Some rows, in the order of the target."""

    def __init__(self, table: Table, name: str) -> None:
        column = table.columns[name]
        values = values_of(column)
        present = np.flatnonzero(~np.isnan(values))
        # Codes are in the order of their values, and far quicker to sort.
        self._order = present[column.data[present].argsort(kind="stable")]
        self._values, self._is_text = values[self._order], column.field.kind == "text"
        self._runs_with_rows = _is_monotone(values[present])
        self._step = len(self._order) // 200 + 1

    def may_decide(self, column: Column) -> bool:
        """A quick test, on a few of the rows, that every copy passes."""
        few = Column(column.field, column.data.take(self._order[:: self._step]))
        return _follows(self._values[:: self._step], values_of(few), column.field)

    def is_recoded_in(self, column: Column) -> bool:
        """Whether the column is the target under other labels or, of a number, in other units or in bands."""
        values = values_of(column)[self._order]
        if not _follows(self._values, values, column.field):
            return False
        target, values = self._values[~np.isnan(values)], values[~np.isnan(values)]
        if len(values) < max(_FEWEST_ROWS, len(self._values) / 2):
            return False
        sizes = np.unique(values, return_counts=True)[1]
        if len(values) - sizes.max() < _FEWEST_OF_A_VALUE:
            return False
        if self._is_text:  # whose groups may be a real trait, as a city's region is
            return len(sizes) == _n_distinct(target) <= len(values) / 5
        if column.field.kind == "text" and len(sizes) > len(values) / 5:
            return False
        # In a time series, whatever grows steadily has the order of all else that does.
        is_series = self._runs_with_rows and _n_distinct(target) > FEW_VALUES
        return not (is_series or _has_clusters(target, values))


def _follows(target: Values, values: Values, field: Field) -> bool:
    """Of rows in the target's order: whether each value has a run of the target's to itself."""
    if np.count_nonzero(is_missing := np.isnan(values)):
        target, values = target[~is_missing], values[~is_missing]
    changes = values[1:] != values[:-1]
    if np.count_nonzero(changes & (target[1:] == target[:-1])):
        return False
    if (n_changes := int(np.count_nonzero(changes))) < FEW_VALUES or field.kind == "text":
        return n_changes < max(1, _n_distinct(values))
    return _is_monotone(values)


def _is_monotone(values: Values) -> bool:
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _has_clusters(target: Values, values: Values) -> bool:
    """Whether the target jumps where the value changes. A strong cause does that; bands do not."""
    distinct, first = np.unique(target, return_index=True)
    gaps, is_edge = np.diff(distinct), np.diff(values[first]) != 0
    for edge in np.flatnonzero(is_edge[1:-1] & ~is_edge[:-2] & ~is_edge[2:])[:FEW_VALUES] + 1:
        if gaps[edge] > 3 * max(*gaps[max(0, edge - 5) : edge], *gaps[edge + 1 : edge + 6]):
            return True
    return False


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _present(column: Column) -> Values:
    values = values_of(column)
    return values[~np.isnan(values)]


def _n_distinct(values: Values) -> int:
    rising = np.sort(values)
    return int(np.count_nonzero(rising[1:] != rising[:-1])) + bool(len(values))
