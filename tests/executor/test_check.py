"""What the check calls a difference, what it lets pass, and when it declines to say."""

import numpy as np
import pytest

from transformd.interpreter import api
from transformd.interpreter.executor.execution import execute, find_function
from transformd.interpreter.executor.rules import rule


def function(body, type="tensor<8xf32>", result=None, more=""):
    returns = "" if "memref" in type and not result else f"%r : {result or type}"
    return f"""func.func @f(%x: {type}, %y: {type}{more}) {returns.replace("%r :", "->")} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %zero = arith.constant 0.0 : f32
      {body.replace("!t", type)}
      return {returns}
    }}"""


def check(before, after, shapes=None, **how):
    request = api.CompareRequest(function(before, **how), function(after, **how), shapes or {})
    report = api.compare(request)
    assert report.status in ("ok", "mismatch"), report.diagnostics
    assert (report.status == "mismatch") == (report.check.verdict == "different")
    return report.check


SUM = "%r = arith.addf %x, %y : !t"
SWAPPED_SUM = "%r = arith.addf %y, %x : !t"
EMPTY = "%e = tensor.empty() : !t\n"


def copy_of_first(count, into):
    return f"""%s = tensor.extract_slice %x[0] [{count}] [1] : !t to tensor<{count}xf32>
      %r = tensor.insert_slice %s into {into}[0] [{count}] [1] : tensor<{count}xf32> into !t"""


def test_a_difference_comes_with_a_count_and_an_example():
    found = check(copy_of_first(8, "%y"), "%z = arith.subf %y, %y : !t\n" + copy_of_first(5, "%z"))
    assert (found.kind, found.function, found.shapes) == ("values", "f", [[8], [8]])
    assert (found.wrong_elements, found.total_elements) == (3, 8)
    assert (found.example.output, found.example.index) == ("result 0", [5])


def test_undefined_contents_count_only_where_the_original_is_defined():
    half, whole = EMPTY + copy_of_first(4, "%e"), EMPTY + copy_of_first(8, "%e")
    assert check(half, whole).verdict == "same"
    found = check(whole, half)
    assert (found.kind, found.wrong_elements) == ("undefined_contents", 4)


def test_undefined_lanes_may_pass_through_if_they_reach_no_result():
    padded = """%p = ub.poison : f32
      %v = vector.transfer_read %x[%c0], %p : !t, vector<16xf32>
      %w = vector.transfer_read %y[%c0], %p : !t, vector<16xf32>
      %s = arith.addf %v, %w : vector<16xf32>
    """
    write = "%r = vector.transfer_write %s, %y[%c0] : vector<16xf32>, !t"
    assert check(SUM, padded + write).verdict == "same"
    spill = """%t = vector.reduction <add>, %s : vector<16xf32> into f32
      %r = tensor.insert %t into %y[%c0] : !t"""
    assert check(SUM, padded + spill).kind == "undefined_contents"


@pytest.mark.parametrize(
    ("original", "reason"),
    [
        (EMPTY + "%r = arith.addf %x, %e : !t", "result 0 is undefined"),
        (
            "%z = arith.constant dense<0.0> : !t\n%r = arith.divf %x, %z : !t",
            "only infinities and NaNs",
        ),
        (
            "%n = arith.constant 8 : index\n%r = tensor.insert %zero into %x[%n] : !t",
            "the original is undefined: 'tensor.insert' reaches index 8",
        ),
    ],
)
def test_what_cannot_be_judged_is_not_called_the_same(original, reason):
    found = check(original, "%w = tensor.cast %x : !t to !t\n" + original.replace("%x", "%w"))
    assert found.verdict == "not_checked"
    assert reason in found.reason


def test_memory_is_budgeted_before_it_is_allocated():
    found = check(SUM, SWAPPED_SUM, {"f": [[10**6, 10**6]] * 2}, type="tensor<?x?xf32>")
    assert found.verdict == "not_checked"
    assert "more memory" in found.reason


def test_a_loop_that_cannot_finish_is_given_up():
    spin = "%n = arith.constant 1000000000000 : index\n"
    spin += """%r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %x) -> !t {
      %u = arith.addf %x, %y : !t
      scf.yield %u : !t
    }"""
    assert "more work" in check(SUM, spin).reason


def test_a_function_that_did_not_change_is_not_run():
    unknown = '%r = "my.op"(%x) : (!t) -> !t'
    assert str(check(unknown, unknown)) == "same: no function changed"


def test_a_caller_changes_with_its_private_callee_which_owes_nothing_to_other_inputs():
    def module(body):
        return f"""func.func private @g(%n: index) -> index {{ {body}\n return %r : index }}
        func.func @f() -> index {{
          %two = arith.constant 2 : index
          %r = call @g(%two) : (index) -> index
          return %r : index
        }}"""

    add, multiply, subtract = (module(f"%r = index.{op} %n, %n") for op in ("add", "mul", "sub"))
    assert api.compare(api.CompareRequest(add, multiply)).check.verdict == "same"
    assert api.compare(api.CompareRequest(add, subtract)).check.function == "f"


def test_a_buffer_argument_is_an_output():
    found = check("", "memref.store %zero, %y[%c1] : !t", type="memref<4xf32>")
    assert (found.example.output, found.example.index) == ("argument 1", [1])


def test_use_after_free():
    copy = "memref.copy %x, %y : !t to !t"
    stale = """%b = memref.alloc() : !t
      memref.copy %x, %b : !t to !t
      memref.dealloc %b : !t
      memref.copy %b, %y : !t to !t"""
    assert check(copy, stale, type="memref<4xf32>").kind == "undefined_behavior"


@pytest.mark.parametrize(
    ("source", "target", "kind"), [("%x", "%i", None), ("%y", "%i", None), ("%x", "%c0", "race")]
)
def test_iterations_of_a_parallel_loop_must_not_share_what_they_write(source, target, kind):
    body = f"{{ %v = memref.load {source}[%i] : !t\n memref.store %v, %y[{target}] : !t }}"
    found = check(
        f"affine.for %i = 0 to 4 {body}", f"scf.forall (%i) in (4) {body}", type="memref<4xf32>"
    )
    assert (found.verdict, found.kind) == ("different" if kind else "same", kind)


def test_dynamic_sizes_exceed_a_vector_unless_shapes_says_otherwise():
    vectorized = """%v = vector.transfer_read %x[%c0], %zero : !t, vector<64xf32>
      %w = vector.transfer_read %y[%c0], %zero : !t, vector<64xf32>
      %s = arith.addf %v, %w : vector<64xf32>
      %r = vector.transfer_write %s, %y[%c0] : vector<64xf32>, !t"""
    assert check(SUM, vectorized, type="tensor<?xf32>").shapes == [[131], [131]]
    assert check(SUM, vectorized, {"f": [[64], [64]]}, type="tensor<?xf32>").verdict == "same"


@pytest.mark.parametrize("shapes", [{"g": [[8], [8]]}, {"f": [[8]]}, {"f": [[9], [8]]}])
def test_shapes_that_do_not_fit_are_not_ignored(shapes):
    assert check(SUM, SWAPPED_SUM, shapes).verdict == "not_checked"


def test_a_loop_of_no_iterations_is_tried():
    loop = """%n = tensor.dim %x, %c0 : !t
      %end = arith.maxsi %n, LEAST : index
      %r = scf.for %i = %c0 to %end step %c1 iter_args(%t = %y) -> !t {
        %u = tensor.insert %zero into %t[%i] : !t
        scf.yield %u : !t
      }"""
    found = check(loop.replace("LEAST", "%c0"), loop.replace("LEAST", "%c1"), type="tensor<?xf32>")
    assert (found.kind, found.shapes) == ("out_of_bounds", [[0], [0]])


def test_dynamic_sizes_reach_a_second_full_tile():
    tiled = """%n = tensor.dim %x, %c0 : !t
      %r = affine.for %i = 0 to affine_map<(n) -> (n - 7)>(%n) step 8 iter_args(%t = %y) -> !t {
        %s = tensor.extract_slice %x[FROM] [8] [1] : !t to tensor<8xf32>
        %u = tensor.insert_slice %s into %t[%i] [8] [1] : tensor<8xf32> into !t
        affine.yield %u : !t
      }
      %sizes_agree = arith.addf %x, %y : !t"""
    found = check(tiled.replace("FROM", "%i"), tiled.replace("FROM", "0"), type="tensor<?xf32>")
    assert (found.kind, found.example.index) == ("values", [8])


def dot_in_tiles(element, length, tile, tiles):
    """Sums x[i] / y[i], whose terms are inexact."""
    whole, part, one = (f"tensor<{size}{element}>" for size in (f"{length}x", f"{tile}x", ""))
    return f"""func.func @f(%x: {whole}, %y: {whole}, %z: {one}) -> {one} {{
      %q = arith.divf %x, %y : {whole}
      %r = affine.for %i = 0 to {tile * tiles} step {tile} iter_args(%t = %z) -> {one} {{
        %s = tensor.extract_slice %q[%i] [{tile}] [1] : {whole} to {part}
        %u = linalg.reduce {{ arith.addf }} ins(%s : {part}) outs(%t : {one}) dimensions = [0]
        affine.yield %u : {one}
      }}
      return %r : {one}
    }}"""


@pytest.mark.parametrize("element", ["bf16", "f16", "f32", "f64"])
def test_reassociation_passes_and_a_lost_tile_does_not(element):
    whole = dot_in_tiles(element, 2048, 2048, 1)
    verdicts = [
        api.compare(api.CompareRequest(whole, dot_in_tiles(element, 2048, 16, tiles))).check.verdict
        for tiles in (128, 127)
    ]
    assert verdicts == ["same", "different"]


def test_a_folded_constant_is_rounded_alike_in_the_second_look():
    def scaled(tile, factor):
        text = dot_in_tiles("bf16", 512, tile, 512 // tile).replace("%q = ", "%p = ")
        scale = f"{factor}\n%q = arith.mulf %p, %k : !t\n%r = affine.for"
        return text.replace("%r = affine.for", scale).replace("!t", "tensor<512xbf16>")

    computed = "%two = arith.constant dense<2.0> : !t\n%k = math.exp %two : !t"
    pair = scaled(512, computed), scaled(8, "%k = arith.constant dense<7.375> : !t")
    assert api.compare(api.CompareRequest(*pair)).check.verdict == "same"


def test_a_tensor_may_have_become_a_buffer():
    bufferized = """%r = memref.alloc() : !t
      linalg.add ins(%x, %y : !t, !t) outs(%r : !t)"""
    after = function(bufferized, "memref<8xf32>", "memref<8xf32>")
    assert str(api.compare(api.CompareRequest(function(SUM), after)).check) == "same"


def test_an_op_in_generic_form_can_be_given_a_meaning():
    rule("tested.sum")(lambda op, machine: np.add)
    assert check(SUM, '%r = "tested.sum"(%x, %y) : (!t, !t) -> !t').verdict == "same"


def value_of(body, result):
    text = f"func.func @f() -> {result} {{ {body}\n return %r : {result} }}"
    value = execute(find_function(api.read(text, "test"), "f"))["result 0"]
    return np.where(value.mask, None, value.data.astype(float)).tolist()


def unary(op, numbers, source, target):
    old, new = (f"tensor<{len(numbers)}x{each}>" for each in (source, target))
    return f"%x = arith.constant dense<{numbers}> : {old}\n%r = {op} : {old} to {new}", new


GRID = "%x = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi8>\n"
COLUMNS = "%at = arith.constant dense<[[2], [0]]> : tensor<2x1xindex>\n"


# What LLVM does not lower, or leaves to chance. None is poison.
@pytest.mark.parametrize(
    ("body", "result", "expected"),
    [
        (*unary("arith.truncf %x", [1.0625, 1.1875, 440.0], "f32", "f8E4M3FN"), [1, 1.25, 448]),
        (*unary("arith.truncf %x", [2.5, 5.5, -0.3], "f32", "f4E2M1FN"), [2, 6, -0.5]),
        (*unary("arith.truncf %x upward", [257.0, -257.0], "f32", "bf16"), [258, -256]),
        (*unary("arith.truncf %x toward_zero", [259.0, -259.0], "f32", "bf16"), [258, -258]),
        (*unary("arith.truncf %x to_nearest_away", [257.0, 256.5], "f32", "bf16"), [258, 256]),
        (*unary("arith.fptoui %x", [255.5, 256.0, -0.5, -1.0], "f32", "i8"), [-1, None, 0, None]),
        (*unary("arith.trunci %x overflow<nsw>", [127, 128], "i16", "i8"), [127, None]),
        (
            GRID + "%r = arith.shli %x, %x overflow<nuw> : tensor<2x3xi8>",
            "tensor<2x3xi8>",
            [[2, 8, 24], [64, -96, None]],
        ),
        (
            f"{GRID}{COLUMNS}%r = tensor.gather %x[%at] gather_dims([1])"
            " : (tensor<2x3xi8>, tensor<2x1xindex>) -> tensor<2x2xi8>",
            "tensor<2x2xi8>",
            [[3, 6], [1, 4]],
        ),
        (
            f"{GRID}{COLUMNS}%s = arith.constant dense<[[7, 8], [9, 10]]> : tensor<2x2xi8>\n"
            "%r = tensor.scatter %s into %x[%at] scatter_dims([1]) unique"
            " : (tensor<2x2xi8>, tensor<2x3xi8>, tensor<2x1xindex>) -> tensor<2x3xi8>",
            "tensor<2x3xi8>",
            [[9, 2, 7], [10, 5, 8]],
        ),
        (
            "%r = arith.constant sparse<[[0, 1], [1, 0]], [5, 6]> : tensor<2x2xi8>",
            "tensor<2x2xi8>",
            [[0, 5], [6, 0]],
        ),
        ("%r = vector.step : vector<[2]xindex>", "vector<[2]xindex>", [0, 1, 2, 3]),
    ],
)
def test_known_values(body, result, expected):
    assert value_of(body, result) == expected
