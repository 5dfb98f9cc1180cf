"""An expression as a tree of a few plain operations. Memory, SQL and PMML each carry out just these."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal, Self

from trees.base.names import tidy
from trees.base.variable import number_label

# A date is a number of days since 1970. Only a bare NULL is of the type "null".
Type = Literal["number", "date", "text", "truth", "null"]

# Each is NULL if an argument is, except for "and", "or", "is null", "case" and "coalesce".
# A number that is undefined or infinite is NULL too.
Operation = Literal[
    "constant",  # its value is a float, a text or None
    "input",  # its value is an Input
    "derived",  # its value is the column's name, and its argument the definition
    "+", "-", "*", "/", "abs", "floor", "sqrt", "ln", "log10", "exp", "power",
    "year", "month", "day",
    "=", "<>", "<", "<=", ">", ">=",  # text has only the first two, and they are exact
    "in",  # its value is a tuple of floats or of texts
    "like",  # its value is the pattern
    "and", "or", "not", "is null",
    "number",  # 1 for true and 0 for false
    "case",  # a condition and its result, any number of times, and then the result otherwise
    "coalesce",
    "concat", "lower", "upper", "trim", "length",
    "substring",  # its value is the first position, from 1, and the length
]  # fmt: skip


@dataclass(frozen=True)
class Input:
    """A column of the data as expressions see it. A result keeps this, to read new rows in the same way."""

    name: str
    type: Type
    labels: tuple[tuple[str | float, str], ...] = ()  # values in the source, each with its label
    missing: tuple[str | float, ...] = ()  # values in the source that are NULL
    keeps_case: bool = False  # two of its labels differ only in letter case, as the genotypes Aa and AA do
    notation: str | None = None  # as a Variable's
    is_formatted: bool = False  # as a Variable's

    def key(self, text: str) -> str:
        """What a text of new data is looked up by."""
        return tidy(text) if self.keeps_case else tidy(text).lower()

    @cached_property
    def spellings(self) -> dict[str, str | float | None]:
        """By key, the texts that stand for something other than they spell. Truth values are 1 and 0."""

        def key(value: str | float) -> str:
            return self.key(value if isinstance(value, str) else number_label(value))

        found: dict[str, str | float | None]
        if self.type == "truth":
            found = {"true": 1.0, "1": 1.0, "false": 0.0, "0": 0.0}
            found |= {key(value): float(label == "True") for value, label in self.labels}
        elif self.type == "text":
            found = {key(value): label for value, label in self.labels if key(value) != key(label)}
        else:
            found = {key(label): code for code, label in reversed(self.labels) if key(code) != key(label)}
        return found | {key(text): None for text in ("", *self.missing) if isinstance(text, str)}

    def spellings_by_value(self) -> dict[str | float | None, list[str]]:
        found: dict[str | float | None, list[str]] = {}
        for spelling, value in self.spellings.items():
            found.setdefault(value, []).append(spelling)
        return found

    @property
    def missing_numbers(self) -> list[float]:
        return [code for code in self.missing if not isinstance(code, str)]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"labels": list(map(list, self.labels)), "missing": list(self.missing)}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        lists = {"labels": tuple(map(tuple, values["labels"])), "missing": tuple(values["missing"])}
        return cls(**{**values, **lists})


@dataclass(frozen=True, eq=False)
class Node:
    """An operation on other nodes, which several parents may share."""

    operation: Operation
    type: Type
    arguments: tuple["Node", ...] = ()
    value: Any = None

    @cached_property
    def size(self) -> int:
        """Its operations when it is written out, with a shared node counted each time."""
        return 1 + sum(each.size for each in self.arguments)

    @cached_property
    def depth(self) -> int:
        return 1 + max((each.depth for each in self.arguments), default=0)

    def walk(self) -> Iterator["Node"]:
        """Itself and every node below, once each."""
        waiting, seen = [self], {self}
        while waiting:
            yield (node := waiting.pop())
            new = [each for each in dict.fromkeys(node.arguments) if each not in seen]
            seen.update(new)
            waiting += reversed(new)

    @property
    def inputs(self) -> dict[str, Input]:
        return {node.value.name: node.value for node in self.walk() if node.operation == "input"}

    @property
    def columns(self) -> set[str]:
        """Those that it is made from, be they derived or not."""
        return {node.value for node in self.walk() if node.operation == "derived"} | self.inputs.keys()


def constant(value: float | str | None, type: Type | None = None) -> Node:
    if isinstance(value, str):
        return Node("constant", "text", value=value)
    if value is None:
        return Node("constant", type or "null")
    return Node("constant", type or "number", value=float(value))


def number(operation: Operation, *arguments: Node | float) -> Node:
    return Node(operation, "number", _nodes(arguments))


def truth(operation: Operation, *arguments: Node | float, value: Any = None) -> Node:
    return Node(operation, "truth", _nodes(arguments), value)


def case(*arguments: Node | float) -> Node:
    nodes = _nodes(arguments)
    return Node("case", nodes[1].type, nodes)


def _nodes(arguments: tuple[Node | float, ...]) -> tuple[Node, ...]:
    return tuple(each if isinstance(each, Node) else constant(each) for each in arguments)
