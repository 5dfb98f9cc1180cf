"""The example in a database shows its three trees as they arrive."""

import time
from contextlib import suppress

import psutil
from playwright.sync_api import expect

from tests.stack import wait_until


def test_the_first_look_the_sampled_tree_and_the_full_tree_arrive_in_turn(page, server):
    workers = psutil.Process(server.process.pid).children()

    def tell_workers(action):
        for worker in workers:
            with suppress(psutil.NoSuchProcess):
                action(worker)

    def work_until(tree):
        """In short steps, so that the run cannot pass a tree before the page has been looked at."""

        def step():
            tell_workers(psutil.Process.resume)
            time.sleep(0.05)
            tell_workers(psutil.Process.suspend)
            state = page.request.get(f"{page.url}status/").json()
            assert not state["ended"], state
            return state.get("so_far") == tree

        wait_until(step, 240, pause=0)

    page.get_by_role("button", name="Compare the trees of Customer warehouse").click()
    expect(page.get_by_role("heading", name="Growing the trees")).to_be_visible()
    heads, shown = page.locator(".diagram h3"), page.locator("[aria-current=step]")
    try:
        work_until("first_look")
        expect(shown).to_have_text("First look shown below")
        expect(page.locator("#verdict-headline")).to_contain_text("First look, an estimate")
        expect(page.get_by_role("tree")).to_contain_text("contract")

        work_until("sampled")
        expect(shown).to_have_text("Sampled tree shown below")
        expect(heads).to_contain_text(["Sampled tree"])
        expect(page.get_by_role("button", name="Stop and keep this tree")).to_be_visible()
    finally:
        tell_workers(psutil.Process.resume)

    expect(heads).to_contain_text(["Full tree", "Sampled tree"])
    expect(page.get_by_text("When each tree was ready")).to_be_visible()
    expect(page.locator(".times-chart").first).to_contain_text("First look")
