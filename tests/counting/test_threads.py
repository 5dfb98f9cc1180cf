"""Long work on the threads can be ended early."""

import signal
import threading

import pytest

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
