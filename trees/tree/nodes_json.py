"""Trees to and from the JSON of a result."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from trees.base.variable import Variable
from trees.tree.nodes import Candidate, Condition, HeldOut, Merge, Node, Path, Recurrence, Summary, Tree


def plain(number: float) -> int | float:
    """A size as an integer where it is one, but for the noise of summed weights."""
    whole = round(number)
    return whole if math.isclose(number, whole, rel_tol=1e-11) else number


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def _or(number: float | None, infinite: float) -> float:
    return infinite if number is None else number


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


def node_to_dict(tree: Tree, node: Node) -> dict[str, Any]:
    return {
        "id": node.id,
        **summary_to_dict(node.summary, tree.target),
        "prediction": tree.prediction(node),
        **(_condition_to_dict(node.condition, tree.predictors) if node.condition else {}),
        "split": node.split and _candidate_to_dict(node.split, tree.predictors),
        "stop": node.stop,
        "edited": node.edited,
        "edit": node.edit,
        "name": node.name,
        "test": node.test and _held_out_to_dict(node.test, tree.target) | {"confirmed": node.is_confirmed},
        "bounds": [list(pair) for pair in node.bounds],
        "recurrence": node.recurrence and node.recurrence._asdict(),
        "merges": [{**merge._asdict(), "log_p": _finite(merge.log_p)} for merge in node.merges],
        "candidates": [_candidate_to_dict(candidate, tree.predictors) for candidate in node.candidates],
        "children": [node_to_dict(tree, child) for child in node.children],
    }


def node_from_dict(root: Mapping[str, Any], target: Variable, predictors: Sequence[Variable]) -> Node:
    positions = {predictor.name: i for i, predictor in enumerate(predictors)}

    def build(values: Mapping[str, Any], path: Path) -> Node:
        split = values["split"] and candidate_from_dict(values["split"], positions)
        return Node(
            id=values["id"],
            path=path,
            summary=summary_from_dict(values, target),
            split=split,
            children=tuple(
                build(child, (*path, _condition_from_dict(child, split.predictor)))
                for child in values["children"]
            ),
            candidates=tuple(candidate_from_dict(entry, positions) for entry in values["candidates"]),
            merges=tuple(Merge(**{**m, "log_p": _or(m["log_p"], -math.inf)}) for m in values["merges"]),
            stop=values["stop"],
            edited=values["edited"],
            edit=values.get("edit"),
            name=values["name"],
            bounds=tuple(map(tuple, values["bounds"])),
            recurrence=values["recurrence"] and Recurrence(**values["recurrence"]),
            test=values["test"] and _held_out_from_dict(values["test"], target),
        )

    return build(root, ())


def _condition_to_dict(condition: Condition, predictors: Sequence[Variable]) -> dict[str, Any]:
    labels = predictors[condition.predictor].labels
    held: dict[str, list[Any]] = (
        {"interval": list(condition.interval)}
        if condition.interval
        else {"values": [labels[code] for code in condition.codes if code >= 0]}
    )
    return {
        **held,
        "missing": condition.has_missing,
        "codes": list(condition.codes),
        "unseen": list(condition.unseen),
    }


def _condition_from_dict(values: Mapping[str, Any], predictor: int) -> Condition:
    interval = values.get("interval")
    return Condition(predictor, tuple(values["codes"]), tuple(values["unseen"]), interval and tuple(interval))


def _candidate_to_dict(candidate: Candidate, predictors: Sequence[Variable]) -> dict[str, Any]:
    df = plain(candidate.df)
    return {
        "predictor": predictors[candidate.predictor].name,
        "unmerged_statistic": _finite(candidate.unmerged_statistic),
        "statistic": _finite(candidate.statistic),
        "df": df if candidate.df_within is None else [df, plain(candidate.df_within)],
        "p": candidate.p,
        "log_p": _finite(candidate.log_p),
        "effect": candidate.effect,
        "groups": candidate.n_groups,
        "exact": candidate.exact,
        "obstacle": candidate.obstacle,
    }


def candidate_from_dict(values: Mapping[str, Any], positions: Mapping[str, int]) -> Candidate:
    df, df_within = values["df"] if isinstance(values["df"], list) else (values["df"], None)
    return Candidate(
        positions[values["predictor"]],
        _or(values["unmerged_statistic"], math.inf),
        _or(values["statistic"], math.inf),
        df,
        df_within,
        _or(values["log_p"], -math.inf),
        values["effect"],
        values["groups"],
        values["exact"],
        values["obstacle"],
    )
