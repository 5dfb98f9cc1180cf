import numpy as np
import pandas as pd

from trees.sources.frames import read_frame
from trees.sources.inspection import inspect, inspect_glimpse
from trees.sources.population import Glimpse


def test_random_rows_leave_out_the_same_columns_as_all_the_rows():
    n, random = 100_000, np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "key": np.arange(n) + 7,
            "shuffled": random.permutation(n),
            "every_other": 2 * np.arange(n),
            "amount": random.integers(0, n, n),
            "halves": np.arange(n) + 0.5,
        }
    )

    def left_out(summary):
        return [column["name"] for column in summary["columns"] if column["flaw"]]

    few = inspect_glimpse(Glimpse(read_frame(frame.sample(20_000, random_state=0)), n))

    assert left_out(few) == left_out(inspect(read_frame(frame))) == ["key", "shuffled"]
