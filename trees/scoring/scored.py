"""Applying a tree to data: each row's leaf, and what the rows say about the tree."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.names import find_name
from trees.base.variable import MISSING, SECONDS_A_DAY, Variable
from trees.base.wording import listed
from trees.counting.codes import Codes, look_up
from trees.counting.kernels.threads import over_items
from trees.counting.rows import Rows
from trees.counting.tables import Schema
from trees.growing.binary.method import BinaryMethod
from trees.growing.settings import Settings
from trees.scoring.deriving import IN_BASE, Prepared, with_derived
from trees.scoring.matching import Matcher
from trees.sources.columns import Column, Field, Table
from trees.sources.memory.cases import Cases
from trees.sources.values.coding import coded_numbers
from trees.tree.assessment import Assessment, Segment
from trees.tree.assessment_json import assessment_from_dict, assessment_to_dict
from trees.tree.nodes import Tree
from trees.tree.nodes_json import plain
from trees.tree.profits import decisions
from trees.tree.routes import Path

FORMAT = 1
NODE, PREDICTION, DECISION, NAME = "node_id", "prediction", "decision", "segment_name"
# The share that PSI takes for an empty leaf, whose logarithm would be infinite.
_LEAST_SHARE = 1e-4


class Model(Prepared, Protocol):
    """What scoring needs of a run's result."""

    @property
    def focus(self) -> int | None: ...


@dataclass(frozen=True, eq=False)
class Scored:
    """A table that a tree has been applied to: each row's leaf, and how the rows differ from training."""

    tree: Tree
    n_rows: int
    sizes: Mapping[int, float]  # by leaf id; with the frequencies and weights, if the data has them
    # Rows by column, the target included; a column that has none is left out.
    unseen: Mapping[str, int]
    missing: Mapping[str, int]
    assessment: Assessment | None = None  # on the rows that have a known value of the target
    focus: int | None = None
    notes: tuple[str, ...] = ()
    nodes: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))  # each row's leaf id
    in_base: NDArray[np.float64] | None = None  # with `where`: as in a Derivation
    amounts: NDArray[np.float64] | None = None  # what each row counts for in `sizes`, unless it is 1
    effective: Mapping[int, float] = field(default_factory=dict)  # Kish's sizes, by leaf id

    @cached_property
    def shares(self) -> dict[int, tuple[float, float]]:
        """Each leaf's share of the training rows, and of these."""
        total, shares = sum(self.sizes.values()), self.tree.leaf_summaries.n / self.tree.root.summary.n
        pairs = zip(self.tree.leaf_ids, shares.tolist(), strict=True)
        return {leaf: (share, self.sizes[leaf] / total) for leaf, share in pairs}

    @cached_property
    def shifts(self) -> dict[int, float]:
        """Each leaf's part of the PSI."""
        return {
            leaf: (now - then) * math.log((now or min(then, _LEAST_SHARE)) / (then or min(now, _LEAST_SHARE)))
            if now != then
            else 0.0
            for leaf, (then, now) in self.shares.items()
        }

    @property
    def psi(self) -> float:
        """The population stability index of the leaves' sizes."""
        return sum(self.shifts.values())

    def columns(self) -> dict[str, Column]:
        """The added columns by name, in order."""
        added = {NODE: Column(Field(NODE, "number", 0, None), self.nodes.astype(float))}
        for name, by_node in outcomes(self.tree).items():
            if isinstance(by_node[0], str):
                added[name] = Column(Field(name, "text", 0, by_node), self.nodes)
            else:
                kind, values = self.tree.target.kind if name == PREDICTION else "number", np.array(by_node)
                if kind == "date":  # a mean has no use for parts of a second
                    values = (values * SECONDS_A_DAY).round() / SECONDS_A_DAY
                added[name] = coded_numbers(Field(name, kind, 0, None), values, self.nodes, len(by_node))
        if self.in_base is not None:
            added[IN_BASE] = Column(Field(IN_BASE, "number", 0, None), self.in_base)
        return {name: added[name] for name in added_columns(self.tree, self.in_base is not None)}

    def to_dict(self) -> dict[str, Any]:
        """Strict JSON of everything but the rows and the tree."""
        shares, shifts = self.shares, self.shifts
        return {
            "format": FORMAT,
            "rows": self.n_rows,
            "unseen": dict(self.unseen),
            "missing": dict(self.missing),
            "psi": self.psi,
            "leaves": [
                {
                    "node": leaf,
                    "n": plain(n),
                    "effective_n": plain(self.effective.get(leaf, n)),
                    "training_share": shares[leaf][0],
                    "share": shares[leaf][1],
                    "psi": shifts[leaf],
                }
                for leaf, n in self.sizes.items()
            ],
            "focus": self.focus,
            "assessment": self.assessment and assessment_to_dict(self.assessment, self.focus),
            "notes": list(self.notes),
        }

    @classmethod
    def from_dict(cls, values: Mapping[str, Any], tree: Tree) -> Self:
        return cls(
            tree,
            values["rows"],
            {leaf["node"]: leaf["n"] for leaf in values["leaves"]},
            values["unseen"],
            values["missing"],
            values["assessment"] and assessment_from_dict(values["assessment"], tree),
            values["focus"],
            tuple(values["notes"]),
            effective={leaf["node"]: leaf.get("effective_n", leaf["n"]) for leaf in values["leaves"]},
        )


def outcomes(tree: Tree) -> dict[str, list[Any]]:
    """The columns that follow `node_id`, each with its value for every node."""
    found: dict[str, list[Any]] = {PREDICTION: [tree.prediction(node) for node in tree.nodes]}
    for code, label in enumerate(tree.target.labels):
        found[f"probability_{label}"] = [n.summary.counts[code] / (n.summary.n or 1) for n in tree.nodes]
    if tree.policy:
        found[DECISION] = decisions(tree)
    if any(leaf.name for leaf in tree.leaves):
        found[NAME] = [node.name for node in tree.nodes]
    return found


def added_columns(tree: Tree, has_base: bool) -> list[str]:
    """In order. The segments' names come last, where they can be changed in a file that is written."""
    names = [NODE, *outcomes(tree), *[IN_BASE] * has_base]
    return sorted(names, key=NAME.__eq__)


def matchers(result: Model) -> dict[int, Matcher]:
    """For each predictor that routes rows, by its position."""
    settings = result.settings
    # Typed or worked-out cut points met the training rows unrounded, so they must meet all others so.
    by_hand = {name for name, chosen in settings.columns.items() if chosen.cuts}
    by_hand |= {edit.predictor for edit in settings.edits if edit.cuts and edit.predictor}
    are_worked_out = isinstance(settings.growing, BinaryMethod)
    return {
        position: Matcher(variable, cuts_are_values=not (are_worked_out or variable.name in by_hand))
        for position, variable in result.tree.routed_by.items()
    }


def leaves_of(tree: Tree, table: Table) -> NDArray[np.int32]:
    """The leaf id of each row of the table that the tree was grown on."""
    return _Routed(tree, table, {i: Matcher(variable) for i, variable in tree.routed_by.items()}).nodes


def score(result: Model, table: Table) -> Scored:
    tree, settings = result.tree, result.settings
    table, in_base, said = with_derived(result, table)
    routed = _Routed(tree, table, matchers(result))
    unseen, missing, notes = routed.unseen, routed.missing, list(said)
    if routed.absent:
        notes.append(
            f"The data lacks {_columns(routed.absent)}, which the tree uses only for surrogates. A row "
            "without a split’s own value followed the other surrogates, or else joined the larger child."
        )
    frequencies, weights = row_amounts(settings, table, notes)
    if in_base is not None and 0 < in_base.sum() < table.n_rows:
        frequencies = in_base if frequencies is None else frequencies * in_base

    def counted(rows: Rows) -> Rows:
        rows = rows if frequencies is None else rows.repeated(frequencies)
        if weights is None:
            return rows
        cases = Cases(table.n_rows, None, frequencies).among((rows.classes >= 0) & (weights > 0))
        return rows.weighted(cases.with_mean_one(weights) if cases.count else 0 * weights)

    weighted = counted(routed.rows)
    amounts = weighted.weights if len(weighted.weights) else None
    sizes = np.bincount(routed.nodes, amounts, len(tree.nodes))
    squares = sizes if weights is None else np.bincount(routed.nodes, weighted.squares, len(tree.nodes))
    if not sizes.any():
        raise InputError("No row has a frequency and a weight above zero.")
    assessment = None
    if name := find_name(tree.target.name, table.columns):
        try:
            rows, unseen[tree.target.name] = _with_target(routed.rows, table.columns[name])
        except InputError as error:
            notes.append(f"The predictions were not judged. {error}")
        else:
            missing[tree.target.name] = int(np.count_nonzero(rows.classes < 0)) - unseen[tree.target.name]
            assessment = _assess(tree, counted(rows), routed.paths)
    return Scored(
        tree,
        table.n_rows,
        {leaf.id: float(sizes[leaf.id]) for leaf in tree.leaves},
        {name: n for name, n in unseen.items() if n},
        {name: n for name, n in missing.items() if n},
        assessment,
        result.focus,
        tuple(notes),
        routed.nodes,
        in_base,
        amounts,
        {leaf.id: float(sizes[leaf.id] ** 2 / (squares[leaf.id] or 1)) for leaf in tree.leaves},
    )


def _columns(names: Sequence[str]) -> str:
    return f"the {'columns' if len(names) > 1 else 'column'} {listed(names)}"


class _Routed:
    """A table's rows, sent down a tree. An absent column that only surrogates use counts as missing."""

    def __init__(self, tree: Tree, table: Table, needed: Mapping[int, Matcher]) -> None:
        names = {i: find_name(matcher.variable.name, table.columns) for i, matcher in needed.items()}
        self.absent = [tree.predictors[i].name for i, found in names.items() if found is None]
        if lacking := [name for name in self.absent if name in tree.order]:
            raise InputError(f"The data lacks {_columns(lacking)}, which the tree splits on.")
        numbers: dict[int, NDArray[np.float64]] = {}

        def encode(position: int) -> tuple[Codes, int]:
            matcher, name = needed[position], names[position]
            if matcher.variable.level != "scale":
                gaps = np.full(table.n_rows, MISSING, np.int8)
                return (gaps, 0) if name is None else matcher.codes(table.columns[name])
            # A scale goes by its numbers, since a tree may cut it more often than there are codes.
            values = np.full(table.n_rows, np.nan) if name is None else matcher.values(table.columns[name])
            numbers[position] = values
            return -np.isnan(values).view(np.int8), 0

        self.unseen: dict[str, int] = {}
        self.missing: dict[str, int] = {}
        zeros, unused = np.zeros(table.n_rows, np.int8), Variable("", "scale")
        variables, codes = [unused] * len(tree.predictors), [zeros] * len(tree.predictors)
        coded = over_items(encode, list(needed), 10 * table.n_rows)
        for position, (column, n_unseen) in zip(needed, coded, strict=True):
            variable, codes[position] = tree.predictors[position], column
            if variable.level != "scale":  # with a code for `Matcher.unseen`, which no rule places
                variables[position] = replace(variable, labels=(*variable.labels, ""))
            if names[position] is not None:
                self.unseen[variable.name] = n_unseen
                self.missing[variable.name] = int(np.count_nonzero(column < 0))
        self.rows = Rows(Schema(tree.target, tuple(variables)), codes, zeros, origin=lambda i, _: numbers[i])
        self.paths = [leaf.path for leaf in tree.leaves]
        ids = np.array([leaf.id for leaf in tree.leaves], np.int32)
        self.nodes: NDArray[np.int32] = look_up(ids, self.rows.route(self.paths))


def row_amounts(
    settings: Settings, table: Table, notes: list[str]
) -> tuple[NDArray[np.float64] | None, NDArray[np.float64] | None]:
    """The frequencies and the weights, where the data has them; 0 in a row that does not count."""

    def read(wanted: str | None) -> NDArray[np.float64] | None:
        if wanted is None:
            return None
        if (name := find_name(wanted, table.columns)) is None:
            notes.append(f"The data has no column {wanted!r}, so the summary counts without it.")
            return None
        declared = settings.columns[wanted].missing if wanted in settings.columns else ()
        variable = Variable(name, "scale", "number", stored_missing=declared)
        values = Matcher(variable).values(table.columns[name])
        return np.where(values > 0, values, 0.0)

    frequencies = read(settings.frequency)
    return None if frequencies is None else np.floor(frequencies + 0.5), read(settings.weight)


def _with_target(rows: Rows, column: Column) -> tuple[Rows, int]:
    """And the number of rows of a class that the tree does not know, which take no part."""
    target = rows.schema.target
    if target.level != "scale":
        matcher = Matcher(replace(target, level="nominal"))
        classes, n_unseen = matcher.codes(column)
        classes[classes == matcher.unseen] = MISSING
        return replace(rows, classes=classes), n_unseen
    values = Matcher(target).values(column)
    return replace(rows, classes=-np.isnan(values).view(np.int8), values=values), 0


def _assess(tree: Tree, rows: Rows, paths: Sequence[Path]) -> Assessment | None:
    observed = map(rows.schema.summary, rows.totals(paths).tolist())
    segments = tuple(
        Segment(leaf.id, leaf.summary, summary)
        for leaf, summary in zip(tree.leaves, observed, strict=True)
        if summary.n > 0
    )
    means = [leaf.summary.mean for leaf in tree.leaves]
    errors = rows.fourth_powers(paths, means) if rows.schema.is_scale else 0.0
    return Assessment(tree, segments, errors) if segments else None
