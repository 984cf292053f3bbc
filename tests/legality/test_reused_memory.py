"""Steps that let one buffer serve for another. The expectations are model-labelled."""

import pytest

from payloads import around, assert_same
from scripts import answer, match, schedule
from transformd.interpreter import api

M, T, LONG = "memref<4xf32>", "tensor<4xf32>", "tensor<8xf32>"
NUMBERS = " ".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 3, 4))
NUMBERS += " %k = arith.constant 7.0 : f32\n"
FILLED = (
    f"{NUMBERS} %e = tensor.empty() : {T}  %t = linalg.fill ins(%k : f32) outs(%e : {T}) -> {T}"
)
INTO = f"bufferization.materialize_in_destination %t in restrict writable %a0 : ({T}, {M}) -> ()"
BUFFERIZE = "one-shot-bufferize{bufferize-function-boundaries}"


def after(name, payload):
    return api.run(api.Request(payload, entry_point=None, passes=[name]))


def starts_in_an_empty(report):
    root = api.read(report.ir, "result")
    first = next(op for op in root.walk() if op.name == "linalg.fill")
    return first.operands[1].op.name == "tensor.empty"


@pytest.mark.parametrize(
    ("rest", "stays"),
    [
        (INTO, False),
        (f"scf.if %a1 {{ {INTO} }}", True),
        (f"scf.for %i = %c0 to %c3 step %c1 {{ {INTO}  memref.store %k, %a0[%i] : {M} }}", True),
        (f"{INTO}  %x = tensor.extract %t[%c0] : {T}  memref.store %x, %a0[%c1] : {M}", True),
        (f"{INTO}  %u = tensor.insert %k into %t[%c0] : {T}", True),
        (f"memref.store %k, %a0[%c0] : {M}  {INTO}", True),
    ],
    ids=["plain", "on one path", "repeated", "read later", "written later", "memref in use"],
)
def test_a_tensor_starts_in_a_memref_only_if_nothing_can_tell(rest, stays):
    report = after("eliminate-empty-tensors", around([M, "i1"], f"{FILLED} {rest}"))
    assert starts_in_an_empty(report) == stays


def test_a_call_may_read_the_global_that_a_tensor_would_start_in():
    body = f"{FILLED} %a0 = memref.get_global @g : {M}  func.call @look() : () -> ()  {INTO}"
    others = f"memref.global @g : {M}  func.func private @look()"
    assert starts_in_an_empty(after("eliminate-empty-tensors", around([], body) + others))


@pytest.mark.parametrize(("offset", "stays"), [("%a1", True), ("%c3", False)])
def test_a_slice_is_not_taken_ahead_of_the_test_that_it_fits(offset, stays):
    body = f"""{FILLED} %fits = arith.cmpi ule, %a1, %c4 : index
      %r = scf.if %fits -> {LONG} {{
        %i = tensor.insert_slice %t into %a0[{offset}] [4] [1] : {T} into {LONG}
        scf.yield %i : {LONG}
      }} else {{ scf.yield %a0 : {LONG} }}"""
    report = after("eliminate-empty-tensors", around([LONG, "index"], body, LONG))
    assert starts_in_an_empty(report) == stays


def test_each_thread_computes_in_its_slice():
    some = "tensor<?xf32>"
    body = f"""{NUMBERS} %r = scf.forall (%i) in (1) shared_outs(%o = %a0) -> {some} {{
        %e = tensor.empty(%a1) : {some}
        %t = linalg.fill ins(%k : f32) outs(%e : {some}) -> {some}
        scf.forall.in_parallel {{
          tensor.parallel_insert_slice %t into %o[%i] [%a1] [1] : {some} into {some}
        }} }}"""
    report = after("eliminate-empty-tensors", around([some, "index"], body, some))
    assert not starts_in_an_empty(report)


PLANE = "tensor<?x?xf32>"
OPEN = f"""{NUMBERS} %e = tensor.empty(%a1, %a2) : {PLANE}
  %t = linalg.fill ins(%k : f32) outs(%e : {PLANE}) -> {PLANE}"""
SAME = f"%s = tensor.insert %k into %t[%c0, %c0] : {PLANE}"
RESHAPED = f"""%shape = tensor.from_elements %a2, %a1 : tensor<2xindex>
  %s = tensor.reshape %t(%shape) : ({PLANE}, tensor<2xindex>) -> {PLANE}"""
CHOSEN = (
    f"%s = scf.if %a3 -> {PLANE} {{ scf.yield %t : {PLANE} }} else {{ scf.yield %a4 : {PLANE} }}"
)
TYPES = [PLANE, "index", "index", "i1", PLANE]


@pytest.mark.parametrize(("way", "stays"), [(SAME, False), (RESHAPED, True), (CHOSEN, True)])
def test_a_tensor_starts_only_in_a_slice_of_its_own_sizes(way, stays):
    body = f"""{OPEN} {way}
      %r = tensor.insert_slice %s into %a0[0, 0] [%a1, %a2] [1, 1] : {PLANE} into {PLANE}"""
    report = after("eliminate-empty-tensors", around(TYPES, body, PLANE))
    assert starts_in_an_empty(report) == stays


@pytest.mark.parametrize(("way", "stays"), [(SAME, False), (RESHAPED, True)])
def test_a_tensor_starts_only_in_an_init_of_its_own_sizes(way, stays):
    body = f"""{OPEN} {way}
      %r = linalg.generic {{iterator_types = ["parallel", "parallel"],
          indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>]}}
          ins(%s : {PLANE}) outs(%a0 : {PLANE}) {{
        ^bb0(%x: f32, %old: f32): %y = arith.negf %x : f32  linalg.yield %y : f32
      }} -> {PLANE}"""
    steps = match("%op", "func.func") + "transform.structured.eliminate_empty_tensors %op : !op"
    root = api.read(api.run(api.Request(around(TYPES, body, PLANE), schedule(steps))).ir, "result")
    fill = next(op for op in root.walk() if op.name == "linalg.fill")
    assert (fill.operands[1].op is not None) == stays


@pytest.mark.parametrize("promise", ["read_only", ""])
@pytest.mark.parametrize(
    "write",
    [f"tensor.insert %k into %t[%c0] : {T}", f"linalg.fill ins(%k : f32) outs(%t : {T}) -> {T}"],
)
def test_a_tensor_is_not_overwritten_while_its_buffer_is_in_use(promise, write):
    body = f"""{NUMBERS} %t = tensor.splat %a0 : {T}
      %m = bufferization.to_buffer %t {promise} : {T} to {M}
      %view = memref.cast %m : {M} to memref<?xf32>
      %u = {write}
      %x = memref.load %view[%c0] : memref<?xf32>  %y = tensor.extract %u[%c0] : {T}
      %r = arith.subf %x, %y : f32"""
    assert_same(around(["f32"], body, "f32"), entry_point=None, passes=[BUFFERIZE])


@pytest.mark.parametrize(("bound", "is_hoisted"), [("%a1", False), ("%c3", True)])
def test_a_stack_buffer_of_any_size_leaves_only_a_loop_that_runs(bound, is_hoisted):
    body = f"""{NUMBERS} scf.for %i = %c0 to {bound} step %c1 {{
      %m = memref.alloca(%a0) : memref<?xf32>  memref.store %k, %m[%i] : memref<?xf32> }}"""
    ir = after("buffer-loop-hoisting", around(["index", "index"], body)).ir
    assert (ir.index("memref.alloca") < ir.index("scf.for")) == is_hoisted


@pytest.mark.parametrize(
    ("other", "is_freed"),
    [
        (f"memref.alloc() : {M}", True),
        (f"func.call @make() : () -> {M}", True),
        (f"memref.cast %given : {M} to {M}", False),
        (f"memref.get_global @g : {M}", False),
        (f"func.call @lend(%given) : ({M}) -> {M}", False),
    ],
)
def test_a_function_frees_a_copied_result_only_if_it_is_always_new(other, is_freed):
    callee = f"""memref.global @g : {M}
    func.func @make() -> {M} {{ %m = memref.alloc() : {M}  return %m : {M} }}
    func.func @lend(%m: {M}) -> {M} {{ return %m : {M} }}
    func.func private @get(%c: i1, %given: {M}) -> {M} {{
      %r = scf.if %c -> {M} {{ %m = memref.alloc() : {M}  scf.yield %m : {M} }}
        else {{ %m = {other}  scf.yield %m : {M} }}
      return %r : {M} }}"""
    caller = (
        f"%m = call @get(%a0, %a1) : (i1, {M}) -> {M}  scf.if %a0 {{ memref.dealloc %m : {M} }}"
    )
    report = after("buffer-results-to-out-params", around(["i1", M], caller) + callee)
    assert ("dealloc" in report.ir.partition("private @get")[2]) == is_freed
    assert ["may leak" in each.message for each in report.hints] == [True] * (not is_freed)


def test_a_result_that_is_also_stored_is_not_copied():
    box = f"memref<{M}>"
    callee = f"""func.func private @get(%box: {box}) -> {M} {{
      %m = memref.alloc() : {M}  memref.store %m, %box[] : {box}  return %m : {M} }}"""
    caller = f"{NUMBERS} %m = call @get(%a0) : ({box}) -> {M}  memref.store %k, %m[%c0] : {M}"
    passes = ["buffer-results-to-out-params"]
    assert answer(around([box], caller) + callee, "", passes=passes) == "unverified"
