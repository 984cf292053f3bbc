"""Takes models from tensors to branches, here and in mlir-opt, and compares text and CPU time.

Give it files of linalg on tensors. With none it uses generated ones, the last two of which show how
the time grows. It exits with 1 if an output differs.
"""

from __future__ import annotations

import gc
import resource
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import inputs

from transformd.interpreter import api

PASSES = (
    "linalg-fuse-elementwise-ops",
    "canonicalize",
    "one-shot-bufferize{bufferize-function-boundaries}",
    "buffer-deallocation-pipeline",
    "convert-linalg-to-loops",
    "expand-strided-metadata",
    "lower-affine",
    "convert-scf-to-cf",
)


def ours(payload: str, script: str) -> tuple[str, float]:
    """As a warm worker runs it, with the default checks."""
    gc.collect()
    gc.disable()
    began = time.process_time()
    report = api.run(api.Request(payload, script, passes=PASSES))
    seconds = time.process_time() - began
    gc.enable()
    return report.ir or f"failed: {report.diagnostics[0].message}", seconds


def theirs(mlir_opt: str, payload: str, script: Path) -> tuple[str, float]:
    """The text is empty if it fails."""
    flags = [f"transform-preload-library{{transform-library-paths={script}}}"]
    flags = [
        f"--{each.replace('{', '=').rstrip('}')}"
        for each in (*flags, "transform-interpreter", *PASSES)
    ]
    began = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [mlir_opt, "--allow-unregistered-dialect", *flags]
    done = subprocess.run(command, input=payload, text=True, capture_output=True)
    return done.stdout, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - began


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    parser.add_argument("--rounds", type=int, default=3, help="the least time of these counts")
    options = parser.parse_args()
    payloads = {path.name: path.read_text() for path in options.models} or {
        f"{layers} convolutions": inputs.convolutions(layers) for layers in (5, 50, 500)
    }
    print(f"{'':32}{'lines':>9}{'transformd':>12}{'mlir-opt':>10}{'ratio':>7}  text")
    has_differed = False
    with TemporaryDirectory() as folder:
        script = Path(folder, "schedule.mlir")
        script.write_text(inputs.SCHEDULE)
        for name, payload in payloads.items():
            wanted = [theirs(options.mlir_opt, payload, script) for _ in range(options.rounds)]
            if not wanted[0][0]:
                print(f"{name:32} mlir-opt fails")
                continue
            found = [ours(payload, inputs.SCHEDULE) for _ in range(options.rounds)]
            text, own, peer = found[0][0], min(t for _, t in found), min(t for _, t in wanted)
            # mlir-opt orders the globals of several functions differently from run to run.
            is_same = any(text.strip() == reference.strip() for reference, _ in wanted)
            has_differed |= not is_same
            print(
                f"{name:32}{len(text.splitlines()):9,}{own:11.2f}s{peer:9.2f}s{own / peer:7.2f}  "
                f"{'same' if is_same else 'differs'}",
                flush=True,
            )
    return int(has_differed)


if __name__ == "__main__":
    sys.exit(main())
