"""Names for the columns that exported SQL adds, which a database accepts and tells apart."""

import re

from trees.base.errors import InputError
from trees.exports.sql.dialects import ExportDialect
from trees.exports.value_tests import added_names
from trees.tree.nodes import Tree


def column_names(sql: ExportDialect, tree: Tree, has_base: bool = False) -> list[str]:
    """Those of a scored file, cut to fit, and numbered where two would be one to the database."""

    def key(name: str) -> str:
        return name.replace("İ", "i").lower() if sql.ignores_case else name

    taken = {key(variable.name) for variable in (tree.target, *tree.predictors)}
    wanted = added_names(tree, has_base)
    names = {}
    # Names that fit as they are come first, so that a cut one never displaces them.
    for wish in sorted(wanted, key=lambda name: _fitted(sql, name) != name):
        name, copy = _fitted(sql, wish), 1
        while key(name) in taken:
            copy += 1
            name = _fitted(sql, wish, f"_{copy}")
        taken.add(key(name))
        names[wish] = name
    return [names[wish] for wish in wanted]


def derived_name(sql: ExportDialect, name: str) -> str:
    """Quoted. The tree's rules refer to it, so it must fit as it is."""
    if _fitted(sql, name) != name:
        raise InputError(f"{sql.title} cannot name a column {name!r}. Give it a shorter or plainer name.")
    return sql.name(name)


def _fitted(sql: ExportDialect, name: str, ending: str = "") -> str:
    """A character that no name may hold is spelt as its code point, such as U1F600."""
    name = re.sub(sql.not_in_names, lambda found: f"U{ord(found[0]):04X}", name)
    if limit := sql.longest_name:
        room = limit - len(ending)
        name = name.encode()[:room].decode(errors="ignore") if sql.counts_bytes else name[:room]
    return name.rstrip() + ending
