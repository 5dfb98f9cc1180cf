"""One small kernel in a process of its own, since compiling them all takes long."""

import os
import resource
import subprocess
import sys

import pytest

PROGRAM = """
import numpy as np
from trees.counting.kernels.pooling import add_grouped
totals = np.zeros((1, 1))
add_grouped(np.array([[2.0], [3.0]]), np.array([0, 0]), False, totals)
print(totals.item())
"""


def run(cache, program=("-c", PROGRAM), **options):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(cache), "PYTHONDONTWRITEBYTECODE": "1"}
    done = subprocess.run(
        [sys.executable, *program], env=environment, capture_output=True, text=True, **options
    )
    assert done.stdout == "5.0\n", done.stderr
    return done.stderr


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_damaged_cache_is_compiled_again(tmp_path, ending):
    run(tmp_path)
    (path,) = tmp_path.glob(f"*/*/*.{ending}")
    content = path.read_bytes()
    damaged = content[:200] + bytes(len(content) // 2) + content[200 + len(content) // 2 :]
    path.write_bytes(damaged)

    assert run(tmp_path) == ""
    assert path.read_bytes() != damaged


def test_a_script_without_a_main_guard_runs_once_while_two_processes_compile(tmp_path):
    script, started = tmp_path / "script.py", tmp_path / "started"
    script.write_text(
        f"print('once', file=open({str(started)!r}, 'a'), flush=True)\n"
        "from trees.counting.kernels import binning, compiler, pooling\n"
        f"compiler.warm_up()\n{PROGRAM}"
    )

    assert run(tmp_path, [script]) == ""
    assert started.read_text() == "once\n"


def test_a_cache_that_cannot_be_written_names_the_remedy(tmp_path):
    (tmp_path / "file").touch()

    assert "NUMBA_CACHE_DIR" in run(tmp_path / "file")
    assert "NUMBA_CACHE_DIR" in run(
        tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
    )
