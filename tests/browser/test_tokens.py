"""Making a token in the browser, using it, and revoking it."""

from playwright.sync_api import expect

from tests.browser.menus import from_menu


def test_a_token_works_until_it_is_revoked(page):
    from_menu(page, "API tokens", menu="Menu")
    page.get_by_label("Name").fill("Nightly <scoring>")
    page.get_by_role("button", name="Make a token").click()
    headers = {"Authorization": f"Bearer {page.locator('.secret').inner_text()}"}
    assert page.request.get("/api/v1/runs", headers=headers).status == 200

    page.get_by_role("button", name="Revoke Nightly <scoring>").click()
    expect(page.get_by_text("Revoked “Nightly <scoring>”.")).to_be_visible()
    assert page.request.get("/api/v1/runs", headers=headers).status == 401

    page.get_by_role("link", name="The API’s reference").click()
    page.get_by_text("POST /api/v1/runs/{id}/predict").click()
    expect(page.get_by_text("with null for missing").first).to_be_visible()
