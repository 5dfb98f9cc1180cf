import numpy as np
import pandas as pd
import pytest

from chaidweb import InputError, analyze, audit, write_sample
from chaidweb.cli import main
from trees.exports.rows.sample_file import write_drawn


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(3)
    a, b = random.choice(list("xyz"), 4000), random.choice(["p", "q", None], 4000)
    spend = random.normal(size=4000) + (a == "x")
    columns = {"a": a, "b": b, "spend": spend, "y": np.where(spend > 1, "yes", "no")}
    return pd.DataFrame({"id": np.arange(4000), "n": random.integers(0, 4, 4000), **columns})


@pytest.mark.parametrize("design", ["balanced", "paper", "simple"])
@pytest.mark.parametrize("target", ["y", "spend"])
def test_the_file_holds_original_rows_whose_weights_give_the_audited_shares(frame, tmp_path, design, target):
    result = analyze(frame, target=target, predictors=["a", "b"], frequency="n", rate=0.1, design=design)
    found = audit(frame, result)
    write_sample(found, tmp_path / "sample.csv")

    sample = pd.read_csv(tmp_path / "sample.csv", index_col="id")
    weights, shares = sample.sample_weight * sample.sample_frequency, found.predictors[0].shares
    assert np.allclose(sample.spend, frame.spend[sample.index])
    assert sample.sample_frequency.sum() == result.sample.rows
    assert weights.sum() == pytest.approx(frame.n.sum())
    assert np.allclose(shares.sample[:3], weights.groupby(sample.a).sum() / weights.sum())
    assert np.allclose(shares.full[:3], frame.n.groupby(frame.a).sum() / frame.n.sum())
    cuts = found.target.variable.cuts
    classes = np.searchsorted(cuts, frame.spend) if cuts else frame.y
    assert np.allclose(found.target.shares.full[:-1], frame.n.groupby(classes).sum() / frame.n.sum())


@pytest.mark.parametrize(("design", "n_cells"), [("balanced", 18), ("paper", 9), ("simple", 0)])
def test_cells_are_counted_against_the_combinations_that_could_occur(frame, design, n_cells):
    branches = audit(
        frame, analyze(frame, target="y", predictors=["a", "b"], rate=0.5, design=design)
    ).branches
    assert sum(branch.filled for branch in branches) == sum(branch.possible for branch in branches) == n_cells


def test_changed_data_are_not_passed_off_as_the_runs_sample(frame):
    result = analyze(frame, target="y", predictors=["a", "b"], rate=0.1)
    with pytest.raises(InputError, match="have changed"):
        audit(frame[100:], result)


def test_the_command_line_writes_the_sample(frame, tmp_path):
    frame.to_csv(tmp_path / "data.csv", index=False)
    main(["analyze", f"{tmp_path}/data.csv", "--target=y", "--rate=0.1", f"--sample-out={tmp_path}/out.csv"])
    sample = pd.read_csv(tmp_path / "out.csv")
    assert (len(sample), round(sample.sample_weight.sum())) == (400, 4000)


def test_fetched_rows_give_the_exact_numbers_that_cart_was_grown_on(frame, tmp_path):
    result = analyze(frame, target="y", predictors=["a", "spend"], method="cart", rate=0.1)
    sample = audit(frame, result).sample

    write_drawn(sample, None, tmp_path / "sample.csv")

    written = pd.read_csv(tmp_path / "sample.csv")
    np.testing.assert_allclose(written.spend, frame.spend[sample.rows.positions], rtol=1e-12)
