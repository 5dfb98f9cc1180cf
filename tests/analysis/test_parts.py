"""A result that is opened from its parts says what the whole one says."""

import json

import pytest

from chaidweb import analyze
from tests.results import bushy
from trees.analysis.parts import Parts, to_parts
from trees.analysis.result import Result
from trees.reports.pages.assessment_page import assessment_context
from trees.reports.pages.decision_page import decision_context
from trees.reports.pages.page import result_context, segments_context
from trees.reports.pages.upper_levels import Asked
from trees.sources.examples import EXAMPLES

PROFITS = {"yes": 5, "no": -1}


def opened(result, names=None):
    values = result.to_dict()
    return Parts(to_parts(result, values)).result(values["settings"], names or {})


def without_candidates(values):
    return json.loads(json.dumps(values), object_hook=lambda each: each | {"candidates": None})


def pages(result):
    return [
        result_context(result, Asked(everything=True)),
        segments_context(result),
        assessment_context(result, result.focus),
        result.tree.policy and decision_context(result),
    ]


@pytest.mark.parametrize(
    "settings",
    [
        {"holdout": 0.3, "profits": PROFITS},
        {"rate": 0.1, "folds": 3, "profits": PROFITS},
        {"rate": 0.05, "full": "skip"},
        {"method": "cart", "stability": 10},
        {"target": "age", "holdout": 0.3},
        {"min_parent": 10**6},
    ],
    ids=str,
)
def test_its_json_and_its_pages_are_those_of_the_whole(settings):
    frame = EXAMPLES["customers"].make(6000, 0)
    whole = Result.from_dict(analyze(frame, **{"target": "churned", **settings}).to_dict())

    assert pages(opened(whole)) == pages(whole)
    assert without_candidates(opened(whole).to_dict()) == without_candidates(whole.to_dict())


def test_any_node_can_be_asked_for_first_and_has_its_name():
    whole = Result.from_dict(bushy(6, 3).to_dict())
    for number in (258, 43, 42, 7):
        node, expected = opened(whole, {number: "Mine"}).tree.nodes[number], whole.tree.nodes[number]
        assert (node.id, node.name, node.path, node.summary) == (
            number,
            "Mine",
            expected.path,
            expected.summary,
        )
        assert [each.id for each in node.walk()] == [each.id for each in expected.walk()]
