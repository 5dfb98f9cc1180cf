"""Small synthetic tables with their right trees, one for each fault that users report in other CHAID tools.

A case's `about` says what it shows. A node's children may be in any order, and are matched by size.
"""

import json
from operator import itemgetter
from pathlib import Path

import pytest

from chaidweb import analyze

CASES = Path(__file__).parent / "cases"


def assert_matches(found, known, tolerance):
    assert found["n"] == known["n"]
    for key, value in (known.get("split") or {}).items():
        is_figure = key in ("statistic", "p")
        assert found["split"][key] == (pytest.approx(value, tolerance, 1e-300) if is_figure else value)
    children = (sorted(node.get("children", []), key=itemgetter("n")) for node in (found, known))
    for pair in zip(*children, strict=True):
        assert_matches(*pair, tolerance)


@pytest.mark.parametrize("path", sorted(CASES.glob("*.json")), ids=lambda path: path.stem)
def test_the_tree_is_the_known_one(path):
    case = json.loads(path.read_text(encoding="utf-8"))

    tree = analyze(CASES / case["data"], case["settings"]).to_dict()["full"]["tree"]

    assert_matches(tree, case["tree"], case["tolerance"])
