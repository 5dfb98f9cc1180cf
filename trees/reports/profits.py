"""Profit and the cut-off in words and tables. Pass a `labelled` result that has `profits`."""

from collections.abc import Callable
from functools import partial

from trees.analysis.result import Result
from trees.reports import rule_words, wording
from trees.reports.assessment_tables import assessments
from trees.reports.findings import subject
from trees.reports.tables import ALL_ROWS, Cell, Group, ReportTable, figure, words
from trees.tree.profits import Earning, Profits, decisions, n_best, n_selected

_RULE_WIDTH = 80


def profit_sets(result: Result) -> dict[str, Profits]:
    """Of the tree to use: for its training rows and any test rows, by their names. Empty without profits."""
    grown, focus = result.grown, result.focus
    if not grown.tree.policy or focus is None:
        return {}
    return {name: Profits(grown.tree, each, focus) for name, each in assessments(grown)}


def money(amount: float, largest: float = 0) -> str:
    """In the user's own unit, which may be thousands. It has the decimals of the `largest` of its kind."""
    size = max(abs(amount), largest)
    if 0 < size < 0.1:
        return wording.number(amount)
    return f"{amount:z,.{0 if size >= 1000 else 2}f}"


def _as_total(sets: dict[str, Profits]) -> Callable[[float], str]:
    largest = max(each.largest for each in sets.values())
    return partial(money, largest=largest)


def profits_note(result: Result) -> str:
    assert result.tree.policy
    pairs = zip(result.tree.target.labels, result.tree.policy.profits, strict=True)
    each = [f"{wording.number(profit)} if it is “{label}”" for label, profit in pairs]
    note = f"A selected row earns {wording.shortened(each, 200)}. The other rows earn nothing."
    if result.settings.folds:
        note += " The test figures are those of the folds’ trees, selecting the same share."
    return note


def cutoff_summary(result: Result) -> str:
    """What the cut-off selects, and what that earns."""
    tree, sets = result.tree, profit_sets(result)
    n, best, total = n_selected(tree), n_best(tree), _as_total(sets)
    which = "The best cut-off" if n == best else "The chosen cut-off"
    how_many = f"{n:,}" if n else "none"
    said = [f"{which} selects {how_many} of {wording.counted(len(tree.leaves), 'segment')}."]
    for name, profits in sets.items():
        taken, everyone = profits.selected, profits.steps[-1].cumulative
        if taken.rate is not None:
            said.append(
                f"{name}: {wording.percent(taken.share)} of the rows, with a {subject(result)} of "
                f"{wording.percent(taken.rate)}, earn {total(taken.profit)}, "
                f"against {total(everyone.profit)} for selecting all."
            )
    if n != best:
        most = next(iter(sets.values())).of_first(best)
        said.append(f"The best would select {wording.percent(most.share)} and earn {total(most.profit)}.")
    return " ".join(said)


def profit_table(result: Result, part: slice = ALL_ROWS) -> ReportTable:
    """The leaves from the most profitable down, each by itself and with all above it."""
    tree, sets = result.tree, profit_sets(result)
    decided, total = decisions(tree), _as_total(sets)
    own, so_far = ["Rate", "Profit a row", "Profit"], ["Cum. share", "Cum. rate", "Cum. profit"]
    groups = [Group("", ["Node", "Segment", "Decision"], words=True)]
    groups += [Group(name, own + so_far if each.steps[0].own else so_far) for name, each in sets.items()]
    rows = []
    for steps in zip(*(each.steps[part] for each in sets.values()), strict=True):
        node = tree.nodes[steps[0].node]
        name = node.name or rule_words.rule(tree, node, _RULE_WIDTH)
        row = [words(str(node.id)), words(name, node.id), words(decided[node.id])]
        for _, alone, cumulative in steps:
            if alone:
                row += [_rate(alone), figure(alone.mean_profit, money), figure(alone.profit, total)]
            row += [figure(cumulative.share, wording.percent), _rate(cumulative)]
            row.append(figure(cumulative.profit, total))
        rows.append(row)
    return ReportTable("Profit by segment", groups, rows)


def _rate(earning: Earning) -> Cell:
    return figure(earning.rate, wording.percent)
