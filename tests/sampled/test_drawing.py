from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from benchmarks.tables import wide
from chaidweb import InputError, Settings, analyze
from tests.tables import LEVELS, assert_same_tree, random_table, seeds
from trees.sampled.drawing import SampleRequest, draw_sample
from trees.sources.examples import survey
from trees.sources.frames import read_frame
from trees.sources.memory.source import MemorySource
from trees.sources.plan import make_plan

DESIGNS = ("balanced", "paper", "simple")
SURVEY = survey(100_000, 0)
(SURVEY_TARGET,) = set(SURVEY) - {"upbringing", "father_education", "living_costs", "sex"}


def drawn(frame, target="y", **chosen):
    source, chosen = MemorySource(read_frame(frame)), Settings(target=target, **chosen)
    return draw_sample(
        source.select(make_plan(chosen, source.fields(), source.categories).selection),
        SampleRequest.of(chosen),
    )


def test_the_papers_design_draws_exactly_the_rounded_share_of_every_cell():
    sample = drawn(SURVEY, SURVEY_TARGET, rate=0.1, design="paper")

    predictors = sample.schema.predictors
    labels = [np.array(p.labels)[codes] for p, codes in zip(predictors, sample.rows.codes, strict=True)]
    cells = Counter(zip(*(SURVEY[p.name] for p in predictors), strict=True))
    assert Counter(zip(*labels, strict=True)) == +Counter({cell: (n + 5) // 10 for cell, n in cells.items()})


@pytest.mark.parametrize("rate", [0.1, 0.01])
def test_balanced_gives_the_surveys_very_tree(rate):
    result = analyze(SURVEY, target=SURVEY_TARGET, rate=rate).to_dict()

    assert (result["comparison"]["verdict"], result["sampled"]["rows"]) == ("identical", rate * 100_000)
    assert result["sampled"]["scans"] == 2
    assert_same_tree(result["sampled"]["tree"], result["full"]["tree"])


@settings(max_examples=30, deadline=None, derandomize=True)
@given(seeds, st.sampled_from(LEVELS), st.sampled_from(DESIGNS))
def test_a_rate_of_one_gives_the_full_tree(seed, level, design):
    frame, columns = random_table(seed, level, rows=1500)

    result = analyze(frame, target="y", columns=columns, rate=1, design=design).to_dict()

    assert result["comparison"]["verdict"] == "identical"
    assert_same_tree(result["sampled"]["tree"], result["full"]["tree"])


@settings(max_examples=20, deadline=None, derandomize=True)
@given(seeds, st.sampled_from(LEVELS), st.sampled_from([0.02, 0.1, 0.5]))
def test_a_sampled_trees_sizes_add_up_and_its_exact_splits_are_the_full_datas(seed, level, rate):
    frame, columns = random_table(seed, level, rows=20_000, predictors=6)
    frame.loc[::50, "y"] = None

    result = analyze(frame, target="y", columns=columns, rate=rate, seed=seed)

    full, sampled = result.full.tree, result.sampled.tree
    assert sampled.root.summary.n == pytest.approx(19_600)
    for node in sampled.nodes:
        if node.children:
            assert sum(child.summary.n for child in node.children) == pytest.approx(node.summary.n)
    for _, pair in result.comparison.root.walk():
        if pair.status == "kept":
            two = zip(sampled.nodes[pair.sampled].candidates, full.nodes[pair.full].candidates, strict=True)
            assert all(ours.statistic == pytest.approx(true.statistic) for ours, true in two if ours.exact)


@pytest.mark.parametrize("design", DESIGNS)
def test_the_seed_decides_the_sample(design):
    frame = pd.DataFrame({"y": np.arange(1000.0) ** 2, "x": ["a", "b"] * 500})

    first, again, other = (drawn(frame, rate=0.1, design=design, seed=s).rows.values for s in (1, 1, 2))

    assert first.tolist() == again.tolist() != other.tolist()


@pytest.mark.parametrize("design", DESIGNS)
def test_every_row_is_equally_likely_to_be_drawn(design):
    frame = pd.DataFrame({"y": np.arange(40.0) ** 2, "x": ["a", "b"] * 20})

    samples = [drawn(frame, rate=0.5, design=design, seed=seed).rows.values for seed in range(200)]

    times = np.bincount(np.sqrt(np.concatenate(samples)).astype(int), minlength=40)
    assert stats.binom.ppf(1e-4, 200, 0.5) < times.min() <= times.max() < stats.binom.isf(1e-4, 200, 0.5)


@pytest.mark.parametrize("predictors", [20, 60])
def test_the_papers_design_says_when_it_collapses(predictors):
    with pytest.raises(InputError, match=r"obtained 0 of the 2,000 rows.*balanced"):
        analyze(wide(20_000, predictors), target="y", rate=0.1, design="paper")


def test_balanced_keeps_most_splits_of_a_wide_table_without_growing_larger():
    results = [analyze(wide(300_000, seed=seed), target="y", rate=0.1, seed=seed) for seed in range(3)]

    assert np.mean([result.comparison.splits_kept for result in results]) > 0.85
    assert sum(len(r.sampled.tree.nodes) for r in results) <= 1.02 * sum(len(r.tree.nodes) for r in results)
