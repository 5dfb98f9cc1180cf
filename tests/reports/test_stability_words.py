import numpy as np
import pandas as pd

from chaidweb import analyze
from tests.results import build
from trees.reports.stability import summary
from trees.reports.terminal.text import result_text
from trees.reports.trust import replacements
from trees.tree.nodes import Recurrence


def test_what_replaces_a_split_is_listed_commonest_first():
    recurrence = Recurrence(0.6, 0.4, 200, (("size", 0.3), (None, 0.1)))
    assert replacements(build((7, 3)), recurrence) == "size 30%, other groups 20%, no split 10%"


def test_a_predictor_hidden_behind_its_near_copy_is_named_in_the_terminal():
    rng = np.random.default_rng(0)
    cause = rng.random(4000) < 0.5
    echo = cause != (rng.random(4000) < 0.02)
    frame = pd.DataFrame({"cause": cause, "echo": echo, "y": rng.random(4000) < 0.2 + 0.5 * cause})
    result = analyze(frame, target="y", max_depth=1, stability=20)
    assert summary(result).endswith("Often a close second, but little used: echo (behind cause).")
    assert summary(result) in result_text(result)
