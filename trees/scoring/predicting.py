"""Scoring a frame or a file, whose own spellings are still to be had."""

import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from trees.base.names import find_name
from trees.base.progress import Progress, no_progress
from trees.base.variable import DAY_FIRST, SECONDS_A_DAY, Kind, Variable, value_label
from trees.scoring.deriving import IN_BASE, routing_formulas
from trees.scoring.scored import NODE, PREDICTION, Model, Scored, added_columns, outcomes, score
from trees.sources.columns import Column, Table
from trees.sources.frames import read_frame
from trees.sources.options import ReadOptions
from trees.sources.readers.as_written import frame_column, table_column, without_codes
from trees.sources.readers.files import read_file
from trees.sources.readers.formats import STATISTICS_FILES
from trees.sources.values.typing_step import unique_names


def score_file(
    result: Model, path: Path, options: ReadOptions, progress: Progress = no_progress
) -> tuple[Scored, Table]:
    """And the file's table, with its cells."""
    if options.day_first is None and (order := _shared_notation(result, "date")):
        options = options.replace(day_first=order == DAY_FIRST)
    decimal = _shared_notation(result, "number")
    table = read_file(path, options, progress, decimal, keep_cells=True)
    return score_cells(result, table, options.missing), table


def score_cells(result: Model, table: Table, missing: Collection[str] = ()) -> Scored:
    """Text is matched as the table's cells spell it. `missing` are the codes that it was read with."""
    if table.reading.get("format") in STATISTICS_FILES:  # whose labels are declared
        return score(result, table)
    return score(
        result, _respelt(result, table, lambda name: without_codes(table_column(table, name), missing))
    )


def columns_used(result: Model) -> list[str]:
    return [*(each.name for each in result.tree.routed_by.values()), *routing_formulas(result).inputs]


def frame_leaves(result: Model, frame: Any) -> np.ndarray[Any, np.dtype[np.int32]]:
    return score_frame(result, frame).nodes


def score_frame(result: Model, frame: Any) -> Scored:
    given = list(getattr(frame, "column_names" if isinstance(frame, pa.Table) else "columns", ()))
    names = unique_names(list(map(str, given)))[0]
    needed = {find_name(name, names) or "" for name in columns_used(result)}
    table = read_frame(frame, needed, _shared_notation(result, "number"))
    return score(result, _respelt(result, table, lambda name: frame_column(frame, name, given)))


def predict(result: Model, frame: Any) -> Any:
    """A frame of the same library as the one given."""
    polars = sys.modules.get("polars")
    is_polars = polars is not None and isinstance(frame, polars.DataFrame | polars.LazyFrame)
    is_pandas = hasattr(frame, "iloc")
    if is_polars:
        frame = frame.lazy().collect()
    elif not is_pandas and hasattr(frame, "__arrow_c_stream__") and not hasattr(frame, "dtype"):
        frame = pa.table(frame)
    is_empty = hasattr(frame, "columns") and not len(frame)
    scored = None if is_empty else score_frame(result, frame)
    nodes = scored.nodes if scored else np.empty(0, np.int32)
    by_node = {name: pa.array(values) for name, values in outcomes(result.tree).items()}
    by_node[PREDICTION] = _in_its_type(result.tree.target, by_node[PREDICTION])
    added = pa.table({NODE: nodes, **{name: values.take(nodes) for name, values in by_node.items()}})
    if result.settings.where:
        marks = pa.array(scored.in_base if scored else [], pa.float64(), from_pandas=True)
        added = added.append_column(IN_BASE, marks.cast(pa.bool_())).select(added_columns(result.tree, True))
    if is_pandas:
        return added.to_pandas().set_axis(frame.index)
    return polars.from_arrow(added) if polars and is_polars else added


def _shared_notation(result: Model, kind: Kind) -> str | None:
    """How the training data wrote its numbers or its dates, if it did so in one way."""
    tree = result.tree
    found = {each.notation for each in (tree.target, *tree.routed_by.values()) if each.kind == kind}
    found = (found | {each.notation for each in result.inputs if each.type == kind}) - {None}
    return found.pop() if len(found) == 1 else None


def _in_its_type(target: Variable, predictions: pa.Array) -> pa.Array:
    """Numbers, dates and truth values as such, so that they compare with the target's column."""
    if target.level == "scale":
        is_date = target.kind == "date"
        return (
            pa.array((predictions.to_numpy() * SECONDS_A_DAY).round().astype("M8[s]"))
            if is_date
            else predictions
        )
    if set(target.labels) <= {"True", "False"}:
        return predictions.cast(pa.bool_())
    firsts = [values[0] for values in target.stored]
    numbers = [first for first in firsts if not isinstance(first, str)]
    if not numbers or tuple(value_label(number, target.kind) for number in numbers) != target.labels:
        return predictions
    if target.kind == "date":
        return predictions.cast(pa.timestamp("s"))
    is_whole = all(label.lstrip("-").isdigit() for label in target.labels)
    return predictions.cast(pa.int64() if is_whole else pa.float64())


def _respelt(result: Model, table: Table, as_written: Callable[[str], Column]) -> Table:
    """With the tree's text columns untyped, so that a row's leaf does not hang on the rows beside it."""

    def columns() -> Iterator[tuple[str, Column]]:
        variables = (result.tree.target, *result.tree.routed_by.values())
        texts = [variable.name for variable in variables if variable.kind == "text"]
        for wanted in dict.fromkeys([*texts, *(each.name for each in result.inputs if each.type == "text")]):
            if name := find_name(wanted, table.columns):
                field = table.columns[name].field
                if field.kind != "text" or field.stored:
                    yield name, as_written(name)

    return replace(table, columns={**table.columns, **dict(columns())})
