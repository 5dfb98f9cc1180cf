"""Long work on the threads can be ended early."""

import signal
import threading

import numpy as np
import pandas as pd
import pytest

from chaidweb import analyze
from trees.base.progress import repeating
from trees.counting.kernels.threads import over_ranges


def test_ctrl_c_halts_long_work_and_waits_for_it():
    halted, outcomes = threading.Event(), []

    def work(start, stop):
        halted.wait(0.3)  # until the caller is waiting
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        outcomes.append(halted.wait(30))

    usual = signal.signal(signal.SIGUSR1, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            over_ranges(work, 1, 1e12, halted.set)
    finally:
        signal.signal(signal.SIGUSR1, usual)

    assert outcomes == [True]


class CancelledError(Exception):
    pass


def test_a_cancel_halts_long_work_and_waits_for_it():
    halted, outcomes = threading.Event(), []

    def cancel():
        raise CancelledError

    with repeating(cancel), pytest.raises(CancelledError):
        over_ranges(lambda start, stop: outcomes.append(halted.wait(30)), 1, 1e12, halted.set)

    assert outcomes == [True]


@pytest.mark.parametrize(("method", "level"), [("exhaustive", "ordinal"), ("cart", "nominal")])
def test_progress_can_cancel_in_the_middle_of_a_node(method, level):
    random, reports = np.random.default_rng(0), []
    frame = pd.DataFrame({"y": random.integers(400, size=50_000), "x": random.integers(5000, size=50_000)})
    columns = {"y": {"level": level}, "x": {"level": "nominal"}}

    def progress(stage, share):
        reports.append(stage)
        if stage.endswith("level 1") and reports.count(stage) == 3:
            raise CancelledError

    with pytest.raises(CancelledError):
        analyze(frame, target="y", predictors=["x"], columns=columns, method=method, progress=progress)
