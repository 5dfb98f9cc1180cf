"""A result in parts that are each unpacked when first used, so that a page pays only for what it shows.

The nodes lie in small blocks. What can only be known from all of them is worked out beforehand. So a result
that was opened from its parts answers as the whole one does, except that its nodes have no candidates.
"""

import json
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic_core import from_json, to_json

from trees.analysis.result import Grown, Result
from trees.base.lazy import Lazy
from trees.tree.assessment import Assessment, Risk, Segment, SegmentArrays
from trees.tree.comparison import Pair, Status, TreeComparison
from trees.tree.nodes import Node, Tally, Tree
from trees.tree.nodes_json import BRANCH_KEYS, NodeReader, dicts_by_level
from trees.tree.routes import Path
from trees.tree.summaries import Summaries

_NODES_A_BLOCK = 16
_KINDS, _STATUSES = ("full", "sampled"), get_args(Status)

Place = tuple[int, int]  # of a part's bytes: their start and their end
ArrayPlace = tuple[Place, str, tuple[int, ...]]  # with the array's type and shape


def to_parts(result: Result, values: Mapping[str, Any]) -> bytes:
    """`values` is the result's `to_dict()`. The parts come first, then the head, then the head's length."""
    writer, head = _Writer(), dict(values)
    for kind in _KINDS:
        if grown := getattr(result, kind):
            head[kind] = _write_grown(writer, grown, values[kind])
    if comparison := result.comparison:
        head["comparison"] = values["comparison"] | {
            "pairs": values["comparison"]["pairs"] | {"children": []},
            "all_pairs": writer.array(_pair_rows(comparison.root)),
            "counts": Counter(pair.status for _, pair in comparison.root.walk()),
        }
    packed = zlib.compress(json.dumps(head | {"profile": None}).encode(), level=1)
    return bytes(writer.content + packed + len(packed).to_bytes(8, "little"))


class Parts:
    """Reads what `to_parts` wrote. Its `head` is the result's JSON, with each tree cut back to its root."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        end = len(content) - 8
        self.head = json.loads(self.part((end - int.from_bytes(content[end:], "little"), end)))

    def part(self, place: Place) -> bytes:
        return zlib.decompress(self._content[slice(*place)])

    def array(self, place: ArrayPlace) -> NDArray[Any]:
        where, dtype, shape = place
        return np.frombuffer(self.part(where), dtype).reshape(shape)

    def result(self, settings: Mapping[str, Any], names: Mapping[int, str]) -> Result:
        """With these settings in place of the stored ones. `names` are for the nodes of the tree to use."""
        roots = Result.from_dict(self.head | {"settings": settings})
        changes: dict[str, Any] = {}
        for kind in _KINDS:
            if grown := getattr(roots, kind):
                reader = NodeReader(
                    grown.tree.target, grown.tree.predictors, roots.settings.growing.read_candidate
                )
                changes[kind] = self._grown(grown, self.head[kind], reader, {} if changes else names)
        if roots.comparison:
            changes["comparison"] = self._comparison(roots.comparison, self.head["comparison"])
        return replace(roots, **changes)

    def _grown(
        self, bare: Grown, head: Mapping[str, Any], reader: NodeReader, names: Mapping[int, str]
    ) -> Grown:
        nodes = _Nodes(self, head, reader, names)
        tree = _PartedTree(**_with_root(bare.tree, nodes[0]), source=nodes)

        def assessment(known: Mapping[str, Any]) -> Assessment:
            source = _Segments(self, known)
            return _PartedAssessment(tree, source, known["fourth_powers"], source=source)

        test = head["test"] and assessment(head["test"])
        return replace(bare, tree=tree, training=assessment(head["training"]), test=test)

    def _comparison(self, bare: TreeComparison, head: Mapping[str, Any]) -> TreeComparison:
        rows = self.array(head["all_pairs"])

        def pair(position: int) -> Pair:
            *nodes, status, first, n_children = rows[position].tolist()
            full, sampled = (None if each < 0 else each for each in nodes)
            return Pair(full, sampled, _STATUSES[status], _run_of(pair, first, n_children))

        return _PartedComparison(**_with_root(bare, pair(0)), counts=head["counts"])


class _Writer:
    def __init__(self) -> None:
        self.content = bytearray()
        self._places: dict[bytes, Place] = {}  # a tree's leaves stand in its assessments again

    def part(self, content: bytes) -> Place:
        if content not in self._places:
            start = len(self.content)
            self.content += zlib.compress(content, level=1)
            self._places[content] = start, len(self.content)
        return self._places[content]

    def array(self, values: ArrayLike) -> ArrayPlace:
        array = np.asarray(values)
        return self.part(array.tobytes()), array.dtype.str, array.shape


def _write_grown(writer: _Writer, grown: Grown, values: Mapping[str, Any]) -> dict[str, Any]:
    tree, lines = grown.tree, list(map(_line, dicts_by_level(values["tree"])))
    blocks = (lines[start : start + _NODES_A_BLOCK] for start in range(0, len(lines), _NODES_A_BLOCK))
    return {
        **values,
        "tree": values["tree"] | {"split": None, "children": [], "candidates": []},
        "training": _write_assessment(writer, grown.training),
        "test": grown.test and _write_assessment(writer, grown.test),
        "blocks": writer.array([writer.part(b"\n".join(block)) for block in blocks]),
        "n_children": writer.array([len(node.children) for node in tree.nodes]),
        "n_below": writer.array(tree.n_below),
        "estimated_shares": writer.array(tree.estimated_shares),
        "leaf_summaries": writer.array(tree.leaf_summaries.table),
        "impurity_removed": tree.impurity_removed,
        "tally": tree.tally,
    }


def _line(node: Mapping[str, Any]) -> bytes:
    """The branch into a node stands with its parent, whose split is made from it."""
    children = [{key: child[key] for key in BRANCH_KEYS if key in child} for child in node["children"]]
    return to_json({**node, "children": children, "candidates": [], "values": [], "codes": [], "unseen": []})


def _write_assessment(writer: _Writer, assessment: Assessment) -> dict[str, Any]:
    nodes, fitted, observed = assessment.arrays
    is_scale = assessment.tree.target.level == "scale"
    return {
        "segments": [],
        "fourth_powers": assessment.fourth_powers,
        "n_segments": len(nodes),
        "arrays": list(map(writer.array, (nodes, fitted.table, observed.table))),
        "n": assessment.n,
        "risk": assessment.risk,
        "r_squared": assessment.r_squared if is_scale else None,
        "classification": None if is_scale else writer.array(assessment.classification),
    }


def _pair_rows(root: Pair) -> NDArray[np.int32]:
    """Level by level: each pair's two nodes, its status, its first child's row and its number of children."""
    pairs, rows = [root], []
    for pair in pairs:
        ids = (-1 if each is None else each for each in (pair.full, pair.sampled))
        rows.append((*ids, _STATUSES.index(pair.status), len(pairs), len(pair.children)))
        pairs += pair.children
    return np.array(rows, np.int32)


def _run_of(item_at: Callable[[int], Any], first: int, length: int) -> Sequence[Any]:
    return Lazy(length, lambda position: item_at(first + position))


def _with_root(value: Tree | TreeComparison, root: Node | Pair) -> dict[str, Any]:
    return {each.name: getattr(value, each.name) for each in fields(value)} | {"root": root}


class _Nodes(Lazy[Node]):
    """A tree's nodes by id. Each is built once, after those above it."""

    def __init__(
        self, parts: Parts, head: Mapping[str, Any], reader: NodeReader, names: Mapping[int, str]
    ) -> None:
        self.parts, self.head, self._reader, self._names = parts, head, reader, names
        self.n_children = parts.array(head["n_children"])
        super().__init__(len(self.n_children), self._node)
        # Ids go level by level, so each node's children follow those of the node before it.
        self._parents = np.repeat(np.arange(len(self)), self.n_children)
        self._firsts = 1 + self.n_children.cumsum() - self.n_children
        self._blocks = parts.array(head["blocks"])
        self._lines: dict[int, list[bytes]] = {}
        self._paths: dict[int, Path] = {0: ()}
        self._built: dict[int, Node] = {}

    def _node(self, number: int) -> Node:
        if number in self._built:
            return self._built[number]
        if number not in self._paths:
            self._node(int(self._parents[number - 1]))
        block, line = divmod(number, _NODES_A_BLOCK)
        if block not in self._lines:
            self._lines[block] = self.parts.part(self._blocks[block].tolist()).split(b"\n")
        values, first = from_json(self._lines[block][line]), int(self._firsts[number])

        def children(paths: Iterable[Path]) -> Sequence[Node]:
            self._paths.update(enumerate(paths, first))
            return _run_of(self._node, first, len(values["children"]))

        values["name"] = self._names.get(number, "") if self._names else values["name"]
        self._built[number] = self._reader.node(values, self._paths[number], children)
        return self._built[number]


@dataclass(frozen=True)
class _PartedTree(Tree):
    """Whatever a tree would go through all its nodes for, this one looks up."""

    source: _Nodes = field(kw_only=True)

    def __post_init__(self) -> None:
        assert self.root is self.source[0], "What is stored would not hold for other nodes."

    def _array(self, name: str) -> NDArray[Any]:
        return self.source.parts.array(self.source.head[name])

    @cached_property
    def nodes(self) -> Sequence[Node]:
        return self.source

    @cached_property
    def leaf_ids(self) -> Sequence[int]:
        return list(np.flatnonzero(self.source.n_children == 0).tolist())

    @cached_property
    def leaves(self) -> Sequence[Node]:
        return Lazy(len(self.leaf_ids), lambda position: self.source[self.leaf_ids[position]])

    @cached_property
    def leaf_summaries(self) -> Summaries:
        return Summaries(self._array("leaf_summaries"))

    @cached_property
    def n_below(self) -> Sequence[int]:
        return list(self._array("n_below").tolist())

    @cached_property
    def estimated_shares(self) -> Sequence[float]:
        return list(self._array("estimated_shares").tolist())

    @cached_property
    def order(self) -> tuple[str, ...]:
        return tuple(self.source.head["order"])

    @cached_property
    def impurity_removed(self) -> Mapping[str, float]:
        return dict(self.source.head["impurity_removed"])

    @cached_property
    def tally(self) -> Tally:
        return Tally(*self.source.head["tally"])


class _Segments(Lazy[Segment]):
    """An assessment's segments."""

    def __init__(self, parts: Parts, head: Mapping[str, Any]) -> None:
        super().__init__(head["n_segments"], lambda position: self.arrays.segment(position))
        self.parts, self.head = parts, head

    @cached_property
    def arrays(self) -> SegmentArrays:
        nodes, fitted, observed = map(self.parts.array, self.head["arrays"])
        return SegmentArrays(nodes, Summaries(fitted), Summaries(observed))


@dataclass(frozen=True)
class _PartedAssessment(Assessment):
    """As `_PartedTree`."""

    source: _Segments = field(kw_only=True)

    @cached_property
    def arrays(self) -> SegmentArrays:
        return self.source.arrays

    @cached_property
    def n(self) -> float:
        return float(self.source.head["n"])

    @cached_property
    def risk(self) -> Risk:
        return Risk(*self.source.head["risk"])

    @cached_property
    def classification(self) -> NDArray[np.float64]:
        return self.source.parts.array(self.source.head["classification"])

    @cached_property
    def r_squared(self) -> float | None:
        found: float | None = self.source.head["r_squared"]
        return found


@dataclass(frozen=True, slots=True)
class _PartedComparison(TreeComparison):
    """As `_PartedTree`."""

    counts: Mapping[Status, int] = field(kw_only=True)

    def count(self, status: Status) -> int:
        return self.counts.get(status, 0)
