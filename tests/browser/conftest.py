"""Chromium, signed in to a real server."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

# The first run on a machine waits for the engine to compile.
expect.set_options(timeout=120_000)


# Not for the whole session: Django refuses database calls while Playwright's event loop runs.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def page(browser, server):
    """The start page. The test fails on a script error, a breach of policy or a request to another host."""
    page = browser.new_page(viewport={"width": 1360, "height": 900}, base_url=server.url)
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda request: server.url in request.url or faults.append(request.url))
    page.goto(server.link)
    yield page
    page.close()
    assert faults == []
