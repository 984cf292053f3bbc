"""What differs from machine to machine."""

import json
import subprocess
import sys

import pytest

from servers import EXAMPLES, PAYLOAD, SCRIPT
from transformd.service import host

WITHOUT_POSIX = """
import asyncio, multiprocessing, os, signal, subprocess, sys
for name in ("resource", "fcntl", "termios", "pwd", "grp"):
    sys.modules[name] = None
del os.fork, signal.SIGKILL, signal.SIGALRM, signal.setitimer
import transformd.service.client
from importlib import import_module
from transformd.service import cli
for name in cli._COMMANDS.keys() - {"serve", "compare"}:
    import_module(f"{cli.__name__}.{name}")
sys.exit(cli.main(sys.argv[1:]))
"""


def test_only_serving_and_delegating_need_posix(tmp_path):
    job = ["run", EXAMPLES / "matmul.mlir", EXAMPLES / "tile.mlir", "--check=on"]
    subprocess.run([sys.executable, "-c", WITHOUT_POSIX, *job, "-o", tmp_path / "out"], check=True)
    assert "scf.for" in (tmp_path / "out").read_text()


@pytest.mark.parametrize(
    ("membership", "files", "count"),
    [
        ("0::/a/b", {"a/b/cpu.max": "250000 100000"}, 3),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "200000 100000"}, 2),
        ("0::/outside", {"cpu.max": "50000 100000"}, 1),
        ("0::/a", {"other/cpu.max": "100000 100000"}, 8),
        ("3:cpu,x:/a", {"cpu,x/a/cpu.cfs_quota_us": "400", "cpu,x/a/cpu.cfs_period_us": "100"}, 4),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100"}, 8),
    ],
)
def test_the_tightest_cpu_quota_counts(tmp_path, monkeypatch, membership, files, count):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(8), raising=False)
    paths = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (paths | {"proc/self/cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert host.cores(tmp_path) == count


def test_a_whole_number_in_a_target_may_have_a_point(cli):
    def answer(number):
        target = {"tile": number(16), "CPU": {"L1_cache_size_in_bytes": number(32768)}}
        files = {"p.mlir": PAYLOAD, "s.mlir": SCRIPT, "t.json": json.dumps(target)}
        return cli("sweep", "p.mlir", "s.mlir", "--target=t.json", "--check=off", files=files)

    assert answer(float) == answer(int)
    assert answer(float)[0] == 0
