from functools import partial

import numpy as np
import pytest

from benchmarks.tables import wide
from chaidweb import analyze
from trees.analysis import folds
from trees.growing.grower import Grower


@pytest.mark.parametrize("method", ["cart", "quest"])
@pytest.mark.parametrize(
    "chosen",
    [{}, {"prune": False}, {"complexity": 0.01}, {"rate": 0.5}, {"rate": 0.5, "full": "skip"}],
    ids=str,
)
def test_pruning_a_folds_tree_gives_what_growing_it_again_does(monkeypatch, method, chosen):
    def figures():
        result = analyze(wide(3000, 6), target="y", method=method, folds=3, **{"prune": True, **chosen})
        trees = filter(None, (result.full, result.sampled))
        return [(grown.test.segments, [node.test for node in grown.tree.nodes]) for grown in trees]

    pruned = figures()
    monkeypatch.setattr(folds, "_MOST_NODES_KEPT", 0)

    assert pruned == figures()


def test_each_fold_is_grown_once(monkeypatch):
    grown, grow = [], Grower.grow
    monkeypatch.setattr(Grower, "grow", lambda *arguments: grown.append(1) or grow(*arguments))

    analyze(wide(3000, 6), target="y", method="cart", prune=True, folds=5)

    assert len(grown) == 5 + 2  # all the rows' tree is grown before its size is chosen, and after


@pytest.mark.parametrize("is_scale", [False, True])
def test_each_sizes_risk_is_that_of_a_run_pruned_to_it(is_scale):
    frame, random = wide(2000, 5, classes=3), np.random.default_rng(0)
    frame["w"] = random.uniform(0.5, 2, len(frame))
    if is_scale:
        frame["y"] = frame["y"].cat.codes + random.normal(size=len(frame))
    grow = partial(analyze, frame, target="y", weight="w", method="cart", prune=True, folds=3, max_depth=4)
    steps = grow().tree.pruning

    risks = [grow(complexity=step.complexity).full.test.risk for step in steps]

    assert len(steps) > 3
    assert [step.test_risk for step in steps] == pytest.approx([risk.estimate for risk in risks])
    assert [step.standard_error for step in steps] == pytest.approx(
        [r.standard_error for r in risks], rel=0.01
    )
