"""One table, with what each source is apt to get wrong, gives one tree however it arrives."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from chaidweb import analyze
from tests.servers import DATABASES
from tests.tables import assert_same_tree

AWKWARD = 'it\'s a "plan" `name`'
# MySQL's default collation takes the first three for one, and the product's own rule the last two.
TOWNS = {"Cote": -1.0, "Côte": 0.0, "Coté": 1.0, "서울": 0.5, "Lyon": -0.5, "LYON ": -0.5}


@pytest.fixture(scope="module")
def frame():
    random, rows = np.random.default_rng(4), 6000
    town = random.choice(list(TOWNS), rows, p=[0.2, 0.2, 0.2, 0.2, 0.15, 0.05])
    plan = random.choice(["a'b", "c\\d", "100%"], rows)
    dose = random.integers(1, 60, rows) / 10  # none of these is exact as a FLOAT
    score = np.vectorize(TOWNS.get)(town) + (plan == "100%") + 0.4 * (dose - 3) + random.logistic(size=rows)
    table = pd.DataFrame({"y": np.where(score > 0, "yes", "no"), "town": town, AWKWARD: plan, "dose": dose})
    return table.mask(random.random(table.shape) < 0.04)


@pytest.fixture(scope="module")
def expected(frame):
    result = analyze(frame, target="y").to_dict()
    assert set(result["full"]["order"]) == {"town", AWKWARD, "dose"}
    assert set(result["predictors"][0]["labels"]) == TOWNS.keys() - {"LYON "}
    return result["full"]["tree"]


def renamed(node, names):
    split = node["split"] and {
        **node["split"],
        "predictor": names.get(node["split"]["predictor"], node["split"]["predictor"]),
    }
    return {**node, "split": split, "children": [renamed(child, names) for child in node["children"]]}


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "sav", "parquet"])
def test_every_file_gives_the_tree(frame, expected, tmp_path, suffix):
    path = tmp_path / f"table.{suffix}"
    if suffix == "sav":  # whose names may hold no spaces or quotes
        pyreadstat.write_sav(frame.rename(columns={AWKWARD: "plan"}), str(path))
    elif suffix == "parquet":
        frame.astype({"dose": "float32"}).to_parquet(path)
    else:
        (frame.to_csv if suffix == "csv" else frame.to_excel)(path, index=False)

    tree = analyze(path, target="y").to_dict()["full"]["tree"]

    assert_same_tree(renamed(tree, {"plan": AWKWARD}), expected)


@pytest.mark.parametrize("snapshot", [False, True], ids=["in place", "snapshot"])
@pytest.mark.parametrize("engine", [*DATABASES, "spark"])
def test_every_database_gives_the_tree(frame, expected, request, engine, snapshot):
    database = request.getfixturevalue(engine)
    table = database.load(
        f"one_tree_{snapshot:d}", frame, types={"dose": getattr(database, "single", "FLOAT")}
    )

    result = analyze(database.url, table=table, snapshot=snapshot, target="y", rate=0.2).to_dict()

    assert_same_tree(result["full"]["tree"], expected)
    assert_same_tree(result["sampled"]["tree"], expected)
