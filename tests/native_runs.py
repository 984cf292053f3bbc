"""Runs many functions in one call of mlir-runner, and gives what each leaves behind."""

import math
import re
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

EXPAND_AGGREGATES = """
!op = !transform.any_op
!pack = !transform.op<"linalg.pack">
!unpack = !transform.op<"linalg.unpack">
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
    %softmax = transform.structured.match ops{["linalg.softmax"]} in %root : (!op) -> !op
    transform.structured.decompose_interface %softmax : (!op) -> !op
    %pack = transform.structured.match ops{["linalg.pack"]} in %root : (!op) -> !pack
    transform.structured.lower_pack %pack : (!pack) -> (!transform.op<"tensor.pad">,
      !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %unpack = transform.structured.match ops{["linalg.unpack"]} in %root : (!op) -> !unpack
    transform.structured.lower_unpack %unpack {lowerUnpadLikeWithExtractSlice = false}
      : (!unpack) -> (!transform.op<"tensor.empty">,
      !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">,
      !transform.op<"tensor.extract_slice">)
    %f = transform.structured.match ops{["func.func"]} in %root : (!op) -> !op
    transform.apply_patterns to %f {
      transform.apply_patterns.vector.lower_scan
      transform.apply_patterns.vector.lower_masked_transfers
    } : !op
    transform.yield
  }
}"""
LOWERING = [
    "lower-vector-mask",
    "one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops "
    "function-boundary-type-conversion=identity-layout-map",
    *("convert-linalg-to-loops", "scf-forall-to-for", "lower-vector-multi-reduction"),
    *("convert-vector-to-scf", "convert-bufferization-to-memref", "expand-realloc"),
    *("expand-strided-metadata", "affine-expand-index-ops", "lower-affine", "convert-scf-to-cf"),
    *("convert-complex-to-standard", "math-expand-ops=ops=clampf", "convert-math-to-funcs"),
    *("arith-expand", "convert-scf-to-cf", "convert-vector-to-llvm", "convert-math-to-llvm"),
    *("convert-math-to-libm", "convert-to-llvm", "reconcile-unrealized-casts"),
]
_NUMBER = re.compile(r"-?(?:nan|inf|\d+\.?\d*(?:e[-+]?\d+)?)")


@dataclass
class Argument:
    """`type` is the function's own, and may have `?`. An index or integer has one value."""

    type: str
    shape: list[int]
    values: list[float]

    @property
    def element(self):
        return re.search(r"[if]32", self.type)[0]

    def literal(self):
        if self.element == "i32":
            data = struct.pack(f"<{len(self.values)}i", *self.values)
        else:
            data = struct.pack(f"<{len(self.values)}f", *self.values)
        return f'dense<"0x{data.hex()}">' if data else "dense<>"


def _call(number, text, arguments):
    """The function @f of `text` under a name of its own, its data, and the lines that run it."""
    aliases = re.findall(r"^(#\w+) =", text, flags=re.MULTILINE)
    for name in (*aliases, *set(re.findall(r"@\w+", text))):
        text = re.sub(rf"{name}\b", f"{name}_{number}", text)
    head, body = text.split("module {\n", 1)
    top, lines, outputs = [body.rstrip().removesuffix("}")], [], []
    for at, each in enumerate(arguments):
        name = f"%a{number}_{at}"
        if "<" not in each.type:
            lines.append(f"{name} = arith.constant {each.values[0]} : {each.type}")
            continue
        static = f"memref<{'x'.join([*map(str, each.shape), each.element])}>"
        buffer = each.type.replace("tensor", "memref")
        top.append(f'memref.global "private" @g{number}_{at} : {static} = {each.literal()}')
        lines.append(f"{name}g = memref.get_global @g{number}_{at} : {static}")
        if buffer == each.type:
            lines.append(f"{name} = memref.cast {name}g : {static} to {buffer}")
            outputs.append((name, buffer))
        else:
            lines.append(f"{name}m = memref.cast {name}g : {static} to {buffer}")
            lines.append(
                f"{name} = bufferization.to_tensor {name}m restrict : {buffer} to {each.type}"
            )
    result = re.search(rf"@f_{number}\(.*\) -> (\S+) {{", body)
    passed = ", ".join(f"%a{number}_{at}" for at in range(len(arguments)))
    call = f"func.call @f_{number}({passed}) : ({', '.join(each.type for each in arguments)})"
    lines.append(f"%r{number} = {call} -> {result[1]}" if result else f"{call} -> ()")
    for name, type in [*outputs, *([(f"%r{number}", result[1])] if result else [])]:
        kind, element = type[:6], re.search(r"[if]32", type)[0]
        lines.append(f"{name}u = {kind}.cast {name} : {type} to {kind}<*x{element}>")
        if kind == "tensor":
            lines.append(f"{name}b = bufferization.to_buffer {name}u read_only")
            lines.append(f"  : tensor<*x{element}> to memref<*x{element}>")
        shown = f"{name}{'b' if kind == 'tensor' else 'u'}"
        lines.append(
            f"func.call @printMemref{element.upper()}({shown}) : (memref<*x{element}>) -> ()"
        )
    return head, "\n".join(top), "\n".join([*lines, "vector.print punctuation <open>"])


def run_all(llvm_tool, calls):
    """For each printed module and arguments of its @f: the numbers in its buffers and result."""
    heads, tops, bodies = zip(*(_call(n, *each) for n, each in enumerate(calls)), strict=True)
    printers = [f"func.func private @printMemref{e.upper()}(memref<*x{e}>)" for e in ("f32", "i32")]
    runs = [f"func.func @run{n}() {{\n{body}\nreturn\n}}" for n, body in enumerate(bodies)]
    main = ["func.func @main() {", *(f"func.call @run{n}() : () -> ()" for n in range(len(calls)))]
    text = "\n".join([*heads, *tops, *printers, *runs, *main, "return\n}", EXPAND_AGGREGATES])
    flags = ["--transform-interpreter", "--test-transform-dialect-erase-schedule"]
    runner = Path(llvm_tool("mlir-runner")).resolve()
    libraries = [
        next(runner.parents[1].glob(f"lib/libmlir_{n}runner_utils.so*")) for n in ("", "c_")
    ]
    for command in (
        [llvm_tool("mlir-opt"), *flags, *(f"--{each}" for each in LOWERING)],
        [
            runner,
            "-O0",
            "-entry-point-result=void",
            *(f"-shared-libs={each}" for each in libraries),
        ],
    ):
        done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, f"{command[0]}: {done.returncode}\n{done.stderr[:2000]}"
        text = done.stdout
    return [
        [
            float(n)
            for table in part.split("Unranked")[1:]
            for n in _NUMBER.findall(table.split("data =")[1])
        ]
        for part in text.split("(")[:-1]
    ]


def are_same(first, second):
    """Up to rounding, and what the runner prints of a float."""
    return len(first) == len(second) and all(
        math.isclose(x, y, rel_tol=1e-4, abs_tol=1e-4) or (math.isnan(x) and math.isnan(y))
        for x, y in zip(first, second, strict=True)
    )
