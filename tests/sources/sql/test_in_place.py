"""Counting and sampling in a database give what they give in memory."""

from collections import Counter
from contextlib import ExitStack
from itertools import count

import numpy as np
import pandas as pd
import pytest

from chaidweb import InputError, Settings, analyze, sweep
from sampling.cube import Layout
from sampling.frame import CubePlan
from tests.servers import DATABASES, in_small_pieces
from tests.tables import LEVELS, assert_same_tree, branches, far_apart, random_table, shape
from trees.analysis.run import run_analysis
from trees.sampled.drawing import SampleRequest, draw_sample
from trees.sources.data import as_source
from trees.sources.frames import read_frame
from trees.sources.inspection import inspect
from trees.sources.plan import make_plan
from trees.sources.sql.connect import open_session
from trees.sources.sql.source import SqlSource

NUMBERS = count()


@pytest.fixture(params=DATABASES)
def database(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["count", "stream"])
def opened(request, database, monkeypatch):
    """Loads a frame, and gives it as a source. Its rows come in several pieces."""
    in_small_pieces(monkeypatch)
    with ExitStack() as stack:

        def open_frame(frame, types=None):
            table = database.load(f"t{next(NUMBERS)}", frame, types)
            session = stack.enter_context(open_session(database.address))
            return SqlSource(session, session.relation(table, None), route=request.param)

        yield open_frame


def weighted_table(seed, level, rows=3000):
    frame, columns = random_table(seed, level, rows, predictors=5)
    random = np.random.default_rng(seed)
    frame = frame.assign(f=random.uniform(0, 4, rows).round(1), w=random.uniform(-0.1, 3, rows))
    frame["y"] = frame["y"].astype(float).mask(random.random(rows) < 0.02)
    return frame, {"target": "y", "columns": columns, "predictors": [f"x{i}" for i in range(5)]}


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("extra", [{}, {"frequency": "f", "weight": "w", "missing": "drop"}])
def test_the_full_tree_is_the_one_grown_in_memory(opened, level, extra):
    frame, chosen = weighted_table(len(level) + len(extra), level)
    chosen["columns"]["x1"]["missing"] = [frame["x1"].dropna().iloc[0]]

    there = run_analysis(opened(frame), Settings(**chosen, **extra)).to_dict()

    here = analyze(frame, chosen, **extra).to_dict()
    assert len(here["full"]["order"]) > 1
    assert_same_tree(there["full"]["tree"], here["full"]["tree"])
    for key in ("rows", "dropped", "warnings", "predictors"):
        assert there[key] == here[key]
    assert there["full"]["training"]["risk_se"] == pytest.approx(here["full"]["training"]["risk_se"])


@pytest.mark.parametrize(("method", "level"), [("cart", "scale"), ("quest", "nominal"), ("c45", "nominal")])
def test_the_other_methods_grow_and_test_the_tree_that_they_do_in_memory(opened, method, level):
    frame, chosen = weighted_table(3, level, rows=1500)
    chosen |= {"method": method, "max_depth": 3, "weight": "w", "holdout_where": "f > 3", "rate": 0.5}

    there = run_analysis(opened(frame), Settings(**chosen)).to_dict()["full"]

    here = analyze(frame, chosen).to_dict()["full"]
    assert len(here["order"]) > 1
    assert shape(there["tree"]) == shape(here["tree"])
    assert there["test"]["risk_se"] == pytest.approx(here["test"]["risk_se"])


@pytest.mark.parametrize("weight", [None, "w"])
def test_groups_far_apart_keep_their_spread_whatever_the_weights_unit(opened, weight):
    frame = far_apart(1e9).assign(w=lambda rows: (1 + rows.index % 3) * 1e300)
    settings = Settings(target="y", predictors=["x", "z"], weight=weight)

    there, here = run_analysis(opened(frame), settings).tree, analyze(frame, settings).tree

    assert [node.path for node in there.nodes] == [node.path for node in here.nodes]
    spreads = [[leaf.summary.sd for leaf in tree.leaves] for tree in (there, here)]
    assert spreads[0] == pytest.approx(spreads[1], rel=1e-5)
    assert spreads[0] == pytest.approx([1] * 4, abs=0.1)


def test_columns_are_typed_and_described_as_in_a_file(opened):
    rows = np.arange(3000)
    frame = pd.DataFrame(
        {
            "row": rows + 1,
            "sex": np.where(
                rows > 2990, "MALE", np.where(rows % 3, "male ", np.where(rows % 2, "Male", "f"))
            ),
            "late": np.where(rows == 2999, "rare", np.where(rows == 2998, "", "usual")),
            "amount": np.where(rows % 7, [f"1,{row % 40:03}.5" for row in rows], "n/a"),
            "few": np.where(rows < 2500, rows % 3, np.nan),
            "code": [f"k{row}" for row in rows],
            "same": 4.5,
        }
    )

    there, here = opened(frame).inspect()["columns"], inspect(read_frame(frame))["columns"]

    assert there == here


def test_gaps_and_values_that_the_first_rows_lack_are_found(opened):
    rows = np.arange(25_000)
    late, usual = rows >= 24_997, np.where(rows % 2, "a", "b")
    frame = pd.DataFrame(
        {
            "gap": np.where(late, None, usual),
            "value": np.where(late, "c", usual),
            "both": np.where(late, "c", np.where(rows == 0, None, usual)),
            "empty at first": np.where(late, "c", None),
            "many": np.where(late, None, np.where(rows < 3000, usual, rows.astype(str))),
        }
    )

    fields = opened(frame).fields()

    assert [field.n_missing for field in fields.values()] == [3, 0, 1, 24_997, 3]
    assert ["".join(field.labels) for field in fields.values()][:4] == ["ab", "abc", "abc", "c"]


@pytest.mark.parametrize("shape", ["normal", "skewed", "tied", "extreme"])
def test_cut_points_are_those_of_the_sorted_values(opened, shape):
    random = np.random.default_rng(1)
    values = {
        "normal": random.normal(size=30_000),
        "skewed": np.exp(random.normal(scale=30, size=5000)),
        "tied": random.integers(40, size=5000) * (random.random(5000) < 0.3) / 7,
        "extreme": np.append(random.normal(size=5000), [-1e308, 1e308]),
    }[shape]
    frame = pd.DataFrame({"x": values, "y": random.integers(2, size=len(values))})

    there = run_analysis(opened(frame), Settings(target="y", max_depth=0))

    assert there.tree.predictors[0].cuts == analyze(frame, target="y").tree.predictors[0].cuts != ()


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("extra", [{}, {"frequency": "f", "weight": "w"}])
def test_balanced_gives_the_full_tree_when_the_predictors_fit_in_the_cube(opened, level, extra):
    frame, chosen = weighted_table(3, level, rows=20_000)
    settings = Settings(**chosen | {"predictors": ["x0", "x1"]}, rate=0.1, **extra)

    result = run_analysis(opened(frame), settings).to_dict()

    assert result["sampled"]["rows"] == (result["rows"] + 5) // 10
    assert (result["comparison"]["verdict"], result["comparison"]["agreement"]) == (
        "identical",
        pytest.approx(1),
    )
    assert_same_tree(result["sampled"]["tree"], result["full"]["tree"])


def drawn(source, **chosen):
    settings = Settings(target="y", **chosen)
    return draw_sample(
        source.select(make_plan(settings, source.fields(), source.categories).selection),
        SampleRequest.of(settings),
    )


def test_the_papers_design_draws_each_cells_share_and_the_seed_decides_which_rows(opened):
    sizes = {"a": 20_000, "b": 3000, "c": 26, "d": 4}
    x = np.repeat(list(sizes), list(sizes.values()))
    source = opened(pd.DataFrame({"x": x, "y": np.arange(len(x)) / 2}))

    first, again, other = (drawn(source, rate=0.1, design="paper", seed=seed).rows for seed in (1, 1, 2))

    assert Counter(first.codes[0].tolist()) == {0: 2000, 1: 300, 2: 3}
    assert first.values.tolist() == again.values.tolist() != other.values.tolist()
    assert first.values[first.codes[0] == 0].mean() == pytest.approx(5000, rel=0.05)


@pytest.mark.parametrize("n_categories", [3, 30])
def test_a_cube_with_branches_is_the_one_counted_in_memory(opened, n_categories):
    random = np.random.default_rng(n_categories)
    frame = pd.DataFrame({name: random.integers(n_categories, size=4000).astype(str) for name in "abc"})
    frame = ("v" + frame).mask(random.random(frame.shape) < 0.1).assign(y=random.choice(["n", "y"], 4000))
    first, rest = branches(0, n_categories, [(0,), tuple(range(1, n_categories))])
    plan = CubePlan(Layout((n_categories + 1,) * 3 + (3,), ((3, 0, 1), (3, 0, 2))), [(first,), (rest,)])

    there, here = (
        source.select(
            make_plan(Settings(target="y"), source.fields(), source.categories).selection
        ).count_cube(plan)
        for source in (opened(frame), as_source(read_frame(frame), Settings(target="y")))
    )

    assert (there.keys.tolist(), there.sizes.tolist()) == (here.keys.tolist(), here.sizes.tolist())


def test_a_table_of_counts_is_sampled_case_by_case(opened):
    source = opened(pd.DataFrame({"x": list("aabb"), "y": list("nyny"), "f": [9e5, 1e5, 6e5, 4e5]}))

    rows = drawn(source, frequency="f", rate=0.05, design="simple").rows

    assert rows.frequencies.sum() == 100_000
    assert sorted(rows.frequencies) == pytest.approx([5000, 20_000, 30_000, 45_000], rel=0.05)


@pytest.mark.parametrize("validation", [{"holdout": 0.3}, {"folds": 3}])
def test_equal_rows_of_a_table_without_a_key_are_dealt_apart(opened, validation):
    frame = pd.DataFrame({"x": ["a", "b"] * 2000, "y": ["n", "y"] * 1600 + ["y", "n"] * 400})

    full = run_analysis(opened(frame), Settings(target="y", **validation)).full

    assert full.test.n == (4000 if "folds" in validation else 4000 - full.training.n)
    assert full.test.n == pytest.approx(4000 * validation.get("holdout", 1), rel=0.1)
    assert full.test.risk.estimate == pytest.approx(0.2, abs=0.04)


def test_an_empty_table_is_a_clear_error(opened):
    with pytest.raises(InputError, match="no rows"):
        opened(pd.DataFrame({"x": [1.0], "y": [1.0]}).iloc[:0]).fields()


def test_a_tree_verified_in_place_is_the_full_tree(opened):
    frame, chosen = weighted_table(5, "nominal", rows=8000)
    settings = Settings(**chosen, rate=0.02, design="simple", full="verify")

    verified = run_analysis(opened(frame), settings).to_dict()["full"]

    assert_same_tree(verified["tree"], analyze(frame, chosen).to_dict()["full"]["tree"])


@pytest.mark.parametrize("by", [{}, {"by": "rows", "counts": [4000, 8000]}])
def test_a_sweep_runs_in_place(database, by):
    table = database.load(f"t{next(NUMBERS)}", random_table(6, rows=8000, predictors=2)[0])

    swept = sweep(database.url, table=table, target="y", rates=[0.2], repeats=2, **by).to_dict()

    assert {run["verdict"] for run in swept["runs"]} == {"identical"}
