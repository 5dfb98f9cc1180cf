from playwright.sync_api import expect

from tests.stack import Client


def test_a_large_datasets_rows_download_by_themselves_once_gathered(page, server):
    client = Client(server.url)
    client.get(server.link.removeprefix(server.url))
    rows = "".join(f"+44{i:060},{'ab'[i % 2]},{'yn'[i % 2]}\n" for i in range(40_000))
    run = client.start_run(client.upload(f"phone,x,y\n{rows}"), "y")
    assert client.wait(run) == "done"

    page.goto(f"{run}#node-0-2")
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("link", name="Download rows").click()

    assert download.value.path().read_text().replace('"', "").splitlines()[1:] == rows.splitlines()[1::2]
    page.get_by_role("link", name="Back to the tree").click()
    expect(page.get_by_role("link", name="Download rows")).to_be_visible()
