"""An assessment to and from the JSON of a result."""

from collections.abc import Mapping
from typing import Any

from trees.tree.assessment import Assessment, Segment
from trees.tree.gains import Gains, Separation
from trees.tree.nodes import Tree
from trees.tree.nodes_json import plain, summary_from_dict, summary_to_dict


def assessment_to_dict(assessment: Assessment, focus: int | None) -> dict[str, Any]:
    """`segments` and `fourth_powers` are the facts; the rest follows from them."""
    target, gains = assessment.tree.target, Gains(assessment, focus)
    figures: dict[str, Any]
    if focus is None:
        figures = {"rmse": assessment.rmse, "r_squared": assessment.r_squared}
    else:
        figures = {
            "accuracy": assessment.accuracy,
            "classification": [list(map(plain, row)) for row in assessment.classification.tolist()],
            **(gains.separation._asdict() if gains.separation else dict.fromkeys(Separation._fields)),
        }
    return {
        "n": plain(assessment.n),
        "risk": assessment.risk.estimate,
        "risk_se": assessment.risk.standard_error,
        **figures,
        "gains": {
            "class": None if focus is None else target.labels[focus],
            "nodes": [
                {"node": row.node, **row.own._asdict(), "cumulative": row.cumulative._asdict()}
                for row in gains.by_node
                if row.node is not None
            ],
            "percentiles": [row._asdict() for row in gains.by_percentile()],
        },
        "segments": [
            {
                "node": segment.node,
                "fitted": summary_to_dict(segment.fitted, target),
                "observed": summary_to_dict(segment.observed, target),
            }
            for segment in assessment.segments
        ],
        "fourth_powers": assessment.fourth_powers,
    }


def assessment_from_dict(values: Mapping[str, Any], tree: Tree) -> Assessment:
    segments = (
        Segment(
            entry["node"], *(summary_from_dict(entry[key], tree.target) for key in ("fitted", "observed"))
        )
        for entry in values["segments"]
    )
    return Assessment(tree, tuple(segments), values["fourth_powers"])
