import json

import numpy as np
import pandas as pd
import pytest

from trees.chaid.errors import InputError
from trees.sources import store
from trees.sources.checksums import DamagedError
from trees.sources.frames import read_frame
from trees.sources.inspection import head, inspect
from trees.sources.store import load_table, save_table


@pytest.fixture
def table():
    frame = {
        "id": [f"é{i}" for i in range(300)],
        "answer": ["Yes", "yes", "Yes", "No", None, "No"] * 50,
        "amount": [np.nan, *np.arange(299) / 4],
        "code": [str(i * 2) for i in range(300)],
        "day": pd.date_range("2024-01-01", periods=300),
    }
    return read_frame(pd.DataFrame(frame))


def test_a_stored_table_loads_as_it_was_saved(table, tmp_path):
    save_table(table, tmp_path / "new")

    loaded = load_table(tmp_path / "new")

    assert (head(loaded, 300), inspect(loaded)) == (head(table, 300), inspect(table))
    assert loaded.fields["answer"].stored == {"Yes": ("Yes", "yes")}


def test_a_failed_save_leaves_the_earlier_table(table, tmp_path, monkeypatch):
    save_table(table, tmp_path)
    monkeypatch.setattr(store, "FORMAT", object())  # fails once the columns are written

    with pytest.raises(TypeError):
        save_table(read_frame(pd.DataFrame({"x": [1]})), tmp_path)

    monkeypatch.undo()
    assert (load_table(tmp_path).n_rows, list(tmp_path.glob("*.part"))) == (300, [])


def test_a_newer_format_and_a_missing_table_are_refused(table, tmp_path, monkeypatch):
    with pytest.raises(DamagedError):
        load_table(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(store, "FORMAT", store.FORMAT + 1)
        save_table(table, tmp_path)
    with pytest.raises(InputError, match="newer release"):
        load_table(tmp_path)


def test_inspection_counts_labels_and_gives_ranges_as_strict_json(table):
    ids, answer, amount, _, day = json.loads(json.dumps(inspect(table), allow_nan=False))["columns"]

    assert (answer["counts"], answer["labels"], answer["missing"]) == (
        {"Yes": 150, "No": 100},
        ["No", "Yes"],
        50,
    )
    assert (amount["min"], amount["max"], amount["level"]) == (0, 74.5, "scale")
    assert (ids["distinct"], len(ids["counts"]), "labels" in ids) == (300, 200, False)
    assert day["min_text"] == "2024-01-01"
