import psutil
from playwright.sync_api import expect


def test_a_waiting_run_is_cancelled_and_run_again(page, server):
    page.get_by_role("button", name="Grow the tree of Family survey").click()
    page.get_by_role("link", name="Change and run again").click(timeout=120_000)
    workers = psutil.Process(server.process.pid).children()

    # Held still, or the run would end before the button could be pressed.
    for worker in workers:
        worker.suspend()
    try:
        page.get_by_role("button", name="Run", exact=True).click()
        expect(page.get_by_role("status")).to_have_text("Waiting for a free worker")
        page.get_by_role("button", name="Cancel").click()
    finally:
        for worker in workers:
            worker.resume()

    expect(page.get_by_role("heading", name="The run was cancelled")).to_be_visible()
    page.get_by_role("link", name="Change and run again").click()
    page.get_by_role("button", name="Run", exact=True).click()
    expect(page.locator(".findings")).to_contain_text("upbringing")
