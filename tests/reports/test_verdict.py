from dataclasses import replace

from chaidweb import analyze
from tests.results import alone, build, compared
from tests.tables import counted
from trees.analysis.result import SampleFacts
from trees.reports.timing import time_saved
from trees.reports.verdict import verdict

TOO_SMALL = "The sample is too small to trust."


def with_comparison(**changes):
    result = compared()
    return replace(result, comparison=replace(result.comparison, **changes))


def cautions(result):
    return [caution.title for caution in verdict(result).cautions]


def test_a_verdict_names_the_levels_that_differ_and_the_tree_to_use():
    said = verdict(with_comparison(levels=(2, 3)))
    assert "inner nodes differ" in said.headline
    assert "at levels 2 and 3" in said.explanation
    assert "The full tree is the result to use." in said.explanation


def test_the_headline_tells_a_near_miss_from_another_tree():
    said = [verdict(with_comparison(verdict="predictors-differ", splits_kept=s)) for s in (0.92, 0.6, 0.1)]
    assert [(each.tone, each.headline) for each in said] == [
        ("near", "The sample keeps most of the full tree"),
        ("apart", "The sample keeps only part of the full tree"),
        ("apart", "The sample gives a different tree"),
    ]


def test_a_verdict_gives_splits_kept_agreement_accuracies_and_times():
    assert [figure[1:] for figure in verdict(compared()).figures] == [
        ("40%", "2 of 5 splits"),
        ("97.0%", "of all rows"),
        ("74.0%", "full tree 75.0%"),
        ("500 ms", "full tree 2.00 s"),
    ]


def test_a_sample_that_loses_many_splits_is_not_trusted():
    assert cautions(with_comparison(splits_kept=0.4)) == [TOO_SMALL]
    assert cautions(with_comparison(splits_kept=0.7)) == ["The sample misses some splits."]
    assert cautions(with_comparison(splits_kept=0.9)) == []


def test_exact_splits_are_trusted_on_any_sample():
    tree = build((0, {(0,): (90, 10), (1,): (10, 90)}), exact=(0,))
    sampled = replace(compared().sampled, tree=tree)
    assert cautions(compared(full=None, comparison=None, sampled=sampled, sample=SampleFacts(8, (), 4))) == []


def test_a_slower_sample_is_said_to_save_no_time():
    quick = with_comparison(splits_kept=1)
    slow = replace(quick, sampled=replace(quick.sampled, seconds={"grow": 1, "total": 2.5}))
    assert "4 times as fast" in time_saved(quick)
    assert (cautions(slow), time_saved(slow)) == (["Sampling saved no time."], "")


def test_a_tree_without_splits_says_so():
    assert verdict(alone(build((7, 3)))).headline == "The tree of bought has no split"


def test_a_table_too_small_to_split_is_told_why():
    result = analyze(counted({("a", "yes"): 9, ("b", "no"): 9}), target="y")
    assert "not split because it has fewer than 100 rows" in verdict(result).explanation
