from playwright.sync_api import expect


def test_findings_lead_to_their_node_follow_the_class_and_say_how_firm_the_tree_is(page):
    page.get_by_role("button", name="Grow the tree of Family survey").click()
    findings = page.get_by_role("region", name="Findings")
    findings.get_by_role("link").first.click()
    expect(page.locator(".panel-rule")).to_be_visible()

    chooser = page.get_by_label("Class of interest")
    other = chooser.locator("option:not([selected])").first.text_content()
    chooser.select_option(label=other)
    expect(findings).to_contain_text(f"The rate of “{other}” is highest")

    page.get_by_role("button", name="How firm is this tree?").dblclick()
    expect(page.locator("#stability")).to_contain_text("200 resamples")
    expect(page.get_by_role("heading", name=f"Gains for {other}")).to_be_visible()
    page.get_by_role("link", name="Trees", exact=True).click()
    expect(findings).to_contain_text("200 resamples")
