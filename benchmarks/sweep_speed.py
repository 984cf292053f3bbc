"""Times a checked sweep of examples/knobs.mlir against an unchecked mlir-opt run for each point.

It needs mlir-opt-22, and exits with 1 if mlir-opt wins.
"""

from __future__ import annotations

import json
import re
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from servers import EXAMPLES, TRANSFORMD, running_server
from transformd.service import host

EXAMPLE = EXAMPLES / "knobs.mlir"
POINTS = 36


def output_of(command: list[str], text: str = "") -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def checked(lines: str) -> list[dict[str, int]]:
    """The knobs of each point."""
    points = [json.loads(line) for line in lines.splitlines()]
    assert [point["check"]["verdict"] for point in points] == ["same"] * POINTS
    return [point["knobs"] for point in points]


def from_cold() -> list[dict[str, int]]:
    return checked(output_of([*TRANSFORMD, "sweep", str(EXAMPLE), "--format", "jsonl"]))


def selected(text: str, knobs: dict[str, int]) -> str:
    return re.sub(r'knob<"(\w+)"> = \d+', lambda m: f'knob<"{m[1]}"> = {knobs[m[1]]}', text)


def with_mlir_opt(texts: list[str], at_once: int) -> None:
    command = ["mlir-opt-22", "--transform-interpreter"]
    with ThreadPoolExecutor(at_once) as threads:
        outputs = set(threads.map(lambda text: output_of(command, text), texts))
    assert len(outputs) == POINTS


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=9)
    repeats = parser.parse_args().repeats
    text, cores = EXAMPLE.read_text(), host.cores()
    texts = [selected(text, knobs) for knobs in from_cold()]  # the edits are not timed
    with running_server() as server:
        contenders: dict[str, Callable[[], object]] = {
            "mlir-opt, one run at a time": lambda: with_mlir_opt(texts, 1),
            "transformd sweep, from cold": from_cold,
            f"mlir-opt, {cores} runs at a time": lambda: with_mlir_opt(texts, cores),
            "POST /v1/sweep": lambda: checked(
                server.post("/v1/sweep", json={"payload": text}).text
            ),
        }
        times: dict[str, list[float]] = {name: [] for name in contenders}
        for _ in range(repeats):  # in turn, so that each meets the same load
            for name, run in contenders.items():
                start = time.perf_counter()
                run()
                times[name].append(time.perf_counter() - start)
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    reference, cold, *_, served = medians.values()
    print(f"{POINTS} points on {cores} cores, medians of {repeats}")
    for name, seconds in medians.items():
        print(f"{name:30} {seconds * 1000:7.0f} ms {seconds / reference:6.2f}")
    return int(max(cold, served) >= reference)


if __name__ == "__main__":
    sys.exit(main())
