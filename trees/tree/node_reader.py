"""Nodes from their JSON, all at once or one at a time."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from trees.base.variable import Variable
from trees.tree.nodes import Candidate, Merge, Node, Split
from trees.tree.nodes_json import (
    CandidateReader,
    _held_out_from_dict,
    _recurrence_from_dict,
    _rule_from_dict,
    _surrogate_from_dict,
    or_infinite,
    summary_from_dict,
)
from trees.tree.routes import Path, Route, conditions, largest

# What a split is made from, in the JSON of each of its children.
BRANCH_KEYS = ("n", "codes", "unseen", "interval")


def dicts_by_level(root: dict[str, Any]) -> list[dict[str, Any]]:
    """The JSON of a node and of all below it, in the order of their ids."""
    found = [root]
    for node in found:
        found += node["children"]
    return found


class NodeReader:
    """Builds nodes from their JSON."""

    def __init__(self, target: Variable, predictors: Sequence[Variable], read: CandidateReader) -> None:
        self._target, self._predictors, self._read = target, predictors, read
        self._positions = {predictor.name: i for i, predictor in enumerate(predictors)}

    def whole(self, values: Mapping[str, Any], path: Path = ()) -> Node:
        """With all that is below it."""
        return self.node(values, path, lambda paths: tuple(map(self.whole, values["children"], paths)))

    def node(
        self, values: Mapping[str, Any], path: Path, children: Callable[[list[Path]], Sequence[Node]]
    ) -> Node:
        """`children` gives those below it from their paths. Their JSON needs only `BRANCH_KEYS`."""
        split, branches = None, []
        if values["split"]:
            split = self._split(values)
            branches = conditions(split.route, split.groups, self._predictors[split.predictor])
        paths = [(*path, each) for each, _ in zip(branches, values["children"], strict=True)]
        return Node(
            id=values["id"],
            path=path,
            summary=summary_from_dict(values, self._target),
            split=split,
            children=children(paths) if paths else (),
            candidates=tuple(map(self._candidate, values["candidates"])),
            stop=values["stop"],
            edited=values["edited"],
            edit=values.get("edit"),
            name=values["name"],
            bounds=tuple(map(tuple, values["bounds"])),
            recurrence=values["recurrence"] and _recurrence_from_dict(values["recurrence"]),
            test=values["test"] and _held_out_from_dict(values["test"], self._target),
        )

    def _split(self, values: Mapping[str, Any]) -> Split:
        children, evidence = values["children"], self._candidate(values["split"])
        predictor = self._predictors[evidence.predictor]
        merges = (Merge(**{**m, "log_p": or_infinite(m["log_p"], -1)}) for m in values["merges"])
        default = values["split"].get("default", largest([child["n"] for child in children]))
        surrogates = values["split"].get("surrogates", ())
        rules = (
            _rule_from_dict(children, evidence.predictor, predictor, None if surrogates else default),
            *(_surrogate_from_dict(each, self._positions[each["predictor"]]) for each in surrogates),
        )
        groups = tuple(tuple(child["codes"]) for child in children)
        return Split(groups, Route(rules, default), evidence, (*merges,))

    def _candidate(self, values: Mapping[str, Any]) -> Candidate:
        return self._read(self._positions[values["predictor"]], values)
