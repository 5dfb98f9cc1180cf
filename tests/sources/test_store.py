import json
import zlib

import numpy as np
import pandas as pd
import pytest

from trees.base.errors import InputError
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


def test_damage_is_found_in_the_column_that_has_it_and_each_block_is_checked_once(tmp_path, monkeypatch):
    values = np.random.default_rng(0).random((3, 100_000))
    save_table(read_frame(pd.DataFrame(dict(zip("abc", values, strict=True)))), tmp_path)
    assert (load_table(tmp_path).columns["b"].data == values[1]).all()

    sizes, crc32 = [], zlib.crc32
    monkeypatch.setattr(zlib, "crc32", lambda content: sizes.append(len(content)) or crc32(content))
    load_table(tmp_path).columns["b"]
    assert sum(sizes) < 100  # the checksums' own

    with (tmp_path / "table.bin").open("r+b") as file:
        file.seek(1_200_000)
        file.write(bytes(4096))
    columns = load_table(tmp_path).columns
    assert (columns["a"].data == values[0]).all()
    with pytest.raises(DamagedError):
        columns["b"]


def test_damaged_checksums_do_not_condemn_a_sound_table(table, tmp_path):
    save_table(table, tmp_path)
    (tmp_path / "table.bin.crc").write_bytes(b"\1" * 16)

    assert head(load_table(tmp_path), 300) == head(table, 300)
