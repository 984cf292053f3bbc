"""Names a tool that can read what the builtin parser cannot, and the command for it."""

from __future__ import annotations

import re

_BYTECODE = re.compile(r"ML[^\0-\x7f]R")
_UPSTREAM = (
    "acc amdgpu amx arm_neon arm_sme arm_sve async emitc gpu irdl llvm mpi nvgpu nvvm omp pdl "
    "pdl_interp ptr quant rocdl shape shard sparse_tensor spirv tosa wasmssa x86vector xegpu xevm"
)
UPSTREAM_DIALECTS = frozenset(_UPSTREAM.split())
"""The dialects of MLIR that are not built in, or only in part."""
_IREE = "iree-opt (`pip install iree-base-compiler`)"
_STABLEHLO = "iree-opt --iree-stablehlo-input-transformation-pipeline"
_TORCH = "iree-opt --torch-backend-to-linalg-on-tensors-backend-pipeline"
_FROM_ONNX = _TORCH.replace(" ", " --torch-onnx-to-torch-backend-pipeline ")
_LOWERINGS = {
    "stablehlo": (_IREE, _STABLEHLO),
    "chlo": (_IREE, _STABLEHLO),
    "vhlo": (_IREE, _STABLEHLO),
    "torch": (_IREE, _TORCH),
}
"""By dialect: a tool that has it, and the command that lowers it to linalg."""
_OF_IREE = "check flow hal hal_inline hal_loader io_parameters pcf stream tm_tensor util vm vmvx"
_READERS = {
    **dict.fromkeys(_OF_IREE.split(), (_IREE, "iree-opt")),
    **dict.fromkeys(("onnx", "krnl"), ("onnx-mlir-opt", "onnx-mlir-opt")),
    **dict.fromkeys(("tf", "tf_executor", "tfl"), ("TensorFlow's tf-opt", "tf-opt")),
    **dict.fromkeys(("tt", "ttg"), ("triton-opt", "triton-opt")),
    "mhlo": ("XLA's mlir-hlo-opt", "mlir-hlo-opt"),
}
_GIVE = "give that tool as `--mlir-opt`"


def is_bytecode(text: str) -> bool:
    return bool(_BYTECODE.match(text))


def foreign_dialect_of(bytecode: str) -> str | None:
    """One that mlir-opt lacks. Dialects' names open the strings of a file, after `builtin`."""
    known = "|".join([*_LOWERINGS, "onnx", "hal", "flow", "stream", "util", "mhlo", "tf", "tt"])
    found = re.search(rf"builtin\0(?:\w+\0){{0,12}}?({known})\0", bytecode, re.ASCII)
    return found[1] if found else None


def has_reader(dialect: str) -> bool:
    return dialect in (*UPSTREAM_DIALECTS, *_LOWERINGS, *_READERS) or dialect.startswith("iree_")


def advice_on_dialect(dialect: str, text: str) -> str:
    """For a file, `text`, that uses a dialect which is not built."""
    if dialect in UPSTREAM_DIALECTS:
        return (
            "give `--mlir-opt mlir-opt-22` to have it read, or convert the file with "
            "`mlir-opt-22 --mlir-print-op-generic FILE`"
        )
    if dialect in _LOWERINGS:
        tool, command = _LOWERINGS[dialect]
        command = _FROM_ONNX if "torch.onnx_meta" in text else command
        return (
            f"mlir-opt lacks '{dialect}', and {tool} has it: `{command} FILE` gives linalg. "
            f"Or {_GIVE}"
        )
    unknown = "the opt tool of the project that defines it", "PROJECT-opt"
    tool, command = _READERS.get("util" if dialect.startswith("iree_") else dialect, unknown)
    return (
        f"mlir-opt lacks '{dialect}': use {tool}. Convert the file with "
        f"`{command} --mlir-print-op-generic FILE`, or {_GIVE}"
    )


def advice_on_bytecode(bytecode: str) -> str:
    if dialect := foreign_dialect_of(bytecode):
        return advice_on_dialect(dialect, bytecode)
    return (
        "give `--mlir-opt mlir-opt-22` to have it read, or convert it with "
        "`mlir-opt-22 --mlir-print-op-generic FILE.mlirbc -o FILE.mlir`"
    )
