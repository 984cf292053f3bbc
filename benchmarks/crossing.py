"""Times requests whose last steps cross to mlir-opt, on a warm server, against mlir-opt alone.

Give it files of linalg on tensors. With none it uses a small matmul. It exits with 1 if a request
fails or an output differs.
"""

from __future__ import annotations

import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import httpx
import inputs

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from servers import PAYLOAD, SCRIPT, running_server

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


def as_library(script: str) -> str:
    if "transform.with_named_sequence" in script:
        return script
    head, keyword, body = script.partition("transform.named_sequence")
    return f"{head}module attributes {{transform.with_named_sequence}} {{{keyword}{body}}}"


def compare(
    server: httpx.Client, job: dict[str, object], command: list[str], rounds: int
) -> tuple[str, bool]:
    """A row of the table, and whether all is well."""
    ours, theirs, texts, payload = [], [], set(), str(job["payload"]).encode()
    for _ in range(rounds):
        sleep(0.2)  # or the worker would tidy up, and load its next mlir-opt, beside this one
        start = perf_counter()
        reference = subprocess.run(command, input=payload, capture_output=True)
        theirs.append(perf_counter() - start)
        if reference.returncode:
            return "mlir-opt fails", True
        texts.add(reference.stdout.decode().strip())
        start = perf_counter()
        response = server.post("/v1/transform", json=job)
        ours.append(perf_counter() - start)
    answer, own, peer = response.json(), min(ours), min(theirs)
    if answer["status"] != "ok":
        return answer["diagnostics"][0]["message"], False
    # mlir-opt orders the globals of several functions differently from run to run.
    is_same = answer["ir"].strip() in texts
    outcome = answer["legality"][-1]["outcome"]
    times = f"{own * 1e3:9.0f} ms{peer * 1e3:7.0f} ms{own / peer:7.2f}"
    return f"{times}  {'same' if is_same else 'differs':8}{outcome}", is_same


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    parser.add_argument("--job", choices=JOBS, help="only this one")
    parser.add_argument("--rounds", type=int, default=10, help="the least time of these counts")
    options = parser.parse_args()
    payloads = {path.name: path.read_text() for path in options.models} or {"matmul": PAYLOAD}
    script, is_well = inputs.SCHEDULE if options.models else SCRIPT, True
    print(f"{'':43}{'transformd':>12}{'mlir-opt':>10}{'ratio':>7}  {'text':8}crossing")
    with (
        TemporaryDirectory() as folder,
        running_server("--workers", "1", "--mlir-opt", options.mlir_opt) as server,
    ):
        library = Path(folder, "library.mlir")
        library.write_text(as_library(script))
        preload = f"transform-preload-library{{transform-library-paths={library}}}"
        for kind in [options.job] if options.job else JOBS:
            pipeline = ",".join([preload, "transform-interpreter", *JOBS[kind]])
            flags = ["--allow-unregistered-dialect", f"--pass-pipeline=builtin.module({pipeline})"]
            for name, payload in payloads.items():
                job = {"payload": payload, "script": script, "passes": JOBS[kind]}
                row, is_right = compare(server, job, [options.mlir_opt, *flags], options.rounds)
                print(f"{kind:11}{name:32}{row}", flush=True)
                is_well &= is_right
    return int(not is_well)


if __name__ == "__main__":
    sys.exit(main())
