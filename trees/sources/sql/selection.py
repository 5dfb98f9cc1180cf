"""Which rows of a relation take part in a run, as SQL."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from statistics import median_low
from typing import NamedTuple

from trees.base.errors import InputError
from trees.counting.tables import Schema
from trees.sources.population import Part
from trees.sources.selection import Selection, check_cases, check_part, check_weights
from trees.sources.sql.expressions import Term
from trees.sources.sql.quantiles import find_cut_points
from trees.sources.sql.session import Relation, Session, fetch
from trees.sources.variables import Coding


@dataclass(frozen=True)
class Selected:
    """The rows of a relation that take part in a run, with SQL for each of their variables."""

    session: Session
    relation: str
    where: str
    target: Term
    predictors: tuple[Term, ...]
    frequency: str | None  # rounded
    weight: str | None  # with a mean of 1
    centre: float = 0.0  # a typical value of a scale target, from which its sums are taken
    n_cases: int = 0
    efficiency: float = 1.0
    dropped: tuple[tuple[str, int], ...] = ()
    n_rounded: int = 0

    @property
    def schema(self) -> Schema:
        variables = tuple(term.coding.variable for term in self.predictors)
        return Schema(self.target.coding.variable, variables)

    @property
    def rows(self) -> str:
        return f"FROM {self.relation} WHERE {self.where}"

    def summed(self, *factors: str | None) -> str:
        """The sum over the cases of the product of the factors that are not None."""
        product = " * ".join(f"({factor})" for factor in (self.frequency, *factors) if factor)
        return f"SUM({product})" if product else "COUNT(*)"


def select_rows(
    session: Session,
    relation: Relation,
    n_rows: int,
    selection: Selection,
    part: Part | None,
    term: Callable[[Coding], Term],
) -> Selected:
    target, predictors = term(selection.target), tuple(map(term, selection.predictors))
    frequency, weight = (
        term(coding) if coding else None for coding in (selection.frequency, selection.weight)
    )
    exclusions = selection.exclusions(_Conditions(term))
    chosen = Selected(
        session,
        relation.sql,
        " AND ".join(f"NOT ({exclusion})" for exclusion in exclusions.values()) or "1 = 1",
        target,
        predictors,
        f"FLOOR({frequency.number} + 0.5)" if frequency else None,
        weight.number if weight else None,
        n_cases=n_rows,
    )
    if exclusions:
        chosen = _with_dropped(chosen, exclusions, frequency)
    check_cases(chosen.n_cases, chosen.dropped)
    if chosen.weight:
        chosen = _with_mean_one(chosen)
    if chosen.schema.is_scale:
        first = fetch(session, f"SELECT {target.number} {chosen.rows} LIMIT 1001")
        chosen = replace(chosen, centre=float(median_low(row[0] for row in first)))
    if part:
        chosen = _part_of(chosen, relation, part, [target, *predictors, *([weight] if weight else [])])
    if part or chosen.weight:
        sums = (chosen.summed(), chosen.summed(chosen.weight), chosen.summed(chosen.weight, chosen.weight))
        ((n_cases, weights, squares),) = fetch(session, f"SELECT {', '.join(sums)} {chosen.rows}")
        check_part(n_cases or 0)
        chosen = replace(chosen, n_cases=int(n_cases), efficiency=weights / squares)
    return replace(chosen, predictors=tuple(_with_cuts(chosen, predictor) for predictor in predictors))


def _with_mean_one(chosen: Selected) -> Selected:
    session, number = chosen.session, chosen.session.dialect.number
    ((least, most),) = fetch(session, f"SELECT MIN({chosen.weight}), MAX({chosen.weight}) {chosen.rows}")
    check_weights(least, most)
    share = f"{chosen.weight} / {number(most)}"  # first, or their sum might overflow
    ((total,),) = fetch(session, f"SELECT {chosen.summed(share)} {chosen.rows}")
    return replace(chosen, weight=f"{share} * {number(chosen.n_cases / total)}")


class _Conditions(NamedTuple):
    """`RowTests` in SQL. No condition is ever NULL."""

    term: Callable[[Coding], Term]

    def missing(self, coding: Coding) -> str | None:
        return self.term(coding).is_missing

    def not_above(self, coding: Coding, bound: float) -> str:
        term = self.term(coding)
        return f"{term.is_missing or '1 = 0'} OR NOT ({term.number} > {term.dialect.number(bound)})"

    def any_of(self, tests: Sequence[str]) -> str:
        return " OR ".join(tests)

    def all_of(self, tests: Sequence[str]) -> str:
        return " AND ".join(tests)


def _with_dropped(chosen: Selected, exclusions: dict[str, str], frequency: Term | None) -> Selected:
    whens = " ".join(f"WHEN {exclusion} THEN {i}" for i, exclusion in enumerate(exclusions.values()))
    rounded = f"{frequency.number} > FLOOR({frequency.number})" if frequency else "1 = 0"
    selected = f"CASE {whens} ELSE -1 END, COUNT(*), {chosen.summed()}, COUNT(CASE WHEN {rounded} THEN 1 END)"
    found = {
        row[0]: row for row in fetch(chosen.session, f"SELECT {selected} FROM {chosen.relation} GROUP BY 1")
    }
    return replace(
        chosen,
        n_cases=int(found[-1][2]) if -1 in found else 0,
        dropped=tuple((reason, int(found[i][1])) for i, reason in enumerate(exclusions) if i in found),
        n_rounded=sum(int(row[3]) for row in found.values()),
    )


def _part_of(chosen: Selected, relation: Relation, part: Part, terms: Sequence[Term]) -> Selected:
    """Every query must put a row in the same fold, so the fold follows from the row itself."""
    if chosen.frequency:
        raise InputError(
            "Rows with a frequency cannot be divided into test rows in place. Take a snapshot instead."
        )
    key = list(relation.key)
    if not key:
        # Equal rows are numbered, or they would all share a fold.
        key = [term.profile.found.column.sql for term in terms]
        copies = f"ROW_NUMBER() OVER (PARTITION BY {', '.join(key)} ORDER BY {key[0]})"
        chosen = replace(chosen, relation=f"(SELECT t.*, {copies} AS chaidweb_copy FROM {chosen.relation}) t")
        key.append("t.chaidweb_copy")
    dialect = chosen.session.dialect
    edges, share = [0.0, *accumulate(part.shares[:-1]), 1.0], dialect.hashed(part.seed, key)
    # A part is one fold, or all but one.
    (fold,) = part.folds if len(part.folds) == 1 else set(range(len(part.shares))) - set(part.folds)
    inside = f"{share} >= {dialect.number(edges[fold])} AND {share} < {dialect.number(edges[fold + 1])}"
    return replace(chosen, where=f"{chosen.where} AND {'' if fold in part.folds else 'NOT '}({inside})")


def _with_cuts(chosen: Selected, term: Term) -> Term:
    coding, found = term.coding, term.profile.found
    if coding.intervals is None:
        return term
    known = [found.low, found.high] if coding.numbers is None else coding.numbers.tolist()
    numbers = [number for number in known if number is not None and not math.isnan(number)] or [0.0]
    is_no_amount = replace(term, coding=coding.without_special()).is_missing
    rows = f"{chosen.rows} AND NOT ({is_no_amount or '1 = 0'})"
    span = (min(numbers), max(numbers))
    cuts = find_cut_points(chosen.session, rows, term.number, chosen.summed(), span, coding.intervals)
    return replace(term, coding=coding.with_cuts(cuts))
