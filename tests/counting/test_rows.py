import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tables import branches, seeds
from trees.base.variable import Variable
from trees.counting.codes import code_type
from trees.counting.rows import Rows
from trees.counting.tables import Schema


def nominal(n_codes):
    return Variable("x", "nominal", labels=tuple(map(str, range(n_codes))))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(seeds, st.sampled_from([1, 50, 2049, 300_000]), st.booleans(), st.booleans())
def test_count_tables_are_the_sums_over_each_nodes_rows(seed, n_rows, is_scale, weighted):
    random = np.random.default_rng(seed)
    sizes = [3, 200, *random.integers(1, 9, 6).tolist(), 3000, 127]
    codes = [random.integers(-1, size, n_rows).astype(code_type(size)) for size in sizes]
    classes = random.integers(-1, 1 if is_scale else 3, n_rows).astype(np.int8)
    values, weights = (
        random.normal(size=n_rows),
        random.uniform(1, 2, n_rows) if weighted else np.ones(n_rows),
    )
    schema = Schema(Variable("y", "scale") if is_scale else nominal(3), tuple(map(nominal, sizes)))
    rows = Rows(schema, codes, classes, values if is_scale else np.empty(0))
    left, _, right = branches(0, 3, [(0, -1), (1,), (2,)])
    one, many, _ = branches(1, 200, [(160,), tuple(range(150)), tuple(range(170, 200))])
    paths = [(left, many), (left, one), (right,)]

    tables = (rows.weighted(weights) if weighted else rows).count(paths).totals

    payload = [values, values**2] if is_scale else [classes == j for j in range(3)]
    added = weights[:, None] * np.column_stack([np.ones(n_rows), weights, *payload])
    for node, path in enumerate(paths):
        inside = np.all(
            [classes >= 0, *(np.isin(codes[c.predictor], c.codes + c.unseen) for c in path)], axis=0
        )
        for predictor, size in enumerate(sizes):
            expected = np.zeros((size + 1, schema.width))
            np.add.at(expected, codes[predictor][inside], added[inside])
            if is_scale:
                means = expected[:, 2] / expected[:, 0].clip(1e-9)
                expected[:, 2:] = np.column_stack([means, expected[:, 3] - means * expected[:, 2]])
            np.testing.assert_allclose(tables[node, schema.rows_of(predictor)], expected, atol=1e-7)
