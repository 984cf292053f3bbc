"""Tunes matmuls and ResNet-50's 3x3 convolutions with no script, and times them beside NumPy.

Each winner is timed afresh, so that a lucky sample in the search does not count. It needs LLVM 22,
prints a Markdown table, and exits with 1 if a case misses its goal.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from linalg_kernels import convolution, matmul
from servers import TRANSFORMD
from transformd.service.measuring.measurer import Measurer
from transformd.service.measuring.schemas import MeasureRequest, MeasureResponse
from transformd.service.native.compiler import Compiler

ROUND = [(512,) * 3, (1024,) * 3, (2048,) * 3, (512, 2048, 1024), (2048, 512, 1536)]
RAGGED = [(999, 515, 777), (1111, 1023, 601)]
RESNET = [
    (56, 64, 1),
    (28, 128, 2),
    (28, 128, 1),
    (14, 256, 2),
    (14, 256, 1),
    (7, 512, 2),
    (7, 512, 1),
]
YARDSTICK = matmul(1024, 1024, 1024)


class Case(NamedTuple):
    name: str
    payload: str
    goal: float
    threads: int = 1


def cases() -> list[Case]:
    def spelled(sizes: tuple[int, ...]) -> str:
        return "matmul " + "x".join(map(str, sizes))

    return [
        *(Case(spelled(each), matmul(*each), 0.9) for each in ROUND),
        *(Case(spelled(each), matmul(*each), 0.75) for each in RAGGED),
        *(
            Case(f"{spelled(each)}, bias, relu", matmul(*each, bias_axis=1), 1)
            for each in ROUND[:2]
        ),
        *(
            Case(f"conv {layout[:4]} {n}x{n}x{c}, stride {s}", convolution(layout, n, c, c, s), 0.6)
            for layout in ("nhwc_hwcf", "nchw_fchw")
            for n, c, s in RESNET
        ),
        *(Case(spelled(each), matmul(*each), 0.8, threads=2) for each in ROUND),
    ]


def tuned(case: Case, seconds: float) -> str:
    """The winner, as a pinned script."""
    with TemporaryDirectory() as folder:
        Path(folder, "case.mlir").write_text(case.payload)
        flags = [f"--seconds={seconds}", f"--threads={case.threads}", "--pin=pinned.mlir"]
        done = subprocess.run(
            [*TRANSFORMD, "tune", "case.mlir", *flags], cwd=folder, capture_output=True, text=True
        )
        if done.returncode:
            sys.exit(f"{case.name}: {done.stderr}")
        return Path(folder, "pinned.mlir").read_text()


def measured(threads: int, **fields: Any) -> MeasureResponse:
    request = MeasureRequest(**fields, baselines=["numpy"], seconds=3, threads=threads)
    return Measurer(Compiler(threads=threads))(request)


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=15, help="of tuning, for each of 28 cases")
    parser.add_argument("-k", default="", metavar="REGEX", help="only the cases that it finds")
    options = parser.parse_args()
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # they would hold NumPy back
        os.environ.pop(name, None)
    print("| Kernel | Threads | GFLOP/s | NumPy's | Ratio | Goal |\n|---|--:|--:|--:|--:|--:|")
    misses, cpu = 0, ""
    for case in (each for each in cases() if re.search(options.k, f"{each.name} t{each.threads}")):
        answer = measured(case.threads, payload=case.payload, script=tuned(case, options.seconds))
        ours, cpu = answer.points[0].timing, answer.cpu
        theirs = answer.numpy or measured(1, payload=YARDSTICK, points=[]).numpy
        assert ours and ours.gflops and theirs and theirs.gflops, answer
        ratio = ours.gflops / theirs.gflops
        misses += ratio < case.goal
        notes = ", missed" * (ratio < case.goal) + ", noisy" * (ours.is_noisy or theirs.is_noisy)
        cells = f"{ours.gflops:.1f} | {theirs.gflops:.1f} | {ratio:.2f} | {case.goal:g}{notes}"
        print(f"| {case.name} | {case.threads} | {cells} |", flush=True)
    print(f"\n{cpu}; {options.seconds:g} s of tuning for each case; {misses} missed")
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main())
