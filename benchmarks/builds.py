"""Builds 50 kernels with the recipes in examples/recipes, and with a rule that calls mlir-opt.

    python benchmarks/builds.py

Each build has a job for every core. The builds take turns, and must give the same files.
"""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import inputs

RECIPES = Path(__file__).parents[1] / "examples" / "recipes"
KERNELS = 50
WITH_MLIR_OPT = """
all: $(patsubst %.mlir,mlir-opt/%.tiled.mlir,$(wildcard kernel*.mlir))
mlir-opt/%.tiled.mlir: %.mlir schedule.mlir
\t$(MLIR_OPT) $< --transform-preload-library=transform-library-paths=schedule.mlir \\
\t  --transform-interpreter --canonicalize -o $@
"""


def prepared(folder: Path, mlir_opt: str) -> dict[str, list[str]]:
    """The command of each build, by the name of the folder that it writes."""
    kernels = [folder / f"kernel{number}.mlir" for number in range(KERNELS)]
    for number, path in enumerate(kernels):
        path.write_text(inputs.chain(1).replace("97", str(97 + number)))
    script = folder / "schedule.mlir"
    script.write_text(inputs.SCHEDULE)
    (folder / "Makefile").write_text(WITH_MLIR_OPT)
    (folder / "mlir-opt").mkdir()
    transformd, jobs = Path(sys.executable).with_name("transformd"), f"-j{os.cpu_count()}"
    shared, paths = [f"TRANSFORMD={transformd}", f"SCRIPT={script}"], list(map(str, kernels))
    defines = [f"-D{each}" for each in (*shared, f"PAYLOADS={';'.join(paths)}")]
    configure = ["cmake", "-S", RECIPES, "-B", folder / "cmake", *defines]
    subprocess.run(configure, check=True, stdout=subprocess.DEVNULL)
    settings = [*shared, "OUT=make", f"PAYLOADS={' '.join(paths)}"]
    return {
        "mlir-opt": ["make", jobs, f"MLIR_OPT={mlir_opt}"],
        "make": ["make", jobs, "-f", str(RECIPES / "Makefile"), *settings],
        "cmake": ["cmake", "--build", "cmake", jobs],
    }


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--mlir-opt", default="mlir-opt-22")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    edits = {
        f"all {KERNELS}": "schedule.mlir",
        "one edited": "kernel7.mlir",
        "none": "notes",
    }
    times: dict[tuple[str, str], list[float]] = defaultdict(list)
    with TemporaryDirectory() as name:
        folder = Path(name)
        builds = prepared(folder, options.mlir_opt)
        for row, edited in [*edits.items()] * options.rounds:
            (folder / edited).touch()
            results = set()
            for build, command in builds.items():
                began = time.perf_counter()
                subprocess.run(command, cwd=folder, check=True, capture_output=True)
                times[row, build].append(time.perf_counter() - began)
                outputs = (folder / build / f"kernel{n}.tiled.mlir" for n in range(KERNELS))
                results.add(tuple(path.read_text().strip() for path in outputs))
            if len(results) > 1:
                sys.exit(f"{row}: the builds gave different IR")
    print(f"{'':14}{'mlir-opt':>12}{'Make recipe':>20}{'CMake recipe':>20}")
    for row in edits:
        theirs, *ours = (statistics.median(times[row, build]) for build in builds)
        cells = "".join(f"{mine * 1e3:9.0f} ms{mine / theirs:7.2f}x" for mine in ours)
        print(f"{row:14}{theirs * 1e3:9.0f} ms{cells}")


if __name__ == "__main__":
    main()
