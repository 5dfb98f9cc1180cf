"""A whole tree as one Plotly figure, in which a node is as wide as its rows."""

from heapq import heappop, heappush
from html import escape
from typing import Any

from trees.analysis.result import Result
from trees.reports import rule_words, wording
from trees.reports.gains_tables import response_column
from trees.reports.pages.charts import CLEAR
from trees.tree.nodes import Node, Tree

MOST_NODES = 200
_LEVELS_SHOWN = 5
_WIDTH = 60
_LABEL_WIDTH = 16
_COLOURS = [[0, "#eef4f9"], [1, "#4d93cb"]]  # light enough for dark text


def drawn_nodes(tree: Tree) -> list[Node]:
    """The largest nodes are divided first, while `MOST_NODES` allows. The root always is."""
    drawn, undivided = {0}, [(0.0, 0)]
    while undivided:
        node = tree.nodes[heappop(undivided)[1]]
        if node is tree.root or len(drawn) + len(node.children) <= MOST_NODES:
            for child in node.children:
                drawn.add(child.id)
                heappush(undivided, (-child.summary.n, child.id))
    return [tree.nodes[each] for each in sorted(drawn)]


def icicle(result: Result) -> dict[str, Any]:
    tree, focus = result.tree, result.focus
    response, worded = response_column(tree)
    nodes = drawn_nodes(tree)
    ids = {node.id for node in nodes}
    parents = {child.id: str(node.id) for node in nodes for child in node.children}
    outcomes = [node.summary.response(focus) for node in nodes]

    def label(node: Node) -> str:
        if node.name or not node.condition:
            return _text(node.name or "All rows")
        predictor = tree.predictors[node.condition.predictor]
        lines = predictor.display_name, rule_words.branch_into(tree, node, _LABEL_WIDTH)
        return "<br>".join(map(_text, lines))

    def hover(node: Node, outcome: float) -> str:
        rule = (
            rule_words.conditions(tree.predictors, (each,), _WIDTH)
            for each in rule_words.narrowest(node.path)
        )
        figures = f"{wording.counted(node.summary.n, 'row')}, {response.lower()} {worded(outcome)}"
        return "<br>".join([_text(node.name) or f"Node {node.id}", *map(_text, rule), figures])

    trace = {
        "type": "icicle",
        "ids": [str(node.id) for node in nodes],
        "parents": [parents.get(node.id, "") for node in nodes],
        "labels": [label(node) for node in nodes],
        # Only leaves have sizes: Plotly draws nothing if rounding makes children outweigh their parent.
        "values": [0 if node.children and node.children[0].id in ids else node.summary.n for node in nodes],
        "text": list(map(worded, outcomes)),
        "hovertext": list(map(hover, nodes, outcomes)),
        "hoverinfo": "text",
        "hoverlabel": {"align": "left"},
        "textinfo": "label+text",
        "textfont": {"color": "#1b2530"},
        "sort": False,
        "maxdepth": _LEVELS_SHOWN,
        "tiling": {"orientation": "v", "pad": 1},
        "leaf": {"opacity": 1},
        "marker": {"colors": outcomes, "colorscale": _COLOURS, "showscale": False},
    }
    layout = {"margin": {"l": 0, "r": 0, "t": 24, "b": 0}, "uniformtext": {"minsize": 10, "mode": "hide"}}
    return {"data": [trace], "layout": layout | CLEAR}


def _text(words: str) -> str:
    """Plotly reads tags and entities in its labels."""
    return escape(words, quote=False)
