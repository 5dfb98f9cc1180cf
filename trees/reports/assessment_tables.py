"""How good a run's trees are: risk, classification, costs and importance, as tables."""

from collections.abc import Callable

import numpy as np

from trees.analysis.result import Grown, Result
from trees.expressions.quoting import for_reading
from trees.growing.settings import Settings
from trees.reports.origins import named_trees
from trees.reports.tables import Cell, Group, ReportTable, figure, words
from trees.reports.wording import count, number, percent, rate, rows_heading
from trees.tree.assessment import Assessment, importance
from trees.tree.gains import Gains

# A wider square table cannot be read; each class then gets one line of figures.
MAX_SQUARE = 10
TEST = "Test"


def assessments(grown: Grown, test: str = TEST) -> list[tuple[str, Assessment]]:
    """`test` is what the rows other than the training rows are called."""
    return [(name, one) for name, one in (("Training", grown.training), (test, grown.test)) if one]


def validation_note(settings: Settings) -> str:
    """What the test figures of a whole tree are."""
    if settings.holdout:
        return f"Test figures are from the {rate(settings.holdout)} of rows held out from growing."
    if settings.holdout_where:
        return f"Test figures are from the rows held out from growing: {for_reading(settings.holdout_where)}."
    if settings.folds:
        return (
            f"Test figures are from {settings.folds}-fold cross-validation: "
            "each row is predicted by a tree grown without it."
        )
    return "These figures are from the training rows, so they flatter. A hold-out or folds would test them."


def fit_table(result: Result, focus: int | None, test: str = TEST) -> ReportTable:
    """The figures that sum up a tree, with a column for each tree and set of rows."""
    trees = named_trees(result)
    assessed = [one for _, grown in trees for _, one in assessments(grown)]

    def row(name: str, values: list[float | None], worded: Callable[[float], str]) -> list[Cell]:
        return [words(name), *(figure(value, worded) for value in values)]

    loss = "squared error" if focus is None else "cost" if result.tree.costs else ""
    risk = f"Risk (mean {loss})" if loss else "Risk (share misclassified)"
    worded = number if focus is None else "{:,.4f}".format
    fixed = "{:z.3f}".format
    rows = [
        row(rows_heading(result.settings), [one.n for one in assessed], count),
        row(risk, [one.risk.estimate for one in assessed], worded),
        row("Standard error of the risk", [one.risk.standard_error for one in assessed], worded),
    ]
    if focus is None:
        rows.append(row("RMSE", [one.rmse for one in assessed], number))
        rows.append(row("R²", [one.r_squared for one in assessed], fixed))
    else:
        rows.append(row("Accuracy", [one.accuracy for one in assessed], percent))
        separations = [Gains(one, focus).separation for one in assessed]
        label = result.tree.target.labels[focus]
        for i, name in enumerate(("AUC", "Gini", "KS")):
            rows.append(row(f"{name} for {label}", [one[i] if one else None for one in separations], fixed))
    groups = [Group(name, [rows for rows, _ in assessments(grown, test)]) for name, grown in trees]
    return ReportTable("Risk and fit", [Group("", ["Figure"], words=True), *groups], rows)


def classification_tables(result: Result, test: str = TEST) -> list[ReportTable]:
    """One for each tree and set of rows; none for a scale target."""
    if result.tree.target.level == "scale":
        return []
    weighted = ", weighted" if result.settings.weight else ""
    return [
        _classification(f"{name}, {rows.lower()}{weighted}", one)
        for name, grown in named_trees(result)
        for rows, one in assessments(grown, test)
    ]


def _classification(title: str, assessment: Assessment) -> ReportTable:
    labels, table = assessment.tree.target.labels, assessment.classification
    square = len(labels) <= MAX_SQUARE
    actual, predicted = table.sum(axis=1), table.sum(axis=0)
    rows = []
    for code in range(len(labels)) if square else np.argsort(-actual, kind="stable").tolist():
        right = table[code, code]
        cells = [figure(n, count) for n in (table[code] if square else (actual[code], predicted[code]))]
        if square:
            cells[code] = cells[code]._replace(kind="right")
        share = right / actual[code] if actual[code] else None
        rows.append([words(labels[code]), *cells, figure(share, percent)])
    totals = [figure(n, count) for n in (predicted if square else (assessment.n, assessment.n))]
    rows.append([words("All classes"), *totals, figure(assessment.accuracy, percent)])
    middle = Group("Predicted", labels) if square else Group("", ["Rows", "Times predicted"])
    return ReportTable(title, [Group("", ["Actual"], words=True), middle, Group("", ["Correct"])], rows)


def cost_table(result: Result) -> ReportTable | None:
    """The mistakes that do not cost 1."""
    labels = result.tree.target.labels
    rows = [
        [words(labels[actual]), words(labels[predicted]), figure(cost, number)]
        for predicted, costs in enumerate(result.tree.costs)
        for actual, cost in enumerate(costs)
        if actual != predicted and cost != 1
    ]
    groups = [Group("", ["Actual", "Predicted"], words=True), Group("", ["Cost"])]
    return ReportTable("Misclassification costs", groups, rows) if rows else None


def importance_table(result: Result) -> ReportTable | None:
    """None if no tree splits."""
    shares = {name: importance(grown.tree) for name, grown in named_trees(result)}
    shown = result.tree.display_names
    rows = [
        [
            words(shown[name]),
            *(figure(one.get(name, 0), percent)._replace(kind="bar") for one in shares.values()),
        ]
        for name in dict.fromkeys(name for one in shares.values() for name in one)
    ]
    groups = [Group("", ["Predictor"], words=True), Group("", list(shares))]
    return ReportTable("Predictor importance", groups, rows) if rows else None
