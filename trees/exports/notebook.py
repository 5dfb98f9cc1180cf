"""What a `Result` offers in Python: its frames, its files, and how it shows itself."""

from base64 import b64encode
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from trees.analysis.labelling import labelled
from trees.analysis.result import Result
from trees.base.errors import InputError
from trees.base.wording import printable
from trees.exports.formats import FORMATS
from trees.reports import rule_words
from trees.reports.findings import findings
from trees.reports.profits import profit_sets
from trees.sources.replacing import replacing
from trees.tree.gains import Gains
from trees.tree.profiles import Profile
from trees.tree.profits import decisions

# A larger drawing cannot be read in a notebook, and would add megabytes to its file.
_MOST_DRAWN = 200


def segments(result: Result) -> pd.DataFrame:
    shown, focus = labelled(result), result.focus
    tree, grown = shown.tree, shown.grown
    figure = "mean" if focus is None else "rate"
    rows: dict[int, dict[str, Any]] = {}
    for node_id, own, _ in Gains(grown.training, focus).by_node:
        node = tree.nodes[node_id or 0]
        rows[node.id] = row = {"node_id": node.id, "rule": rule_words.rule(tree, node), "n": own.n}
        row |= {"share": own.share, figure: own.response, "index": own.lift and 100 * own.lift}
        row |= {"prediction": result.tree.prediction(node), "name": node.name}
        if node.test and result.settings.has_holdout:
            tested = node.test.summary
            row |= {"test_n": tested.n, f"test_{figure}": tested.response(focus) if tested.n else None}
    sets = list(profit_sets(shown).values())
    for prefix, profits in zip(("", "test_"), sets, strict=False):
        for node_id, alone, so_far in profits.steps:
            figures = {"mean_profit": alone.mean_profit, "profit": alone.profit} if alone else {}
            figures |= {f"cumulative_{key}": getattr(so_far, key) for key in ("share", "rate", "profit")}
            rows[node_id] |= {prefix + key: value for key, value in figures.items()}
    if not sets:
        return pd.DataFrame(rows.values())
    decided = decisions(tree)
    return pd.DataFrame(rows[step.node] | {"decision": decided[step.node]} for step in sets[0].steps)


def profile_frame(profile: Profile) -> pd.DataFrame:
    rows = [
        {
            "node_id": node,
            "column": column.variable.name,
            "category": column.category(measure),
            "value": measure.values[i],
            "index": column.index_of(measure, i),
            "overall": measure.overall,
            "base": column.bases[i].rows,
            "effective_base": column.bases[i].effective,
            "small_base": column.bases[i].is_small,
            "p": measure.p[i],
            "mark": measure.mark(i),
        }
        for i, node in enumerate(profile.nodes)
        for column in profile.columns
        for measure in column.measures
    ]
    frame = pd.DataFrame(rows).astype(dict.fromkeys(("value", "index", "p"), float))
    frame.attrs["notes"] = list(profile.notes)
    return frame


def export(result: Result, name: str, path: str | PathLike[str] | None, **options: Any) -> bytes | None:
    if not (chosen := FORMATS.get(str(name).lower())):
        raise InputError(f"There is no format {name!r}. The formats are {', '.join(FORMATS)}.")
    content = chosen.write(result, **options)
    if path is None:
        return content
    with replacing(Path(path).expanduser()) as file:
        file.write(content)
    return None


def html(result: Result) -> str:
    """The findings over the tree. The drawing is an image, so that a notebook's styles leave it alone."""
    said = "".join(f"<li>{escape(printable(each.text))}</li>" for each in findings(labelled(result)))
    said += "".join(f"<li>Warning: {escape(printable(warning))}</li>" for warning in result.warnings)
    if len(result.tree.nodes) > _MOST_DRAWN:
        tree = "The tree is too large to draw here. See <code>segments()</code>, or export it."
    else:
        drawing = b64encode(FORMATS["svg"].write(result)).decode()
        tree = f'<img alt="The tree" style="max-width:none" src="data:image/svg+xml;base64,{drawing}">'
    return f'<div><ul>{said}</ul><div style="overflow:auto">{tree}</div></div>'
