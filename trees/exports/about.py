"""What every exported document says of its tree: which it is, and how it was grown."""

from dataclasses import replace
from itertools import compress
from typing import Any

from trees.analysis.result import Result
from trees.reports import assessment_tables, origins, wording
from trees.reports.segments import segments_table
from trees.reports.tables import Cell, Group, ReportTable, words


def title(result: Result) -> str:
    return f"Segments of {result.tree.target.display_name}"


def subtitle(result: Result) -> str:
    segments = wording.counted(len(result.tree.leaves), "segment")
    return " · ".join([origins.extent(result, result.grown), segments, *_provisos(result)])


def base(result: Result) -> str:
    """The rows that the figures are of, for the foot of a slide."""
    rows, _, _nodes = origins.extent(result, result.grown).rpartition(" · ")
    return " · ".join([f"Base: {rows}", *_provisos(result)])


def _provisos(result: Result) -> list[str]:
    facts = [
        wording.weighting(result.settings),
        "a first look" * result.is_first_look,
        "" if result.full else "estimated from a sample",
        f"edited by hand ({wording.counted(len(result.settings.edits), 'edit')})"
        * bool(result.settings.edits),
    ]
    return list(filter(None, facts))


def subject(result: Result) -> str:
    """What rates and gains are of."""
    target = result.tree.target
    if result.focus is None:
        return target.display_name
    return f"{target.display_name}: {target.labels[result.focus]}"


def segments(result: Result) -> ReportTable:
    """To be read, not filled in: without a column that is empty, as that of the names may be."""
    table = segments_table(result)
    used = [any(cell.text for cell in column) for column in zip(*table.rows, strict=True)]
    is_used = iter(used)
    groups = [
        group._replace(columns=[name for name in group.columns if next(is_used)]) for group in table.groups
    ]
    return ReportTable(table.title, groups, [list(compress(row, used)) for row in table.rows])


def settings_table(result: Result) -> ReportTable:
    """Those that are set, with a row for each kind of column, each cost and each edit."""
    rows = []
    for key, value in result.settings.to_dict().items():
        name = wording.setting_name(key)
        if key in ("design", "full") and not result.settings.rate:
            continue
        if isinstance(value, dict):
            alike: dict[str, list[str]] = {}
            for column, each in value.items():
                alike.setdefault(_worded(each), []).append(column)
            rows += [[words(name), words(f"{', '.join(names)} ({how})")] for how, names in alike.items()]
        elif key in ("costs", "edits"):
            rows += [[words(f"{name[:-1]} {i}"), _cell(each)] for i, each in enumerate(value, 1)]
        elif shown := wording.as_in_form(result.settings, key):
            rows.append([words(name), words(shown)])
        elif value is not None:
            rows.append([words(name), _cell(value)])
    if note := wording.missing_note(result.tree, result.settings):
        rows.append([words("Placing missing values"), words(note)])
    return ReportTable("Settings", [Group("", ["Setting", "Value"], words=True)], rows)


def _cell(value: Any) -> Cell:
    # A spreadsheet would round a long seed.
    is_number = type(value) in (int, float) and abs(value) < 1e15
    return Cell(_worded(value), value if is_number else None, "words")


def _worded(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_worded(each)}" for key, each in value.items() if each is not None)
    if isinstance(value, list):
        return (" | " if value and isinstance(value[0], list) else ", ").join(map(_worded, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "(missing)" if value is None else str(value)


def assessments(result: Result) -> list[ReportTable]:
    one = origins.alone(result)
    classifications = [
        replace(table, title=f"Classification: {table.title.lower()}")
        for table in assessment_tables.classification_tables(one)
    ]
    tables = [
        assessment_tables.fit_table(one, one.focus),
        *classifications,
        assessment_tables.cost_table(one),
    ]
    return list(filter(None, tables))
