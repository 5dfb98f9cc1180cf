"""The deck for a client, and the report and workbook that say the same."""

import json
import zipfile
from io import BytesIO

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from pptx import Presentation
from pptx.util import Inches

from chaidweb import InputError, analyze
from chaidweb.cli import main
from tests.exports.test_documents import LABELS, labelled
from tests.results import alone, build, bushy, plans
from trees.base.variable import Variable
from trees.exports.slides.tables import paged

_RANDOM = np.random.default_rng(0)
SURVEY = pd.DataFrame(
    {
        "plan": _RANDOM.choice([1, 2, 3], 3000),
        "town": _RANDOM.choice(["no", "yes"], 3000),
        "job": _RANDOM.choice(list("abcdefgh"), 3000),
        "age": _RANDOM.integers(10, 80, 3000),
        "w": _RANDOM.uniform(0.5, 2, 3000),
    }
)
SURVEY["left"] = np.where(
    _RANDOM.random(3000) < 0.2 * SURVEY.plan + 0.2 * (SURVEY.town == "yes") - 0.1, "y", "n"
)
ADULTS = SURVEY[SURVEY.age >= 18].assign(hit=lambda rows: rows.left == "y")


@pytest.fixture(scope="module")
def survey():
    result = analyze(
        SURVEY,
        target="left",
        predictors=["plan", "town"],
        weight="w",
        where="age >= 18",
        focus="y",
        profits={"y": 5, "n": -4},
        columns={"plan": {"title": "Tariff", "labels": {"1": "Basic", "2": "Plus", "3": "Gold"}}},
    )
    return result.with_profile(SURVEY, ["age", "job"]).named({result.tree.leaves[-1].id: "Gold towns"})


def slides_of(result, **options):
    return list(Presentation(BytesIO(result.export("pptx", **options))).slides)


def words_on(slide):
    return " ".join(slide.element.xpath(".//a:t/text()"))


def charts_on(slide):
    return [shape.chart for shape in slide.shapes if shape.has_chart]


def said_in(result, name, **options):
    content = result.export(name, **options)
    if name == "pptx":
        return " ".join(map(words_on, Presentation(BytesIO(content)).slides))
    if name == "xlsx":
        book = openpyxl.load_workbook(BytesIO(content))
        return " ".join(str(cell) for sheet in book for row in sheet.values for cell in row if cell)
    return " ".join(html.fromstring(content.decode()).itertext())


def test_the_deck_runs_from_findings_to_the_tree_with_the_base_on_each_slide(survey):
    slides = slides_of(survey)

    assert "The rate of “y” is highest" in words_on(slides[0])
    assert "in “Gold towns”, where Tariff is Gold" in words_on(slides[0])
    starts = ["Segments by", "What drives", "The top 30%", "Profit by", "The best cut-off", "Who", "Who"]
    for slide, start in zip(slides[1:8], starts, strict=True):
        assert slide.shapes.title.text.startswith(start)
        assert charts_on(slide)
    assert slides[8].element.xpath(".//p:cxnSp")
    assert all(f"Base: age ≥ 18: {len(ADULTS):,} of 3,000 rows" in words_on(slide) for slide in slides)


def test_the_charts_hold_the_figures_that_pandas_gives(survey):
    slides = slides_of(survey)
    gold = ADULTS[(ADULTS.plan == 3) & (ADULTS.town == "yes")]

    def bar(slide, label, series=0):
        (plot,) = charts_on(slides[slide])[0].plots
        (position,) = (i for i, each in enumerate(plot.categories) if each.startswith(label))
        return plot.series[series].values[position]

    assert bar(1, "Gold towns") == pytest.approx(np.average(gold.hit, weights=gold.w))
    assert bar(1, "All rows") == pytest.approx(np.average(ADULTS.hit, weights=ADULTS.w))
    assert bar(4, "Gold towns") == pytest.approx(((9 * gold.hit - 4) * gold.w).sum() / ADULTS.w.mean())
    assert bar(6, "Gold towns") == pytest.approx(np.average(gold.age, weights=gold.w))
    assert sum(bar(7, "Gold towns", i) for i in range(6)) == pytest.approx(1)  # eight jobs, in six parts
    ranked = charts_on(slides[1])[0].plots[0]
    assert list(ranked.series[0].values) == sorted(ranked.series[0].values, reverse=True)
    assert any("Tariff: Basic" in each for each in ranked.categories)


@pytest.mark.parametrize("name", ["xlsx", "html"])
def test_the_report_and_the_workbook_have_the_decks_findings_and_charts(survey, name):
    slides, said = slides_of(survey), said_in(survey, name)

    (findings,) = (shape for shape in slides[0].shapes if shape.name == "Findings")
    assert all(each.text.rstrip(".") in said for each in findings.text_frame.paragraphs)
    charts = [title for slide in slides for title in slide.element.xpath(".//p:cNvPr/@descr")]
    assert len(charts) == 9
    assert all(title in said for title in charts)
    if name == "xlsx":
        files = zipfile.ZipFile(BytesIO(survey.export(name))).namelist()
        assert sum(each.startswith("xl/charts/chart") for each in files) == 9


def test_a_wide_profile_is_printed_in_pieces_that_lose_no_segment(survey):
    tables = html.fromstring(survey.export("html").decode()).xpath("//table[.//th='Category']")

    headings = [table.xpath(".//th/text()")[2:] for table in tables]
    assert [len(each) for each in headings] == [4, 3]
    assert {each for some in headings for each in some} == {
        "All rows",
        *(leaf.name or f"Node {leaf.id}" for leaf in survey.tree.leaves),
    }


@pytest.mark.parametrize("name", ["pptx", "xlsx", "html", "svg"])
def test_the_statistics_can_be_hidden(name):
    result = plans(stability=20)

    shown, hidden = said_in(result, name), said_in(result, name, statistics=False)

    signs = ("df =", "p <", "95%", "AUC", "resample")
    assert any(sign in shown for sign in signs)
    assert [sign for sign in signs if sign in hidden] == []
    assert "basic" in hidden


@pytest.mark.parametrize("label", [*LABELS, "{=1+1}", "http://example.org"], ids=ascii)
def test_a_label_is_text_in_the_data_behind_a_chart(label):
    result = labelled(label)
    frame = pd.DataFrame({f"{label}2": [label, "other"] * 2, "kind": [label, label, "z", "z"]})

    charts = [
        chart for slide in slides_of(result.with_profile(frame, ["kind"])) for chart in charts_on(slide)
    ]

    assert len(charts) == 4
    for chart in charts:
        sheet = openpyxl.load_workbook(BytesIO(chart.part.chart_workbook.xlsx_part.blob)).active
        assert {(cell.data_type, cell.hyperlink) for row in sheet for cell in row} <= {
            ("s", None),
            ("n", None),
        }


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 33), min_size=2, max_size=60))
def test_pages_take_every_row_in_order_and_leave_none_alone(heights):
    pages = paged(heights, 100)

    assert [row for page in pages for row in page] == list(range(len(heights)))
    assert all(len(page) > 1 and sum(heights[row] for row in page) <= 100 for page in pages)


def test_pages_are_evenly_filled():
    assert [len(page) for page in paged([10] * 12, 110)] == [6, 6]


@pytest.mark.parametrize("n_segments", [1, 14, 17, 33])
def test_no_slide_holds_one_row_or_one_bar(n_segments):
    for slide in slides_of(bushy(n_segments, 1) if n_segments > 1 else alone(build((60, 40)))):
        assert all(len(shape.table.rows) > 2 for shape in slide.shapes if shape.has_table)
        assert all(len(each.plots[0].series[0].values) > 1 for each in charts_on(slide))


def test_no_word_is_broken_in_a_node():
    labels = ("Transport/Comm/Utility", "Haftpflichtversicherung")
    trade = Variable("trade", "nominal", labels=labels)
    result = alone(build((0, {(0,): (60, 40), (1,): (90, 10)}), predictors=(trade,)))

    (tree,) = (slide for slide in slides_of(result) if slide.shapes.title.text == "The tree")

    lines = tree.element.xpath(".//a:t/text()")
    assert labels[1] in lines
    assert labels[0] in lines or {"Transport/Comm/", "Utility"} <= set(lines)


def saved(template, main="presentation"):
    file, copy = BytesIO(), BytesIO()
    template.save(file)
    with zipfile.ZipFile(file) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"presentation.main", f"{main}.main".encode()))
    return copy.getvalue()


@pytest.mark.parametrize(("main", "inches"), [("presentation", 7.5), ("template", 5.625)])
def test_a_template_gives_its_size_and_layout_and_none_of_its_slides(survey, main, inches):
    template = Presentation()
    template.slide_height = Inches(inches)
    template.slides.add_slide(template.slide_layouts[0]).shapes.title.text = "Another client"

    content = survey.export("pptx", template=saved(template, main))

    with zipfile.ZipFile(BytesIO(content)) as archive:
        assert not any(b"Another client" in archive.read(name) for name in archive.namelist())
    for slide in Presentation(BytesIO(content)).slides:
        assert slide.slide_layout.name == "Title Only"
        assert len(slide.placeholders) == 1
        for shape in slide.shapes:
            if shape.shape_type is not None and not shape.name.startswith("Connector"):  # those are turned
                assert 0 <= shape.left <= Inches(10) - shape.width
                assert 0 <= shape.top <= Inches(inches) - shape.height


def test_slides_avoid_a_layout_with_art_in_the_middle_and_end_above_a_band():
    template = Presentation()
    shapes = template.slides.add_slide(template.slide_layouts[6]).shapes
    for owner, top in ((template.slide_layouts[5], 3), (template.slide_master, 6.5)):
        owner.shapes._spTree.append(shapes.add_shape(1, 0, Inches(top), Inches(10), Inches(1)).element)

    for slide in slides_of(plans(), template=saved(template)):
        assert slide.slide_layout.name == "Title and Content"
        assert len(slide.placeholders) == 1
        assert all(s.top + s.height <= Inches(6.5) for s in slide.shapes if "Connector" not in s.name)


def test_a_bad_template_is_refused_with_the_reason(tmp_path):
    blank = Presentation()
    for layout in list(blank.slide_layouts):
        if layout.name != "Blank":
            blank.slide_layouts.remove(layout)
    bomb = BytesIO()
    with zipfile.ZipFile(bomb, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.xml", bytes(31_000_000))
    result, whole = plans(), saved(Presentation())

    for template, reason in (
        (b"", "not a PowerPoint file"),
        (whole[:-5000], "not a PowerPoint file"),
        (result.export("xlsx"), "not a PowerPoint file"),
        (saved(blank), "no layout with a title"),
        (bomb.getvalue(), "holds too much"),
        (tmp_path / "none.pptx", "none.pptx cannot be read"),
    ):
        with pytest.raises(InputError, match=reason):
            result.export("pptx", template=template)
    with pytest.raises(InputError, match="A template is for pptx"):
        result.export("xlsx", template=whole)


def test_the_command_takes_a_template_and_does_not_overwrite_it(tmp_path, capsys):
    path, template, out = (tmp_path / name for name in ("result.json", "ours.pptx", "deck.pptx"))
    path.write_text(json.dumps(plans().to_dict()))
    Presentation().save(template)
    command = [
        "export",
        str(path),
        "--format",
        "pptx",
        "--template",
        str(template),
        "--no-statistics",
        "--out",
    ]

    assert main([*command, str(out)]) == 0
    assert Presentation(out).slide_width == Inches(10)
    assert "df =" not in " ".join(map(words_on, Presentation(out).slides))
    assert main([*command, str(template)]) == 1
    assert "overwrite" in capsys.readouterr().err
