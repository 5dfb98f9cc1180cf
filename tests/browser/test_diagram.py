"""The top-down diagram, on hand-made results."""

from dataclasses import replace
from itertools import combinations

import pytest
from playwright.sync_api import expect

from tests.browser.showing import show_result
from tests.results import alone, build, bushy, compared, plans, random_tree, with_weak_node
from trees.base.variable import Variable
from trees.reports.places import Shown, places
from trees.tree.nodes import Node, Recurrence, Tree
from trees.tree.summary import Summary

BOXES = "nodes => nodes.map(node => node.getBoundingClientRect().toJSON())"
PLACES = """async ([url, top]) => {
    const { middles, columns } = (await import(url)).places(top, node => node.children);
    return [Object.fromEntries([...middles].map(([node, middle]) => [node.id, middle])), columns];
}"""


def node(page, number, side=0):
    return page.locator(f"#diagram-{side}-{number}")


def selected(page):
    return page.locator(".node-selected .node-number")


def test_a_tree_of_18_nodes_is_whole_and_legible_on_the_first_screen(page):
    page.set_viewport_size({"width": 1440, "height": 900})
    by_plan = (2, {(0,): (90, 10), (1,): (60, 40)})
    by_size = (1, {(0,): by_plan, (1,): (10, 90), (2,): by_plan})
    nodes = show_result(page, alone(build((0, {(0, 1): by_size, (2,): (50, 50), (3, 4): by_size}))))

    expect(nodes).to_have_count(18)
    expect(page.locator(".node-full")).to_have_count(18)
    for each in nodes.all():
        expect(each).to_be_in_viewport(ratio=1)
    # Each of the two larger branches has 190 buyers, and the leaf between them 50.
    expect(nodes.first).to_have_text("All rows#0 39.1%1,100 100%regionp < 0.001")
    expect(page.locator(".minimap")).to_be_hidden()


def test_shades_follow_the_rate_and_branches_the_share(page):
    show_result(page, alone(build((1, {(0,): (720, 80), (1,): (75, 75), (2,): (5, 45)}))))

    for number, shade in ((1, 0), (2, 3), (3, 5)):
        expect(node(page, number)).to_contain_class(f"shade-{shade}")
    expect(page.locator(".shade-legend > span")).to_contain_text(["rate of yes", "10.0%", "90.0%"])
    widths = [float(each.get_attribute("stroke-width")) for each in page.locator(".branch").all()]
    assert [width / sum(widths) for width in widths] == [0.8, 0.15, 0.05]


def test_the_page_and_the_exports_place_nodes_alike(page):
    show_result(page, compared()).first.wait_for()
    loaded = page.evaluate("performance.getEntriesByType('resource').map(each => each.name)")
    url = next(name for name in loaded if "/places." in name)

    def nested(node):
        return {"id": node.id, "children": list(map(nested, node.children))}

    for seed in range(12):
        root = random_tree(seed).root
        middles, columns = page.evaluate(PLACES, [url, nested(root)])
        exported = places(Shown.down_to(root))
        assert {int(key): middle for key, middle in middles.items()} == pytest.approx(exported.middles)
        assert columns == pytest.approx(exported.columns)


def test_no_cards_overlap_at_any_zoom_and_a_closer_one_says_more(page):
    nodes = show_result(page, alone(random_tree(3)))
    page.get_by_role("button", name="Expand all").click()
    shares_in_full = []
    for _ in range(5):
        boxes = nodes.evaluate_all(BOXES)
        for a, b in combinations(boxes, 2):
            assert (
                a["right"] <= b["left"]
                or b["right"] <= a["left"]
                or a["bottom"] <= b["top"]
                or b["bottom"] <= a["top"]
            )
        shares_in_full.append(page.locator(".node-full").count() / len(boxes))
        for _ in range(3):
            page.get_by_role("button", name="Zoom in").click()
    assert shares_in_full[0] < 0.5
    assert shares_in_full[-1] == 1


def test_the_keyboard_moves_folds_and_opens_the_panel(page):
    nodes = show_result(page, bushy(3, 2))
    page.get_by_role("tree").focus()

    for key, number in (
        ("ArrowDown", 1),
        ("ArrowRight", 2),
        ("ArrowDown", 7),
        ("ArrowLeft", 6),
        ("ArrowUp", 1),
    ):
        page.keyboard.press(key)
        expect(selected(page)).to_have_text(f"#{number}")
    expect(page.get_by_role("tree")).to_have_attribute("aria-activedescendant", "diagram-0-1")
    page.keyboard.press("Space")
    expect(nodes).to_have_count(10)
    expect(node(page, 1).locator(".node-fold")).to_have_text("+3")
    page.keyboard.press("Enter")
    expect(page.locator("#panel-title")).to_contain_text("Node 1")
    page.keyboard.press("Escape")
    expect(page.get_by_role("tree")).to_be_focused()

    page.get_by_role("button", name="Outline").click()
    expect(nodes).to_have_count(10)
    expect(page.locator(".pair .node-selected")).to_contain_text("Node 1 ")


def test_counterparts_are_marked_and_linked_on_hover_and_selection(page):
    show_result(page, compared())

    expect(page.locator(".diagram .side-1 .mark")).to_have_text(
        ["Kept", "Regrouped", "Replaced", "Extra", "Kept"]
    )
    expect(node(page, 3).locator(".mark")).to_have_text("Lost")
    node(page, 2).locator(".node-face").hover()
    expect(node(page, 2, side=1)).to_contain_class("node-pointed")
    node(page, 2, side=1).locator(".node-face").click()
    expect(page.locator("#panel-title")).to_contain_text("Sampled tree")
    expect(node(page, 2)).to_contain_class("node-counterpart")

    page.get_by_title("Actual size").click()
    page.locator(".minimap").first.click(position={"x": 160, "y": 30})
    for side in (0, 1):
        expect(node(page, 13, side)).to_be_attached()
    lefts = page.get_by_role("tree").evaluate_all("frames => frames.map(frame => frame.scrollLeft)")
    assert lefts[0] == lefts[1] > 0


def test_search_unfolds_to_each_match_in_turn(page):
    show_result(page, bushy(8, 3))
    search = page.get_by_role("searchbox")

    search.fill("X2 group 7")
    expect(page.locator(".trees-search output")).to_have_text("1 of 64")
    search.press("Enter")
    expect(node(page, 88)).to_be_in_viewport()
    expect(node(page, 88)).to_contain_class("node-selected")
    search.fill("#584")
    expect(node(page, 584)).to_contain_class("node-selected")
    search.fill("nothing")
    expect(page.locator(".trees-search output")).to_have_text("No node")


def test_a_drag_pans_without_clicking(page):
    show_result(page, bushy(8, 2))
    page.get_by_title("Actual size").click()
    root = node(page, 0).locator(".node-face")
    before = root.bounding_box()

    root.hover()
    page.mouse.down()
    page.mouse.move(before["x"] + before["width"] / 2 - 300, before["y"] + before["height"] / 2, steps=4)
    page.mouse.up()
    assert root.bounding_box()["x"] == pytest.approx(before["x"] - 300, abs=4)
    expect(page.locator(".panel")).to_be_hidden()


def test_a_huge_trees_page_is_small_and_reaches_every_node(page):
    nodes = show_result(page, bushy(11, 3))
    assert page.locator("#result-trees").evaluate("data => JSON.parse(data.textContent).rows.length") == 133
    expect(node(page, 1)).to_be_visible()

    page.get_by_role("button", name="Expand all").click()
    page.evaluate("location.hash = '#node-0-1463'")
    expect(page.locator(".panel-rule")).to_contain_text("x2 is group 10")
    page.get_by_title("Actual size").click()
    expect(node(page, 1463)).to_be_in_viewport()
    assert nodes.count() < 50
    page.locator(".signpost", has_text="#11 x0: group 10").click()
    expect(node(page, 11)).to_be_in_viewport()


def test_a_link_fetches_one_branch_and_a_search_all_the_pieces(page, monkeypatch):
    monkeypatch.setattr("trees.reports.pages.upper_levels.ROWS_A_PIECE", 600)
    asked = []
    page.on("request", lambda request: asked.extend(request.url.split("#")[0].split("nodes=")[1:]))
    show_result(page, bushy(11, 3), "#node-0-1463")
    expect(page.locator(".panel-rule")).to_contain_text("x2 is group 10")
    assert asked == ["0-1463"]

    page.get_by_role("searchbox").fill("group 10")
    expect(page.locator(".trees-search output")).to_contain_text(str(1 + 11 + 121))
    assert len(asked) == 1 + 3


def test_a_card_shows_test_figures_and_recurrence(page):
    result = with_weak_node(plans(holdout=0.3))
    tree = result.tree
    tree = replace(tree, root=tree.root._replace(recurrence=Recurrence(1, 0.85, 200)))
    show_result(page, replace(result, full=replace(result.full, tree=tree)))

    expect(node(page, 0)).to_contain_text("recurs 85%")
    expect(node(page, 1).locator(".node-test")).to_contain_text("Test")
    expect(page.locator(".node-weak")).to_contain_text("Does not hold up")


def test_a_lone_root_with_a_scale_target_shows_its_mean(page):
    root = Node(0, (), Summary(50, mean=22.5, sd=9.25), stop="pure")
    nodes = show_result(page, alone(Tree(Variable("y", "scale", "number"), (), root)))
    expect(nodes.locator(".node-figure b")).to_have_text("22.5")


def test_markup_stays_text_and_a_phone_does_not_scroll_sideways(page):
    page.set_viewport_size({"width": 390, "height": 800})
    show_result(page, compared(), "#node-1-5")
    expect(node(page, 5, side=1).locator(".node-branch")).to_have_text("<b>서울</b>")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
