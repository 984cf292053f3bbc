"""Times the check of a tiled matmul against lowering and running both versions with LLVM.

Usage: python benchmarks/check_speed.py. It needs mlir-opt-22 and mlir-runner-22.
"""

from __future__ import annotations

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from transformd.interpreter import api

MATRIX = "tensor<256x256xf32>"
PAYLOAD = f"""
func.func @matmul(%a: {MATRIX}, %b: {MATRIX}, %c: {MATRIX}) -> {MATRIX} {{
  %r = linalg.matmul ins(%a, %b : {MATRIX}, {MATRIX}) outs(%c : {MATRIX}) -> {MATRIX}
  return %r : {MATRIX}
}}"""
SCRIPT = """
!op = !transform.any_op
transform.named_sequence @__transform_main(%root: !op) {
  %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tiled, %loops:3 = transform.structured.tile_using_for %matmul tile_sizes [32, 32, 32]
    : (!op) -> (!op, !op, !op, !op)
  transform.yield
}"""
# LLVM is given the easier job: constant inputs, one run, and one element to report.
MAIN = f"""
func.func @main() -> f32 {{
  %x = arith.constant dense<0.5> : {MATRIX}
  %r = call @matmul(%x, %x, %x) : ({MATRIX}, {MATRIX}, {MATRIX}) -> {MATRIX}
  %i = arith.constant 255 : index
  %last = tensor.extract %r[%i, %i] : {MATRIX}
  return %last : f32
}}"""
LOWERING = [
    "--one-shot-bufferize=bufferize-function-boundaries "
    "function-boundary-type-conversion=identity-layout-map",
    *("--convert-linalg-to-loops", "--expand-strided-metadata", "--lower-affine"),
    *("--convert-scf-to-cf", "--convert-to-llvm", "--reconcile-unrealized-casts"),
]
REPEATS = 9


def output_of(command: list[str], text: str = "") -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def with_llvm(*versions: str) -> None:
    library = next(Path("/usr/lib/llvm-22/lib").glob("libmlir_c_runner_utils.so*"))
    for text in versions:
        lowered = output_of(["mlir-opt-22", *LOWERING], text + MAIN)
        assert float(output_of(["mlir-runner-22", f"--shared-libs={library}"], lowered)) == 64.5


def in_process(before: str, after: str) -> None:
    assert api.compare(api.CompareRequest(before, after)).check.verdict == "same"


def main() -> None:
    module = api.run(api.Request(PAYLOAD, SCRIPT)).ir
    assert module
    tiled = module.strip().removeprefix("module {").removesuffix("}")
    with tempfile.TemporaryDirectory() as folder:
        before, after = Path(folder, "before.mlir"), Path(folder, "after.mlir")
        before.write_text(PAYLOAD)
        after.write_text(tiled)
        command = [sys.executable, "-m", "transformd.service", "check", str(before), str(after)]
        contenders: dict[str, Callable[[], object]] = {
            "mlir-opt and mlir-runner": lambda: with_llvm(PAYLOAD, tiled),
            "the check, in a warm process": lambda: in_process(PAYLOAD, tiled),
            "transformd check, from cold": lambda: output_of(command),
        }
        times: dict[str, list[float]] = {name: [] for name in contenders}
        for _ in range(REPEATS):  # in turn, so that each meets the same load
            for name, run in contenders.items():
                start = time.perf_counter()
                run()
                times[name].append(time.perf_counter() - start)
    for name, seconds in times.items():
        print(f"{name:30} {statistics.median(seconds) * 1000:7.0f} ms")


if __name__ == "__main__":
    main()
