"""A run's derived columns and its base, worked out for new rows."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from trees.base.errors import InputError
from trees.base.names import find_name
from trees.base.variable import MISSING, Variable, number_label
from trees.base.wording import listed, quoted
from trees.counting.codes import code_counts, recode
from trees.expressions.evaluation import Evaluator, Values
from trees.expressions.formulas import Formulas, read_formulas
from trees.expressions.nodes import Input, Node
from trees.expressions.quoting import for_reading
from trees.growing.settings import Settings
from trees.scoring.matching import Matcher
from trees.sources.columns import Column, Field, Table
from trees.sources.prepared.inputs import raw_result, texts_of
from trees.sources.values.coding import as_categories
from trees.sources.values.raw import RawText
from trees.tree.nodes import Tree

IN_BASE = "in_base"


class Prepared(Protocol):
    """What deriving needs of a run's result."""

    @property
    def tree(self) -> Tree: ...

    @property
    def settings(self) -> Settings: ...

    @property
    def inputs(self) -> tuple[Input, ...]: ...


class Derivation(NamedTuple):
    """New rows, ready for the tree."""

    table: Table
    in_base: NDArray[np.float64] | None = None  # 1 where `where` is true, else 0; NaN if it cannot be told
    notes: tuple[str, ...] = ()


def formulas_of(result: Prepared) -> Formulas:
    """As the run read them."""
    if not result.settings.is_prepared:
        return Formulas(None, {}, None)
    inputs = {each.name: each for each in result.inputs}
    return read_formulas(result.settings.preparation._replace(holdout_where=None), inputs, inputs.__getitem__)


def routing_formulas(result: Prepared) -> Formulas:
    """The base's condition, and those derived columns that send rows down the tree."""
    formulas, used = formulas_of(result), {variable.name for variable in result.tree.routed_by.values()}
    return replace(formulas, derived={name: node for name, node in formulas.derived.items() if name in used})


def with_derived(result: Prepared, table: Table, also: Collection[str] = ()) -> Derivation:
    """A derived column is made afresh. Only data that lacks its inputs may bring it ready-made.

    Only those that scoring needs are made, and `also` these.
    """
    settings, tree = result.settings, result.tree
    if not settings.is_prepared:
        return Derivation(table)
    formulas, columns = formulas_of(result), dict(table.columns)
    own = {each.name: find_name(each.name, table.columns) for each in result.inputs}
    evaluator = Evaluator(table.n_rows, lambda wanted: _read(table.columns[own[wanted.name] or ""], wanted))

    def lacking(node: Node) -> list[str]:
        return [name for name in node.inputs if own[name] is None]

    routed = [variable.name for variable in tree.routed_by.values()]
    for name, node in formulas.derived.items():
        if name not in (*routed, *also, tree.target.name, settings.frequency, settings.weight):
            continue
        if not lacking(node):
            columns[name] = _column(name, evaluator, node)
        elif name in tree.order and find_name(name, table.columns) is None:
            raise InputError(
                f"The data lacks {listed(lacking(node))}, from which the tree derives {quoted(name)}."
            )
    if not (formulas.where and settings.where):
        return Derivation(replace(table, columns=columns))
    shown = for_reading(settings.where)
    if absent := lacking(formulas.where):
        note = f"The data lacks {listed(absent)}, so {IN_BASE} cannot tell which rows have {shown}."
        return Derivation(replace(table, columns=columns), np.full(table.n_rows, np.nan), (note,))
    inside = evaluator.is_true(formulas.where)
    n_inside = int(np.count_nonzero(inside))
    note = f"Base: {shown}, in {n_inside:,} of these {table.n_rows:,} rows."
    if n_inside < table.n_rows:
        note += f" The others are scored too, with {IN_BASE} 0" + (
            ", but count in neither the sizes nor the accuracy." if n_inside else "."
        )
        _blank_words_outside(columns, tree, inside)
    return Derivation(replace(table, columns=columns), inside.astype(float), (note,))


def _column(name: str, evaluator: Evaluator, node: Node) -> Column:
    """Untyped, so that a row's leaf does not hang on the rows beside it."""
    raw = raw_result(evaluator, node)
    if isinstance(raw, RawText):
        return Column(Field(name, "text", int((raw.codes < 0).sum()), raw.values.to_pylist()), raw.codes)
    return Column(Field(name, raw.kind, int(np.isnan(raw.values).sum()), None), raw.values)


def _read(column: Column, wanted: Input) -> Values:
    if wanted.type in ("text", "truth"):
        column = as_categories(column)
        return texts_of(column.data, column.field.labels or (), wanted)
    if column.field.kind == "text":  # which may hold value labels
        codes: Mapping[str, object] = wanted.spellings
        found = ((text, codes.get(wanted.key(text), text)) for text in column.field.labels or ())
        labels = [
            number_label(code) if isinstance(code, float) else text if code else "" for text, code in found
        ]
        column = replace(column, field=replace(column.field, labels=labels))
    variable = Variable(
        wanted.name,
        "scale",
        "date" if wanted.type == "date" else "number",
        stored_missing=wanted.missing,
        notation=wanted.notation,
    )
    return Matcher(variable).values(column)


def _blank_words_outside(columns: dict[str, Column], tree: Tree, inside: NDArray[np.bool_]) -> None:
    """`age <> 'unknown'` makes age a number, and the rows that it left out must still be scored."""
    for variable in (tree.target, *tree.routed_by.values()):
        name = find_name(variable.name, columns)
        if name and variable.level == "scale" and columns[name].field.kind == "text":
            column, labels = columns[name], columns[name].field.labels or ()
            is_kept = code_counts(column.data[inside], len(labels)) > 0
            is_kept |= np.array([any(map(str.isdigit, label)) for label in labels], bool)
            new_codes = np.where(is_kept, np.arange(len(labels)), MISSING)
            columns[name] = replace(column, data=recode(column.data, new_codes, len(labels)))
