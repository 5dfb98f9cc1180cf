"""Which trees a result has, and the rows and columns that each was grown on."""

from dataclasses import replace

from trees.analysis.result import Grown, Result
from trees.base.wording import brief
from trees.reports.trust import is_verified
from trees.reports.wording import (
    count,
    counted,
    rate,
    shortened,
)
from trees.tree.nodes import Tree

FULL, SAMPLED, FIRST_LOOK = "Full tree", "Sampled tree", "First look"


def named_trees(result: Result) -> list[tuple[str, Grown]]:
    trees = {FULL: result.full, FIRST_LOOK if result.is_first_look else SAMPLED: result.sampled}
    return [(name, grown) for name, grown in trees.items() if grown]


def alone(result: Result) -> Result:
    """With only the tree to use."""
    return replace(result, sampled=None, sample=None, comparison=None, advice=None) if result.full else result


def order(tree: Tree) -> list[str]:
    """The tree's order of predictors, by the names that its nodes show."""
    names = tree.display_names
    return [names[name] for name in tree.order]


def extent(result: Result, grown: Grown) -> str:
    """The rows that the tree was grown on, after the base that they come from."""
    rows = _rows_grown_on(result, grown)
    if not result.base:
        return rows
    whole = f"{counted(result.base.rows, 'row')} · "
    return f"{result.base} · " + (rows.removeprefix(whole) if rows.startswith(whole) else f"grown on {rows}")


def _rows_grown_on(result: Result, grown: Grown) -> str:
    """The rows that a tree was grown on, and its size."""
    rows = estimate_mark(result) + counted(result.rows, "row")
    # Weights have a mean of 1 over all the rows, but not quite over those that are not held out.
    if result.settings.weight and (weighted := count(grown.tree.root.summary.n)) != count(result.rows):
        rows += f" ({weighted} weighted)"
    if result.sample and grown is result.sampled:
        rows = f"{count(result.sample.rows)} of {rows}"
    elif is_verified(result):
        rows = f"verified on {rows}"
    return f"{rows} · {counted(len(grown.tree.nodes), 'node')}"


def sample_note(result: Result) -> str:
    """How the sample was drawn; empty without one."""
    sample, settings = result.sample, result.settings
    if not (sample and settings.rate):
        return ""
    cube = ""
    if sample.cube_columns:
        columns = shortened(list(map(brief, sample.cube_columns)), 120)
        cube = f", from {counted(sample.cells, 'cell')} of a cube on {columns}"
    return (
        f"The sample has {counted(sample.rows, 'row')} (rate {rate(settings.share)}, {settings.design} "
        f"design, seed {settings.seed}){cube}. Its nodes are weighted up to rows of the full data."
    )


def omissions(result: Result) -> list[tuple[str, list[str]]]:
    """The columns and rows that were not used, as headings with their reasons."""
    about = estimate_mark(result)
    n_dropped = sum(rows for _, rows in result.dropped)
    sections = [
        (
            f"{counted(len(result.left_out), 'column')} left out",
            [f"{column}: {reason}" for column, reason in result.left_out],
        ),
        (
            f"{about.capitalize()}{counted(n_dropped, 'row')} dropped",
            [f"{about}{counted(rows, 'row')}: {reason}" for reason, rows in result.dropped],
        ),
    ]
    return [section for section in sections if section[1]]


def estimate_mark(result: Result) -> str:
    """To go before a number of the table's rows, which a first look may only have estimated."""
    return "" if result.is_counted else "about "
