from itertools import count

import pytest

from tests.servers import DATABASES, in_small_pieces

NUMBERS = count()


@pytest.fixture(params=[*DATABASES, "sqlite"])
def engine(request, monkeypatch):
    """Any database whose rows are streamed, which they are in several pieces."""
    in_small_pieces(monkeypatch)
    return request.getfixturevalue(request.param)


@pytest.fixture
def place(engine):
    """Loads a frame, and gives the arguments by which `analyze` finds it."""

    def load(frame, types=None, *, as_query=False):
        table = engine.load(f"placed_{next(NUMBERS)}", frame, types)
        return {
            "data": engine.address,
            **({"query": f"SELECT * FROM {table}"} if as_query else {"table": table}),
        }

    return load
