"""Times two ways of doing one job, in turns."""

from __future__ import annotations

import gc
import re
import statistics
import sys
import time
from collections.abc import Callable

Side = Callable[[str], str]


def race(row: str, payload: str, ours: Side, theirs: Side, rounds: int) -> float:
    """Prints both medians, and returns ours."""
    times: tuple[list[float], list[float]] = [], []
    for number in range(rounds):
        renamed = re.sub(r"(?<=func\.func @)", f"round{number}_", payload, count=1)
        outputs = set()
        for side, seconds in zip((ours, theirs), times, strict=True):
            gc.collect()
            began = time.perf_counter()
            output = side(renamed)
            seconds.append(time.perf_counter() - began)
            outputs.add(output.strip())
        if len(outputs) > 1:
            sys.exit(f"{row}: the two sides gave different IR")
    mine, other = map(statistics.median, times)
    print(f"{row:32}{mine * 1e3:10.1f} ms{other * 1e3:10.1f} ms{mine / other:8.2f}x", flush=True)
    return mine
