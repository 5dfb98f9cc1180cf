"""Wherever a split is shown as kept though its cut points differ, the rule is given."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from chaidweb import analyze
from trees.analysis.result import SampleFacts
from trees.analysis.two_runs import TwoRuns
from trees.reports.pages.page import result_context
from trees.reports.pages.two_runs_page import two_runs_context
from trees.reports.terminal.text import result_text
from trees.tree.comparison import compare
from trees.tree.crossing import Crossed

RULE = "a cut counts as kept when 98% of the node’s rows go the same way"


def cut_at(cut):
    frame = pd.DataFrame({"x": np.arange(1, 1001) + 0.0, "y": np.arange(1000) >= 500})
    return analyze(frame, target="y", predictors=["x"], columns={"x": {"cuts": [cut]}}, max_depth=1)


def beside(cut):
    """A tree cut at 500, and one cut a little lower as the sampled tree."""
    full, other, n_between = cut_at(500), cut_at(cut), 500 - cut
    crossed = Crossed(np.array([0, 0, 1]), np.array([0, 1, 1]), np.zeros((3, 8)))
    crossed.totals[:, 0] = cut, n_between, 500
    return replace(
        full,
        settings=full.settings.replace(rate=0.5),
        sampled=other.full,
        sample=SampleFacts(500, (), 1),
        comparison=compare(full.tree, other.tree, crossed),
    )


@pytest.mark.parametrize(("cut", "is_said"), [(490, True), (500, False), (470, False)])
def test_the_rule_is_given_only_where_it_kept_a_split(cut, is_said):
    result = beside(cut)
    view, text = result_context(result)["result_view"], result_text(result)
    root, *leaves = view["trees"]["rows"]

    places = [view["verdict"].explanation, view["marks"][0]["meaning"], root.get("closeCuts", ""), text]
    assert [RULE in place for place in places] == [is_said] * 4
    assert ("[kept with close cuts" in text) == is_said
    assert not any("closeCuts" in leaf for leaf in leaves)


def test_two_runs_give_the_rule_too():
    compared = TwoRuns(alignment=beside(490).comparison, scores=None, rows=1000)

    view = two_runs_context(compared, (cut_at(500), cut_at(490)), ("Run 1", "Run 2"))["result_view"]

    assert RULE in view["verdict"].explanation
    assert RULE in view["trees"]["rows"][0]["closeCuts"]
