"""Two names for one buffer, across a call. The expectations are model-labelled."""

import pytest

import scripts
from payloads import around, assert_same, function, generic_op
from scripts import answer, match, step
from transformd.interpreter import api

M, V = "memref<8xf32>", "vector<4xf32>"
NUMBERS = " ".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 4))
NUMBERS += " %z = arith.constant 0.0 : f32\n"
PAIR = f"({M}, {M}) -> ()"
OWNS, FREES = ["ownership-based-buffer-deallocation"], ["buffer-deallocation-pipeline"]


@pytest.mark.parametrize(
    ("call", "is_hoisted"),
    [
        ("call @g(%u, %u)", False),
        ("call @g(%u, %a0)", False),
        ("call_indirect %g(%a0, %a0)", False),
        ("call @g(%u, %fresh)", True),
        ("call_indirect %g(%a0, %fresh)", True),
    ],
)
def test_a_call_may_show_that_two_arguments_overlap(call, is_hoisted):
    caller = f"""%box = memref.alloca() : memref<{M}>  memref.store %a0, %box[] : memref<{M}>
      %u = memref.load %box[] : memref<{M}>  %fresh = memref.alloca() : {M}
      %g = func.constant @g : {PAIR}  func.{call} : {PAIR}"""
    callee = f"""func.func private @g(%p: {M}, %q: {M}) {{ {NUMBERS}
      scf.for %i = %c0 to %c4 step %c1 {{
        %v = vector.transfer_read %p[%c0], %z {{in_bounds = [true]}} : {M}, {V}
        %e = memref.load %q[%c0] : {M}  %b = vector.broadcast %e : f32 to {V}
        %w = arith.addf %v, %b : {V}
        vector.transfer_write %w, %p[%c0] {{in_bounds = [true]}} : {V}, {M} }}
      return }}"""
    steps = match("%op", "func.func") + step("structured.hoist_redundant_vector_transfers {}")
    report = api.run(api.Request(around([M], caller) + callee, scripts.schedule(steps)))
    assert ("iter_args" in (report.ir or "")) == is_hoisted


@pytest.mark.parametrize(
    ("returned", "after", "expected"),
    [
        ("%p", "memref.store %z, %r[%c0] : {M}  %e = memref.load %a0[%c0] : {M}", "unverified"),
        ("%p", "memref.store %z, %a0[%c0] : {M}  %e = memref.load %r[%c0] : {M}", "unverified"),
        ("%global", "memref.store %z, %r[%c0] : {M}", "unverified"),
        ("%p", "memref.store %z, %r[%c0] : {M}", "assumed"),
        ("%p", "%e = memref.load %r[%c0] : {M}", "proved"),
        ("%fresh", "memref.store %z, %r[%c0] : {M}  %e = memref.load %a0[%c0] : {M}", "proved"),
    ],
)
def test_deallocation_copies_a_result_that_a_function_only_borrows(returned, after, expected):
    caller = f"{NUMBERS} %r = call @g(%a0) : ({M}) -> {M}  {after.format(M=M)}"
    callee = f"""memref.global @all : {M}  func.func private @g(%p: {M}) -> {M} {{
      %global = memref.get_global @all : {M}  %fresh = memref.alloc() : {M}
      return {returned} : {M} }}"""
    assert answer(around([M], caller) + callee, "", passes=OWNS) == expected


def test_an_outlined_tile_is_still_bufferized_and_freed():
    whole, part = "tensor<8xf32>", "tensor<4xf32>"
    caller = f"""{NUMBERS} %c8 = arith.constant 8 : index
      %r = scf.for %i = %c0 to %c8 step %c4 iter_args(%t = %a0) -> {whole} {{
        %s = tensor.extract_slice %t[%i] [4] [1] : {whole} to {part}
        %u = func.call @g(%s) : ({part}) -> {part}  %v = func.call @g(%u) : ({part}) -> {part}
        %w = tensor.insert_slice %v into %t[%i] [4] [1] : {part} into {whole}
        scf.yield %w : {whole} }}"""
    callee = f"""func.func private @g(%p: {part}) -> {part} {{
      %r = linalg.exp ins(%p : {part}) outs(%p : {part}) -> {part}  return %r : {part} }}"""
    passes = ["one-shot-bufferize{bufferize-function-boundaries}", *FREES]
    assert answer(around([whole], caller, whole) + callee, "", passes=passes) == "assumed"


@pytest.mark.parametrize(("shift", "expected"), [(0, "proved"), (1, "mismatch"), (4, "proved")])
def test_parallel_loops_must_not_read_what_another_iteration_writes(shift, expected):
    source, target = (f"memref<4xf32, strided<[1], offset: {n}>>" for n in (0, shift))
    body = f"""%p = memref.subview %a0[0] [4] [1] : {M} to {source}
      %q = memref.subview %a0[{shift}] [4] [1] : {M} to {target}
      linalg.{generic_op(1, [[0], [0]])} ins(%p : {source}) outs(%q : {target}) {{
      ^bb0(%x: f32, %o: f32): linalg.yield %x : f32 }}"""
    assert answer(around([M], body), "", passes=["convert-linalg-to-parallel-loops"]) == expected


def test_a_producer_that_is_fused_for_a_masked_op_stays_outside_the_mask():
    row = "tensor<8xf32>"
    body = f"""{NUMBERS} %f = linalg.fill ins(%z : f32) outs(%a0 : {row}) -> {row}
      scf.for %i = %c0 to %c4 step %c1 {{ %m = vector.create_mask %i : vector<4xi1>
        %v = vector.mask %m {{ vector.transfer_read %f[%c0], %z : {row}, {V} }}
          : vector<4xi1> -> {V} }}"""
    steps = match("%op", "linalg.fill") + match("%l", "scf.for")
    steps += "transform.structured.fuse_into_containing_op %op into %l : (!op, !op) -> (!op, !op)"
    assert answer(around([row], body), steps) == "nothing to prove"


def test_a_new_buffer_is_not_the_one_that_the_last_iteration_passed_on():
    body = f"""{NUMBERS} %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%old = %a0) -> {M} {{
      %new = memref.alloc() : {M}  linalg.exp ins(%old : {M}) outs(%new : {M})
      scf.yield %new : {M} }}"""
    steps = match("%op", "linalg.exp") + step("structured.tile_using_forall {} num_threads [2]", 2)
    assert answer(around([M], body, M), steps) == "proved"


@pytest.mark.parametrize("option", ["{create_named_contraction}", None])
def test_factors_of_two_widths_make_a_valid_contraction(option):
    payload = function("matmul", [[2, 2]] * 3, "i8 i16 i32")
    if option:
        steps = match("%op", "linalg.matmul") + f"transform.structured.vectorize %op {option} : !op"
    else:
        how = "vectorize_children_and_apply_patterns {} {fold_type_extensions_into_contract}"
        steps = match("%op", "func.func") + step(f"structured.{how}")
    assert "vector.contract" in assert_same(payload, scripts.schedule(steps)).ir


T = "tensor<8xf32>"
AS_TENSOR = f"""{NUMBERS} %b = memref.alloc() : {M}  linalg.fill ins(%z : f32) outs(%b : {M})
  %t = bufferization.to_tensor %b restrict : {M} to {T}"""


@pytest.mark.parametrize(("init", "is_returned"), [("%t", True), ("%a0", False)])
def test_a_buffer_lasts_as_long_as_its_tensor(init, is_returned):
    body = f"{AS_TENSOR}  %r = linalg.exp ins(%t : {T}) outs({init} : {T}) -> {T}"

    def after(name, end=""):
        request = api.Request(around([T], body + end, T), scripts.schedule(""), passes=[name])
        return api.run(request)

    assert ("memref.alloca" in after("promote-buffers-to-stack").ir) != is_returned
    assert after(*OWNS).status == ("unverified" if is_returned else "ok")
    ir = after("optimize-allocation-liveness", f" memref.dealloc %b : {M}").ir
    assert ir.index("linalg.exp") < ir.index("memref.dealloc")


def test_a_buffer_that_a_loop_carries_as_a_tensor_is_not_hoisted():
    body = f"""%n = arith.constant 3 : index  %one = arith.constant 1 : index
      %r = scf.for %i = %one to %n step %one iter_args(%old = %a0) -> {T} {{
        {AS_TENSOR}  scf.yield %t : {T} }}"""
    request = api.Request(around([T], body, T), entry_point=None, passes=["buffer-loop-hoisting"])
    ir = api.run(request).ir
    assert ir.index("scf.for") < ir.index("memref.alloc")


def test_a_masked_access_to_a_buffer_is_deallocated_around():
    body = """%c0 = arith.constant 0 : index  %z = arith.constant 0.0 : f32
      %m = memref.alloc(%a1) : memref<?xf32>  linalg.fill ins(%a0 : f32) outs(%m : memref<?xf32>)
      %mask = vector.create_mask %a1 : vector<4xi1>
      %r = vector.mask %mask { vector.transfer_read %m[%c0], %z : memref<?xf32>, vector<4xf32> }
        : vector<4xi1> -> vector<4xf32>"""
    payload = around(["f32", "index"], body, "vector<4xf32>")
    passes = ["ownership-based-buffer-deallocation"]
    assert "dealloc" in assert_same(payload, entry_point=None, passes=passes).ir
