import csv

import numpy as np
import pandas as pd

from trees.exports.files import csv_file
from trees.sources.frames import read_frame


def written(tmp_path, frame, *arguments):
    csv_file.write_csv(tmp_path / "out.csv", read_frame(pd.DataFrame(frame)), *arguments)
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


def test_chosen_rows_keep_their_values_from_piece_to_piece(tmp_path, monkeypatch):
    monkeypatch.setattr(csv_file, "_VALUES_PER_PIECE", 4)
    n = np.arange(70_000)
    days = np.datetime64("2024-01-01") + n.astype("timedelta64[D]")
    frame = {"id": n + 10**12, "day": days, "key": [f"=k{i}" for i in n]}
    extra = [csv_file.number_column("id", np.array([0.5, 1, 2]))]

    header, *rows = written(tmp_path, frame, np.array([1, 31, 2]), extra)

    assert len(set(header)) == 4
    assert rows == [
        ["1000000000001", "2024-01-02", "'=k1", "0.5"],
        ["1000000000031", "2024-02-01", "'=k31", "1"],
        ["1000000000002", "2024-01-03", "'=k2", "2"],
    ]
