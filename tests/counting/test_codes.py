import numpy as np
import pytest

from trees.counting.codes import MANY_ROWS, code_counts, code_type, look_up, recode

SIZES = [
    (n_rows, n_codes) for n_rows in (0, 7, MANY_ROWS, 40_001) for n_codes in (1, 127, 128, 32_767, 40_000)
]


def some_codes(n_rows, n_codes):
    """With MISSING and the highest code among them, if there is room."""
    codes = np.random.default_rng(n_rows).integers(-1, n_codes, n_rows).astype(code_type(n_codes))
    codes[:2] = [-1, n_codes - 1][:n_rows]
    return codes


@pytest.mark.parametrize(("n_rows", "n_codes"), SIZES)
def test_counts_leave_out_missing_codes(n_rows, n_codes):
    codes = some_codes(n_rows, n_codes)
    for given in (codes, codes[::2]):
        assert np.array_equal(code_counts(given, n_codes), np.bincount(given[given >= 0], minlength=n_codes))


@pytest.mark.parametrize("dtype", [bool, np.int8, np.uint8, np.int16, float])
@pytest.mark.parametrize(("n_rows", "n_codes"), SIZES)
def test_looking_up_is_indexing(n_rows, n_codes, dtype):
    codes = some_codes(n_rows, n_codes)
    for n_entries in (n_codes + 1, n_codes + 300):
        table = np.random.default_rng(0).integers(-2, 3, n_entries).astype(dtype)
        found = look_up(table, codes)
        assert found.dtype == table.dtype
        assert np.array_equal(found, table[codes])


def test_recoding_keeps_missing_and_narrows_the_type():
    found = recode(np.array([2, -1, 0], np.int32), np.array([1, 5, 0]), 6)
    assert (found.tolist(), found.dtype) == ([0, -1, 1], np.int8)
