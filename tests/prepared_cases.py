"""A table, and random expressions on it, each with the same work written in pandas."""

import numpy as np
import pandas as pd

DAY = pd.Timestamp("2019-11-20")


def people(n_rows, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "debt": random.integers(-20, 400, n_rows) / 4,
            "income": random.integers(0, 40, n_rows).astype(float),
            "kids": random.choice(15, n_rows, p=[0.08] * 12 + [0.04 / 3] * 3).astype(float),
            "region": random.choice(["North", "South", "East", "Île", "O'Hare"], n_rows),
            "opened": DAY + pd.to_timedelta(random.integers(0, 500, n_rows), "D"),
            "closed": DAY + pd.to_timedelta(random.integers(300, 900, n_rows), "D"),
        }
    )
    score = frame.debt / (1 + frame.income) / 3 + (frame.region < "O") + frame.opened.dt.month / 4
    y = np.where(score - frame.kids / 3 + random.logistic(size=n_rows) > 1.5, "bad", "good")
    return frame.mask(random.random(frame.shape) < 0.05).assign(y=y)


def _known(test, *parts):
    """pandas' nullable booleans have SQL's logic of three values."""
    return test.astype("boolean").mask(pd.concat(parts, axis=1).isna().any(axis=1))


def a_number(frame, random, depth=2):
    match random.integers(9 if depth else 3):
        case 0 | 1:
            name = random.choice(["debt", "income", "kids"])
            return name, frame[name]
        case 2:
            part = random.choice(["year", "month", "day", "days"])
            if part == "days":
                return "(closed - opened)", (frame.closed - frame.opened).dt.days.astype(float)
            return f"{part}(opened)", getattr(frame.opened.dt, part).astype(float)
    (a, x), (b, y) = a_number(frame, random, depth - 1), a_number(frame, random, depth - 1)
    condition, holds = a_condition(frame, random, depth - 1)
    ways = [
        (f"({a} / {b})", x / y.mask(y == 0)),
        (f"({a} - 2 * {b})", x - 2 * y),
        (f"COALESCE({a}, {b}, 0)", x.fillna(y).fillna(0)),
        (f"FLOOR(ABS({a}) / 7)", np.floor(x.abs() / 7)),
        (f"CASE WHEN {condition} THEN {a} ELSE {b} END", x.where(holds.fillna(False), y)),
    ]
    return ways[random.integers(len(ways))]


def a_condition(frame, random, depth=2):
    match random.integers(7 if depth else 4):
        case 0:
            found = frame.region.isin(["North", "Île", "O'Hare"])
            return "region IN ('NORTH', 'île', 'O''Hare')", _known(found, frame.region)
        case 1:
            return "opened >= '2020-02-29'", _known(frame.opened >= "2020-02-29", frame.opened)
        case 2:
            return "kids BETWEEN 1 AND 9", _known(frame.kids.between(1, 9), frame.kids)
        case 3:
            text, x = a_number(frame, random, depth)
            middle = float(x.fillna(0).median())
            return f"{text} >= {middle!r}", _known(x >= middle, x)
    (a, p), (b, q) = a_condition(frame, random, depth - 1), a_condition(frame, random, depth - 1)
    ways = [
        (f"({a} OR {b})", p | q),
        (f"(NOT ({a} AND {b}) OR debt IS NULL)", ~(p & q) | frame.debt.isna()),
    ]
    return ways[random.integers(len(ways))]


def a_preparation(frame, seed):
    """Settings, and the frame that they should give."""
    random = np.random.default_rng(seed)
    where, kept = a_condition(frame, random)
    while not 0.2 < kept.fillna(False).mean() < 0.95:
        where, kept = a_condition(frame, random)
    (a, x), (b, y), (c, p), (d, q) = (make(frame, random) for make in [a_number] * 2 + [a_condition] * 2)
    derived = {"first": a, "second": b, "flag": c, "group": f"CASE WHEN {d} THEN '<some>' ELSE region END"}
    group = frame.region.mask(q.fillna(False), "<some>")
    expected = frame.assign(first=x + 0.0, second=y + 0.0, flag=p.astype("string"), group=group)[
        kept.fillna(False).to_numpy(bool)
    ]
    return {"where": where, "derived": derived}, expected
