"""Which types go together, and how a value of one is taken as another."""

import math
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import numpy as np

from trees.base.names import NameIndex, tidy
from trees.base.variable import EPOCH, number_label
from trees.expressions.errors import MistakeError
from trees.expressions.nodes import Node, Operation, Type, case, constant, number, truth

NOUNS = {"number": "a number", "date": "a date", "text": "text", "truth": "a condition", "null": "NULL"}
_LONGEST_TYPED = 12  # characters. A shorter twin, such as 4000000.75, may be a value in its own right
_TRUTHS = {"true": 1.0, "false": 0.0}


def as_type(node: Node, wanted: Type) -> Node:
    if node.type == wanted:
        return node
    if node.type == "null":
        return truth("=", constant(None, "number"), 1) if wanted == "truth" else constant(None, wanted)
    if (node.type, wanted) == ("truth", "number"):
        return number("number", node)
    if (node.type, wanted) == ("number", "truth") and _is_flag(node):
        return truth("<>", node, 0)
    if node.operation == "constant" and node.value is not None and wanted != "truth":
        return _constant_as(node, wanted)
    if (node.type, wanted) == ("truth", "text"):
        return case(node, constant("True"), truth("not", node), constant("False"), constant(None, "text"))
    if wanted == "text" and node.operation == "input" and node.value.labels:
        ways = [
            (truth("=", node, constant(code, node.type)), constant(label))
            for code, label in node.value.labels
        ]
        return case(*(each for way in ways for each in way), constant(None, "text"))
    name = node.value.name if node.operation == "input" else node.value
    subject = repr(name) if node.operation in ("input", "derived") else "This"
    hint = ""
    if node.operation == "input" and (node.type, wanted) == ("text", "number"):
        hint = " If some of its values stand for no answer, mark them missing."
    raise MistakeError(f"{subject} is {NOUNS[node.type]}, but {NOUNS[wanted]} is needed.{hint}")


def _is_flag(node: Node) -> bool:
    """So that `WHERE member` works, and `age = 30 OR 40` does not."""
    return node.operation == "input" and {code for code, _ in node.value.labels} in ({0, 1}, {0}, {1})


def _constant_as(node: Node, wanted: Type) -> Node:
    if (node.type, wanted) == ("number", "text"):
        return constant(number_label(node.value))
    if node.type == "text" and wanted == "date":
        try:
            moment = datetime.fromisoformat(node.value.strip())
            moment = moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
        except (ValueError, OverflowError):
            raise MistakeError(f"{node.value!r} is no date. Write one as '2024-01-31'.") from None
        return constant((moment - EPOCH) / timedelta(days=1), "date")
    if node.type == "text":
        return constant(spelt_number(node.value))
    hint = " Write a date in quotes, as '2024-01-31', or use YEAR()." if wanted == "date" else ""
    raise MistakeError(f"This is {NOUNS[node.type]}, but {NOUNS[wanted]} is needed.{hint}")


def spelt_number(text: str) -> float:
    try:
        if math.isfinite(value := float(_TRUTHS.get(text.strip().lower(), text))):
            return value
    except ValueError:
        pass
    raise MistakeError(f"{text!r} is not a number.")


def alike(nodes: Sequence[Node]) -> list[Node]:
    """The results of one CASE or COALESCE, in one type. Conditions become 1 and 0."""
    types = {node.type for node in nodes}
    wanted: Type = "text" if "text" in types else "number"
    if "date" in types and all(node.operation == "constant" for node in nodes if node.type == "text"):
        wanted = "date"
    return [as_type(node, wanted) for node in nodes]


def chosen(operation: Operation, arguments: Sequence[Node], results: Sequence[Node]) -> Node:
    """A CASE or COALESCE on arguments that are `alike`. It is a condition if its own `results` were."""
    node = Node(operation, arguments[-1].type, tuple(arguments))
    return truth("=", node, 1) if {each.type for each in results} - {"null"} == {"truth"} else node


def compared(operation: Operation, left: Node, right: Node) -> Node:
    if "null" in (left.type, right.type):
        raise MistakeError("Nothing equals NULL. Write IS NULL or IS NOT NULL.")
    if operation in ("=", "<>"):
        for subject, other in ((left, right), (right, left)):
            if other.operation == "constant":
                found = among(subject, [other])
                return found if operation == "=" else truth("not", found)
    if left.type == right.type == "text":
        if operation not in ("=", "<>"):
            raise MistakeError("Text has no order here. List the values, as in grade IN ('A', 'B').")
        is_exact = keeps_case(left) or keeps_case(right)
        return truth(operation, folded(left, is_exact=is_exact), folded(right, is_exact=is_exact))
    lead = right if left.operation == "constant" else left  # a constant takes the other side's type
    wanted: Type = "date" if lead.type == "date" else "number"
    left, right = (_code_for(a, b) or as_type(a, wanted) for a, b in ((left, right), (right, left)))
    found = truth(operation, left, right)
    for column, value in ((left, right), (right, left)):
        if value.operation == "constant" and (twins := _twins(column, [value.value])):
            is_twin = truth("in", column, value=twins)
            if operation in ("<=", ">="):
                return truth("or", found, is_twin)
            return truth("and", found, truth("not", is_twin))
    return found


def _twins(column: Node, values: Sequence[float | None]) -> tuple[float, ...]:
    """The numbers as a single-precision column holds them. Its 0.7 is 0.699999988, yet is not below 0.7."""
    if (column.operation, column.type) != ("input", "number"):
        return ()
    singles = {value: np.float32(value) for value in values if value and abs(value) < 2**24}
    found = (
        float(single) for value, single in singles.items() if float(str(single)) == value != float(single)
    )
    return tuple(twin for twin in found if len(repr(twin)) > _LONGEST_TYPED)


def among(subject: Node, values: Sequence[Node]) -> Node:
    if any(value.operation != "constant" or value.type == "null" for value in values):
        return truth("or", *(compared("=", subject, value) for value in values))
    if subject.type == "text":
        is_exact = keeps_case(subject)
        texts = [tidy(as_type(value, "text").value or "") for value in values]
        if subject.operation == "input":  # a code may be given for its value label
            texts = [subject.value.spellings.get(subject.value.key(text)) or text for text in texts]
        listed = tuple(dict.fromkeys(text if is_exact else text.lower() for text in texts))
        found = truth("in", folded(subject, is_exact=is_exact), value=listed)
        return truth("or", truth("is null", subject), found) if "" in listed else found  # blank is missing
    wanted: Type = "date" if subject.type == "date" else "number"
    codes = [code for value in values for code in _codes(value, subject) or [as_type(value, wanted).value]]
    return truth(
        "in", as_type(subject, wanted), value=tuple(dict.fromkeys([*codes, *_twins(subject, codes)]))
    )


def _codes(value: Node, column: Node) -> list[float]:
    """Those that a text means, as a value label of a column of numbers."""
    is_typed_text = (value.operation, value.type) == ("constant", "text")
    if not is_typed_text or (column.operation, column.type) != ("input", "number"):
        return []
    pairs = column.value.labels
    found = NameIndex({label: i for i, (_, label) in enumerate(pairs)}).find(value.value)
    if found is None and any(label != number_label(code) for code, label in pairs):
        try:
            spelt_number(value.value)
        except MistakeError:
            listed = ", ".join(repr(label) for _, label in pairs[:10])
            raise MistakeError(f"{column.value.name!r} has no label {value.value!r}, but {listed}.") from None
    return [] if found is None else [code for code, label in pairs if label == pairs[found][1]]


def _code_for(value: Node, column: Node) -> Node | None:
    return constant(codes[0]) if (codes := _codes(value, column)) else None


def keeps_case(node: Node) -> bool:
    """Whether it is text from a column in which letter case tells labels apart."""
    if node.operation == "input":
        return bool(node.value.keeps_case)
    is_changed = node.operation in ("lower", "upper")
    return not is_changed and any(keeps_case(each) for each in node.arguments if each.type == "text")


def folded(text: Node, *, is_exact: bool) -> Node:
    """As it is compared."""
    trimmed = text if text.operation == "input" else Node("trim", "text", (text,))
    return trimmed if is_exact else Node("lower", "text", (trimmed,))
