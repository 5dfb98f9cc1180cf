"""What static/result/grouping.js draws: a predictor's bins in a node, their groups, and the test of those."""

from itertools import pairwise
from typing import Any

from trees.analysis.labelling import labelled_variable
from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.base.settings import Edit
from trees.base.variable import MISSING, value_label
from trees.growing.bins import Bins
from trees.reports import rule_words, wording
from trees.tree.routes import Groups, conditions
from trees.tree.summary import Summary

_WIDTH = 60  # of a group's name


def preview(bins: Bins, result: Result, edit: Edit, shape: str) -> dict[str, Any]:
    """Of the groups that the edit makes, or of those that a `shape` makes of them."""
    settings, focus, whole = result.settings, result.focus, bins.summary(bins.codes)
    predictor, target = (
        labelled_variable(each, settings.column(each.name)) for each in (bins.predictor, result.tree.target)
    )
    groups = _shaped(bins, edit, shape, focus)
    is_usual = shape in ("start", "usual") and groups == bins.by_split("usual")
    split, totals = bins.divided_as_usual(groups) if is_usual else bins.divided(groups)
    summaries = [bins.schema.summary(row) for row in totals.tolist()]
    group_of = {code: i for i, group in enumerate(groups) for code in group}
    labels = [*rule_words.code_labels(predictor), "(missing)"]
    least = settings.for_rows(result.tree.root.summary.n).child_rows

    def figures(summary: Summary) -> dict[str, Any]:
        value = summary.response(focus) if summary.n else None
        words = wording.number(value or 0, whole.sd) if focus is None else wording.percent(value or 0)
        share = summary.n / whole.n
        size = f"{wording.counted(summary.n, 'row')}, {wording.percent(share)}"
        return {"share": share, "size": size, "value": value, "words": "" if value is None else words}

    def one_bin(code: int) -> dict[str, Any]:
        top = predictor.cuts[code] if 0 <= code < len(predictor.cuts) else None
        return figures(bins.summary([code])) | {
            "code": code,
            "special": code - predictor.n_ordered if code >= predictor.n_ordered else None,
            "label": labels[code],
            "group": group_of[code],
            "isOrdered": 0 <= code < predictor.n_ordered,
            "top": top,
            "topLabel": labels[code] if top is None else rule_words.cut_point(predictor, top),
        }

    in_order = [
        each for each, group in zip(summaries, groups, strict=True) if 0 <= group[0] < predictor.n_ordered
    ]
    branches = conditions(split.route, split.groups, predictor)
    return {
        "name": predictor.display_name,
        "level": predictor.level,
        "measure": f"Mean {target.display_name}" if focus is None else f"Rate of {target.labels[focus]}",
        "isRate": focus is not None,
        "whole": figures(whole),
        "bins": [one_bin(code) for code in (*range(predictor.n_codes), MISSING) if code in group_of],
        "groups": [
            figures(summary)
            | {"label": rule_words.branch(predictor, branch, _WIDTH), "isSmall": summary.n < least}
            for summary, branch in zip(summaries, branches, strict=True)
        ],
        "cuts": ", ".join(value_label(cut, predictor.kind) for cut in split.route.rules[0].cuts or ()),
        "test": [*filter(None, wording.split_test(split.evidence, result.tree, settings))]
        * (len(groups) > 1),
        "note": _note(bins, result, groups, is_usual=is_usual),
        "trend": _trend([each.response(focus) for each in in_order]),
        "isUsual": is_usual,
        "hasUsual": bins.by_split("usual") is not None,
    }


def _shaped(bins: Bins, edit: Edit, shape: str, focus: int | None) -> Groups:
    if shape in ("rising", "falling"):
        if not any(0 <= code < bins.predictor.n_ordered for code in bins.codes):
            raise InputError("It has no values in order here.")
        return bins.monotone(focus, rising=shape == "rising")
    if edit.cuts is None and edit.groups is None:
        present = bins.by_split("present") if shape == "start" else None
        return present or bins.by_split("usual") or bins.together()
    return bins.rounded(bins.by_edit(edit)) if shape == "round" else bins.by_edit(edit)


def _note(bins: Bins, result: Result, groups: Groups, *, is_usual: bool) -> str:
    method = result.settings.growing
    if len(groups) < 2:
        return "All rows are in one group. A split needs two."
    if not is_usual:
        return "Set by hand, so the figures are not adjusted for a search."
    is_placed_otherwise = method.statistics == "values" and MISSING in bins.codes
    return f"As {method.title} would split{', with its own rule for missing values' * is_placed_otherwise}."


def _trend(values: list[float]) -> str:
    if len(values) < 2:
        return ""
    if all(a < b for a, b in pairwise(values)):
        return "Only rises"
    return "Only falls" if all(a > b for a, b in pairwise(values)) else "Rises and falls"
