import gc

import pytest

from trees.base.collector import collecting_seldom


@pytest.fixture(autouse=True)
def _own_threshold():
    usual = gc.get_threshold()
    gc.set_threshold(123, 4, 5)
    yield
    gc.set_threshold(*usual)


def test_the_programs_threshold_returns_only_after_the_outermost_work():
    before = gc.get_threshold()
    with collecting_seldom():
        with collecting_seldom():
            pass
        assert gc.get_threshold() > before
    assert gc.get_threshold() == before


def test_it_returns_after_failed_work():
    before = gc.get_threshold()
    with pytest.raises(KeyError), collecting_seldom():
        raise KeyError
    assert gc.get_threshold() == before


def test_a_collector_that_was_turned_off_stays_off():
    gc.set_threshold(0)
    with collecting_seldom():
        assert gc.get_threshold()[0] == 0
