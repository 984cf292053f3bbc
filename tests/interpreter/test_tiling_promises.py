"""A default run checks the tilings that are right only on the author's word, and no others."""

from pathlib import Path

import pytest

from transformd.interpreter import api

EXAMPLES = Path(__file__).parents[2] / "examples"
REDUCTION = """
!op = !transform.any_op
func.func @f(%a: tensor<4x6xf32>, %c: tensor<f32>) -> tensor<f32> {
  %half = arith.constant 0.5 : f32
  %0 = linalg.reduce ins(%a : tensor<4x6xf32>) outs(%c : tensor<f32>) dimensions = [0, 1]
    (%x: f32, %sum: f32) {
      %scaled = arith.mulf SCALED, %half : f32
      %next = arith.addf %scaled, PLAIN : f32
      linalg.yield %next : f32
    }
  return %0 : tensor<f32>
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !op) {
    %op = transform.structured.match ops{["linalg.reduce"]} in %root : (!op) -> !op
    %r:3 = transform.structured.tile_using_for %op tile_sizes SIZES : (!op) -> (!op, !op, !op)
    transform.yield
  }
}
"""
SUM = REDUCTION.replace("SCALED", "%x").replace("PLAIN", "%sum")
RUNNING_AVERAGE = REDUCTION.replace("SCALED", "%sum").replace("PLAIN", "%x")


@pytest.mark.parametrize(
    ("payload", "sizes", "verdict"),
    [
        (RUNNING_AVERAGE, "[1, 4]", "not_checked"),
        (RUNNING_AVERAGE, "[2, 4]", "different"),
        (RUNNING_AVERAGE, "[1, 1] interchange = [1, 0]", "different"),
        (SUM, "[2, 4] interchange = [1, 0]", "not_checked"),
    ],
    ids=["in order", "in blocks", "interchanged", "associative"],
)
def test_reordering_a_reduction_is_checked(payload, sizes, verdict):
    report = api.run(api.Request(payload.replace("SIZES", sizes)))
    assert report.check.verdict == verdict
    assert report.status == ("mismatch" if verdict == "different" else "ok")


@pytest.mark.parametrize("name", ["fuse-matmul-bias-relu", "attention"])
def test_fusion_examples_are_right_without_a_promise(name):
    text = (EXAMPLES / f"{name}.mlir").read_text()
    assert api.run(api.Request(text, check="on")).check.verdict == "same"
    report = api.run(api.Request(text, strict=True))
    assert (report.status, report.check.verdict) == ("ok", "not_checked")
    assert "linalg." not in report.ir.split("scf.forall")[0]
