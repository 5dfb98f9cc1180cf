import subprocess
import sys

import pytest

from trees.supervisor import memory_of

HOLDER = """
import mmap, sys
mapped = mmap.mmap((file := open(sys.argv[1], "rb")).fileno(), 0, access=mmap.ACCESS_READ)
mapped[::mmap.PAGESIZE]
own = b"x" * (50 << 20)
print(flush=True)
sys.stdin.read()
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells mapped pages apart")
def test_a_mapped_dataset_does_not_count_as_memory(tmp_path):
    (tmp_path / "table").write_bytes(b"x" * (100 << 20))
    command = [sys.executable, "-c", HOLDER, tmp_path / "table"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()

        assert 50 << 20 < memory_of(holder.pid) < 100 << 20
