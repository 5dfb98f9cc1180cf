"""The context of templates/comparisons/detail.html: two runs' trees in the aligned view."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from trees.analysis.result import Result
from trees.analysis.two_runs import TwoRuns
from trees.base.settings import ColumnSettings, Cost, Edit
from trees.base.variable import number_label
from trees.growing.settings import Settings
from trees.reports import origins, verdict
from trees.reports.pages.page import result_view, sides_of
from trees.reports.pages.upper_levels import UPPER_LEVELS, Asked, drawn
from trees.reports.tables import Group, ReportTable, words
from trees.reports.trust import Note
from trees.reports.verdict import Figure, Verdict
from trees.reports.wording import as_in_form, counted, percent, setting_name, shortened, weighting
from trees.tree.assessment import Assessment
from trees.tree.comparison import Status
from trees.tree.gains import Gains

_LIST_WIDTH = 240
# The settings that decide the test rows and their weights.
_TEST_ROWS = ("holdout", "holdout_where", "folds", "missing", "frequency", "weight")
_OTHER_ROWS = "The runs may have been tested on different rows, which moves the figures too."

Two = tuple[Result, Result]
Names = tuple[str, str]


def two_runs_context(
    compared: TwoRuns, results: Two, names: Names, asked: Asked = UPPER_LEVELS
) -> dict[str, Any]:
    first, second = map(origins.alone, results)
    if compared.scores:
        # The two sides' rates can only be compared if they are of one class.
        focus = None if first.focus is None else first.tree.target.labels[first.focus]
        second = second.with_focus(focus)
    views = [result_view(result) for result in (first, second)]
    changed = changed_settings(results, names)
    meanings: dict[Status, str] = {**verdict.MARKS, "lost": f"{names[0]} only", "extra": f"{names[1]} only"}
    legends = [{key: view[key] for key in ("target", "bands")} for view in views]
    targets = [{key: view["trees"][key] for key in ("classes", "bands", "focus")} for view in views]
    is_one_target = legends[0] == legends[1] and targets[0] == targets[1]
    notes = [view["evidence_note"] for view in views]
    said = _verdict(compared, (first, second), names)
    if compared.scores:
        said = _with_costs(_with_test_figures(said, (first, second), names), compared, results)
    view = {
        "verdict": verdict.with_close_cuts(said, compared.alignment),
        "is_two_runs": True,
        "changed": changed,
        **legends[0],
        "second_legend": None if is_one_target else legends[1],
        "marks": verdict.marks(compared.alignment, meanings),
        "panes": [view["panes"][0] | {"name": name} for view, name in zip(views, names, strict=True)],
        "bases": views[0]["bases"] | views[1]["bases"],
        "has_intervals": any(view["has_intervals"] for view in views),
        "firmness": any(view["firmness"] for view in views),
        "has_recurrence": any(view["has_recurrence"] for view in views),
        "held_out_note": " ".join(dict.fromkeys(view["held_out_note"] for view in views)).strip(),
        "n_weak": sum(view["n_weak"] for view in views),
        "evidence_note": notes[0] if notes[0] == notes[1] else " ".join(map("{}: {}".format, names, notes)),
        "trees": {
            "names": names,
            **targets[0],
            "targets": None if is_one_target else targets,
            **drawn([*sides_of(first), *sides_of(second)], compared.alignment.root, asked),
        },
    }
    clauses = zip(names, (weighting(result.settings) for result in results), strict=True)
    notes = [f"In {name}, {clause}." for name, clause in clauses if clause]
    return {"result_view": view, "weighting": " ".join(notes)}


def _verdict(compared: TwoRuns, results: Two, names: Names) -> Verdict:
    alignment, scores, (first, second) = compared.alignment, compared.scores, results
    [(_, grown)] = origins.named_trees(first)
    figures = [verdict.splits_kept(alignment, grown)]
    if scores:
        measure = "R²" if first.focus is None else "accuracy"
        accuracies = scores.first_accuracy, scores.second_accuracy
        figures.append(
            Figure("Predicted alike", percent(scores.agreement), f"of {counted(compared.rows, 'row')}")
        )
        basis = ""
        if not all(map(_test_of, results)):
            figures += [
                Figure(
                    f"{name} {measure}",
                    verdict.fit(first.tree, score),
                    counted(len(result.tree.leaves), "segment"),
                )
                for name, score, result in zip(names, accuracies, results, strict=True)
            ]
            basis = (
                "The figures are on all the rows, training rows included, so they favour the larger tree. "
                "Give both runs a hold-out to compare test figures."
            )
        if len({(result.settings.frequency, result.settings.weight) for result in results}) > 1:
            basis += f" Rows are weighted as in {names[0]}."
    else:
        differ = "classes or missing codes" if first.settings.target == second.settings.target else "targets"
        basis = f"The runs have different {differ}, so only their structure is compared."
    if alignment.verdict == "identical":
        return Verdict(
            "same", "Both runs give the same splits", f"None is lost or extra. {basis}", (*figures,), ()
        )
    explanation = f"The trees differ {verdict.where_they_part(alignment)}. {basis}"
    if alignment.verdict == "inner-nodes-differ":
        return Verdict(
            "near", "The runs use the same predictors, but inner nodes differ", explanation, (*figures,), ()
        )
    return Verdict("apart", "The runs give different trees", explanation, (*figures,), ())


def _test_of(result: Result) -> Assessment | None:
    return origins.named_trees(result)[0][1].test


def _with_test_figures(said: Verdict, results: Two, names: Names) -> Verdict:
    """Where both runs have them, they lead, and what became of the splits follows."""
    figures, measure = [], "R²" if results[0].focus is None else "accuracy"
    for name, result in zip(names, results, strict=True):
        if not (test := _test_of(result)):
            return said
        score = test.r_squared if result.focus is None else test.accuracy
        notes = [counted(len(result.tree.leaves), "segment")]
        if separation := Gains(test, result.focus).separation:
            notes.insert(0, f"AUC {separation.auc:.3f}")
        value = "–" if score is None else verdict.fit(result.tree, score)
        figures.append(Figure(f"{name} test {measure}", value, ", ".join(notes)))
    scores = " and ".join(f"{each.value} in {name}" for each, name in zip(figures, names, strict=True))
    first, second = (result.settings for result in results)
    keys = (*_TEST_ROWS, "seed") if not first.holdout_where else _TEST_ROWS
    rows = "" if all(getattr(first, key) == getattr(second, key) for key in keys) else _OTHER_ROWS
    splits = "" if said.tone == "apart" else f"{said.headline}. "
    explanation = f"{splits}{said.explanation.strip()} {rows}"
    return Verdict(said.tone, f"Test {measure} is {scores}", explanation, (*figures, *said.figures), ())


def _with_costs(said: Verdict, compared: TwoRuns, results: Two) -> Verdict:
    """Says so where the runs predict differently, and nothing but their costs can be the cause."""
    first, second = results
    is_same_tree = compared.alignment.verdict == "identical"
    if first.tree.costs == second.tree.costs or any(_changes(*map(_besides_costs, results))):
        return said
    if is_same_tree and compared.scores and compared.scores.agreement == 1:
        return said
    how = "The splits are the same, but some segments predict another class. " * is_same_tree
    text = f"{how}Costs give up some accuracy to make fewer costly mistakes."
    return replace(said, cautions=(Note("The difference comes from costs alone.", text),))


def _besides_costs(result: Result) -> Settings:
    """The settings that shape the tree that is compared, less its costs, which an edit may have set."""
    edits = tuple(edit for edit in result.settings.edits if edit.action != "costs")
    blank = {"costs": (), "edits": edits, "focus": None, "stability": None, "folds": None}
    return result.settings.model_copy(update=blank | ({"rate": None, "full": "grow"} if result.full else {}))


def changed_settings(results: Two, names: Names) -> ReportTable | None:
    """None if the runs had the same settings."""
    rows = [[words(text) for text in row] for row in _changes(results[0].settings, results[1].settings)]
    return (
        ReportTable("Settings that differ", [Group("", ["Settings that differ", *names], words=True)], rows)
        if rows
        else None
    )


def _changes(first: Settings, second: Settings) -> Iterator[tuple[str, str, str]]:
    for key in Settings.model_fields:
        one, other = getattr(first, key), getattr(second, key)
        if key == "columns":
            for name in one:
                if name in other and one[name] != other[name]:
                    yield f"Column {name}", _worded(one[name]), _worded(other[name])
        elif key == "predictors":
            if set(one) != set(other):
                yield "Predictors", _own_predictors(one, other), _own_predictors(other, one)
        elif one != other:
            yield setting_name(key), _setting(first, key), _setting(second, key)


def _setting(settings: Settings, key: str) -> str:
    if key not in settings.growing.settings.model_fields:
        return "does not apply"
    return as_in_form(settings, key) or _worded(getattr(settings, key))


def _own_predictors(own: tuple[str, ...], others: tuple[str, ...]) -> str:
    extra = [name for name in own if name not in others]
    shared = f"the {len(own) - len(extra):,} in common"
    return f"{shared}, and {shortened(extra, _LIST_WIDTH)}" if extra else shared


def _worded(value: object) -> str:
    match value:
        case None | ():
            return "none"
        case bool():
            return "yes" if value else "no"
        case float():
            return number_label(value)
        case Cost():
            return f"{value.actual} taken for {value.predicted} costs {_worded(value.cost)}"
        case Edit():
            return f"{value.action} node {value.node}" + (f" by {value.predictor}" if value.predictor else "")
        case ColumnSettings():
            return "; ".join(f"{key} {_worded(each)}" for key, each in value if each)
        case dict():
            return shortened([f"{key}: {_worded(each)}" for key, each in value.items()], _LIST_WIDTH)
        case tuple():
            return shortened([_worded(each) for each in value], _LIST_WIDTH)
    return str(value)
