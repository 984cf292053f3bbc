"""Steps that meet a pole, an overflow, an empty loop, or gaps in memory.

The expectations are model-labelled.
"""

import math

import pytest

import native_runs
import payloads
import scripts
from native_runs import Argument
from payloads import around, generic_op
from scripts import LINALG_OPS, answer, match, patterns, step
from transformd.interpreter import api

PACK = LINALG_OPS + step("structured.pack {} packed_sizes = [0, 4]")
SPLIT = LINALG_OPS + step("structured.split_reduction {} {split_factor = 2}", 4)
ZERO, LEAST = "0.0 : f32", "0xFF800000 : f32"
REFUSED = ("mismatch", "unverified")
BUFFERIZE = (
    "one-shot-bufferize{bufferize-function-boundaries "
    "function-boundary-type-conversion=identity-layout-map}"
)


def pad(*values, by=4):
    options = f"{{padding_values = [{', '.join(values)}], padding_dimensions = [1]}}"
    return LINALG_OPS + step(f"structured.pad {{}} pad_to_multiple_of [{by}] {options}", 3)


def rewritten(payload, steps="", passes=()):
    report = api.run(api.Request(payload, scripts.schedule(steps), passes=passes))
    assert report.status == "ok", report.diagnostics
    return report.ir


def weighted_sum(factor):
    """The sum of `%w * %e` along each row. `%m` is the same for a whole row."""
    body = f"""{{ ^bb0(%w: f32, %x: f32, %m: f32, %o: f32):
      %one = arith.constant 1.0 : f32  %d = arith.subf %x, %m : f32  {factor}
      %t = arith.mulf %w, %e : f32  %s = arith.addf %o, %t : f32  linalg.yield %s : f32 }}"""
    op = generic_op(2, [[0, 1], [0, 1], [0], [0]])
    return payloads.function(op, [[2, 5], [2, 5], [2], [2]], body=body)


@pytest.mark.parametrize(
    "factor",
    [
        "%l = math.log %x : f32  %e = arith.subf %l, %m : f32",
        "%e = arith.divf %m, %x : f32",
        "%e = arith.divf %one, %d : f32",
        "%e = math.rsqrt %x : f32",
        "%e = math.exp %d : f32",
        "%p = arith.addf %x, %m : f32  %e = math.log %p : f32",
        """%k = linalg.index 1 : index  %i = arith.index_cast %k : index to i32
        %f = arith.sitofp %i : i32 to f32  %g = arith.subf %m, %f : f32
        %e = arith.divf %one, %g : f32""",
    ],
)
def test_a_padded_zero_does_not_cancel_what_padding_makes_infinite(factor):
    assert answer(weighted_sum(factor), PACK) in REFUSED


@pytest.mark.parametrize("filler", [LEAST, "#ub.poison"])
def test_a_padded_zero_does_not_cancel_a_padded_infinity(filler):
    payload = weighted_sum("%e = arith.negf %d : f32")
    assert answer(payload, pad(ZERO, filler, ZERO, ZERO)) in REFUSED


@pytest.mark.parametrize(
    ("factor", "filler"),
    [
        ("%e = math.exp %d : f32", LEAST),
        ("%e = math.tanh %d : f32", ZERO),
        ("%e = arith.divf %d, %m : f32", ZERO),
        ("%e = math.log %m : f32", ZERO),
        (
            """%g = math.exp %d : f32  %h = arith.addf %g, %one : f32
            %e = arith.divf %one, %h : f32""",
            ZERO,
        ),
    ],
)
def test_a_padded_zero_cancels_what_stays_finite(factor, filler):
    assert answer(weighted_sum(factor), pad(ZERO, filler, ZERO, ZERO)) == "proved"


def test_an_added_iteration_reads_the_padding_of_another_init():
    a, b = "tensor<2x5xf32>", "tensor<2xf32>"
    body = f"""%z = arith.constant {ZERO}
      %cleared, %r = linalg.{generic_op(2, [[0, 1], [0]])} outs(%a0, %a1 : {a}, {b}) {{
      ^bb0(%x: f32, %o: f32): %s = arith.addf %o, %x : f32  linalg.yield %z, %s : f32, f32
      }} -> ({a}, {b})"""
    assert answer(around([a, b], body, b), pad("1.0 : f32", ZERO)) in REFUSED


def reduction(combiner, element, rank=1):
    body = f"""{{ ^bb0(%x: {element}, %o: {element}):
      %s = arith.{combiner.replace("{}", "%o, %x")} : {element}  linalg.yield %s : {element} }}"""
    op = generic_op(rank, [range(rank), []])
    return payloads.function(op, [[4] * rank, []], element, body=body)


@pytest.mark.parametrize(
    ("rank", "how", "results", "is_kept"),
    [
        (1, "split_reduction {} {split_factor = 2}", 4, False),
        (1, "tile_reduction_using_for {} by tile_sizes = [2]", 4, False),
        (1, "tile_reduction_using_forall {} by num_threads = [2] tile_sizes = []", 4, False),
        (2, "interchange {} iterator_interchange = [1, 0]", 1, False),
        (2, "tile_using_for {} tile_sizes [0, 2]", 2, False),
        (2, "tile_using_for {} tile_sizes [2, 0]", 2, True),
        (1, "tile_using_for {} tile_sizes [2]", 2, True),
    ],
)
def test_a_regrouped_sum_may_wrap(rank, how, results, is_kept):
    """MAX, -MAX, MAX, -MAX never overflows, but the sum of every other term does."""
    steps = LINALG_OPS + step(f"structured.{how}", results)
    assert ("nsw" in rewritten(reduction("addi {} overflow<nsw>", "i32", rank), steps)) == is_kept
    assert "nuw" in rewritten(reduction("addi {} overflow<nuw>", "i32", rank), steps)


@pytest.mark.parametrize(
    "loop",
    [
        """%z = arith.constant 0 : i32
        %r = affine.for %i = 0 to 4 iter_args(%o = %z) -> i32 {
          %x = affine.load %a0[%i, 0] : memref<4x4xi32>
          %s = arith.addi %o, %x overflow<nsw> : i32  affine.yield %s : i32 } {outer}""",
        """affine.for %i = 0 to 4 { affine.for %j = 0 to 4 {
          %x = affine.load %a0[%i, %j] : memref<4x4xi32>  %o = affine.load %a1[] : memref<i32>
          %s = arith.addi %o, %x overflow<nsw> : i32
          affine.store %s, %a1[] : memref<i32> } } {outer}""",
    ],
)
def test_a_jammed_sum_may_wrap(loop):
    steps = """%l = transform.structured.match attributes {outer} in %root : (!op) -> !op
      transform.loop.unroll_and_jam %l {factor = 2} : !op"""
    assert "nsw" not in rewritten(around(["memref<4x4xi32>", "memref<i32>"], loop), steps)


@pytest.mark.parametrize(("flags", "expected"), [("fastmath<ninf>", "proved"), ("", "mismatch")])
def test_the_least_number_pads_a_maximum_that_rules_out_infinity(flags, expected):
    least = "-3.40282347E+38 : f32"
    assert (
        answer(reduction(f"maximumf {{}} {flags}", "f32", 2), pad(least, least, by=3)) == expected
    )


def test_a_type_of_positive_numbers_has_a_least_one_and_no_zero():
    assert "constant 5.877470e-39" in rewritten(reduction("maximumf {}", "f8E8M0FNU"), SPLIT)
    request = api.Request(reduction("addf {}", "f8E8M0FNU"), scripts.schedule(SPLIT))
    assert api.run(request).status == "failed"


def counting(type, shape):
    return Argument(type, shape, [*range(1, math.prod(shape) + 1)])


def test_padding_to_a_multiple_of_1_adds_nothing_to_an_empty_loop(llvm_tool):
    row, cut, one = "tensor<4xf32>", "tensor<?xf32>", "tensor<f32>"
    body = f"""%n = affine.min affine_map<(d0) -> (d0, 1)>(%a2)
      %s = tensor.extract_slice %a0[0] [%n] [1] : {row} to {cut}
      %r = linalg.reduce {{arith.maximumf}} ins(%s : {cut}) outs(%a1 : {one}) dimensions = [0]"""
    how = f"to padding_sizes [1] pad_to_multiple_of {{padding_values = [{ZERO}, {ZERO}]}}"
    steps = LINALG_OPS + step(f"structured.pad_tiling_interface {{}} {how}", 2)
    ir = rewritten(around([row, one, "index"], body, one), steps)
    given = [counting(row, [4]), Argument(one, [], [-1]), Argument("index", [], [0])]
    assert native_runs.run_all(llvm_tool, [(ir, given)]) == [[-1]]


def test_an_unpack_may_drop_the_end_of_what_was_packed(llvm_tool):
    plain, packed = "tensor<?xf32>", "tensor<2x4xf32>"
    layout = "inner_dims_pos = [0] inner_tiles = [4]"
    body = f"""%e = tensor.empty() : {packed}
      %p = linalg.pack %a0 {layout} into %e : {plain} -> {packed}
      %r = linalg.unpack %p {layout} into %a1 : {packed} -> {plain}"""
    payload = around([plain, plain], body, plain)
    given = [counting(plain, [8]), counting(plain, [7])]
    ir = rewritten(payload, passes=["canonicalize"])
    assert native_runs.run_all(llvm_tool, [(ir, given)]) == [[1, 2, 3, 4, 5, 6, 7]]
    assert "pack" not in rewritten(payload.replace("into %a1", "into %a0"), passes=["canonicalize"])


def test_a_split_transfer_keeps_rows_whose_length_is_no_power_of_two(llvm_tool):
    buffer, rows = "memref<?x?xf32>", "vector<4x3xf32>"
    body = f"""%c0 = arith.constant 0 : index  %z = arith.constant {ZERO}
      %v = vector.transfer_read %a0[%c0, %c0], %z : {buffer}, {rows}
      vector.transfer_write %v, %a1[%c0, %c0] : {rows}, {buffer}"""
    split = 'vector.split_transfer_full_partial split_transfer_strategy = "vector-transfer"'
    ir = rewritten(around([buffer, buffer], body), patterns(split))
    given = [counting(buffer, [2, 3]), Argument(buffer, [3, 3], [9] * 9)]
    [found] = native_runs.run_all(llvm_tool, [(ir, given)])
    assert found[6:] == [1, 2, 3, 4, 5, 6, 0, 0, 0]


@pytest.mark.parametrize("is_called", [False, True])
def test_a_gather_from_a_slice_skips_the_gaps_between_its_rows(llvm_tool, is_called):
    whole, part, turned = "tensor<2x4xf32>", "tensor<2x3xf32>", "tensor<3x2xf32>"
    cut = f"%s = tensor.extract_slice %a0[0, 0] [2, 3] [1, 1] : {whole} to {part}"
    turn = f"""%r = linalg.{generic_op(2, [[0, 1]])} outs(%a1 : {turned}) {{ ^bb0(%o: f32):
      %i = linalg.index 0 : index  %j = linalg.index 1 : index
      %v = tensor.extract %s[%j, %i] : {part}  linalg.yield %v : f32 }} -> {turned}"""
    steps = match("%op", "linalg.generic")
    steps += "transform.structured.vectorize %op {vectorize_nd_extract} : !op"
    if is_called:  # only bufferization sees that it is a slice
        call = f"%r = call @g(%s, %a1) : ({part}, {turned}) -> {turned}"
        callee = f"""func.func private @g(%s: {part}, %a1: {turned}) -> {turned} {{
          {turn}  return %r : {turned} }}"""
        payload = around([whole, turned], cut + call, turned) + callee
        ir = rewritten(payload, steps, ["inline", BUFFERIZE])
        whole, turned = (each.replace("tensor", "memref") for each in (whole, turned))
    else:
        ir = rewritten(around([whole, turned], cut + turn, turned), steps)
    given = [counting(whole, [2, 4]), counting(turned, [3, 2])]
    [found] = native_runs.run_all(llvm_tool, [(ir, given)])
    assert found[-6:] == [1, 5, 2, 6, 3, 7]
