"""The workbook, drawing, slides and report, read back."""

import json
from dataclasses import replace
from io import BytesIO
from itertools import combinations

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree, html
from pptx import Presentation
from python_calamine import CalamineWorkbook

from chaidweb import InputError, analyze
from chaidweb.cli import main
from tests.results import alone, build, bushy, compared, plans
from trees.base.variable import Variable
from trees.exports.formats import FORMATS
from trees.exports.parts import parts
from trees.reports.layout import draw, wrapped

LABELS = ["=1+1", "O'Brien", "a\\b", "<b>", "서울", "{{ 7 }}", "&amp;", "<r>&</r>", "a\x07b", "x\uffff"]
SPELLED_OUT = {"a\x07b": "a\\x07b", "x\uffff": "x\\uffff"}


def write(name, result):
    return FORMATS[name].write(result)


def deck(result):
    return Presentation(BytesIO(write("pptx", result)))


def texts(name, result):
    content = write(name, result)
    if name == "xlsx":
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        sheets = [
            book.get_sheet_by_name(sheet, load_merged_cells=False).to_python() for sheet in book.sheet_names
        ]
        return [str(cell) for sheet in sheets for row in sheet for cell in row]
    if name == "pptx":
        return [text for slide in deck(result).slides for text in slide.element.xpath(".//a:t/text()")]
    return list((etree if name == "svg" else html).fromstring(content).itertext())


def labelled(label):
    """The label as the target, a class, a predictor, a category and a segment's name."""
    target = Variable(label, "nominal", labels=("no", label))
    predictor = Variable(label + "2", "nominal", labels=(label, "other"))
    tree = build((0, {(0,): (60, 40), (1,): (90, 10)}), target=target, predictors=(predictor,))
    return alone(tree).named({1: label})


@pytest.mark.parametrize("label", LABELS, ids=ascii)
@pytest.mark.parametrize("name", ["xlsx", "svg", "pptx", "html"])
def test_labels_stay_text(name, label):
    found = texts(name, labelled(label))

    shown = label if name == "xlsx" else SPELLED_OUT.get(label, label)
    assert found.count(shown) >= 3
    assert any(f"{shown}2" in text for text in found)


@pytest.mark.parametrize("name", ["xlsx", "svg", "pptx", "html"])
def test_an_edited_tree_says_so(name):
    edited = plans(edits=[{"node": 0, "action": "prune"}])

    assert "edited by hand (1 edit)" in " ".join(texts(name, edited))
    assert "by hand" not in " ".join(texts(name, plans()))


@pytest.mark.parametrize("name", ["xlsx", "svg", "pptx", "html"])
def test_the_sampled_tree_is_used_only_without_a_full_one(name):
    both = compared()

    assert "estimated from a sample" not in " ".join(texts(name, both))
    assert "estimated from a sample" in " ".join(texts(name, replace(both, full=None, comparison=None)))


@pytest.mark.parametrize("name", ["xlsx", "svg", "pptx", "html"])
def test_a_scale_target_shows_its_means(name):
    frame = pd.DataFrame({"plan": ["a"] * 200 + ["b"] * 200, "spend": [*range(200), *range(500, 700)]})

    assert "599.5" in " ".join(texts(name, analyze(frame, target="spend", folds=2)))


def test_the_workbook_holds_numbers_under_frozen_headers_and_no_formula():
    book = openpyxl.load_workbook(BytesIO(write("xlsx", plans().named({1: "=1+1"}))))

    sheet = book["Segments"]
    assert sheet.freeze_panes == "A6"
    assert [cell.value for cell in sheet[6]][1:] == [
        "=1+1",
        "plan: basic",
        300,
        0.5,
        0.6,
        pytest.approx(6000 / 35),
    ]
    assert [cell.number_format for cell in sheet[6]][3:] == ["#,##0", "0.0%", "0.0%", "#,##0"]
    assert {cell.data_type for each in book for row in each for cell in row} == {"s", "n"}


def test_the_report_runs_and_fetches_nothing():
    page = html.fromstring(write("html", compared()))

    assert page.xpath("//script | //link | //*[@src or @href]") == []
    assert "url(" not in page.findtext(".//style")
    assert len(page.xpath("//polyline")) == 2


def test_slides_hold_every_node_inside_the_page_with_attached_connectors():
    slides = deck(bushy(4, 3))

    names = set()
    for slide in slides.slides:
        if slide.shapes.title.text == "The whole tree":
            continue
        groups = [shape for shape in slide.shapes if shape.name.startswith("Node ")]
        names |= {group.name for group in groups}
        assert all(0 <= g.left <= slides.slide_width - g.width for g in groups)
        assert all(0 <= g.top <= slides.slide_height - g.height for g in groups)
        ends = [int(each) for each in slide.element.xpath(".//a:endCxn/@id")]
        assert ends == [group.shapes[0].shape_id for group in groups[1:]]
        starts = {int(each) for each in slide.element.xpath(".//a:stCxn/@id")}
        assert starts <= {group.shapes[-1].shape_id for group in groups}
        assert min(map(int, slide.element.xpath(".//a:rPr/@sz"))) >= 700
    assert names == {f"Node {i}" for i in range(1 + 4 + 16 + 64)}


def test_slides_of_an_enormous_tree_are_refused():
    with pytest.raises(InputError, match="at most 2,000 nodes, and this one has 2,071"):
        write("pptx", bushy(45, 2))


SHAPES = st.recursive(
    st.just((60, 40)),
    lambda below: st.lists(below, min_size=2, max_size=9).map(
        lambda s: (0, {(i,): e for i, e in enumerate(s)})
    ),
    max_leaves=40,
)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(SHAPES)
def test_cards_never_overlap_and_parts_show_every_link_once(shape):
    predictor = Variable("x", "nominal", labels=tuple("매우 긴 이름 " * i + "끝" for i in range(9)))
    result = alone(build(shape, predictors=(predictor,)))

    for one, other in combinations(draw(result).cards, 2):
        a, b = one.boxes[0], other.boxes[0]
        assert abs(a.x - b.x) >= a.width or one.boxes[-1].bottom < b.y
    drawings = [part.drawing for part in parts(result, 880, 700, "part")]
    assert max(drawing.width for drawing in drawings) <= 880
    linked = [card.node.id for drawing in drawings for card in drawing.cards[1:]]
    assert sorted(linked) == list(range(1, len(result.tree.nodes)))


def test_korean_takes_twice_the_room_and_breaks_between_words():
    assert wrapped("abcde fgh ijk", 100) == ["abcde fgh ijk"]
    assert wrapped("서울특별시 강남구 역삼동", 100) == ["서울특별시", "강남구 역삼동"]


def test_the_command_writes_a_file_or_standard_output_and_spares_the_result(tmp_path, capsys):
    path, out = tmp_path / "result.json", tmp_path / "deck.pptx"
    path.write_text(json.dumps(plans().to_dict()))

    assert main(["export", str(path), "--format", "pptx", "--out", str(out)]) == 0
    assert Presentation(out).slides[0].shapes.title.text == "Segments of left"
    assert main(["export", str(path), "--format", "sql", "--dialect", "mysql", "--table", "clients"]) == 0
    assert "`clients`" in capsys.readouterr().out
    assert main(["export", str(path), "--format", "svg", "--out", str(path)]) == 1
    assert "overwrite" in capsys.readouterr().err
