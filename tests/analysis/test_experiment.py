import csv
import json

import pytest

from chaidweb import InputError, Settings, analyze, sweep
from chaidweb.cli import main
from trees.analysis.experiment import run_experiment
from trees.analysis.experiment_plan import ExperimentPlan
from trees.sources.examples import customers, survey
from trees.sources.frames import read_frame

SURVEY = survey(5000)


def test_each_row_is_the_run_that_its_seed_gives():
    runs = sweep(SURVEY, target="family_life", rates=[0.3, 0.1], design="simple", repeats=2).to_dict()["runs"]

    assert [run["rows"] for run in runs] == [1500, 1500, 500, 500]
    assert len({run["seed"] for run in runs}) == 4
    for run in runs:
        alone = analyze(SURVEY, target="family_life", **{key: run[key] for key in ("rate", "design", "seed")})
        assert (run["splits_kept"], run["order"]) == (
            alone.comparison.splits_kept,
            [*alone.sampled.tree.order],
        )


def test_a_collapsed_design_is_a_row():
    _, paper, balanced = sweep(
        customers(2000), target="churned", rate=0.1, designs=["paper", "balanced"]
    ).rows

    assert (paper.verdict, balanced.rows) == ("collapsed", 200)
    assert "rounds to zero" in paper.problem


def test_by_predictors_takes_the_strongest():
    found = sweep(SURVEY[SURVEY.columns[::-1]], target="family_life", by="predictors", counts=[1])

    assert found.rows[0].order == ["upbringing"]


def test_a_resumed_sweep_by_rows_gives_the_remaining_rows():
    plan = ExperimentPlan(by="rows", counts=(1000, 5000), rates=(0.2,), designs=("simple",), repeats=2)

    def rows(done):
        found = run_experiment(read_frame(SURVEY), Settings(target="family_life"), plan, {}, done=done)
        return [(row.rows, row.seed, row.order) for row, _ in found]

    whole = rows(0)
    assert [row[0] for row in whole] == pytest.approx([1000, 200, 200, 5000, 1000, 1000], rel=0.1)
    assert [rows(done) for done in (1, 3, 5, 6)] == [whole[done:] for done in (1, 3, 5, 6)]


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [({"rates": [10]}, "rates"), ({"repeats": 999}, "limit"), ({"by": "rows", "counts": [9999]}, "5,000")],
)
def test_a_bad_plan_names_its_cause(keywords, cause):
    with pytest.raises(InputError, match=cause):
        sweep(SURVEY, target="family_life", **keywords)


def test_the_command_writes_text_json_and_csv_without_formulas(tmp_path, capsys):
    SURVEY.rename(columns={"upbringing": "=1+1"}).to_csv(tmp_path / "s.csv", index=False)

    def run(*flags):
        assert (
            main(["sweep", str(tmp_path / "s.csv"), "--target", "family_life", "--rates", "1,0.1", *flags])
            == 0
        )
        return capsys.readouterr().out

    assert "Same as full" in run()
    assert [each["rows"] for each in json.loads(run("--json"))["runs"]] == [5000, 500]
    assert [row["order"][:5] for row in csv.DictReader(run("--csv").splitlines())] == ["'=1+1"] * 3
