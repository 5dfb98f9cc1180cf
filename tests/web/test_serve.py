"""`chaidweb serve` as real processes."""

import html
import json
import os
import re
import socket
import sqlite3
import subprocess
import time
from contextlib import closing
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, Request, build_opener

import psutil
import pytest

from chaidweb.assets import ROOT
from chaidweb.serve import serve
from trees.base.errors import InputError


def signed_in(link):
    opener = build_opener(HTTPCookieProcessor(), ProxyHandler({}))
    return opener, opener.open(link).read().decode()


def test_the_link_printed_at_the_start_works_once(own_server):
    assert ["Sign out" in signed_in(own_server.printed_link)[1] for _ in range(2)] == [True, False]


def start_example(server):
    opener, page = signed_in(server.link)
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', page)[1]
    opener.open(f"{server.url}/examples/customers/", urlencode({"csrfmiddlewaretoken": token}).encode())


def statuses(server):
    """Of the dataset and of the run."""
    with closing(sqlite3.connect(server.home / "database" / "chaidweb.sqlite3")) as database:
        return database.execute("SELECT d.status, r.status FROM trees_dataset d, trees_run r").fetchone()


def worker_process(server):
    children = psutil.Process(server.process.pid).children()
    return next(child for child in children if "spawn_main" in " ".join(child.cmdline()))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_ctrl_c_leaves_no_process_and_the_run_resumes_at_the_next_start(own_server):
    start_example(own_server)
    wait_until(lambda: "running" in statuses(own_server))
    children = psutil.Process(own_server.process.pid).children(recursive=True)
    worker_process(own_server).suspend()  # held in mid-work, as if by a long computation

    assert own_server.interrupt() == 0

    _, alive = psutil.wait_procs(children, timeout=3)
    assert children
    assert [child for child in alive if child.status() != psutil.STATUS_ZOMBIE] == []
    assert statuses(own_server)[1] == "queued"
    own_server.start()
    wait_until(lambda: statuses(own_server) == ("done", "done"))
    assert own_server.log.read_text() == ""


def test_work_is_taken_up_again_when_its_worker_process_dies(own_server):
    start_example(own_server)
    wait_until(lambda: "running" in statuses(own_server))

    worker_process(own_server).kill()

    wait_until(lambda: statuses(own_server) == ("done", "done"))
    assert "WorkerLostError" in own_server.log.read_text()


def test_the_command_on_the_sign_in_page_prints_a_link_in_any_terminal(server, tmp_path):
    command = html.unescape(re.search("<pre>(.*)</pre>", signed_in(f"{server.url}/sign-in/")[1])[1])
    bare = {"PATH": os.defpath, "HOME": str(tmp_path), "PYTHONPATH": os.environ.get("PYTHONPATH", "")}

    printed = subprocess.check_output(command, shell=True, cwd=tmp_path, env=bare, text=True)

    assert "Sign out" in signed_in(printed.strip())[1]


def test_a_second_server_on_the_same_folder_is_refused(server):
    second = server.command("serve", "--no-browser", "--port", "0")

    assert second.returncode != 0
    assert "already running" in second.stderr


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"port {port}: it is in use"):
            serve(port, open_browser=False)


def served_name(server, name):
    return json.loads((server.home / "static" / "staticfiles.json").read_text())["paths"][name]


def test_plotly_is_served_compressed_and_cached_for_good(server):
    url = f"{server.url}/static/{served_name(server, 'plotly/plotly.min.js')}"

    with build_opener(ProxyHandler({})).open(Request(url, headers={"Accept-Encoding": "gzip"})) as response:
        assert response.headers["Content-Encoding"] == "gzip"
        assert "immutable" in response.headers["Cache-Control"]


def test_every_script_imports_files_that_are_served(server):
    opener, imported = build_opener(ProxyHandler({})), set()
    for script in (ROOT / "static").rglob("*.js"):
        url = f"{server.url}/static/{served_name(server, str(script.relative_to(ROOT / 'static')))}"
        names = re.findall(r"""(?:from|import)[ (]*["'](\.[^"']+)""", opener.open(url).read().decode())
        imported |= {urljoin(url, name) for name in names}

    assert {opener.open(url).status for url in imported} == {200}
