"""Tilings and their kin that change the order of a structured op's iterations."""

from pathlib import Path

import pytest

import payloads
import scripts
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
    ("payload", "sizes", "status"),
    [
        (RUNNING_AVERAGE, "[1, 4]", "ok"),
        (RUNNING_AVERAGE, "[2, 4]", "mismatch"),
        (RUNNING_AVERAGE, "[1, 1] interchange = [1, 0]", "mismatch"),
        (SUM, "[2, 4] interchange = [1, 0]", "ok"),
    ],
    ids=["in order", "in blocks", "interchanged", "associative"],
)
def test_reordering_a_reduction_is_judged(payload, sizes, status):
    report = api.run(api.Request(payload.replace("SIZES", sizes)))
    assert report.status == status


@pytest.mark.parametrize("name", ["fuse-matmul-bias-relu", "attention"])
def test_fusion_examples_are_proved(name):
    text = (EXAMPLES / f"{name}.mlir").read_text()
    assert api.run(api.Request(text, check="on")).check.verdict == "same"
    report = api.run(api.Request(text, strict=True))
    assert (report.status, {each.outcome for each in report.legality}) == ("ok", {"proved"})
    assert "linalg." not in report.ir.split("scf.forall")[0]


VIEW = "memref<6x6xf32, strided<[7, 1], offset: {}>>"
IN_PLACE = """
func.func @f(%m: memref<7x7xf32>, %other: memref<7x7xf32>, %last: memref<f32>) {{
  %in = memref.subview {source}[0, 0] [6, 6] [1, 1] : memref<7x7xf32> to {first}
  %out = memref.subview %m[0, 1] [6, 6] [1, 1] : memref<7x7xf32> to {second}
  linalg.generic {{indexing_maps = [affine_map<(i, j) -> ({read})>, affine_map<(i, j) -> (i, j)>],
                  iterator_types = ["parallel", "parallel"]}}
      ins({input}) outs(%out : {second}) {{
  ^bb0(%x: f32, %y: f32):
    {body}
    linalg.yield %z : f32
  }}
  return
}}"""
NEGATE = "%z = arith.negf %x : f32"
DELAY = "%z = memref.load %last[] : memref<f32>  memref.store %x, %last[] : memref<f32>"


@pytest.mark.parametrize(
    "step",
    [
        scripts.step("structured.tile_using_for {} tile_sizes [4, 3] interchange = [1, 0]", 3),
        scripts.step("structured.fuse {} tile_sizes [0, 3]", 2),
        "%parts = transform.structured.split %op after 3 {dimension = 1} : !op",
    ],
    ids=["tile", "fuse", "split"],
)
@pytest.mark.parametrize(
    ("source", "input", "read", "body", "status"),
    [
        ("%other", "%in", "j, i", NEGATE, "ok"),
        ("%other", "%out", "i, j", NEGATE, "ok"),
        ("%other", "%out", "j, i", NEGATE, "mismatch"),
        ("%m", "%in", "j, i", NEGATE, "mismatch"),
        ("%other", "%in", "i, j", DELAY, "mismatch"),
    ],
    ids=["apart", "in place", "transposed in place", "overlapping views", "body that stores"],
)
def test_iterations_that_may_meet_in_memory_are_judged(source, input, read, body, status, step):
    first, second = VIEW.format(0), VIEW.format(1)
    typed = f"{input} : {first if input == '%in' else second}"
    payload = IN_PLACE.format(
        source=source, input=typed, read=read, body=body, first=first, second=second
    )
    report = api.run(api.Request(payload, scripts.schedule(scripts.LINALG_OPS + step)))
    assert (report.status, report.hints) == (status, [])


VECTORIZE = "transform.structured.vectorize %op : !op"
CHILDREN = scripts.match("%f", "func.func") + scripts.step(
    "structured.vectorize_children_and_apply_patterns {}", 1, "%f"
)
SHIFT = """
!in = memref<6xf32, strided<[1], offset: {0}>>
!out = memref<6xf32, strided<[1], offset: {1}>>
func.func @f(%m: memref<12xf32>) {{
  %in = memref.subview %m[{0}] [6] [1] : memref<12xf32> to !in
  %out = memref.subview %m[{1}] [6] [1] : memref<12xf32> to !out
  linalg.add ins(%in, %out : !in, !out) outs(%out : !out)
  return
}}"""


@pytest.mark.parametrize(
    ("step", "read", "written", "status"),
    [
        *[(each, 0, 1, "mismatch") for each in (VECTORIZE, CHILDREN)],
        (VECTORIZE, 1, 0, "ok"),
        (VECTORIZE, 0, 6, "ok"),
        (scripts.step("structured.tile_using_for {} tile_sizes [4]", 2), 0, 1, "ok"),
    ],
)
def test_an_iteration_sees_what_earlier_ones_wrote(step, read, written, status):
    script = scripts.schedule(scripts.LINALG_OPS + step)
    assert api.run(api.Request(SHIFT.format(read, written), script)).status == status


@pytest.mark.parametrize(
    ("divisor", "shapes", "status"),
    [
        (1, {}, "ok"),
        (2, {}, "unverified"),
        (2, {"f": [[10]] * 3}, "ok"),
        (2, {"f": [[9]] * 3}, "mismatch"),
    ],
)
def test_two_tile_sizes_need_their_divisor_to_divide_a_dynamic_extent(divisor, shapes, status):
    sizes = f"""%low, %high, %at = transform.structured.multitile_sizes %op
        {{dimension = 0, target_size = 4, divisor = {divisor}}} : (!op) -> !op"""
    payload = payloads.function("sub", [["?"]] * 3)
    script = scripts.schedule(scripts.LINALG_OPS + sizes)
    assert api.run(api.Request(payload, script, shapes=shapes)).status == status


@pytest.mark.parametrize("step", [VECTORIZE, scripts.step("structured.linalg_copy_to_memref {}")])
def test_a_buffer_that_a_loop_carries_may_be_any_other(step):
    payload = """!in = memref<6xf32, strided<[1]>>
    !out = memref<6xf32, strided<[1], offset: 1>>
    func.func @f(%m: memref<7xf32>) {
      %in = memref.subview %m[0] [6] [1] : memref<7xf32> to !in
      %out = memref.subview %m[1] [6] [1] : memref<7xf32> to !out
      affine.for %i = 0 to 2 iter_args(%x = %in) -> !in {
        linalg.copy ins(%x : !in) outs(%out : !out)
        affine.yield %x : !in
      }
      return
    }"""
    report = api.run(api.Request(payload, scripts.schedule(scripts.LINALG_OPS + step)))
    assert report.status == "unverified"


SCAN = """!t = tensor<6x6xf32>
func.func @f(%a: !t, %start: tensor<6xf32>) -> !t {
  %sums, %totals = linalg.OP ins(%a : !t) outs(%a, %start : !t, tensor<6xf32>) {
  ^bb0(%x: f32, %unused: f32, %sum: f32):
    %next = arith.addf %x, %sum : f32
    linalg.yield FIRST, %next : f32, f32
  } -> (!t, tensor<6xf32>)
  %r = linalg.abs ins(%sums : !t) outs(%a : !t) -> !t
  return %r : !t
}""".replace("OP", payloads.generic_op(2, [[0, 1], [0, 1], [0]]))


@pytest.mark.parametrize(
    ("first", "sizes", "is_fused"),
    [("%next", [0, 4], False), ("%sum", [0, 4], False), ("%next", [4], True), ("%x", [0, 4], True)],
)
def test_a_scan_is_fused_only_where_its_loop_stays_whole(first, sizes, is_fused):
    payload, root = SCAN.replace("FIRST", first), scripts.match("%op", "linalg.abs")
    fuse = scripts.step(f"structured.fuse {{}} tile_sizes {sizes}", 2)
    text = payloads.assert_same(payload, scripts.schedule(root + fuse)).ir
    assert (text.index("scf.for") < text.rindex("linalg.generic")) == is_fused
    steps = scripts.match("%scan", "linalg.generic")
    steps += scripts.step(f"structured.tile_using_forall {{}} tile_sizes {sizes}", 2)
    steps += "transform.structured.fuse_into_containing_op %scan into %x#1"
    steps += " : (!op, !op) -> (!op, !op)"
    payloads.assert_same(payload, scripts.schedule(root + steps))
