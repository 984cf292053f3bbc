"""Folds and patterns, on the payloads that break what they might assume. Model-labelled."""

import pytest

from native_runs import Argument, run_all
from payloads import around, assert_same
from scripts import match, patterns, schedule
from transformd.interpreter import api

NUMBERS = " ".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 3, 4))


def after(payload, passes, shapes=None):
    """The IR after a pass, which the executor must find the same."""
    report = api.run(api.Request(payload, passes=[passes], entry_point=None))
    assert report.status == "ok", report.diagnostics
    compared = api.compare(api.CompareRequest(payload, report.ir, {"f": shapes} if shapes else {}))
    assert compared.check.verdict == "same", compared.check
    return report.ir


def in_scope(body):
    scope = f"{NUMBERS} scf.if %a0 {{ memref.alloca_scope {{ {body} }} }}"
    return around(["i1", "memref<4xindex>"], scope)


def test_a_stack_buffer_that_a_loop_carries_stays_in_it():
    carried = "index, memref<1xindex>"
    body = f"""%first = memref.alloca() : memref<1xindex>
      memref.store %c4, %first[%c0] : memref<1xindex>
      scf.while (%i = %c0, %p = %first) : ({carried}) -> ({carried}) {{
        %more = arith.cmpi slt, %i, %c3 : index
        scf.condition(%more) %i, %p : {carried}
      }} do {{ ^bb0(%i: index, %p: memref<1xindex>):
        %new = memref.alloca() : memref<1xindex>
        memref.store %i, %new[%c0] : memref<1xindex>
        %old = memref.load %p[%c0] : memref<1xindex>
        memref.store %old, %a1[%i] : memref<4xindex>
        %j = arith.addi %i, %c1 : index
        scf.yield %j, %new : {carried} }}"""
    ir = after(in_scope(body), "canonicalize")
    assert ir.rindex("memref.alloca()") > ir.index("scf.while")


def test_a_stack_buffer_of_a_gpu_thread_stays_in_its_launch():
    body = """%count = memref.alloca() : memref<index>
      memref.store %c4, %count[] : memref<index>
      %n = memref.load %count[] : memref<index>
      gpu.launch blocks(%i, %j, %k) in (%gi = %c1, %gj = %c1, %gk = %c1)
                 threads(%x, %y, %z) in (%sx = %n, %sy = %c1, %sz = %c1) {
        %own = memref.alloca() : memref<index>
        memref.store %x, %own[] : memref<index>
        gpu.barrier
        %back = memref.load %own[] : memref<index>
        memref.store %back, %a1[%x] : memref<4xindex>
        gpu.terminator }"""
    ir = after(in_scope(body), "canonicalize")
    assert ir.rindex("memref.alloca()") > ir.index("gpu.launch")


@pytest.mark.parametrize("passes", ["canonicalize", "linalg-fuse-elementwise-ops"])
@pytest.mark.parametrize(("source", "groups"), [("?x0", "0, 1"), ("?x0x1", "0, 1, 2")])
def test_no_size_follows_from_a_count_of_zero(passes, source, groups):
    body = f"""%flat = tensor.collapse_shape %a0 [[{groups}]]
        : tensor<{source}xf32> into tensor<?xf32>
      %r = tensor.expand_shape %flat [[0, 1]] output_shape [%a1, 0]
        : tensor<?xf32> into tensor<?x0xf32>"""
    payload = around([f"tensor<{source}xf32>", "index"], body, "tensor<?x0xf32>")
    assert "output_shape [%arg1, 0]" in after(payload, passes)


@pytest.mark.parametrize(("width", "expected"), [(1, 4.0), (4, 1.0)])
def test_a_collapsed_axis_of_unknown_size_may_be_1(llvm_tool, width, expected):
    part, flat = "memref<4x?xf32, strided<[4, 1]>>", "memref<?xf32, strided<[?]>>"
    body = f"""{NUMBERS}
      %part = memref.subview %a0[0, 0] [4, %a1] [1, 1] : memref<4x4xf32> to {part}
      %flat = memref.collapse_shape %part [[0, 1]] : {part} into {flat}
      %second = memref.load %flat[%c1] : {flat}
      memref.store %second, %a0[%c0, %c0] : memref<4x4xf32>"""
    payload = around(["memref<4x4xf32>", "index"], body)
    ir = after(payload, "expand-strided-metadata", [[4, 4], [width]])
    arguments = [Argument("memref<4x4xf32>", [4, 4], [*range(16)]), Argument("index", [], [width])]
    assert run_all(llvm_tool, [(ir, arguments)])[0][0] == expected


@pytest.mark.parametrize(
    ("source", "reshape", "view", "lanes"),
    [
        ("8x1xf32, strided<[1, 8]>", "collapse_shape %a0 [[0, 1]]", "8xf32, strided<[1]>", "4"),
        (
            "4x1x4xf32, strided<[32, 4, 1]>",
            "collapse_shape %a0 [[0, 1], [2]]",
            "4x4xf32, strided<[32, 1]>",
            "2x4",
        ),
        ("16xf32", "expand_shape %a0 [[0, 1]] output_shape [4, 4]", "4x4xf32", "1x4"),
    ],
)
def test_a_vector_keeps_a_reshape_whose_source_cannot_hold_it(source, reshape, view, lanes):
    indices, vector = ", ".join(["%c0"] * len(lanes.split("x"))), f"vector<{lanes}xf32>"
    body = f"""{NUMBERS} %view = memref.{reshape} : memref<{source}> into memref<{view}>
      %r = vector.load %view[{indices}] : memref<{view}>, {vector}"""
    ir = after(around([f"memref<{source}>"], body, vector), "fold-memref-alias-ops")
    assert reshape.split()[0] in ir


def moved(read, source, result, before=""):
    return f"""{before} %r = linalg.generic {{iterator_types = ["parallel", "parallel"],
        indexing_maps = [affine_map<(i, j) -> ({read})>, affine_map<(i, j) -> (i, j)>]}}
      ins(%{"known" if before else "a1"} : {source}) outs(%a0 : {result}) {{
      ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 }} -> {result}"""


@pytest.mark.parametrize(("read", "shape"), [("j, i", "?x4"), ("j", "?")])
def test_a_move_whose_types_spell_an_extent_differently_stays_generic(read, shape):
    source, result = f"tensor<{shape}xf32>", "tensor<4x8xf32>"
    payload = around([result, source], moved(read, source, result), result)
    assert "linalg.generic" in after(payload, "linalg-specialize-generic-ops")


def test_a_constant_is_not_transposed_into_fewer_elements():
    source, result = "tensor<2x2xf32>", "tensor<2x0xf32>"
    known = f"%known = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : {source}"
    payload = around([result], moved("j, i", source, result, known), result)
    report = api.run(api.Request(payload, passes=["linalg-fuse-elementwise-ops"], entry_point=None))
    assert report.status in ("ok", "invalid")


@pytest.mark.parametrize("how", ["reshapes", "slices"])
def test_a_pad_by_a_constant_loses_its_unit_axes(how):
    body = f"""{NUMBERS} %p = tensor.pad %a0 low[%c2, 0] high[0, 0] {{
        ^bb0(%i: index, %j: index): tensor.yield %a1 : f32 }} : tensor<6x1xf32> to tensor<?x1xf32>
      %r = tensor.cast %p : tensor<?x1xf32> to tensor<8x1xf32>"""
    payload = around(["tensor<6x1xf32>", "f32"], body, "tensor<8x1xf32>")
    assert_same(payload, schedule(patterns(f"linalg.fold_unit_extent_dims_via_{how}")))


T, M = "tensor<4xf32>", "memref<4xf32>"


@pytest.mark.parametrize(("write", "is_hoisted"), [("%own", False), ("%a1", True)])
def test_a_written_buffer_of_a_tensor_is_made_in_each_iteration(write, is_hoisted):
    body = f"""{NUMBERS} scf.for %i = %c0 to %c4 step %c1 {{
      %own = bufferization.to_buffer %a0 : {T} to {M}
      %x = memref.load %own[%c0] : {M}
      %twice = arith.addf %x, %x : f32
      memref.store %twice, {write}[%c0] : {M}
      memref.store %twice, %a1[%i] : {M} }}"""
    ir = after(around([T, M], body), "loop-invariant-code-motion")
    assert (ir.index("to_buffer") < ir.index("scf.for")) == is_hoisted


@pytest.mark.parametrize("type", [M, "memref<4xf32, strided<[?], offset: ?>>"])
def test_a_write_does_not_reach_the_buffer_of_a_tensor_that_is_not_writable(type):
    body = f"""{NUMBERS} %t = bufferization.to_tensor %a0 restrict : {M} to {T}
      %own = bufferization.to_buffer %t : {T} to {type}
      memref.store %a1, %own[%c0] : {type}"""
    assert "to_buffer" in after(around([M, "f32"], body), "canonicalize")


def test_an_expanding_load_of_rows_is_no_plain_load():
    type = "vector<2x2xf32>"
    body = f"""{NUMBERS} %all = arith.constant dense<true> : vector<2x2xi1>
      %r = vector.expandload %a0[%c0, %c0], %all, %a1
        : memref<4x4xf32>, vector<2x2xi1>, {type} into {type}"""
    assert "expandload" in after(around(["memref<4x4xf32>", type], body, type), "canonicalize")


@pytest.mark.parametrize(
    ("sizes", "expected"), [(("%i", "?x2"), "ok"), (("%i, %i", "?x?"), "failed")]
)
def test_a_collapsed_buffer_grows_only_along_its_first_axis(sizes, expected):
    type = f"memref<{sizes[1]}xf32>"
    body = f"""{NUMBERS} scf.for %i = %c1 to %c4 step %c1 {{
      %m = memref.alloca({sizes[0]}) : {type}
      %flat = memref.collapse_shape %m [[0, 1]] : {type} into memref<?xf32>
      linalg.fill ins(%a0 : f32) outs(%flat : memref<?xf32>) }}"""
    steps = match("%m", "memref.alloca")
    steps += "transform.memref.make_loop_independent %m {num_loops = 1} : (!op) -> !op"
    assert api.run(api.Request(around(["f32"], body), schedule(steps))).status == expected


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        (f"%back = memref.cast %any : memref<*xf32> to {M}", "failed"),
        ("func.call @defined(%any) : (memref<*xf32>) -> ()", "failed"),
        ("func.call @external(%any) : (memref<*xf32>) -> ()", "ok"),
    ],
)
def test_a_rotated_buffer_is_not_cast_back_to_its_first_copy(use, expected):
    body = f"""{NUMBERS} %m = memref.alloc() : {M}
      scf.for %i = %c0 to %c4 step %c1 {{ memref.copy %a0, %m : {M} to {M}
        %any = memref.cast %m : {M} to memref<*xf32>  {use} }}"""
    callees = """func.func private @external(memref<*xf32>)
      func.func @defined(%m: memref<*xf32>) { return }"""
    alloc = '!transform.op<"memref.alloc">'
    steps = f"""%m = transform.structured.match ops{{["memref.alloc"]}} in %root : (!op) -> {alloc}
      transform.memref.multibuffer %m {{factor = 2 : i64}} : ({alloc}) -> !op"""
    assert api.run(api.Request(around([M], body) + callees, schedule(steps))).status == expected


@pytest.mark.parametrize(
    "free",
    [
        f"scf.if %a0 {{ memref.dealloc %m : {M} }}",
        f"bufferization.dealloc (%m : {M}) if (%a0)",
        f"func.call @free(%m) : ({M}) -> ()",
    ],
)
def test_a_clone_outlives_a_source_that_is_freed_out_of_sight(free):
    body = f"""{NUMBERS} %m = memref.alloc() : {M}  memref.store %a1, %m[%c0] : {M}
      %copy = bufferization.clone %m : {M} to {M}  {free}
      %r = memref.load %copy[%c0] : {M}  memref.dealloc %copy : {M}"""
    callee = f"func.func private @free(%m: {M}) {{ memref.dealloc %m : {M}  return }}"
    assert "clone" in after(around(["i1", "f32"], body, "f32") + callee, "canonicalize")


def test_a_clone_outlives_a_source_that_is_freed_under_another_name():
    body = f"""{NUMBERS} %m = memref.alloc() : {M}  memref.store %a1, %m[%c0] : {M}
      %either = arith.select %a0, %m, %a2 : {M}
      %copy = bufferization.clone %either : {M} to {M}
      scf.if %a0 {{ memref.dealloc %m : {M} }}
      %r = memref.load %copy[%c0] : {M}  memref.dealloc %copy : {M}"""
    assert "clone" in after(around(["i1", "f32", M], body, "f32"), "canonicalize")


def test_a_masked_load_of_an_empty_buffer_divides_by_no_size():
    flat, lanes = "memref<?xf32>", "vector<4xf32>"
    body = f"""{NUMBERS} %flat = memref.collapse_shape %a0 [[0, 1]] : memref<?x?xf32> into {flat}
      %count = memref.dim %flat, %c0 : {flat}
      %mask = vector.create_mask %count : vector<4xi1>
      %r = vector.maskedload %flat[%c0], %mask, %a1 : {flat}, vector<4xi1>, {lanes} into {lanes}"""
    ir = after(around(["memref<?x?xf32>", lanes], body, lanes), "fold-memref-alias-ops")
    assert "delinearize" not in ir


@pytest.mark.parametrize(
    "free", ["memref.dealloc %new : !long", "scf.if %a0 { FREE } else { FREE }"]
)
def test_an_unread_reallocation_still_frees_its_source(free):
    body = f"""{NUMBERS} %m = memref.alloc() : {M}  memref.store %a1, %m[%c0] : {M}
      %r = memref.load %m[%c0] : {M}
      %new = memref.realloc %m : {M} to !long  memref.store %a1, %new[%c4] : !long
      {free.replace("FREE", "memref.dealloc %new : !long")}"""
    ir = after("!long = memref<8xf32>\n" + around(["i1", "f32"], body, "f32"), "canonicalize")
    assert (ir.count("memref.realloc"), ir.count("memref.dealloc")) == (0, 1)
