"""Ops with no iterations, and tiles that turn out to have none."""

import pytest

import scripts
from payloads import assert_same, function, windowed
from scripts import match, step
from transformd.interpreter import api

PRODUCT = """
func.func @f(%a: !a, %b: !b, %c: !c) -> !c {
  %zero = arith.constant 0.0 : f32
  %e = linalg.abs {producer} ins(%a : !a) outs(%a : !a) -> !a
  %f = linalg.fill {producer} ins(%zero : f32) outs(%c : !c) -> !c
  %r = linalg.matmul ins(%e, %b : !a, !b) outs(%f : !c) -> !c
  return %r : !c
}"""
PACK = step("structured.pack {} packed_sizes = [3, 3, 3]", name="%packed")
FUSE = """%p = transform.structured.match attributes {producer} in %root : (!op) -> !op
transform.structured.fuse_into_containing_op %p into %x#1 : (!op, !op) -> (!op, !op)"""
LOWER_UNPACK = """%u = transform.structured.match ops{["linalg.unpack"]} in %root
  : (!op) -> !transform.op<"linalg.unpack">
transform.structured.lower_unpack %u : (!transform.op<"linalg.unpack">)
  -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">,
      !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)"""
IN_PARALLEL = "structured.tile_using_forall {} tile_sizes [3]"
STEPS = {
    "for": step("structured.tile_using_for {} tile_sizes [3]", 2),
    "forall": step(IN_PARALLEL, 2),
    "fuse": step("structured.fuse {} tile_sizes [3]", 2),
    "into tiles": step(IN_PARALLEL, 2) + FUSE,
    "into threads": step("structured.tile_using_forall {} num_threads [3, 2]", 2) + FUSE,
    "pad": step("structured.pad {} {padding_dimensions = [0, 1, 2]}", 3),
    "reduction": step("structured.tile_reduction_using_for {} by tile_sizes = [0, 0, 3]", 4),
    "threads": step("structured.tile_reduction_using_forall {} by num_threads = [0, 0, 3]", 4),
    "lower unpack": PACK + LOWER_UNPACK,
    "tile pack": PACK + match("%u", "linalg.pack") + step(IN_PARALLEL, 2, "%u"),
    "tile unpack": PACK + match("%u", "linalg.unpack") + step(IN_PARALLEL, 2, "%u"),
}


@pytest.mark.parametrize("name", STEPS)
@pytest.mark.parametrize(("m", "n", "k"), [(0, 4, 4), (4, 0, 4), (4, 4, 0)])
def test_an_op_with_an_empty_loop_can_be_transformed(m, n, k, name):
    types = f"!a = tensor<{m}x{k}xf32> !b = tensor<{k}x{n}xf32> !c = tensor<{m}x{n}xf32>"
    script = scripts.schedule(match("%op", "linalg.matmul") + STEPS[name])
    for passes in ([], ["canonicalize"]):
        assert_same(types + PRODUCT, script, passes=passes)


THREADS = step("structured.tile_using_forall {} num_threads [0, 4]", 2)


def convolved(steps, kind="tensor", check="on"):
    op = windowed("conv_1d_nwc_wcf", [2], [1])
    payload = function(op, [[1, "?", 2], ["?", 2, 2], [1, "?", 2]], kind=kind)
    return api.run(api.Request(payload, scripts.schedule(scripts.LINALG_OPS + steps), check=check))


@pytest.mark.parametrize("kind", ["tensor", "memref"])
@pytest.mark.parametrize(
    "steps",
    [
        THREADS,
        THREADS + step("structured.tile_using_for {} tile_sizes [0, 0, 1]", 2, "%x#0", "%y"),
        "%parts = transform.structured.split %op after 4 {dimension = 1} : !op",
    ],
    ids=["threads", "threads of tiles", "split"],
)
def test_an_empty_tile_of_a_convolution_reads_nothing(steps, kind):
    report = convolved(steps, kind)
    assert (report.status, report.check.verdict) == ("ok", "same"), report.diagnostics


def test_copying_the_image_of_an_empty_tile_is_out_of_bounds():
    report = convolved(THREADS + step("structured.promote {}", 1, "%x#0", "%y"), "memref", "auto")
    assert report.status == "unverified"
    assert "an idle tile reads out of bounds" in report.diagnostics[-1].help


@pytest.mark.parametrize("operands", ["ins(%u : !t) outs(%a : !t)", "ins(%a : !t) outs(%u : !t)"])
def test_an_idle_thread_unpacks_nothing(operands):
    payload = f"""!t = tensor<6xf32>
    func.func @f(%a: !t, %p: tensor<3x2xf32>) -> !t {{
      %u = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [2] into %a {{producer}}
        : tensor<3x2xf32> -> !t
      %r = linalg.abs {operands} -> !t
      return %r : !t
    }}"""
    threads = step("structured.tile_using_forall {} num_threads [4]", 2)
    script = scripts.schedule(match("%op", "linalg.abs") + threads + FUSE)
    report = api.run(api.Request(payload, script, check="on"))
    assert (report.status, report.check.verdict) == ("ok", "same")
