"""A result as text for a terminal."""

import re
from collections.abc import Iterator

from trees.analysis.result import Result
from trees.chaid.comparison import Status
from trees.chaid.tree import Node, Tree
from trees.exports import verdict, wording
from trees.exports.cards import card, lead_class

# Control characters, line separators, and the marks that reverse the direction of what follows.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(line: str) -> str:
    """The line with whatever could steer a terminal spelled out, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], line)


def result_text(result: Result) -> str:
    sections = [list(_verdict_lines(result))]
    for name, grown in verdict.named_trees(result):
        heading = [f"{name} of {grown.tree.target.display_name} ({verdict.extent(result, grown)})"]
        if order := verdict.order(grown.tree):
            heading.append(f"Order of predictors: {', '.join(order)}")
        sections.append([*heading, "", *_tree_lines(result, grown.tree, sampled=name == verdict.SAMPLED)])
    sections.append([verdict.sample_note(result)])
    sections.append(list(_time_lines(result)))
    sections += [[title, *(f"  {line}" for line in lines)] for title, lines in verdict.omissions(result)]
    return "\n\n".join("\n".join(map(printable, lines)) for lines in sections if any(lines))


def _verdict_lines(result: Result) -> Iterator[str]:
    said = verdict.verdict(result)
    yield f"{said.headline}."
    yield said.explanation
    for figure in said.figures:
        yield f"  {figure.label:<18}{figure.value} ({figure.note})"
    for caution in said.cautions:
        yield f"{caution.title} {caution.text}"


def _tree_lines(result: Result, tree: Tree, *, sampled: bool) -> Iterator[str]:
    lead = lead_class(result.tree)
    marks: dict[int | None, Status] = {}
    if result.comparison:
        marks = {p.sampled if sampled else p.full: p.status for _, p in result.comparison.root.walk()}

    def lines(node: Node, twig: str, indent: str) -> Iterator[str]:
        shown = card(tree, node, result.settings, lead, sampled=sampled)
        # The whole list, since a terminal has nothing to unfold.
        branch = shown.get("wholeBranch", shown["branch"])
        label = f"{shown['predictor']}: {branch}" if node.condition else branch
        figures = f"{wording.counted(node.summary.n, 'row')} ({shown['share']}), {' '.join(shown['outcome'])}"
        yield f"{twig}{label}  —  {figures}"
        if split := shown.get("split"):
            tags = ", ".join(filter(None, (marks.get(node.id), split["basis"])))
            test = ", ".join(split["test"])
            yield f"{indent}│  split by {split['predictor']}: {test}{f'  [{tags}]' if tags else ''}"
        elif not node.condition:
            yield f"Not split: {shown['stop']}."
        for child in node.children:
            last = child is node.children[-1]
            yield from lines(child, indent + ("└─ " if last else "├─ "), indent + ("   " if last else "│  "))

    return lines(tree.root, "", "")


def _time_lines(result: Result) -> Iterator[str]:
    yield "Times"
    for name, grown in verdict.named_trees(result):
        total, grow = (wording.duration(grown.seconds[stage]) for stage in ("total", "grow"))
        yield f"  {name:<14}{total} in total" + (
            f", {grow} without sampling" if name == verdict.SAMPLED else ""
        )
    yield from (
        f"  {note}" for note in (verdict.time_saved(result), verdict.shared_time_note(result)) if note
    )
