"""The split that an edit asks for: its own groups of categories, or its own cut points."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.names import NameIndex
from trees.base.settings import Edit
from trees.base.variable import MISSING, Variable
from trees.counting.members import MemberCounter
from trees.counting.pooling import pooled
from trees.counting.rows import Rows
from trees.counting.tables import Counter
from trees.growing.dividing import divided
from trees.growing.grower import most_nodes_at_once
from trees.growing.method import Division
from trees.tree.nodes import Candidate, Node
from trees.tree.routes import Condition, Groups, Path, Route, rule_for
from trees.tree.summary import WEIGHT


def by_hand(edit: Edit, node: Node, evidence: Candidate, counter: Counter) -> Division:
    """A group without rows is left out."""
    schema, position = counter.schema, evidence.predictor
    predictor = schema.predictors[position]
    wanted = "cuts" if predictor.level == "scale" else "groups"
    if getattr(edit, wanted) is None:
        raise InputError(f"{predictor.name!r} is {predictor.level}, so give {wanted}.")
    if edit.cuts is not None:
        predictor = replace(predictor, cuts=edit.cuts)
    table = table_of(counter, node.path, position, predictor)
    groups = groups_of(edit, predictor, table[:, WEIGHT])
    if len(groups) < 2:
        raise InputError(f"those groups leave all of node {node.id}'s rows on one side.")
    split, totals = divided(schema, evidence, groups, table, predictor=predictor)
    if edit.cuts is not None:  # its intervals are not the predictor's codes
        first, shift = predictor.n_ordered, schema.predictors[position].n_ordered - predictor.n_ordered
        kept = (
            tuple(code if code == MISSING else code + shift for code in group if not 0 <= code < first)
            for group in split.groups
        )
        split = replace(split, groups=tuple(kept))
    return Division(split, totals)


def table_of(counter: Counter, path: Path, position: int, predictor: Variable) -> NDArray[np.float64]:
    """A node's count table for one predictor, which may have other cut points than the counter's."""
    if predictor.level != "scale":
        table: NDArray[np.float64] = counter.count([path]).totals[0, counter.schema.rows_of(position)]
        return table
    singly = tuple((code,) for code in (*range(predictor.n_codes), MISSING))
    return totals_of(counter, paths_by(path, Route((rule_for(position, predictor, singly),), 0)))


def paths_by(path: Path, route: Route) -> list[Path]:
    """To each child that the route would give a node, for counting alone."""
    position = route.rules[0].predictor
    return [(*path, Condition(position, (), route=route, child=i)) for i in range(route.n_children)]


def totals_of(counter: Counter, paths: Sequence[Path]) -> NDArray[np.float64]:
    """Each node's row of a count table."""
    schema, rows = counter.schema, getattr(counter, "rows", counter)
    if isinstance(counter, MemberCounter) and counter.spreads:
        return np.array([counter.totals(counter.members(path)) for path in paths])
    if isinstance(rows, Rows):
        tables = list(rows.tables(paths, [0]))
    else:
        size = most_nodes_at_once(schema)
        batches = (paths[start : start + size] for start in range(0, len(paths), size))
        tables = [each[schema.rows_of(0)] for batch in batches for each in counter.count(batch).totals]
    return np.array([pooled(schema, table) for table in tables])


def groups_of(edit: Edit, predictor: Variable, sizes: NDArray[np.float64]) -> Groups:
    """Those of the edit's groups that have rows, as codes. A code without rows still goes where it is put."""
    if edit.cuts is not None:
        child_of = {code: code for code in range(predictor.n_codes)}
        child_of[MISSING] = MISSING
        special = NameIndex({each.label: i for i, each in enumerate(predictor.special, predictor.n_ordered)})
        for label, child in (*(edit.codes or {}).items(), (None, edit.missing)):
            if (found := MISSING if label is None else special.find(label)) is None:
                raise InputError(f"{predictor.name!r} has no special code {label!r}.")
            if child is not None:  # one beyond the intervals must not fall on another code's own
                child_of[found] = child if child < predictor.n_ordered else child + predictor.n_codes
    else:
        child_of = _children_by_code(edit.groups or (), predictor, sizes)
    members: dict[int, list[int]] = {}
    for code in (*range(predictor.n_codes), MISSING):
        if code in child_of:
            members.setdefault(child_of[code], []).append(code)
    groups = tuple(tuple(codes) for codes in members.values() if sizes[codes].any())
    in_order = [code for group in groups for code in group if 0 <= code < predictor.n_ordered]
    if predictor.level == "ordinal" and in_order != sorted(in_order):
        raise InputError(
            f"{predictor.name!r} is ordinal, so each group must be a run of neighbouring categories."
        )
    return groups


def _children_by_code(
    groups: Sequence[Sequence[str | None]], predictor: Variable, sizes: NDArray[np.float64]
) -> dict[int, int]:
    codes: Mapping[str | None, int] = {None: MISSING} | {label: i for i, label in enumerate(predictor.labels)}
    lookup = NameIndex({label: code for code, label in enumerate(predictor.labels)})
    child_of: dict[int, int] = {}
    for child, group in enumerate(groups):
        for label in group:
            if (code := MISSING if label is None else lookup.find(label)) is None:
                raise InputError(f"{predictor.name!r} has no category {label!r}.")
            if child_of.setdefault(code, child) != child:
                raise InputError(f"{label!r} is in two groups.")
    child_of.setdefault(MISSING, len(groups))
    for label, code in codes.items():
        if sizes[code] > 0 and code not in child_of:
            raise InputError(f"the groups leave out {label!r}, which has rows in this node.")
    return child_of
