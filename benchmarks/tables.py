"""Synthetic tables of any shape. The target is `y`."""

import numpy as np
import pandas as pd


def wide(rows, predictors=20, seed=0, *, classes=2, categories=8, floats=False):
    """Uneven, correlated predictors of 2 to `categories` categories, in random order.

    Half of them move the target, each less than the one before and partly through it. With `floats`
    the predictors are the numbers behind the categories.
    """
    random = np.random.default_rng(seed)
    shared = random.standard_normal(rows, np.float32)
    score = random.logistic(size=rows).astype(np.float32)
    strength, before, columns = 0.8, 0.0, []
    for i in range(predictors):
        size = random.integers(2, categories + 1)
        values = random.standard_normal(rows, np.float32) + 0.4 * shared
        widths = random.gamma(3.0, size=size)
        edges = np.quantile(values[:50_000], widths.cumsum()[:-1] / widths.sum())
        codes = edges.searchsorted(values).astype(np.int16)
        if 2 * i < predictors:
            pull = (random.permutation(size) % 3 - 1.0 if size > 2 else np.array([-1.0, 1.0]))[codes]
            score += strength * pull * (1 + 0.4 * before)
            strength, before = 0.72 * strength, pull
        labels = [f"c{code:04}" for code in range(size)]
        columns.append(values.astype(float) if floats else pd.Categorical.from_codes(codes, labels))
    edges = np.quantile(score[:50_000], np.linspace(0, 1, classes + 1)[1:-1] ** 0.6)
    target = pd.Categorical.from_codes(edges.searchsorted(score), [f"k{k:02}" for k in range(classes)])
    named = {f"x{i:03}": columns[at] for i, at in enumerate(random.permutation(predictors))}
    return pd.DataFrame({"y": target, **named})
