"""Today's spelling of the payload ops that LLVM 17 to 21 write differently."""

from __future__ import annotations

_PACKING = "inner_dims_pos = [0] inner_tiles = [4] into %b"
_MATRICES = "ins(%a, %b : {0}, {0}) outs(%c : {0}) -> {0}"
_SQUARES, _CUBES = (_MATRICES.format(f"tensor<{shape}xf32>") for shape in ("4x4", "4x4x4"))
_MATERIALIZE = "bufferization.materialize_in_destination"


def _product(*operands: str) -> str:
    is_batch = operands[0].startswith("b")
    loops = f"{'b, ' * is_batch}m, n, k"
    maps = ", ".join(f"affine_map<({loops}) -> ({each})>" for each in operands)
    return (
        f"linalg.{'batch_' * is_batch}matmul indexing_maps = [{maps}] "
        f"{_CUBES if is_batch else _SQUARES}"
    )


def _expand(type: str) -> str:
    return (
        f"{type}.expand_shape %a [[0, 1]] output_shape [%n, 4] : {type}<?xf32> into {type}<?x4xf32>"
    )


RENAMED = {
    "arith.maxf": "arith.maximumf %a, %b : f32",
    "arith.minf": "arith.minimumf %a, %b : f32",
    "bufferization.copy_tensor": (
        f"{_MATERIALIZE} %a in %b : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>"
    ),
    "bufferization.to_memref": "bufferization.to_buffer %a : tensor<4xf32> to memref<4xf32>",
    "linalg.batch_matmul_transpose_a": _product("b, k, m", "b, k, n", "b, m, n"),
    "linalg.batch_matmul_transpose_b": _product("b, m, k", "b, n, k", "b, m, n"),
    "linalg.elemwise_binary": f"linalg.elementwise kind=#linalg.elementwise_kind<add> {_SQUARES}",
    "linalg.elemwise_unary": (
        "linalg.elementwise kind=#linalg.elementwise_kind<exp> "
        "ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) -> tensor<4xf32>"
    ),
    "linalg.init_tensor": "tensor.empty(%n) : tensor<?x4xf32>",
    "linalg.matmul_transpose_a": _product("k, m", "k, n", "m, n"),
    "linalg.matmul_transpose_b": _product("m, k", "n, k", "m, n"),
    "linalg.matmul_unsigned": f"linalg.matmul {{cast = #linalg.type_fn<cast_unsigned>}} {_SQUARES}",
    "memref.tensor_store": (
        f"{_MATERIALIZE} %a in writable %b : (tensor<4xf32>, memref<4xf32>) -> ()"
    ),
    "scf.foreach_thread": "scf.forall (%i) in (4) {}",
    "tensor.pack": f"linalg.pack %a {_PACKING} : tensor<8xf32> -> tensor<2x4xf32>",
    "tensor.unpack": f"linalg.unpack %a {_PACKING} : tensor<2x4xf32> -> tensor<8xf32>",
    "vector.extractelement": "vector.extract %a[%i] : f32 from vector<4xf32>",
    "vector.flat_transpose": "vector.transpose %a, [1, 0] : vector<2x4xf32> to vector<4x2xf32>",
    "vector.insertelement": "vector.insert %a, %b[%i] : f32 into vector<4xf32>",
    "vector.matrix_multiply": (
        "llvm.intr.matrix.multiply %a, %b {lhs_rows = 2 : i32, lhs_columns = 2 : i32, "
        "rhs_columns = 2 : i32} : (vector<4xf32>, vector<4xf32>) -> vector<4xf32>"
    ),
    "vector.reshape": "vector.shape_cast %a : vector<8xf32> to vector<2x4xf32>",
    "vector.splat": "vector.broadcast %a : f32 to vector<4xf32>",
    "vector.warp_execute_on_lane_0": "gpu.warp_execute_on_lane_0(%i)[32] {}",
}
"""By its old name, an example of what stands for each op today."""

RESPELLED = (
    "bufferization.to_buffer %a : tensor<4xf32> to memref<4xf32>",
    "bufferization.to_tensor %a restrict : memref<4xf32> to tensor<4xf32>",
    _expand("memref"),
    _expand("tensor"),
    "scf.reduce(%a : f32) { ^bb0(%x: f32, %y: f32): scf.reduce.return %x : f32 }",
    "vector.extract %a[0] : f32 from vector<4xf32>",
    "vector.interleave %a, %b : vector<4xf32> -> vector<8xf32>",
)
"""An example of each op that kept its name."""


def advice_on_name(name: str) -> str | None:
    example = RENAMED.get(name)
    return example and f"today '{name}' is written `{example}`"


def advice_on_syntax(name: str) -> str | None:
    fitting = (each for each in RESPELLED if each.startswith((f"{name} ", f"{name}(")))
    return next((f"it is written `{each}`" for each in fitting), None)
