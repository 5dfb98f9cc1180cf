"""From a raw file to a weighted survey of a subgroup, with its deck and its scores for SPSS."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from playwright.sync_api import expect
from pptx import Presentation

from tests.browser.test_putting_a_tree_to_work import downloaded

ROWS = range(1200)
SURVEY = pd.DataFrame(
    {
        "age": [10.0 + i * 7 % 59 for i in ROWS],
        "area": [1.0 + i % 2 for i in ROWS],
        "happy": [float(i // 2 % 10 < (8, 3)[i % 2]) for i in ROWS],
        "w": [0.5 + i % 5 / 3 for i in ROWS],
    }
)
LABELS = {"area": {1: "City", 2: "Country"}, "happy": {0: "Unhappy", 1: "Happy"}}
ADULTS = SURVEY[SURVEY.age >= 18]


def test_a_weighted_survey_of_adults_ends_in_a_deck_and_an_spss_file(page, tmp_path):
    pyreadstat.write_sav(SURVEY, tmp_path / "survey.sav", variable_value_labels=LABELS)
    page.get_by_label("Choose a file").set_input_files(tmp_path / "survey.sav")
    page.get_by_role("link", name="Choose rows").click()
    page.get_by_label("Or type").fill("age >= 18")
    expect(page.locator("[data-outcome]:visible")).to_contain_text(f"{len(ADULTS):,} of 1,200 rows")
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_role("button", name="Set up a run").click()
    page.get_by_label("Target", exact=True).select_option("happy")
    page.get_by_text("Further settings").click()
    page.get_by_label("Survey weight").select_option("w")
    page.get_by_label("Greatest depth").fill("1")
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".result")).to_contain_text("Country")

    page.get_by_role("link", name="Export", exact=True).click()
    page.get_by_label("Hide the statistics").check()
    link = page.get_by_role("link", name="PowerPoint slides")
    plain = Presentation(downloaded(page, link, tmp_path / "plain.pptx"))
    Presentation().save(tmp_path / "ours.pptx")
    page.get_by_label("Your own template").set_input_files(tmp_path / "ours.pptx")
    own = Presentation(
        downloaded(page, page.get_by_role("button", name="Use the template"), tmp_path / "a.pptx")
    )
    expect(page.get_by_role("heading", name="The file is ready")).to_be_visible()

    assert own.slide_width == Presentation().slide_width != plain.slide_width
    for deck in (plain, own):
        said = [" ".join(slide.element.xpath(".//a:t/text()")) for slide in deck.slides]
        assert all(f"Base: age ≥ 18: {len(ADULTS):,} of 1,200 rows" in each for each in said)
        assert all("weighted by “w”" in each and "df =" not in each for each in said)
        ((bars,),) = (shape.chart.plots for shape in deck.slides[1].shapes if shape.has_chart)
        (rate,) = (
            x for label, x in zip(bars.categories, bars.series[0].values, strict=True) if "City" in label
        )
        city = ADULTS[ADULTS.area == 1]
        assert "Unhappy" in deck.slides[1].shapes.title.text
        assert rate == pytest.approx(np.average(city.happy == 0, weights=city.w))

    page.get_by_role("link", name="Back to the exports").click()
    page.get_by_role("link", name="Score", exact=True).click()
    page.get_by_label("Dataset").select_option(label="survey.sav")
    page.get_by_role("button", name="Score", exact=True).click()
    expect(page.get_by_role("link", name="Download the scored CSV")).to_be_visible()
    file = downloaded(page, page.get_by_role("link", name="SPSS (.sav)"), tmp_path / "scored.sav")

    scored, about = pyreadstat.read_sav(file)
    pd.testing.assert_frame_equal(scored[list(SURVEY)], SURVEY)
    assert {name: about.variable_value_labels[name] for name in LABELS} == LABELS
    assert scored.in_base.tolist() == (SURVEY.age >= 18).tolist()
    assert scored.probability_Unhappy[scored.area == 1].tolist() == pytest.approx([rate] * 600)
