"""A split as tests on a column's values, for the rules that SQL and PMML spell out."""

import math
import re
import string
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from trees.base.variable import MISSING, Variable
from trees.scoring.matching import Matcher, at_other_precision
from trees.scoring.scored import NODE, outcomes
from trees.sources.values.dates import FIRST_DAY, LAST_DAY
from trees.sources.values.typing_step import unique_names
from trees.sources.variables import spelt_number
from trees.tree.nodes import Node, Tree
from trees.tree.routes import UNPLACED, Route

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


@dataclass(frozen=True)
class ValueTests:
    """Children go by their ids. The tests are made in the order of the fields."""

    variable: Variable
    exact: dict[int, list[str]]  # the value without the spaces around it
    lowered: dict[int, list[str]]  # and in lower case, whether the engine lowers all letters or only ASCII
    missing: int
    numbers: dict[int, list[float]]
    steps: list[tuple[float, int]]  # up to and including each top
    otherwise: int


def tests_by_node(tree: Tree) -> dict[int, ValueTests]:
    """By the id of the node that splits."""
    matchers = {position: Matcher(variable) for position, variable in tree.routed_by.items()}

    def tests_of(node: Node, route: Route) -> ValueTests:
        rule, ids = route.rules[0], [*(child.id for child in node.children), node.children[route.default].id]
        matcher = matchers[rule.predictor]
        children = {matcher.unseen: ids[UNPLACED]}
        slots = (*range(matcher.variable.n_codes), MISSING)
        children |= {
            code: ids[child] for code, child in zip(slots, rule.by_slot(matcher.variable), strict=True)
        }
        return _value_tests(matcher, children)

    return {node.id: tests_of(node, node.split.route) for node in tree.nodes if node.split}


def added_names(tree: Tree) -> list[str]:
    """`node_id` and the rest, numbered as in a scored file where one of the tree's columns has the name."""
    own = [variable.name for variable in (tree.target, *tree.predictors)]
    return unique_names([*own, NODE, *outcomes(tree)])[0][len(own) :]


def _value_tests(matcher: Matcher, children: dict[int, int]) -> ValueTests:
    variable, otherwise = matcher.variable, children[matcher.unseen]
    steps: list[tuple[float, int]] = []
    known = {} if variable.kind == "text" else matcher.numbers_at_either_precision
    if matcher.steps:
        tops, codes = matcher.steps
        ways = [children[code] for code in codes]
        steps = [(top, here) for top, (here, up) in zip(tops, pairwise(ways), strict=True) if here != up]
        otherwise = ways[-1]
    numbers: dict[int, list[float]] = defaultdict(list)
    for number, code in sorted(known.items()):
        is_possible = variable.kind != "date" or FIRST_DAY <= number <= LAST_DAY
        if is_possible and (code == MISSING or not (matcher.steps or children[code] == otherwise)):
            numbers[children[code]].append(number)
    for top, child in steps:
        if variable.kind == "number" and (other := at_other_precision(float(top))) > top:
            numbers[child].append(other)
    exact, lowered = _texts(matcher, children)
    return ValueTests(variable, exact, lowered, children[MISSING], dict(numbers), steps, otherwise)


def _with_sharp_s(text: str) -> set[str]:
    """With `ß` for any one `ss`, and for all. SQL's LOWER cannot tell that `STRASSE` was `Straße`."""
    each = {f"{text[: found.start()]}ß{text[found.end() :]}" for found in re.finditer("ss", text)}
    return each | {text.replace("ss", "ß")}


def _texts(matcher: Matcher, children: dict[int, int]) -> tuple[dict[int, list[str]], dict[int, list[str]]]:
    exact: dict[int, set[str]] = defaultdict(set)
    lowered: dict[int, set[str]] = defaultdict(set)
    kind = matcher.variable.kind
    for text, code in matcher.spellings.items():
        child = children[code]
        if kind == "text" and child == children[matcher.unseen]:
            continue
        # Among numbers, only value labels and such missing marks as have digits need a test of their own.
        is_mark = code == MISSING and not any(map(str.isdigit, text))
        if kind != "text" and (is_mark or not math.isnan(spelt_number(text, kind))):
            continue
        bare = text.strip(" ")
        forms = {bare, unicodedata.normalize("NFC", bare), unicodedata.normalize("NFD", bare)}
        if not matcher.lookup.ignores_case(text):
            exact[child] |= forms
            continue
        cased = forms | {f(form) for form in forms for f in (str.upper, str.lower, str.title, str.capitalize)}
        cased |= {sharp for form in forms for sharp in _with_sharp_s(form.lower())}
        cased = {form for form in cased if matcher.lookup.find(form) == code}
        lowered[child] |= {form.lower() for form in cased} | {form.translate(_ASCII_LOWER) for form in cased}
        if bare.lower() != bare.translate(_ASCII_LOWER):  # engines differ on some letters, such as İ
            exact[child].add(bare)
    return (
        {child: sorted(texts) for child, texts in exact.items()},
        {child: sorted(texts) for child, texts in lowered.items()},
    )
