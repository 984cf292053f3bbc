"""Tiling, vectorizing, bufferizing, freeing and lowering, together and with default options."""

import pytest

from transformd.interpreter import api

PAYLOAD = """
!c = tensor<10x9xf32>
func.func @f(%a: tensor<10x7xf32>, %b: tensor<7x9xf32>, %c: !c) -> (!c, !c) {
  %0 = linalg.matmul ins(%a, %b : tensor<10x7xf32>, tensor<7x9xf32>) outs(%c : !c) -> !c
  %1 = linalg.add ins(%0, %c : !c, !c) outs(%c : !c) -> !c
  return %0, %1 : !c, !c
}"""
SCRIPT = """
!op = !transform.any_op
transform.named_sequence @__transform_main(%root: !op {transform.readonly}) {
  %matmul = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op
  %tile, %loops:3 = transform.structured.tile_using_for %matmul tile_sizes [4, 4, 4]
    : (!op) -> (!op, !op, !op, !op)
  transform.structured.vectorize %tile vector_sizes [4, 4, 4] : !op
  transform.yield
}"""
PASSES = [
    *("canonicalize", "lower-vector-mask", "one-shot-bufferize{bufferize-function-boundaries}"),
    *("buffer-deallocation-pipeline", "convert-bufferization-to-memref", "convert-linalg-to-loops"),
    *("lower-vector-multi-reduction", "convert-vector-to-scf", "expand-strided-metadata"),
    *("lower-affine", "convert-scf-to-cf", "reconcile-unrealized-casts"),
]


@pytest.mark.parametrize("check", ["auto", "on"])
def test_a_ragged_matmul_whose_init_is_read_again(check):
    report = api.run(
        api.Request(PAYLOAD, SCRIPT, passes=PASSES, trace=True, strict=True, check=check)
    )
    assert (report.status, list(report.hints)) == ("ok", [])
    assert "cf.cond_br" in report.ir and "memref.copy" in report.ir
    assert not [each for each in ("linalg.", "scf.", "affine.", "tensor<") if each in report.ir]
    assert check == "auto" or str(report.check) == "same"
