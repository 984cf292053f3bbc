"""Times transformd beside mlir-opt 22, and its parser beside xDSL's.

    python benchmarks/compare.py [MODEL.mlir ...]

With no file it runs every generated row. The sides take turns, each round renames a function, and
the run fails if their outputs differ. A job tiles each convolution and matmul, and canonicalizes.
"""

from __future__ import annotations

import json
import subprocess
import sys
from argparse import ArgumentParser
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory

import inputs
import psutil
from racing import race
from xdsl.context import Context
from xdsl.dialects import get_all_dialects
from xdsl.parser import Parser

from transformd.ir.text import parse

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from servers import PAYLOAD, TRANSFORMD, running_server


def served(port: int, payload: str) -> str:
    job = {"payload": payload, "script": inputs.SCHEDULE, "passes": ["canonicalize"]}
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST", "/v1/transform", json.dumps(job).encode())
        return json.load(connection.getresponse())["ir"] or ""


def spawned(command: list[str], payload: str) -> str:
    return subprocess.run(command, input=payload, text=True, capture_output=True, check=True).stdout


def race_parsers(row: str, payload: str, mlir_opt: str) -> None:
    """On the generic form, which is all that xDSL can read of most models."""
    flags = ["--allow-unregistered-dialect", "--mlir-print-op-generic"]
    generic, context = spawned([mlir_opt, *flags], payload), Context(allow_unregistered=True)
    for name, load in get_all_dialects().items():
        context.register_dialect(name, load)

    def ours(text: str) -> str:
        return str(len(parse(text).walk()))

    def theirs(text: str) -> str:
        return str(len(list(Parser(context, text).parse_module().walk())))

    race(f"{row}: parse, beside xDSL", generic, ours, theirs, 5)


def peak_of_workers(server: int) -> float:
    """In MiB, from Linux's own record."""
    children = psutil.Process(server).children(recursive=True)
    statuses = [Path(f"/proc/{child.pid}/status").read_text() for child in children]
    return max(int(text.split("VmHWM:")[1].split()[0]) for text in statuses) / 1024


def peak_of_process(command: list[str], payload: str) -> float:
    """GNU time asks, since a child of this large process would inherit its record."""
    timed = ["time", "--format=%M", *command, "-o", "/dev/null"]
    done = subprocess.run(timed, input=payload, text=True, capture_output=True, check=True)
    return int(done.stderr) / 1024


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    options = parser.parse_args()
    print(spawned([*TRANSFORMD, "--version"], ""), f"{'transformd':>44}{'peer':>13}{'ratio':>9}")
    with TemporaryDirectory() as folder, running_server() as client:
        script = Path(folder, "schedule.mlir")
        script.write_text(inputs.SCHEDULE)
        preload = f"--transform-preload-library=transform-library-paths={script}"
        flags = [preload, "--transform-interpreter", "--canonicalize"]
        reference = [options.mlir_opt, "--allow-unregistered-dialect", *flags]
        ours, theirs = partial(served, client.base_url.port), partial(spawned, reference)
        for path in options.models:
            race(path.name, path.read_text(), ours, theirs, 9)
        if options.models:
            return
        race("small", PAYLOAD, ours, theirs, 41)
        race("cold", PAYLOAD, partial(spawned, [*TRANSFORMD, "opt", *flags]), theirs, 9)
        race("50 convolutions", inputs.convolutions(), ours, theirs, 9)
        for name, make in (("layers", inputs.perceptrons), ("chained matmuls", inputs.chain)):
            less, more = (race(f"{n:,} {name}", make(n), ours, theirs, 3) for n in (1000, 10000))
            print(f"{'  growth':32}{more / less:34.2f}x")
        mine = peak_of_workers(client.process.pid)
        other = peak_of_process(reference, inputs.perceptrons(10000))
        print(f"{'peak memory':32}{mine:9.0f} MiB{other:9.0f} MiB{mine / other:8.2f}x")
    race_parsers("1,000 layers", inputs.perceptrons(1000), options.mlir_opt)


if __name__ == "__main__":
    main()
