"""Describes this machine in the form of a request's `target`."""

from __future__ import annotations

import math
import os
import platform
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from pathlib import Path
from typing import Any

_VECTOR_BITS = {"avx512f": 512, "avx": 256, "sse2": 128, "asimd": 128, "altivec": 128}
_MAC_CACHES = {"L1": "hw.l1dcachesize", "L2": "hw.l2cachesize", "L3": "hw.l3cachesize"}


def cores(root: Path = Path("/")) -> int:
    """Those that this process may use, within a container's quota."""
    count = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    return min([count, *_quotas(root)])


def _quotas(root: Path) -> Iterator[int]:
    """In cores, of this process's cgroup and of each above it: any of them may hold the limit."""
    groups = {"": "/"}
    with suppress(OSError):
        lines = (root / "proc/self/cgroup").read_text().splitlines()
        groups |= {name: path for _, name, path in (line.split(":", 2) for line in lines)}
    for name, path in groups.items():
        if name and "cpu" not in name.split(","):
            continue
        files = ["cpu.cfs_quota_us", "cpu.cfs_period_us"] if name else ["cpu.max"]  # v1, or v2
        own = Path(path.lstrip("/"))
        for folder in (root / "sys/fs/cgroup" / name / each for each in (own, *own.parents)):
            with suppress(OSError, ValueError):  # no such file, or "max" for no quota
                quota, period = map(int, " ".join((folder / f).read_text() for f in files).split())
                if quota > 0:
                    yield math.ceil(quota / period)


@lru_cache(maxsize=64)
def is_loopback(name: str) -> bool:
    """Whether a host name or an address always means this machine."""
    try:
        return name == "localhost" or name.endswith(".localhost") or ip_address(name).is_loopback
    except ValueError:
        return False


def describe(root: Path = Path("/")) -> dict[str, Any]:
    """What the system does not report is left out, never guessed."""
    found = _mac() if platform.system() == "Darwin" else _linux(root)
    return {"CPU": {"cores": cores(root), **{key: value for key, value in found.items() if value}}}


def cpu_model() -> str:
    """The maker's name for it, or nothing."""
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor()


def _linux(root: Path) -> dict[str, Any]:
    caches = {}
    for folder in sorted((root / "sys/devices/system/cpu/cpu0/cache").glob("index*")):
        facts = {
            name: (folder / name).read_text().strip()
            for name in ("level", "type", "size", "coherency_line_size")
            if (folder / name).exists()
        }
        if facts.get("type") != "Instruction" and "size" in facts:
            cache = {"size_in_bytes": int(facts["size"].removesuffix("K")) * 1024}
            if "coherency_line_size" in facts:
                cache["line_size_in_bytes"] = int(facts["coherency_line_size"])
            caches[f"L{facts['level']}"] = cache
    words = (root / "proc/cpuinfo").read_text().replace(",", " ").split()
    width = next((bits for flag, bits in _VECTOR_BITS.items() if flag in words), None)
    return {"vector_width_in_bits": width, "cache": caches}


def _mac() -> dict[str, Any]:
    def sysctl(name: str) -> int:
        done = subprocess.run(["sysctl", "-in", name], capture_output=True, text=True, check=True)
        return int(done.stdout or 0)

    widths = {"avx512f": 512, "avx1_0": 256, "sse2": 128, "neon": 128}
    width = next((bits for flag, bits in widths.items() if sysctl(f"hw.optional.{flag}")), None)
    line = sysctl("hw.cachelinesize")
    caches = {
        level: {"size_in_bytes": size, "line_size_in_bytes": line}
        for level, name in _MAC_CACHES.items()
        if (size := sysctl(name))
    }
    return {"vector_width_in_bits": width, "cache": caches}
