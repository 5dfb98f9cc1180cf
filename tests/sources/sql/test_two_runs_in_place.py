import numpy as np
import pandas as pd
import pytest

from chaidweb import analyze
from tests.servers import DATABASES
from trees.analysis.two_runs import compare_runs
from trees.sources.opening import open_source


@pytest.mark.parametrize("engine", DATABASES)
def test_two_runs_with_their_own_cut_points_are_compared_in_the_database(request, engine):
    database, ages = request.getfixturevalue(engine), np.tile(np.arange(100) + 0.5, 10)
    table = database.load("two_runs", pd.DataFrame({"age": ages, "old": np.where(ages > 60, "yes", "no")}))
    first, second = (
        analyze(database.address, table=table, target="old", columns={"age": {"cuts": [cut]}})
        for cut in (60, 50)
    )

    with open_source(database.address, table=table) as source:
        found = compare_runs(source, first, second)

    assert found.alignment.root.status == "regrouped"
    assert found.scores == pytest.approx((0.9, 1, 0.9))
