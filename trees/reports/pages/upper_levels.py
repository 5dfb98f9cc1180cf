"""Keeps a huge tree's page small. The page asks for the deeper nodes when they are wanted."""

from collections import Counter
from itertools import accumulate
from typing import Any

MOST_ROWS = 1_000


def upper_levels(trees: dict[str, Any]) -> dict[str, Any]:
    """A page's rows and cards, for as many whole levels as `MOST_ROWS` allows, and at least one.

    A row whose branch is left out has `unsent`: the number of nodes in that, on each side.
    """
    if len(trees["rows"]) <= MOST_ROWS:
        return trees
    # Depth first, so the levels are met in their order.
    per_level = Counter(row["depth"] for row in trees["rows"])
    deepest = max(1, sum(total <= MOST_ROWS for total in accumulate(per_level.values())) - 1)
    rows: list[dict[str, Any]] = []
    for row in trees["rows"]:
        if row["depth"] <= deepest:
            rows.append(dict(row))
            continue
        unsent = rows[-1].setdefault("unsent", [0] * len(row["nodes"]))
        for side, node in enumerate(row["nodes"]):
            unsent[side] += node is not None
    cards = []
    for side, own in enumerate(trees["cards"]):
        sent = {row["nodes"][side] for row in rows} - {None}
        cards.append([own[node] if node in sent else None for node in range(max(sent) + 1)])
    return trees | {"rows": rows, "cards": cards}
