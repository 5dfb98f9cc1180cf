"""A split as tests on a column's values, for the rules that SQL and PMML spell out."""

import math
import re
import string
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from trees.base.variable import MISSING, Variable
from trees.expressions.nodes import Input
from trees.scoring.matching import Matcher, at_other_precision
from trees.scoring.scored import Model, added_columns, matchers
from trees.sources.values.dates import FIRST_DAY, LAST_DAY
from trees.sources.values.typing_step import unique_names
from trees.sources.variables import spelt_number
from trees.tree.nodes import Tree
from trees.tree.routes import UNPLACED, Rule

ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)


@dataclass(frozen=True)
class ValueTests:
    """One rule. Children go by their ids, or are UNPLACED. The tests are made in the order of the fields."""

    variable: Variable
    exact: dict[int, list[str]]  # the value without the spaces around it
    lowered: dict[int, list[str]]  # and in lower case, whether the engine lowers all letters or only ASCII
    missing: int
    numbers: dict[int, list[float]]
    steps: list[tuple[float, int]]  # up to and including each top
    otherwise: int


@dataclass(frozen=True)
class SplitTests:
    """A `Route`. A lone rule places every row, and leaves nothing to the default."""

    rules: list[ValueTests]
    default: int
    children: list[int]


def tests_by_node(result: Model) -> dict[int, SplitTests]:
    """By the id of the node that splits."""
    matcher_of, found = matchers(result), {}
    for node in result.tree.nodes:
        if node.split:
            rules, children = node.split.route.rules, [child.id for child in node.children]
            default = children[node.split.route.default]
            ids = [*children, UNPLACED if len(rules) > 1 else default]
            tests = [_value_tests(matcher_of[rule.predictor], rule, ids) for rule in rules]
            found[node.id] = SplitTests(tests, default, children)
    return found


def added_names(tree: Tree, has_base: bool = False) -> list[str]:
    """`node_id` and the rest, numbered as in a scored file where one of the tree's columns has the name."""
    own = [variable.name for variable in (tree.target, *tree.predictors)]
    return unique_names([*own, *added_columns(tree, has_base)])[0][len(own) :]


def normal_forms(texts: Iterable[str]) -> set[str]:
    """Each with its accents joined to their letters, and apart from them."""
    return {unicodedata.normalize(form, text) for text in texts for form in ("NFC", "NFD")}


def as_input(variable: Variable) -> Input:
    """A predictor of numbers or dates, to be read as an expression reads a column."""
    matcher = Matcher(variable)
    gaps = [number for number, code in matcher.numbers_at_either_precision.items() if code == MISSING]
    labels = zip(variable.stored, variable.labels, strict=False)
    return Input(
        variable.name,
        variable.kind,
        (*((value, label) for values, label in labels for value in values), *variable.special),
        (*gaps, *(text for text in variable.stored_missing if isinstance(text, str))),
        notation=variable.notation,
        is_formatted=variable.is_formatted,
    )


def _value_tests(matcher: Matcher, rule: Rule, ids: list[int]) -> ValueTests:
    """`ids` has each child's, and last what stands for UNPLACED."""
    variable, otherwise = matcher.variable, ids[UNPLACED]
    children = {MISSING: ids[rule.children[-1]], matcher.unseen: otherwise}
    tops, ways = list(rule.cuts or ()), [ids[child] for child in rule.children[:-1]]
    if variable.level != "scale":
        children |= {code: ids[child] for code, child in enumerate(rule.by_slot(variable)[:-1])}
        tops, codes = matcher.steps or ([], [matcher.unseen])
        ways = [children[code] for code in codes]
    steps = [(top, here) for top, (here, up) in zip(tops, pairwise(ways), strict=True) if here != up]
    is_ordered = variable.level == "scale" or matcher.steps is not None
    known = {} if variable.kind == "text" else matcher.numbers_at_either_precision
    numbers: dict[int, list[float]] = defaultdict(list)
    for number, code in sorted(known.items()):
        is_possible = variable.kind != "date" or FIRST_DAY <= number <= LAST_DAY
        has_no_place = code == MISSING or (is_ordered and code >= variable.n_ordered)
        if is_possible and (has_no_place or not (is_ordered or children[code] == otherwise)):
            numbers[children[code]].append(number)
    for number, child in rule.special:
        numbers[ids[child]].append(number)
    for top, child in steps:
        if variable.kind == "number" and (twin := _twin(matcher, float(top))) > top:
            numbers[child].append(twin)
    exact, lowered = _texts(matcher, children)
    return ValueTests(variable, exact, lowered, children[MISSING], dict(numbers), steps, ways[-1])


def _twin(matcher: Matcher, top: float) -> float:
    """If it is above the top, a number that scoring takes for one up to it."""
    if matcher.variable.level != "scale":
        return at_other_precision(top)
    n_below = bisect_right(matcher.twins, (top, math.inf))
    return matcher.twins[n_below - 1][1] if n_below else top


def _with_sharp_s(text: str) -> set[str]:
    """With `ß` for any one `ss`, and for all. SQL's LOWER cannot tell that `STRASSE` was `Straße`."""
    each = {f"{text[: found.start()]}ß{text[found.end() :]}" for found in re.finditer("ss", text)}
    return each | {text.replace("ss", "ß")}


def _texts(matcher: Matcher, children: dict[int, int]) -> tuple[dict[int, list[str]], dict[int, list[str]]]:
    exact: dict[int, set[str]] = defaultdict(set)
    lowered: dict[int, set[str]] = defaultdict(set)
    kind, has_commas = matcher.variable.kind, matcher.variable.notation == ","
    for text, code in matcher.spellings.items():
        child = children[code]
        if kind == "text" and child == children[matcher.unseen]:
            continue
        # Among numbers, only value labels and such missing marks as have digits need a test of their own.
        is_mark = code == MISSING and not any(map(str.isdigit, text))
        # With a decimal comma, the missing code `9.999` is not the number that it seems to spell.
        is_plain = not math.isnan(spelt_number(text, kind)) and not (code == MISSING and has_commas)
        if kind != "text" and (is_mark or is_plain):
            continue
        bare = text.strip(" ")
        forms = {bare, *normal_forms([bare])}
        if not matcher.lookup.ignores_case(text):
            exact[child] |= forms
            continue
        cased = forms | {f(form) for form in forms for f in (str.upper, str.lower, str.title, str.capitalize)}
        cased |= {sharp for form in forms for sharp in _with_sharp_s(form.lower())}
        cased = {form for form in cased if matcher.lookup.find(form) == code}
        lowered[child] |= {form.lower() for form in cased} | {form.translate(ASCII_LOWER) for form in cased}
        if bare.lower() != bare.translate(ASCII_LOWER):  # engines differ on some letters, such as İ
            exact[child].add(bare)
    return (
        {child: sorted(texts) for child, texts in exact.items()},
        {child: sorted(texts) for child, texts in lowered.items()},
    )
