"""Rows that lie in a temporary file stay there."""

import weakref

import numpy as np
import pandas as pd
import pytest

from chaidweb import Settings
from trees.analysis.validation import holdout_parts
from trees.sources.frames import read_frame
from trees.sources.memory.cases import Cases
from trees.sources.memory.source import MemorySource
from trees.sources.plan import make_plan
from trees.sources.sql.spool import Spool
from trees.sources.sql.spooled_selection import PieceSource, select_spooled


@pytest.mark.parametrize("chosen", [{}, {"holdout": 0.3}, {"holdout": 0.3, "frequency": "n"}])
def test_no_piece_keeps_its_codes_or_cases_once_they_are_in_the_file(monkeypatch, chosen):
    random, written, put = np.random.default_rng(0), [], Spool.put
    frame = pd.DataFrame(
        {"y": random.choice(["a", "b", None], 600), "x": random.random(600), "n": random.integers(1, 4, 600)}
    )
    whole, settings = MemorySource(read_frame(frame)), Settings(target="y", predictors=["x"], **chosen)
    selection = make_plan(settings, whole.fields(), whole.categories).selection

    def noted(spool, item):
        arrays = [item.used] if isinstance(item, Cases) else item["codes"] if isinstance(item, dict) else []
        written.extend(map(weakref.ref, arrays))
        return put(spool, item)

    monkeypatch.setattr(Spool, "put", noted)
    pieces = [PieceSource(600, lambda coding: whole.data(coding).copy()) for _ in range(3)]

    population, *_ = select_spooled(pieces, selection, holdout_parts(settings)[0] if chosen else None)

    assert [array() is None for array in written] == [True] * 6
    assert len(population.in_memory()) == 1800
