"""Pipes are read whole, and a file is written whole or not at all."""

import gzip
import json
import os
import resource
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from chaidweb import analyze
from chaidweb.cli import main
from trees.exports.rows import csv_file

TEXT = "x,code,y\n" + "a,1.10,yes\nb,+4479,no\n" * 4000  # more than a pipe holds


@pytest.fixture
def commands(tmp_path):
    """Each, up to the name of the file that it writes."""
    (data := tmp_path / "data.csv").write_text(TEXT)
    (result := tmp_path / "result.json").write_text(json.dumps(analyze(data, target="y").to_dict()))
    return {
        "score": ["score", str(result), str(data), "--out"],
        "analyze": ["analyze", str(data), "--target=y", "--rate=0.5", "--sample-out"],
        "export": ["export", str(result), "--format=html", "--out"],
    }


@contextmanager
def room_for(n_bytes):
    usual, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
        signal.signal(signal.SIGXFSZ, handler)


@pytest.mark.parametrize("command", ["score", "analyze", "export"])
def test_a_full_disk_leaves_the_old_file_and_no_other(commands, tmp_path, capsys, command):
    out = tmp_path / "out"
    assert main([*commands[command], str(out)]) == 0
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    with room_for(1000):
        status = main([*commands[command], str(out)])

    assert (status, {path: path.read_bytes() for path in tmp_path.iterdir()}) == (1, before)
    assert f"Cannot write {out}" in capsys.readouterr().err


def test_ctrl_c_leaves_the_old_file(commands, tmp_path, monkeypatch):
    def interrupted(names, batches):
        yield b"x,code,y\n"
        raise KeyboardInterrupt

    monkeypatch.setattr(csv_file, "csv_pieces", interrupted)
    (out := tmp_path / "out.csv").write_text("old")

    assert (main([*commands["score"], str(out)]), out.read_text()) == (130, "old")
    assert len(list(tmp_path.iterdir())) == 3


def test_a_replaced_file_keeps_its_links_and_stays_private(commands, tmp_path):
    (private := tmp_path / "private.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(private)

    main([*commands["score"], str(link)])

    assert (link.is_symlink(), private.stat().st_mode & 0o777) == (True, 0o600)
    assert len(private.read_text().splitlines()) == 8001


@pytest.mark.parametrize(
    ("command", "name"),
    [("score", "o.dta"), ("score", "o.csv.gz"), ("analyze", "o.XLS"), ("export", "o.pptx")],
)
def test_an_ending_that_cannot_be_written_is_refused(commands, tmp_path, capsys, command, name):
    assert main([*commands[command], str(tmp_path / name)]) == 1

    assert "Give a name that ends in" in capsys.readouterr().err
    assert not (tmp_path / name).exists()


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_a_pipe_is_read_whole_and_once(commands, tmp_path, pack):
    os.mkfifo(pipe := tmp_path / "pipe")
    command = [str(pipe) if word.endswith("data.csv") else word for word in commands["analyze"]]

    with ThreadPoolExecutor(1) as pool:
        pool.submit(pipe.write_bytes, pack(TEXT.encode()))
        assert main([*command, str(tmp_path / "sample.csv")]) == 0

    lines = (tmp_path / "sample.csv").read_text().splitlines()[1:]
    assert (len(lines), set(lines)) == (4000, {'"a","1.10","yes",2', '"b","+4479","no",2'})


def test_rows_go_from_standard_input_to_standard_output_alone(commands):
    command = [sys.executable, "-m", "chaidweb", *commands["score"][:2], "/dev/stdin", "--out", "/dev/stdout"]

    done = subprocess.run(command, input=TEXT, capture_output=True, encoding="utf-8-sig", check=True)

    assert [line.replace('"', "").rsplit(",", 4)[0] for line in done.stdout.splitlines()] == TEXT.splitlines()
    assert "Scored 8,000 rows" in done.stderr
