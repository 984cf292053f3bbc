"""Times requests whose last steps cross to mlir-opt, on a warm server, against mlir-opt alone."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from servers import PAYLOAD, SCRIPT, running_server

TOOL = "mlir-opt-22"
ROUNDS = 30
TO_LOOPS = [
    "one-shot-bufferize{bufferize-function-boundaries}",
    "convert-linalg-to-loops",
    "expand-strided-metadata",
    "lower-affine",
    "convert-scf-to-cf",
]
JOBS = {
    "conversion": [*TO_LOOPS, "convert-to-llvm", "reconcile-unrealized-casts"],
    "tested": ["scf-for-to-while"],
}


def main(folder: str) -> None:
    library = Path(folder, "library.mlir")
    head, keyword, body = SCRIPT.partition("transform.named_sequence")
    library.write_text(
        f"{head}module attributes {{transform.with_named_sequence}} {{{keyword}{body}}}"
    )
    preload = f"transform-preload-library{{transform-library-paths={library}}}"
    with running_server("--workers", "1", "--mlir-opt", TOOL) as server:
        for name, passes in JOBS.items():
            pipeline = ",".join([preload, "transform-interpreter", *passes])
            command = [TOOL, f"--pass-pipeline=builtin.module({pipeline})"]
            ours, theirs = [], []
            for _ in range(ROUNDS):
                start = perf_counter()
                job = {"payload": PAYLOAD, "script": SCRIPT, "passes": passes}
                server.post("/v1/transform", json=job).raise_for_status()
                ours.append(perf_counter() - start)
                sleep(0.1)  # or the worker's next mlir-opt would load beside this one
                start = perf_counter()
                subprocess.run(command, input=PAYLOAD.encode(), capture_output=True, check=True)
                theirs.append(perf_counter() - start)
            a, b = median(ours), median(theirs)
            print(f"{name:11} {a * 1e3:5.0f} ms, mlir-opt {b * 1e3:5.0f} ms, ratio {a / b:.2f}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(folder)
