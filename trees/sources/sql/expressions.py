"""SQL for a run's variables: their codes, their numbers, and the node or cell that a row is in."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sampling.cube import Layout
from sampling.frame import CubePlan
from trees.sources.sql.profile import Profile
from trees.sources.sql.session import Dialect
from trees.sources.variables import Coding
from trees.tree.routes import Path, Rule, follow

_FEW_SLOTS = 12


@dataclass(frozen=True)
class Term:
    """One variable in SQL."""

    dialect: Dialect
    profile: Profile
    coding: Coding

    @property
    def _sql(self) -> str:
        return self.profile.found.column.sql

    @property
    def n_slots(self) -> int:
        return self.coding.variable.n_codes + 1

    @cached_property
    def _literals(self) -> list[str]:
        found = self.profile.found
        return [
            *map(
                self.dialect.text if found.column.kind == "text" else self.dialect.number, found.values or ()
            )
        ]

    def by_slot(self, outcomes: Sequence[str]) -> str:
        """The expression, of one for each code and last one for MISSING, that belongs to the row's value."""
        if self.coding.field.labels is None:
            variable, number = self.coding.variable, self.dialect.number
            intervals, apart = outcomes[: variable.n_ordered], outcomes[variable.n_ordered : -1]
            whens = "".join(
                f" WHEN {self._sql} = {number(value)} THEN {outcome}"
                for (value, _), outcome in zip(variable.special, apart, strict=True)
            )
            steps = zip(map(number, variable.cuts), intervals[:-1], intervals[1:], strict=True)
            whens += "".join(
                f" WHEN {self._sql} <= {top} THEN {here}" for top, here, up in steps if here != up
            )
            return (
                f"CASE WHEN {self.is_missing or '1 = 0'} THEN {outcomes[-1]}{whens} ELSE {intervals[-1]} END"
            )
        codes = self.coding.code_table()[self.profile.codes].tolist()
        return self._by_value([outcomes[code] for code in codes], outcomes[-1])

    def times(self, stride: int) -> str:
        """Its slot times `stride`."""
        return self.by_slot([str(slot * stride) for slot in range(self.n_slots)])

    @cached_property
    def number(self) -> str:
        """A scale variable's value, in rows where it is not missing."""
        if self.profile.found.column.kind != "text":
            return self._sql
        assert self.coding.numbers is not None
        numbers = self.coding.numbers[self.profile.codes].tolist()
        return self._by_value(["NULL" if np.isnan(n) else self.dialect.number(n) for n in numbers], "NULL")

    @cached_property
    def is_missing(self) -> str | None:
        """A condition that is never NULL; None if it holds in no row."""
        if self.coding.field.labels is None:
            declared = list(map(self.dialect.number, self.coding.missing_numbers))
        else:
            codes = self.coding.code_table()[self.profile.codes]
            declared = [self._literals[i] for i in np.flatnonzero(codes < 0)]
        if declared:
            return f"({self._sql} IS NULL OR {self._sql} IN ({', '.join(declared)}))"
        return f"{self._sql} IS NULL" if self.coding.field.n_missing else None

    def _by_value(self, outcomes: Sequence[str], otherwise: str) -> str:
        groups: dict[str, list[str]] = {}
        for literal, outcome in zip(self._literals, outcomes, strict=True):
            if outcome != otherwise:
                groups.setdefault(outcome, []).append(literal)
        if not groups:
            return otherwise
        # The simple form reads the column once, but would repeat an outcome that is itself long.
        if all(len(literals) == 1 or "CASE" not in outcome for outcome, literals in groups.items()):
            whens = (f"WHEN {literal} THEN {outcome}" for outcome, some in groups.items() for literal in some)
            return f"CASE {self._sql} {' '.join(whens)} ELSE {otherwise} END"
        whens = (
            f"WHEN {self._sql} IN ({', '.join(some)}) THEN {outcome}" for outcome, some in groups.items()
        )
        return f"CASE {' '.join(whens)} ELSE {otherwise} END"


def by_node(predictors: Sequence[Term], paths: Sequence[Path], outcomes: Sequence[str]) -> str:
    """The outcome of the path that the row is on; NULL if it is on none."""

    def by_rule(rule: Rule, onward: list[str]) -> str:
        term = predictors[rule.predictor]
        if not rule.fits(term.coding.variable):
            rule = rule.by_cuts_alone()
        own = replace(term, coding=term.coding.with_cuts(rule.cuts)) if rule.cuts else term
        return own.by_slot([onward[child] for child in rule.by_slot(own.coding.variable)])

    return follow(paths, outcomes, "NULL", by_rule)


def total(dialect: Dialect, parts: Sequence[str]) -> str:
    """The 64-bit sum of whole numbers, nested so that thousands of them do not overflow a parser's stack."""
    if len(parts) > 64:
        return f"({total(dialect, parts[::2])} + {total(dialect, parts[1::2])})"
    return f"({' + '.join([dialect.bigint(parts[0]), *parts[1:]])})"


def branch_keys(terms: Sequence[Term], layout: Layout) -> list[str]:
    """For each branch of the layout, the key that a row has if it is in that branch."""
    return [_branch_key(terms, layout, branch, {}) for branch in range(len(layout.branches))]


def cell_key(predictors: Sequence[Term], target: Term, plan: CubePlan) -> str:
    """A row's key in the plan's cube."""
    if target.coding.codes is None:
        target = replace(target, coding=target.coding.with_cuts(plan.target_cuts))
    terms, layout = [*predictors, target], plan.layout
    paths: Sequence[Path] = plan.paths
    if len(paths[0]) != 1 or terms[(root := paths[0][0].predictor)].n_slots > _FEW_SLOTS:
        return by_node(terms, paths, branch_keys(terms, layout))
    # With a key written out for each slot, the column that tells the branches apart is read only once.
    keys = ["NULL"] * terms[root].n_slots
    for branch, (condition,) in enumerate(paths):
        for code in (*condition.codes, *condition.unseen):
            keys[code] = _branch_key(terms, layout, branch, {root: code % len(keys)})
    return terms[root].by_slot(keys)


def _branch_key(terms: Sequence[Term], layout: Layout, branch: int, known: Mapping[int, int]) -> str:
    """`known` gives the slots of columns that need not be read."""
    strides = layout.strides[:, branch].tolist()
    start = int(layout.starts[branch]) + sum(slot * strides[column] for column, slot in known.items())
    parts = (
        terms[column].times(strides[column]) for column in layout.branches[branch] if column not in known
    )
    return total(terms[0].dialect, [str(start), *parts])
