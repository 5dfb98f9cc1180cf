import re
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest

from chaidweb import InputError, analyze

FRAME = pd.DataFrame({"x": ["<b>", "plain"] * 200, "y": ["yes", "no"] * 200, "z": np.arange(400) % 2 * 5.5})


def test_a_result_prints_briefly_and_draws_its_tree():
    result = analyze(FRAME, target="y", predictors=["x"])

    page = result._repr_html_()

    assert repr(result) == "<Result: CHAID tree of 'y', 400 rows, 2 segments, depth 1>"
    assert "&lt;b&gt;" in page
    assert "<b>" not in page
    assert b64decode(re.search(r'base64,([^"]+)', page)[1]).count(b'class="node"') == 3


def test_the_segments_of_a_scale_have_their_means_highest_first():
    found = analyze(FRAME, target="z", predictors=["x"], columns={"z": {"level": "scale"}}).segments()

    assert found[["rule", "n", "mean", "index"]].values.tolist() == [
        ["x: plain", 200, 5.5, 200],
        ["x: <b>", 200, 0, 0],
    ]


def test_export_writes_a_file_or_gives_its_bytes(tmp_path):
    result = analyze(FRAME, target="y", predictors=["x"])

    result.export("sql", tmp_path / "rules.sql", table="loans")

    assert (tmp_path / "rules.sql").read_bytes() == result.export("SQL", table="loans")
    assert b'FROM "loans"' in result.export("sql", table="loans")
    with pytest.raises(InputError, match="no format 'doc'"):
        result.export("doc", tmp_path / "tree.doc")
