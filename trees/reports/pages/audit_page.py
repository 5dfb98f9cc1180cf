"""An audit as plain values to store, and from those the context of templates/result/audit.html."""

from collections.abc import Mapping
from decimal import Decimal
from statistics import mean
from typing import TYPE_CHECKING, Any

import numpy as np

from trees.analysis.labelling import labelled_tree
from trees.analysis.result import Result
from trees.reports import rule_words, wording
from trees.reports.tables import Cell, Group, ReportTable, figure, words
from trees.tree.routes import Condition

if TYPE_CHECKING:
    from trees.analysis.audit import AuditedColumn, SampleAudit

FORMAT = 1
# A column's smaller categories share the last bar, and past so many columns only the furthest off are drawn.
_MOST_BARS = 16
_MOST_COLUMNS = 100


def audit_to_dict(audit: "SampleAudit") -> dict[str, Any]:
    schema = audit.sample.schema
    names = {variable.name: variable.display_name for variable in (schema.target, *schema.predictors)}
    in_cube = {name for branch in audit.branches for name in branch.columns}
    branches = [
        {
            "rows": rule_words.conditions(schema.predictors, branch.path, 80),
            "path": [[step.predictor, step.codes, step.unseen, step.interval] for step in branch.path],
            "columns": [names[name] for name in branch.columns],
            "filled": branch.filled,
            "possible": str(branch.possible),  # beyond any database's integers
        }
        for branch in audit.branches
    ]
    columns = [
        _column_to_dict(column) | {"in_cube": column.variable.name in in_cube}
        for column in (audit.target, *audit.predictors)
    ]
    return {"format": FORMAT, "branches": branches, "columns": columns}


def _column_to_dict(column: "AuditedColumn") -> dict[str, Any]:
    labels, shares = [*rule_words.code_labels(column.variable), "(missing)"], np.array(column.shares).T
    slots, rest = np.flatnonzero(shares[:, 0]), np.empty(0, np.intp)
    if len(slots) > _MOST_BARS:
        slots, rest = np.split(slots[np.argsort(-shares[slots, 0], kind="stable")], [_MOST_BARS - 1])
    bars = [[labels[slot], *shares[slot].tolist()] for slot in sorted(slots)]
    if len(rest):
        bars.append([f"{len(rest):,} others", *shares[rest].sum(axis=0).tolist()])
    return {
        "name": column.variable.display_name,
        "sample": column.shares.sample_distance,
        "simple": column.shares.simple_distance,
        "bars": bars,
    }


def in_words(stored: Mapping[str, Any], result: Result) -> dict[str, Any]:
    """A stored audit of this result's sample, with the titles and labels that its settings have now."""
    assert result.sampled
    tree = result.sampled.tree
    shown = labelled_tree(tree, result.settings)
    pairs = list(zip((tree.target, *tree.predictors), (shown.target, *shown.predictors), strict=True))
    if all(old == new for old, new in pairs):
        return dict(stored)
    titles = {old.display_name: new.display_name for old, new in pairs}
    columns = []
    for column, (old, new) in zip(stored["columns"], pairs, strict=True):
        labels = dict(zip(old.labels, new.labels, strict=True))
        bars = [[labels.get(label, label), *shares] for label, *shares in column["bars"]]
        columns.append(column | {"name": new.display_name, "bars": bars})
    branches = []
    for branch in stored["branches"]:
        path = tuple(Condition(*step) for step in branch.get("path", ()))  # release 0.1 kept only its words
        rows = rule_words.conditions(shown.predictors, path, 80) if path else branch["rows"]
        branches.append(
            branch | {"rows": rows, "columns": [titles.get(each, each) for each in branch["columns"]]}
        )
    return {**stored, "columns": columns, "branches": branches}


def audit_context(stored: Mapping[str, Any]) -> dict[str, Any]:
    branches, columns = stored["branches"], stored["columns"]
    target, *predictors = columns
    shown = [target, *sorted(predictors, key=lambda column: -column["sample"])[: _MOST_COLUMNS - 1]]
    figures = [
        ("Mean distance", _distance(mean(column["sample"] for column in columns)), "this sample"),
        ("Mean distance", _distance(mean(column["simple"] for column in columns)), "simple random sample"),
    ]
    if branches:
        filled, possible = (sum(int(branch[key]) for branch in branches) for key in ("filled", "possible"))
        figures.append(("Cells filled", wording.count(filled), f"of {_large(possible)} possible"))
    n_closer = sum(column["sample"] < column["simple"] for column in columns)
    view = {
        "headline": f"Closer than a simple random sample in {n_closer:,} of {len(columns):,} columns",
        "figures": figures,
        "cube": _cube_table(branches) if branches else None,
        "columns": [_column_view(column) for column in shown],
        "n_hidden": len(columns) - len(shown),
    }
    return {"audit_view": view}


def _cube_table(branches: list[dict[str, Any]]) -> ReportTable:
    groups = [Group("", ["Branch", "Columns"], words=True), Group("", ["Cells filled", "Possible"])]
    rows = [
        [
            words(branch["rows"]),
            words(wording.shortened(branch["columns"], 300)),
            figure(branch["filled"], wording.count),
            Cell(_large(int(branch["possible"]))),
        ]
        for branch in branches
    ]
    return ReportTable("The cube", groups, rows)


def _column_view(column: Mapping[str, Any]) -> dict[str, Any]:
    longest = max(share for _, *shares in column["bars"] for share in shares)
    bars = [
        (label, [(wording.percent(share), f"{100 * share / longest:.2f}") for share in shares])
        for label, *shares in column["bars"]
    ]
    return {**column, "bars": bars} | {key: _distance(column[key]) for key in ("sample", "simple")}


def _distance(share: float) -> str:
    return wording.percent(share, 2)


def _large(n: int) -> str:
    return f"{n:,}" if n < 10**12 else f"{Decimal(n):.1e}"
