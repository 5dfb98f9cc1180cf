"""A sample that is drawn with no pass beforehand, and completed by one over the cube's columns."""

import numpy as np
import pandas as pd
import pytest

from chaidweb import InputError, Result, analyze, audit, sweep
from trees.analysis.two_runs import compare_runs
from trees.sampled import scouting
from trees.sources.opening import open_source
from trees.sources.sql.reader import Reader

N = 12_000
KEY = {"id": "INTEGER PRIMARY KEY"}
SAMPLE = {"target": "y", "rate": 0.05}


@pytest.fixture(autouse=True)
def small_pool(monkeypatch):
    monkeypatch.setattr(scouting, "_SMALLEST_POOL", 500)


@pytest.fixture(scope="module")
def frame():
    """`a` and `b` matter. Each text column has two labels that only one row has."""
    random = np.random.default_rng(0)
    table = pd.DataFrame({"id": range(N), "a": random.choice(["p", "q", "r"], N), "b": random.normal(size=N)})
    for i in range(12):
        table[f"x{i}"] = random.choice(["u", "v"], N) if i % 3 else random.random(N)
    score = 2.0 * (table.a == "p") + table.b + 0.4 * (table.x1 == "u") + random.logistic(size=N)
    for name in table.select_dtypes(exclude="number"):
        table.loc[random.integers(N, size=2), name] = ["a rare one", "rare too"]
    return table.assign(y=np.where(score > 0.5, "yes", "no"))


@pytest.fixture
def passes(monkeypatch):
    """The columns of each pass that fetches every row."""
    made, scan = [], Reader.scan

    def watched(self, columns, where="", seed=None):
        made.extend([] if where else [{column.name for column in columns}])
        return scan(self, columns, where, seed)

    monkeypatch.setattr(Reader, "scan", watched)
    return made


def conditions(tree):
    return [(node.path[-1][:2], node.path[-1].interval, round(node.summary.n)) for node in tree.nodes[1:]]


@pytest.mark.parametrize("key", [KEY, None])
def test_one_pass_over_a_few_columns_counts_the_labels_that_the_sample_missed(place, frame, passes, key):
    result = analyze(**place(frame, key), **SAMPLE, full="skip")

    (columns,) = passes
    assert {"y", "a", "b"} <= columns
    assert len(columns) <= 9
    full, root = analyze(frame, target="y").tree, result.tree.root
    assert (result.rows, result.sample.rows, root.summary.counts) == (N, 600, full.root.summary.counts)
    assert result.left_out == (("id", "it only counts the rows, like an identifier"),)
    assert result.tree.predictors[:2] == full.predictors[:2]  # every label of `a`, and the true cuts of `b`
    assert [child.summary.counts for child in root.children] == [c.summary.counts for c in full.root.children]
    assert root.split.exact


@pytest.mark.parametrize("design", ["balanced", "simple"])
def test_classes_that_the_random_rows_lack_are_found(place, frame, passes, design):
    rare = frame.assign(
        y=frame.y.mask(frame.id % 4000 == 7, frame.id.astype(str) + "th"),
        x2=frame.x2.mask(frame.id == 7, "own"),
    )
    at = place(rare, KEY)

    result = analyze(**at, **SAMPLE, design=design, full="skip", focus="7th")

    assert len(passes) == 1
    assert result.tree.target.labels == ("7th", "4007th", "8007th", "no", "yes")
    if design == "balanced":
        assert result.tree.root.summary.counts == (1, 1, 1, *rare.y.value_counts()[["no", "yes"]])
        rows = audit(result=result, **at).sample.rows
        (row,) = np.flatnonzero(rows.classes == 0)
        assert (rows.weights[row], rows.schema.predictors[4].labels[rows.codes[4][row]]) == (1, "own")


@pytest.mark.parametrize(
    "extra", [{}, {"method": "cart"}, {"full": "verify"}, {"target": "b", "weight": "x0"}]
)
def test_the_full_tree_follows_and_is_compared_by_the_rows_of_each_leaf(place, frame, extra):
    at, chosen = place(frame, KEY), SAMPLE | extra

    result = analyze(**at, **chosen)

    expected = analyze(frame, **chosen | {"rate": None, "full": "grow"})
    assert conditions(result.tree) == conditions(expected.tree)
    assert result.sampled.tree.predictors != result.full.tree.predictors
    stored = Result.from_dict(result.to_dict()).sampled.tree
    assert (stored.predictors, conditions(stored)) == (
        result.sampled.tree.predictors,
        conditions(result.sampled.tree),
    )
    alone = analyze(**at, **chosen | {"full": "skip"})
    assert [node.summary for node in alone.tree.nodes] == [node.summary for node in result.sampled.tree.nodes]
    assert alone.tree.root.summary.n == pytest.approx(N, rel=0.03)
    if "weight" not in extra:
        accuracy = (alone.predict(frame).prediction == frame.y).mean()
        assert result.comparison.sampled_accuracy == pytest.approx(accuracy)


def test_a_tree_on_some_of_the_labels_routes_the_rows_that_have_the_others(place, frame):
    at = place(frame, KEY)
    simple, full = analyze(**at, **SAMPLE, design="simple", full="skip"), analyze(**at, target="y")
    used = [each for each in simple.tree.predictors if each.name in simple.tree.order]

    with open_source(at["data"], table=at["table"]) as source:
        scores = compare_runs(source, full, simple).scores

    assert not set(used) <= set(full.tree.predictors)
    assert scores.second_accuracy == pytest.approx((simple.predict(frame).prediction == frame.y).mean())


def test_columns_that_the_random_rows_misjudge_end_as_in_the_file(place, frame):
    odd = frame.assign(
        flag=np.where(frame.id == 5, "on", "off"), steps=np.where(frame.id == 5, 99, frame.id % 12)
    )

    alone, both = (analyze(**place(odd), **SAMPLE, full=full) for full in ("skip", "grow"))

    expected = analyze(odd, **SAMPLE).settings
    assert alone.settings.predictors == expected.predictors
    assert both.settings == expected
    assert both.sampled.tree.predictors[-1].level == "scale"


def test_rows_that_lack_the_cubes_predictors_or_all_of_them_are_counted_rightly(place, frame):
    gaps = frame.drop(columns="id")
    gaps.loc[:50, list(gaps.columns[:-1])] = None
    gaps.loc[:20, "x11"] = "u"
    gaps.loc[100:199, "y"] = None

    result = analyze(**place(gaps), **SAMPLE, full="skip")

    assert result.dropped == (("the target is missing", 100), ("every predictor is missing", 30))
    assert result.rows == N - 130


def test_a_mistyped_column_is_refused_before_any_pass(place, frame, passes):
    with pytest.raises(InputError, match="no column 'z'"):
        analyze(**place(frame, KEY), target="z", rate=0.05)

    assert not passes


def test_an_experiment_draws_each_sample_as_a_run_would(place, frame):
    at = place(frame, KEY)

    swept = sweep(**at, target="y", rates=[0.05], designs=["balanced"], repeats=1).to_dict()

    (run,) = (each for each in swept["runs"] if each["rate"] == 0.05)
    assert run["splits_kept"] == analyze(**at, **SAMPLE, seed=run["seed"]).comparison.splits_kept
