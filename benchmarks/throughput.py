"""Small jobs a second: the service under wrk, against one mlir-opt process a job.

    python benchmarks/throughput.py [--seconds 10] [--mlir-opt mlir-opt-22]

Both sides get every core that this process may use, and wrk shares them with the service. The job
tiles a matmul by a size from the target description, and canonicalizes.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import time
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from servers import JOB, PAYLOAD, SCRIPT, running_server

CORES = len(os.sched_getaffinity(0))
REQUEST = JOB | {"passes": ["canonicalize"]}


def processes(program: str, folder: Path, seconds: int) -> tuple[float, str]:
    """Jobs a second, and the IR that each gives."""
    payload, script = folder / "payload.mlir", folder / "script.mlir"
    payload.write_text(PAYLOAD)
    aliases, sequence, rest = SCRIPT.partition("transform.named_sequence")
    module = f"module attributes {{transform.with_named_sequence}} {{\n{sequence}{rest}}}"
    script.write_text(aliases + module)
    preload = f"--transform-preload-library=transform-library-paths={script}"
    command = [program, preload, "--transform-interpreter", "--canonicalize", str(payload)]
    ir = subprocess.check_output(command, text=True)
    began = time.monotonic()

    def one_after_another(_: int) -> int:
        count = 0
        while time.monotonic() - began < seconds:
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
            count += 1
        return count

    with ThreadPoolExecutor(CORES) as threads:
        return sum(threads.map(one_after_another, range(CORES))) / (time.monotonic() - began), ir


def service(folder: Path, seconds: int) -> tuple[float, str]:
    lua = folder / "post.lua"
    lua.write_text(f'wrk.method = "POST"\nwrk.body = [==[{json.dumps(REQUEST)}]==]\n')
    with running_server() as client:
        ir = client.post("/v1/transform", json=REQUEST).raise_for_status().json()["ir"]
        url = str(client.base_url.join("/v1/transform"))
        load = ["wrk", "-t1", f"-c{4 * CORES}", f"-d{seconds}s", "--latency", "-s", str(lua), url]
        said = subprocess.check_output(load, text=True)
    print(said)
    rate = re.search(r"Requests/sec: +([\d.]+)", said)
    if not rate or "Non-2xx" in said or "Socket errors" in said:
        sys.exit("some requests failed")
    return float(rate[1]), ir


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        theirs, their_ir = processes(options.mlir_opt, Path(folder), options.seconds)
        ours, our_ir = service(Path(folder), options.seconds)
    if our_ir.strip() != their_ir.strip():
        sys.exit("the two sides gave different IR")
    print(f"on {CORES} cores: transformd {ours:.0f} jobs/s, mlir-opt {theirs:.1f} jobs/s")
    print(f"ratio: {ours / theirs:.1f}")


if __name__ == "__main__":
    main()
