from functools import partial

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.tables import wide
from benchmarks.trust import covered
from chaidweb import InputError, Result, Settings, analyze
from tests.tables import LEVELS, assert_same_tree, random_table, seeds
from trees.analysis.growing import grow_tree
from trees.analysis.run import prepare
from trees.base.progress import no_progress
from trees.growing import grower
from trees.growing.repeats import Repeat
from trees.growing.resampling import Recurrences, decided_again
from trees.sampled.drawing import SampleRequest, draw_sample
from trees.sampled.recurrence import recurrences
from trees.sources.frames import read_frame
from trees.sources.memory.source import MemorySource


@settings(max_examples=120, deadline=None, derandomize=True)
@given(
    seeds,
    st.sampled_from(LEVELS),
    st.sampled_from(["chaid", "exhaustive", "park-cho"]),
    st.sampled_from(
        [("balanced", 0.002), ("balanced", 0.2), ("simple", 0.001), ("simple", 0.3), ("paper", 0.5)]
    ),
    st.integers(0, 5),
    st.sampled_from([{}, {"frequency": "f"}, {"weight": "w"}, {"first_split": "x2"}]),
)
def test_a_verified_tree_is_the_full_tree_however_poor_the_sample(seed, level, method, design, depth, extra):
    frame, columns = random_table(seed, level, rows=4000, predictors=5)
    random = np.random.default_rng(seed)
    frame = frame.assign(f=random.integers(1, 4, len(frame)), w=random.uniform(0.5, 2, len(frame)))
    chosen = {"target": "y", "columns": columns, "predictors": list(columns)[1:], "method": method, **extra}
    chosen |= {"max_depth": depth, "min_parent": 40, "min_child": 15}

    verified = analyze(frame, chosen, design=design[0], rate=design[1], full="verify").to_dict()["full"]

    grown = analyze(frame, chosen).to_dict()["full"]
    assert_same_tree(verified["tree"], grown["tree"])
    assert verified["scans"] <= grown["scans"]


def test_a_good_sample_is_verified_in_one_scan_where_growing_takes_three():
    frame = wide(200_000, 8, seed=1)

    verified, grown = (analyze(frame, target="y", rate=0.1, full=full).full for full in ("verify", "grow"))

    assert (verified.scans, grown.scans) == (1, 3)
    assert verified.seconds["total"] > verified.seconds["sample"] > 0


def test_a_guide_too_large_for_one_scan_still_gives_the_full_tree(monkeypatch):
    frame = wide(50_000, 6)
    expected = analyze(frame, target="y").to_dict()["full"]["tree"]
    monkeypatch.setattr(grower, "MAX_TABLE_NUMBERS", 700)

    assert_same_tree(analyze(frame, target="y", rate=0.1, full="verify").to_dict()["full"]["tree"], expected)


@pytest.mark.parametrize(("design", "depth"), [("simple", 3), ("balanced", 5)])
def test_intervals_cover_the_full_datas_rate_about_95_times_in_100(design, depth):
    chosen = {"design": design, "max_depth": depth, "rate": 0.05}

    hits = [hit for seed in range(16) for hit in covered(wide(60_000, seed=seed), seed=seed, **chosen)]

    assert len(hits) > 200
    assert 0.92 <= np.mean(hits) <= 0.995


def test_a_real_split_recurs_and_a_lucky_one_does_not():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({f"x{i}": random.integers(2, size=40_000) for i in range(30)})
    frame["y"] = random.random(len(frame)) < np.where(frame["x0"], 0.7, 0.3)

    result = analyze(frame, target="y", rate=0.05, design="simple", full="skip")

    root, *lucky = (node for node in Result.from_dict(result.to_dict()).tree.nodes if node.split)
    assert root.recurrence.split == 1
    assert np.mean([node.recurrence.predictor for node in lucky]) < 0.2


def test_exact_nodes_have_no_interval():
    tree = analyze(wide(50_000, 3), target="y", rate=0.1, full="skip").tree

    assert {(node.bounds, node.recurrence) for node in tree.nodes} == {((), None)}


def test_the_advised_rate_keeps_its_promise_and_is_stored_as_a_number():
    results = [analyze(wide(100_000, 10, seed), target="y", rate="auto", seed=seed) for seed in range(10)]

    assert sum(result.comparison.splits_kept >= 0.95 for result in results) >= 8
    assert np.median([result.advice.rate for result in results]) <= 0.2
    assert all(result.settings.rate == result.advice.rate for result in results)
    assert Result.from_dict(results[0].to_dict()).advice == results[0].advice


def test_no_sample_is_advised_of_a_small_table():
    advice = analyze(wide(400, 4), target="y", rate="auto").advice

    assert (advice.rate, advice.recommendation) == (1, "full")


def test_only_the_balanced_design_takes_advice():
    with pytest.raises(InputError, match="auto needs the balanced design"):
        analyze(wide(400, 4), target="y", rate="auto", design="paper")


def _rivals(seed, rows=20_000):
    """Two predictors that are equally strong, their near copies, and noise."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({f"x{i}": random.integers(3, size=rows) for i in range(6)})
    frame["copy"] = frame["x0"].where(random.random(rows) < 0.9, frame["x2"])
    return frame.assign(y=(frame["x0"] == 0) * 0.3 + (frame["x1"] == 0) * 0.3 + random.normal(size=rows))


@pytest.mark.parametrize("kind", ["scale", "classes", "counts"])
def test_resampling_blocks_gives_what_a_bootstrap_of_the_cases_does(kind):
    quick, plain = [], []
    for seed in range(12):
        frame, chosen = _rivals(seed), Settings(target="y", rate=0.2, design="simple", max_depth=2)
        if kind != "scale":
            frame["y"] = frame["y"] > 0
        if kind == "counts":
            frame, chosen = frame.value_counts().reset_index(), chosen.replace(frequency="count")
        plan, population = prepare(MemorySource(read_frame(frame)), chosen, {}, no_progress)
        sample, random = draw_sample(population, SampleRequest.of(chosen)), np.random.default_rng(seed)
        tree = grow_tree(sample, plan, no_progress)
        nodes, counted = [node for node in tree.nodes if node.split], Recurrences(tree, sample.rows)
        resample = Repeat("", plan.settings, partial(sample.resampled, random))
        for again in decided_again(tree, nodes, [resample] * 40, no_progress):
            counted.add(nodes, again)
        found = recurrences(tree, sample, plan.settings, random, no_progress)
        quick += [found[node.id][:2] for node in nodes]
        plain += [counted.by_node()[node.id][:2] for node in nodes]

    gaps = np.array(quick) - plain

    assert 0.3 < np.mean(plain) < 0.9
    assert np.abs(gaps.mean(axis=0)).max() < 0.06
    assert gaps.std(axis=0).max() < 0.16  # chance alone gives up to 0.14


@pytest.mark.parametrize("chosen", [{"first_split": "x5"}, {"method": "park-cho"}])
def test_a_split_that_is_decided_at_the_root_recurs_as_it_was_decided(chosen):
    frame = _rivals(0).drop(columns=["x1", "copy"])
    frame["y"] += 0.15 * frame["x5"] + 0.3 * (frame["x0"] == 0)

    tree = analyze(frame, target="y", rate=0.3, design="simple", full="skip", **chosen).tree

    assert tree.predictors[tree.root.split.predictor].name == chosen.get("first_split", "x0")
    assert tree.root.recurrence.predictor >= 0.8
    assert all(node.recurrence for node in tree.nodes if node.split)
