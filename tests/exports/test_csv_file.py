import csv

import numpy as np
import pandas as pd

from trees.exports.rows import csv_file
from trees.exports.rows.writing import write_rows
from trees.sources.frames import read_frame
from trees.sources.values.decoding import cells_of


def written(tmp_path, frame, rows=None, added=()):
    cells = cells_of(read_frame(pd.DataFrame(frame)))
    write_rows(tmp_path / "out.csv", cells if rows is None else cells.take(rows), added)
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_formulas_stay_text_and_negative_numbers_stay_numbers(tmp_path):
    frame = {"=name": ["=1+1", "@x", "-2+3", "-5", '서울, "b"'], "n": [-1.5, 2, None, 4, 5]}
    assert written(tmp_path, frame) == [
        ["'=name", "n"],
        ["'=1+1", "-1.5"],
        ["'@x", "2"],
        ["'-2+3", ""],
        ["-5", "4"],
        ['서울, "b"', "5"],
    ]


def test_signed_amounts_and_dashes_are_no_formulas(tmp_path):
    harmless, formulas = ["-", "--", "-1,250.50", "-$5", "+2.5 %", " -3"], ["-A1", "+1-555", "--1", "-1e5()"]

    _, *rows = written(tmp_path, {"x": harmless + formulas, "y": "a"})

    assert [row[0] for row in rows] == [text.strip() for text in harmless] + [f"'{text}" for text in formulas]


def test_chosen_rows_keep_their_values_from_piece_to_piece(tmp_path, monkeypatch):
    monkeypatch.setattr(csv_file, "_VALUES_PER_PIECE", 4)
    n = np.arange(70_000)
    days = np.datetime64("2024-01-01") + n.astype("timedelta64[D]")
    frame = {"id": n + 10**12, "day": days, "key": [f"=k{i}" for i in n]}
    extra = list(read_frame(pd.DataFrame({"id": [0.5, 1, 2]})).columns.values())

    header, *rows = written(tmp_path, frame, np.array([1, 31, 2]), extra)

    assert len(set(header)) == 4
    assert rows == [
        ["1000000000001", "2024-01-02", "'=k1", "0.5"],
        ["1000000000031", "2024-02-01", "'=k31", "1"],
        ["1000000000002", "2024-01-03", "'=k2", "2"],
    ]
