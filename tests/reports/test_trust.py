from dataclasses import replace

import pytest

from chaidweb import analyze
from tests.results import compared
from trees.analysis.result import Advice, SampleFacts
from trees.growing.settings import Settings
from trees.reports.terminal.text import result_text
from trees.reports.trust import advice_note
from trees.reports.verdict import verdict
from trees.sources.examples import customers
from trees.tree.nodes import Recurrence


def skipped(recurs, n_sampled=5000):
    """An exact root above four estimated splits."""
    sampled = compared().sampled
    known = {"recurrence": Recurrence(1, recurs, 50), "bounds": ((0.7, 0.8), (0.2, 0.3))}
    root = sampled.tree.root
    root = root._replace(children=tuple(n._replace(**known) if n.split else n for n in root.children))
    return compared(
        full=None,
        comparison=None,
        sample=SampleFacts(n_sampled, (), 1),
        sampled=sampled.with_tree(replace(sampled.tree, root=root)),
    )


def test_estimates_show_their_interval_and_recurrence():
    text = result_text(skipped(0.9))
    assert "25.0% yes (95% interval 20.0% to 30.0%)" in text
    assert "[estimated, recurs 90%]" in text


@pytest.mark.parametrize(
    ("recurs", "openings"),
    [
        (0.3, ["The sample is too small to trust. Roughly 45%"]),
        (0.7, ["Some splits may differ from the full tree’s. Roughly 75%"]),
        (0.8, []),
    ],
)
def test_without_a_full_tree_the_caution_grows_as_splits_recur_less(recurs, openings):
    # Of five splits, 1 + 4 x recurs are expected again: 2.2, 3.8 or 4.2.
    cautions = verdict(skipped(recurs)).cautions
    assert [f"{title} {text}".partition(" of the splits")[0] for title, text in cautions] == openings


def test_exact_splits_are_doubted_when_their_rivals_had_too_few_rows():
    frame = customers(30_000, seed=1)

    def is_doubted(rate):
        return "a better split may" in result_text(analyze(frame, target="churned", rate=rate, full="skip"))

    assert (is_doubted(0.005), is_doubted(0.8)) == (True, False)


def test_a_verified_run_says_what_changed_and_what_it_took():
    text = result_text(compared(settings=Settings(target="bought", rate=0.1, full="verify")))
    assert "exactly the full tree" in text
    assert "regrouped 1 split, gave 1 split another predictor, added 1 split" in text
    assert "3 (after 2 to sample)" in text
    assert "too small" not in text
    assert "as fast" not in text


@pytest.mark.parametrize(
    ("advice", "title"),
    [
        (Advice(0.1, 0.97, "verify", 0.5, 1, 9), "Advice: sample 10% and verify."),
        (Advice(0.1, 0.97, "verify", 0.5, 3, 9), "Advice: sample 10%."),
        (
            Advice(0.1, 0.97, "sample", 2.5, 9, 9),
            "Sampling is not worth it here: the full tree is about as quick.",
        ),
        (Advice(1, 1, "full", 2.5, 9, 2), "Sampling is not worth it here: grow the full tree."),
    ],
)
def test_advice_never_recommends_a_way_slower_than_the_measured_full_tree(advice, title):
    # The full tree took 2 seconds.
    assert advice_note(compared(advice=advice)).title == title
