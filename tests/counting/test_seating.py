import numpy as np
import pandas as pd
import pytest

from chaidweb import analyze
from trees.counting import seating


def rounded_table():
    random = np.random.default_rng(3)
    numbers = random.standard_normal((6000, 3))
    amount = numbers @ [1, -0.7, 0.4] + random.standard_normal(6000)
    frame = pd.DataFrame((numbers * [3, 6, 9]).round(), columns=["a", "b", "c"])  # which gives both zeros
    frame = frame.mask(random.random(frame.shape) < 0.1)
    return frame.assign(amount=amount, band=pd.qcut(amount, 3, list("lmh")), w=random.uniform(0.5, 2, 6000))


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize(
    ("method", "target"), [("cart", "band"), ("cart", "amount"), ("quest", "band"), ("c45", "band")]
)
def test_counting_a_scales_values_gives_the_tree_that_sorting_them_gives(monkeypatch, method, target, weight):
    settings = {"target": target, "predictors": list("abc"), "method": method, "weight": weight}
    trees = []

    for cells_a_row in (0, 1000):
        monkeypatch.setattr(seating, "_CELLS_A_ROW", cells_a_row)
        trees.append(analyze(rounded_table(), settings, max_depth=4).tree)

    rules = [[rule[:3] for n in t.nodes if n.split for rule in n.split.route.rules] for t in trees]
    assert len(rules[0]) > 5
    for one, other in zip(*rules, strict=True):
        assert (one[:2], one[2]) == (other[:2], pytest.approx(other[2]))
    assert [n.summary.n for n in trees[0].nodes] == pytest.approx([n.summary.n for n in trees[1].nodes])
