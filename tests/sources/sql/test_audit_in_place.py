import numpy as np
import pandas as pd
import pytest

from chaidweb import analyze, audit, write_sample
from tests.servers import DATABASES


@pytest.mark.parametrize("engine", DATABASES)
@pytest.mark.parametrize("target", ["y", "age"])
def test_a_databases_sample_is_drawn_again_as_labels_and_numbers(request, tmp_path, engine, target):
    database, random = request.getfixturevalue(engine), np.random.default_rng(0)
    frame = pd.DataFrame({"plan": random.choice(["=a", "b", None], 3000), "age": random.uniform(0, 90, 3000)})
    frame["y"] = np.where(frame.age * random.random(3000) > 30, "yes", "no")
    table = database.load(f"audited_{target}", frame)

    found = audit(
        database.address, analyze(database.address, table=table, target=target, rate=0.1), table=table
    )
    write_sample(found, tmp_path / "sample.csv")

    sample = pd.read_csv(tmp_path / "sample.csv")
    assert (len(sample), round(sample.sample_weight.sum())) == (300, 3000)
    assert set(sample.plan.fillna("")) == {"'=a", "b", ""}
    assert set(sample.age.round(9)) <= set(frame.age.round(9))
    assert found.predictors[0].shares.full[-1] == pytest.approx(frame.plan.isna().mean())
