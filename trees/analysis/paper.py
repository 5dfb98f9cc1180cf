"""The three experiments of Park and Cho (2004), on the rebuilt survey, and their published figures."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from trees.analysis.experiment import Row, run_experiment
from trees.analysis.experiment_plan import ExperimentPlan
from trees.analysis.growing import timed
from trees.analysis.result import Result
from trees.base.progress import Progress, no_progress, within
from trees.growing.settings import Settings
from trees.sources.examples import EXAMPLES, survey
from trees.sources.frames import read_frame


class Published(NamedTuple):
    """One row of the paper's tables."""

    rows: int
    tree: str
    total_ms: int
    grow_ms: int


_SAME, _AT_2, _AT_3, _AT_2_3 = (
    "Same as full",
    "Differs at node 2",
    "Differs at node 3",
    "Differs at nodes 2, 3",
)
# Its Tables 2, 4 and 6, by rows and rate; None is the full data.
PUBLISHED: dict[int, dict[float | None, Published]] = {
    1_383: {
        None: Published(1_383, "U-F", 6_492, 2_925),
        0.5: Published(760, _SAME, 6_693, 3_186),
        0.4: Published(608, _SAME, 6_493, 3_021),
        0.3: Published(417, _AT_2, 6_407, 3_038),
        0.2: Published(377, _AT_2, 4_257, 2_061),
        0.1: Published(277, "U", 4_117, 2_212),
    },
    100_000: {
        None: Published(100_000, "U-F-L-S", 95_365, 27_052),
        0.1: Published(10_004, _SAME, 30_458, 11_161),
        0.09: Published(9_001, _AT_3, 30_727, 11_983),
        0.08: Published(7_999, _AT_2_3, 28_846, 11_771),
        0.07: Published(7_000, _AT_3, 30_124, 12_605),
        0.06: Published(6_001, _AT_3, 28_933, 12_205),
        0.05: Published(5_001, _AT_3, 28_346, 12_070),
        0.04: Published(4_001, _AT_2_3, 26_707, 11_353),
        0.03: Published(2_996, "U-F-S-L", 25_810, 11_219),
        0.02: Published(2_003, "U-F-S", 17_612, 4_854),
        0.01: Published(1_000, "U-F-L", 19_331, 5_736),
    },
    200_000: {
        None: Published(200_000, "U-F-L-S", 183_398, 45_922),
        0.1: Published(20_003, _SAME, 52_573, 14_422),
        0.09: Published(18_000, _SAME, 52_299, 13_951),
        0.08: Published(16_001, _SAME, 48_335, 12_509),
        0.07: Published(13_999, _AT_3, 46_847, 12_272),
        0.06: Published(11_999, _AT_3, 45_694, 12_053),
        0.05: Published(9_999, _AT_3, 44_654, 11_482),
        0.04: Published(8_004, _AT_3, 42_684, 10_571),
        0.03: Published(6_000, _AT_3, 41_015, 10_442),
        0.02: Published(3_998, _AT_3, 39_578, 9_853),
        0.01: Published(2_003, _AT_2_3, 33_658, 9_688),
    },
}
SETTINGS = Settings(target=EXAMPLES["survey"].target, method="park-cho", max_depth=4)
PLANS = {
    size: ExperimentPlan(rates=tuple(filter(None, table)), designs=("paper", "balanced"), repeats=5)
    for size, table in PUBLISHED.items()
}


def run_paper(
    seconds: dict[str, float], progress: Progress = no_progress, done: int = 0
) -> Iterator[tuple[Row, Result | None]]:
    """As `run_experiment`, for each size in turn. A row's count is its size."""
    for i, (size, plan) in enumerate(PLANS.items()):
        with timed(seconds, "read"):
            table = read_frame(survey(size))
        step = within(progress, i / len(PLANS), (i + 1) / len(PLANS), f"{size:,} rows: ")
        notes = (f"The experiment rebuilt the synthetic survey with {size:,} rows.",)
        for row, result in run_experiment(table, SETTINGS, plan, seconds, step, done):
            yield replace(row, count=size), result and replace(result, notes=notes)
        done = max(0, done - 1 - plan.n_draws)
