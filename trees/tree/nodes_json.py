"""Trees to and from the JSON of a result."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from trees.base.variable import MISSING, Special, Variable
from trees.tree.nodes import Candidate, HeldOut, Merge, Node, Recurrence, Split, Tree
from trees.tree.routes import UNPLACED, Condition, Path, Route, Rule, conditions, largest, rule_for
from trees.tree.summary import Summary

# A method's candidate, from its predictor's position and its figures.
CandidateReader = Callable[[int, Mapping[str, Any]], Candidate]
# What a split is made from, in the JSON of each of its children.
BRANCH_KEYS = ("n", "codes", "unseen", "interval")


def plain(number: float) -> int | float:
    """A size as an integer where it is one, but for the noise of summed weights."""
    whole = round(number)
    return whole if math.isclose(number, whole, rel_tol=1e-11) else number


def finite(number: float) -> float | None:
    """Strict JSON has no infinity, so null stands for it."""
    return number if math.isfinite(number) else None


def or_infinite(number: float | None, sign: int = 1) -> float:
    return sign * math.inf if number is None else number


def variable_to_dict(variable: Variable) -> dict[str, Any]:
    return {
        "name": variable.name,
        "level": variable.level,
        "kind": variable.kind,
        "title": variable.title,
        "labels": list(variable.labels),
        "cuts": list(variable.cuts),
        "stored": [list(values) for values in variable.stored],
        "stored_missing": list(variable.stored_missing),
        "scores": list(variable.scores),
        "notation": variable.notation,
        **({"is_formatted": True} if variable.is_formatted else {}),
        **({"special": [each._asdict() for each in variable.special]} if variable.special else {}),
    }


def variable_from_dict(values: Mapping[str, Any]) -> Variable:
    return Variable(
        name=values["name"],
        level=values["level"],
        kind=values["kind"],
        title=values["title"],
        labels=tuple(values["labels"]),
        cuts=tuple(values["cuts"]),
        stored=tuple(map(tuple, values["stored"])),
        stored_missing=tuple(values["stored_missing"]),
        scores=tuple(values["scores"]),
        notation=values["notation"],
        is_formatted=values.get("is_formatted", False),
        special=tuple(Special(**each) for each in values.get("special", ())),
    )


def summary_to_dict(summary: Summary, target: Variable) -> dict[str, Any]:
    sizes = {"n": plain(summary.n), "effective_n": plain(summary.effective)}
    if target.level == "scale":
        return {**sizes, "mean": summary.mean, "sd": summary.sd}
    return {**sizes, "counts": dict(zip(target.labels, map(plain, summary.counts), strict=True))}


def summary_from_dict(values: Mapping[str, Any], target: Variable) -> Summary:
    if target.level == "scale":
        return Summary(values["n"], (), values["mean"], values["sd"], values["effective_n"])
    # By label, because a database may reorder an object's keys.
    counts = tuple(values["counts"][label] for label in target.labels)
    return Summary(values["n"], counts, effective=values["effective_n"])


def _held_out_to_dict(test: HeldOut, target: Variable) -> dict[str, Any]:
    return {**summary_to_dict(test.summary, target), "risk": test.risk, "holds_up": test.holds_up}


def _held_out_from_dict(values: Mapping[str, Any], target: Variable) -> HeldOut:
    return HeldOut(summary_from_dict(values, target), values["risk"], values["holds_up"])


def _recurrence_to_dict(recurrence: Recurrence) -> dict[str, Any]:
    rivals = [{"predictor": name, "share": share} for name, share in recurrence.rivals]
    return {**recurrence._asdict(), "rivals": rivals}


def _recurrence_from_dict(values: Mapping[str, Any]) -> Recurrence:
    rivals = tuple((each["predictor"], each["share"]) for each in values.get("rivals", ()))
    return Recurrence(values["predictor"], values["split"], values["n_resamples"], rivals)


def node_to_dict(tree: Tree, node: Node) -> dict[str, Any]:
    merges = node.split.merges if node.split else ()
    return {
        "id": node.id,
        **summary_to_dict(node.summary, tree.target),
        "prediction": tree.prediction(node),
        **(_condition_to_dict(node.condition, tree.predictors) if node.condition else {}),
        "split": node.split and _split_to_dict(node, node.split, tree.predictors),
        "stop": node.stop,
        "edited": node.edited,
        "edit": node.edit,
        "name": node.name,
        "test": node.test and _held_out_to_dict(node.test, tree.target) | {"confirmed": node.is_confirmed},
        "bounds": [list(pair) for pair in node.bounds],
        "recurrence": node.recurrence and _recurrence_to_dict(node.recurrence),
        "merges": [{**merge._asdict(), "log_p": finite(merge.log_p)} for merge in merges],
        "candidates": [_candidate_to_dict(candidate, tree.predictors) for candidate in node.candidates],
        "children": [node_to_dict(tree, child) for child in node.children],
    }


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


def _condition_to_dict(condition: Condition, predictors: Sequence[Variable]) -> dict[str, Any]:
    predictor = predictors[condition.predictor]
    held: dict[str, list[Any]] = {"interval": list(condition.interval)} if condition.interval else {}
    if (values := condition.labels(predictor)) or not held:
        held["values"] = values
    return {
        **held,
        "missing": condition.has_missing,
        "codes": list(condition.codes),
        "unseen": list(condition.unseen),
    }


def _rule_from_dict(
    children: Sequence[Mapping[str, Any]], position: int, predictor: Variable, default: int | None
) -> Rule:
    """What the `default` child takes for want of a place is no part of the rule."""
    groups = [(*child["codes"], *child["unseen"]) for child in children]
    if default is not None:
        by_order = (code for code in children[default]["unseen"] if 0 <= code < predictor.n_ordered)
        groups[default] = (*children[default]["codes"], *by_order)
    if predictor.level != "scale":
        return rule_for(position, predictor, tuple(groups))
    tops = {i: child["interval"][1] for i, child in enumerate(children) if "interval" in child}
    child_of = {code: i for i, group in enumerate(groups) for code in group}
    special = tuple(
        (value, child_of.get(code, UNPLACED))
        for code, (value, _) in enumerate(predictor.special, predictor.n_ordered)
    )
    ways = (*(tops or [UNPLACED]), child_of.get(MISSING, UNPLACED))
    return Rule(position, ways, tuple(tops.values())[:-1], special=special)


def _split_to_dict(node: Node, split: Split, predictors: Sequence[Variable]) -> dict[str, Any]:
    """The rest of its route follows from the children."""
    values, route = _candidate_to_dict(split.evidence, predictors), split.route
    if node.recurrence:
        values["recurrence"] = node.recurrence.split
    if len(route.rules) > 1:
        values["surrogates"] = [
            _surrogate_to_dict(rule, predictors[rule.predictor]) for rule in route.rules[1:]
        ]
    if route.default != largest([plain(child.summary.n) for child in node.children]):
        values["default"] = route.default
    return values


def _surrogate_to_dict(rule: Rule, predictor: Variable) -> dict[str, Any]:
    return {
        "predictor": predictor.name,
        "association": rule.association,
        "cuts": rule.cuts and list(rule.cuts),
        "children": [None if child == UNPLACED else child for child in rule.children[:-1]],
    }


def _surrogate_from_dict(values: Mapping[str, Any], position: int) -> Rule:
    children = (UNPLACED if child is None else child for child in values["children"])
    return Rule(
        position, (*children, UNPLACED), values["cuts"] and tuple(values["cuts"]), values["association"]
    )


def _candidate_to_dict(candidate: Candidate, predictors: Sequence[Variable]) -> dict[str, Any]:
    return {"predictor": predictors[candidate.predictor].name, **candidate.figures()}
