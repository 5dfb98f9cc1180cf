import numpy as np
import pytest

from tests.results import build
from tests.tables import counted
from trees.growing.settings import Settings
from trees.sampled.pilot import plan_cube, rough_settings, worths
from trees.sources.frames import read_frame
from trees.sources.memory.source import MemorySource
from trees.sources.plan import make_plan


def test_a_predictors_worth_is_its_own_wins_with_a_share_of_all_and_the_roots():
    leaf = (60, 40)
    root = build((0, {(0,): (1, {(0,): leaf, (1, 2): leaf}), (1,): leaf})).root  # one candidate in each split

    assert np.ravel(worths(root, root.children)) == pytest.approx([1 + 0.5 + 2, 0 + 0.5 + 2])


def test_the_cube_branches_on_the_first_split_and_each_branch_takes_what_matters_in_it():
    random = np.random.default_rng(0)
    frame = counted({(side,): 20_000 for side in "ab"}, ["side"])
    for name in "pqrs":
        frame[name] = random.choice([*"uvwxyz"], 40_000)
    is_a = frame["side"] == "a"
    frame["y"] = random.random(40_000) < 0.05 + 0.6 * is_a + 0.3 * (frame["q"].where(is_a, frame["s"]) < "x")
    source, settings = MemorySource(read_frame(frame)), Settings(target="y")
    population = source.select(make_plan(settings, source.fields(), source.categories).selection)

    plan = plan_cube(population, rough_settings(settings), population.random_rows(2000, random), 2000)

    assert [path[0].codes for path in plan.paths] == [(0,), (1,)]
    assert [
        {5, 0, needed} <= set(columns) for needed, columns in zip((2, 4), plan.layout.branches, strict=True)
    ] == [True] * 2
