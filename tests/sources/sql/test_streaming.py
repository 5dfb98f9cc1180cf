"""Rows that come in pieces are the rows that a frame or a file has."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chaidweb import InputError, analyze
from tests.tables import assert_same_tree
from trees.counting.binning import sorted_cut_points
from trees.sources.frames import read_frame
from trees.sources.inspection import head
from trees.sources.opening import open_source
from trees.sources.sql import spooled_selection
from trees.sources.sql.connect import open_session


def opened(place, **options):
    place = dict(place)
    return open_source(place.pop("data"), **place, **options)


def tree_of(result):
    return result.to_dict()["full"]["tree"]


@pytest.mark.parametrize("as_query", [False, True])
def test_every_value_arrives_as_it_is(place, as_query):
    random, n = np.random.default_rng(0), 4000
    texts = [
        "a,b",
        'say "x"',
        "two\nlines",
        "a\x1fb",
        "\\.",
        "\ufeffé",
        "x" * 300,
        "y" * 70_000,
        "NULL",
        None,
    ]
    frame = pd.DataFrame(
        {
            "text": random.choice(texts, n, p=[0.12] * 7 + [0.001, 0.059, 0.1]),
            "name": [f"n{i}" for i in range(n)],
            "late": np.where(np.arange(n) < 3000, None, "z"),
            "small": random.integers(-(2**15), 2**15, n),
            "large": random.integers(-(2**52), 2**52, n),
            "real": np.where(
                random.random(n) < 0.1, np.nan, random.normal(size=n) * 10.0 ** random.integers(-200, 200, n)
            ),
        }
    )
    long_text = "MEDIUMTEXT" if place(frame[:1][["name"]])["data"].engine == "mysql" else "TEXT"

    with opened(
        place(frame, {"text": long_text, "small": "SMALLINT"}, as_query=as_query), snapshot=True
    ) as copy:
        assert sorted(head(copy, n)) == sorted(head(read_frame(frame), n))


@pytest.mark.parametrize("name", ["mariadb", "mysql"])
def test_mysql_integers_of_every_width_keep_their_sign(request, name):
    server, widths = request.getfixturevalue(name), {"TINYINT": 8, "SMALLINT": 16, "MEDIUMINT": 24, "INT": 32}
    ends = {kind: [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1] for kind, bits in widths.items()}
    ends |= {f"{kind} UNSIGNED": [0, 2**bits - 1] for kind, bits in (widths | {"BIGINT": 53}).items()}
    ends |= {"YEAR": [1901, 2155], "DECIMAL(8, 2)": [-1.25, 3.5]}
    server.load("widths", pd.DataFrame(ends), {kind: kind for kind in ends})

    with open_source(server.address, table="widths", snapshot=True) as copy:
        assert {name: field.numbers.tolist() for name, field in copy.fields.items()} == ends


@pytest.mark.parametrize("snapshot", [False, True])
def test_a_late_value_that_no_double_holds_makes_its_column_text(place, snapshot):
    codes = np.where(np.arange(5000) < 4900, np.arange(5000) % 2, 2**60 + np.arange(5000) % 2)
    frame = pd.DataFrame({"code": codes, "y": np.where(codes % 2, "odd", "even")})

    result = analyze(**place(frame), snapshot=snapshot, target="y")

    assert result.tree.predictors[0].labels == ("0", "1", str(2**60), str(2**60 + 1))


@pytest.mark.parametrize("name", ["mariadb", "mysql"])
def test_a_late_score_makes_a_column_of_truth_values_numbers(request, name):
    server = request.getfixturevalue(name)
    frame = pd.DataFrame(
        {"x": [0, 1] * 1500 + [7], "flag": [0, 1] * 1500 + [1], "y": ["n", "y"] * 1500 + ["y"]}
    )
    server.load("scores", frame, {"x": "TINYINT(1)", "flag": "TINYINT(1)"})

    predictors = analyze(server.address, table="scores", target="y", screen_predictors=False).tree.predictors

    assert [each.labels for each in predictors] == [("0", "1", "7"), ("False", "True")]


@pytest.mark.parametrize("stray", [False, True])
def test_text_with_too_many_values_to_list_is_read_as_numbers_or_dates(place, stray):
    n = 21_000
    order = np.random.default_rng(0).permutation(n)
    moments = pd.Timestamp("2020-01-01") + pd.to_timedelta(order, "h")
    frame = pd.DataFrame({"when": moments.astype(str), "amount": [f"{each}.5" for each in order]})
    frame = frame.assign(x=order % 2, y=np.where(order % 9000 < 4000, "a", "b"))
    frame.loc[5, "amount"], frame.loc[n - 1, "amount"] = "", "unknown" if stray else "1.5"

    there, here = analyze(**place(frame), target="y"), analyze(frame, target="y")

    assert there.settings.predictors == (("when", "x") if stray else ("when", "amount", "x"))
    assert_same_tree(tree_of(there), tree_of(here))


@pytest.mark.parametrize("method", ["chaid", "cart"])
def test_pieces_without_a_usable_row_and_with_weights_of_their_own_give_the_frames_tree(place, method):
    random, n = np.random.default_rng(1), 8000
    x = random.normal(size=n)
    frame = pd.DataFrame({"x": x, "z": np.sort(random.random(n)), "w": np.arange(1.0, n + 1) ** 2})
    frame["y"] = np.where(np.arange(n) < 3000, None, np.where(x + random.normal(size=n) > 0, "a", "b"))

    there, here = (
        analyze(**at, target="y", weight="w", method=method) for at in (place(frame), {"data": frame})
    )

    assert there.dropped == here.dropped == (("the target is missing", 3000),)
    assert there.full.scans == 1
    assert [node.path[-1].interval for node in there.tree.nodes[1:]] == [
        node.path[-1].interval for node in here.tree.nodes[1:]
    ]
    assert [node.summary.n for node in there.tree.nodes] == pytest.approx(
        [node.summary.n for node in here.tree.nodes]
    )


def test_a_pass_that_is_cancelled_leaves_the_session_usable(engine):
    engine.load("stopped", pd.DataFrame({"x": range(2000)}))
    with open_session(engine.address) as session:
        endless = session.relation(None, "SELECT a.x FROM stopped a, stopped b, stopped c")
        next(session.scan(endless, endless.columns, "", None))

        relation = session.relation("stopped", None)
        pieces = session.scan(relation, relation.columns, "", None)
        assert sum(values.sum() for (values,) in pieces) == 1999 * 1000


def test_a_pass_is_stopped_at_the_time_limit(engine):
    engine.load("slow", pd.DataFrame({"x": range(2000)}))
    query = "SELECT a.x + 0e0 AS y, b.x + 0e0 AS z FROM slow a, slow b, slow c WHERE a.x + b.x + c.x > 5995"

    with pytest.raises(InputError, match=r"time limit of 0\.2 seconds"):
        analyze(engine.address, query=query, target="y", time_limit=0.2)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(1, 6), st.sampled_from([3, 50, 10**6]), st.integers(2, 20))
def test_the_cut_points_of_pieces_are_those_of_all_their_values(seed, n_pieces, n_values, n_intervals):
    random = np.random.default_rng(seed)
    values = [np.unique(random.integers(n_values, size=random.integers(1500))) / 7 for _ in range(n_pieces)]
    counts = [np.ceil(random.pareto(1, len(each)) + 1e-9) for each in values]
    order = np.concatenate(values).argsort()

    found = spooled_selection.merged_cut_points(zip(values, counts, strict=True), n_intervals)

    assert found == sorted_cut_points(
        np.concatenate(values)[order], np.concatenate(counts)[order], n_intervals
    )
