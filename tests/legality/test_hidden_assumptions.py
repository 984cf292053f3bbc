"""Rewrites that look unconditional, on the inputs where they are not."""

import pytest

import payloads
import scripts
from payloads import around, generic_op
from scripts import LINALG_OPS, answer, match, patterns, step
from transformd.interpreter import api

M, V, T = "memref<4xf32>", "vector<4xf32>", "tensor<?xf32>"
NUMBERS = " ".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 4))
NUMBERS += " %z = arith.constant 0.0 : f32\n"


def rewritten(payload, steps):
    report = api.run(api.Request(payload, scripts.schedule(steps)))
    assert report.status == "ok", report.diagnostics
    return report.ir


CALL = "func.call @other() : () -> ()"
GLOBAL = f"%m = memref.get_global @g : {M}"
FRESH = f"%m = memref.alloc() : {M}"


@pytest.mark.parametrize(
    ("made", "before", "inside", "expected"),
    [
        (FRESH, "", CALL, "proved"),
        (GLOBAL, "", CALL, "unverified"),
        (GLOBAL, "", "", "proved"),
        (f'{FRESH} "my.keep"(%m) : ({M}) -> ()', "", CALL, "unverified"),
        (
            FRESH,
            f"%p = memref.extract_aligned_pointer_as_index %a0 : {M} -> index",
            CALL,
            "unverified",
        ),
        (
            FRESH,
            f"%p = builtin.unrealized_conversion_cast %a0 : {M} to !my.ptr",
            CALL,
            "unverified",
        ),
        (FRESH, f'"my.spawn"(%a0) ({{ "my.end"() : () -> () }}) : ({M}) -> ()', CALL, "unverified"),
        (FRESH, "", "gpu.barrier", "unverified"),
    ],
)
def test_an_op_reaches_a_buffer_that_it_does_not_take(made, before, inside, expected):
    body = f"""{NUMBERS} {before} scf.for %i = %c0 to %c4 step %c1 {{
      %v = vector.transfer_read %a0[%c0], %z {{in_bounds = [true]}} : {M}, {V}
      %w = arith.addf %v, %v : {V}
      vector.transfer_write %w, %a0[%c0] {{in_bounds = [true]}} : {V}, {M}  {inside} }}"""
    rest = f"""memref.global @g : {M}  func.func private @other()
      func.func @main() {{ {made}  call @f(%m) : ({M}) -> ()  return }}"""
    steps = '%f = transform.structured.match attributes {sym_name = "f"} in %root : (!op) -> !op\n'
    steps += step("structured.hoist_redundant_vector_transfers {}", target="%f")
    assert answer(around([M], body) + rest, steps) == expected


@pytest.mark.parametrize(
    ("length", "how", "expected"),
    [
        (8, "tile_using_forall {} num_threads [0, 2]", "mismatch"),
        (8, "fuse {} tile_sizes [0, 4] {use_forall}", "mismatch"),
        ("?", "tile_using_forall {} tile_sizes [0, 4]", "unverified"),
        (8, "tile_using_forall {} tile_sizes [2, 8]", "nothing to prove"),
        ("?", "tile_using_forall {} num_threads [2, 1]", "nothing to prove"),
    ],
)
def test_threads_must_not_share_the_axis_of_a_softmax(length, how, expected):
    payload = payloads.function("softmax dimension(1)", [[4, length]] * 2)
    assert (
        answer(payload, match("%op", "linalg.softmax") + step(f"structured.{how}", 2)) == expected
    )


def test_a_fill_stays_outside_a_loop_that_never_runs():
    a, b, c = "tensor<4x0xf32>", "tensor<0x4xf32>", "tensor<4x4xf32>"
    body = f"""{NUMBERS} %f = linalg.fill ins(%z : f32) outs(%a2 : {c}) -> {c}
      %r = linalg.matmul ins(%a0, %a1 : {a}, {b}) outs(%f : {c}) -> {c}"""
    steps = match("%op", "linalg.matmul") + step("structured.fuse {} tile_sizes [0, 0, 2]", 2)
    ir = rewritten(around([a, b, c], body, c), steps)
    assert ir.index("linalg.fill") < ir.index("scf.for")


@pytest.mark.parametrize(
    ("update", "carried"),
    [
        (f"tensor.concat dim(0) %t, %a0 : ({T}, tensor<4xf32>) -> {T}", T),
        (f"arith.addf %t, %t : {T}", "tensor<4xf32>"),
        (f"tensor.insert %z into %t[%i] : {T}", "tensor<4xf32>"),
    ],
)
def test_a_loop_that_grows_its_tensor_keeps_the_dynamic_type(update, carried):
    body = f"""{NUMBERS} %s = tensor.cast %a0 : tensor<4xf32> to {T}
      %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %s) -> {T} {{
        %next = {update}  scf.yield %next : {T} }}"""
    ir = rewritten(around(["tensor<4xf32>"], body, T), patterns("canonicalization"))
    assert f"-> ({carried})" in ir


@pytest.mark.parametrize("store", ["", f"memref.store %z, %m[%c0] : {M}"])
def test_a_load_sees_a_store_to_the_buffer_of_a_tensor(store):
    body = f"""{NUMBERS} %m = bufferization.to_buffer %a0 : tensor<4xf32> to {M}  {store}
      %r = memref.load %m[%c0] : {M}"""
    ir = rewritten(around(["tensor<4xf32>"], body, "f32"), patterns("canonicalization"))
    assert ("memref.load" in ir) == bool(store)


def test_a_load_is_not_narrowed_to_a_position_that_comes_later():
    body = f"""{NUMBERS} %v = vector.load %a0[%c0] : {M}, {V}
      %at = arith.remui %a1, %c4 : index  %r = vector.extract %v[%at] : f32 from {V}"""
    assert "vector.load" in rewritten(
        around([M, "index"], body, "f32"), patterns("vector.sink_mem_ops")
    )


@pytest.mark.parametrize(("test", "access"), [("ule", "vector.gather"), ("eq", "-> (0)")])
def test_a_vectorized_op_that_may_be_empty_reads_nothing(test, access):
    before = f"""{NUMBERS} %n = tensor.dim %a0, %c0 : {T}
      %ok = arith.cmpi {test}, %n, %c4 : index  cf.assert %ok, "short" """
    body = f"{{ ^bb0(%o: f32): %e = tensor.extract %a1[%a2] : {T}  linalg.yield %e : f32 }}"
    payload = payloads.structured(generic_op(1, [[0]]), [T], body, [T, "index"], before)
    steps = LINALG_OPS + "transform.structured.vectorize %op vector_sizes [4] : !op"
    assert access in rewritten(payload, steps)


@pytest.mark.parametrize(("lower", "upper"), [(127, 0), (126, 127), (120, 127), (-128, 127)])
def test_the_first_step_of_a_narrow_loop_may_pass_the_end_of_its_type(lower, upper):
    body = """%two = arith.constant 2 : i8  %one = arith.constant 1 : i32
      %r = scf.for %i = %a0 to %a1 step %two iter_args(%n = %one) -> i32 : i8 {
        %more = arith.addi %n, %one : i32  scf.yield %more : i32 }"""
    steps = """%l = transform.structured.match ops{["scf.for"]} in %root
        : (!op) -> !transform.op<"scf.for">
      %x:2 = transform.loop.peel %l {peel_front = true}
        : (!transform.op<"scf.for">) -> (!op, !op)"""
    payload = around(["i8", "i8"], body, "i32")
    payloads.assert_same(payload, scripts.schedule(steps), [[lower], [upper]])


def test_an_empty_loop_is_not_packed_into_a_tile_of_size_0():
    options = "matmul_packed_sizes = [2, 2, 0] matmul_padded_sizes_next_multiple_of = [0, 0, 4]"
    steps = step(f"structured.pack_greedily {{}} {options} matmul_inner_dims_order = [0, 1, 2]")
    payload, script = payloads.function("matmul", [["?", "?"]] * 3), LINALG_OPS + steps
    report = payloads.assert_same(payload, scripts.schedule(script), [[3, 0], [0, 3], [3, 3]])
    assert {each.outcome for each in report.legality} == {"proved"}


@pytest.mark.parametrize(
    ("size", "expected"),
    [("maxsi %a2, %c1", "proved"), ("addi %a2, %c1", "assumed"), ("minsi %a2, %c0", "mismatch")],
)
def test_a_tile_size_that_the_payload_computes_must_be_positive(size, expected):
    before = f"{NUMBERS} %size = arith.{size} : index"
    steps = LINALG_OPS + match("%n", f"arith.{size.split()[0]}")
    steps += "transform.structured.tile_using_forall %op tile_sizes [%n] : (!op, !op) -> (!op, !op)"
    assert answer(payloads.structured("exp", [T, T], "", ["index"], before), steps) == expected


@pytest.mark.parametrize(("point", "is_right"), [("addi %c0, %c1", True), ("subi %c0, %c1", False)])
def test_a_split_point_that_the_payload_computes_must_not_be_negative(point, is_right):
    before = f"{NUMBERS} %point = arith.{point} : index"
    steps = LINALG_OPS + match("%n", f"arith.{point.split()[0]}")
    steps += "%parts = transform.structured.split %op after %n {dimension = 0} : !op, !op"
    payload = payloads.structured("exp", ["tensor<4xf32>"] * 2, before=before)
    assert answer(payload, steps) == ("proved" if is_right else "mismatch")


def test_flattening_does_not_reorder_iterations_that_depend_on_each_other():
    whole, part = "memref<5x4xf32>", "memref<4x4xf32, strided<[4, 1], offset: {}>>"
    views = f"""%from = memref.subview %a0[0, 0] [4, 4] [1, 1] : {whole} to {part.format(0)}
      %to = memref.reinterpret_cast %a0 to offset: [3], sizes: [4, 4], strides: [4, 1]
        : {whole} to {part.format(3)}"""
    copy = f"""linalg.{generic_op(2, [[1, 0], [1, 0]])}
      ins(%from : {part.format(0)}) outs(%to : {part.format(3)}) {{
      ^bb0(%x: f32, %o: f32): linalg.yield %x : f32 }}"""
    steps = match("%op", "linalg.generic") + step("structured.flatten_elementwise {}")
    assert answer(around([whole], views + copy), steps) in ("mismatch", "unverified")


def test_a_filter_that_the_convolution_writes_is_not_read_from_a_copy():
    type = "memref<2x1x1x2xf32>"
    conv = f"linalg.conv_2d_nhwc_fhwc ins(%a0, %a1 : {type}, {type}) outs(%a1 : {type})"
    steps = LINALG_OPS + step("structured.transpose_conv2d {}")
    assert answer(around([type, type], conv), steps) in ("mismatch", "unverified")


D = "tensor<?x?xf32>"


@pytest.mark.parametrize(
    ("op", "is_hoisted"),
    [
        (f"arith.addf %a0, %a1 : {D}", False),
        (f"arith.addf %a0, %a0 : {D}", True),
        (f"tensor.concat dim(0) %a0, %a1 : ({D}, {D}) -> {D}", False),
        (f"tensor.concat dim(0) %a0, %a0 : ({D}, {D}) -> {D}", True),
        ("math.ipowi %a3, %a3 : i32", True),
        ("math.ipowi %a3, %a4 : i32", False),
    ],
)
def test_an_op_whose_operands_may_not_suit_it_stays_in_a_loop_that_may_be_empty(op, is_hoisted):
    body = f"{NUMBERS} scf.for %i = %c0 to %a2 step %c1 {{ %v = {op} }}"
    steps = match("%l", "scf.for") + "transform.apply_licm to %l : !op"
    ir = rewritten(around([D, D, "index", "i32", "i32"], body), steps)
    assert (ir.index(op.split()[0]) < ir.index("scf.for")) == is_hoisted


def test_each_thread_keeps_its_own_stack_buffer():
    body = f"""{NUMBERS} scf.if %a0 {{ memref.alloca_scope {{
      "my.op"() : () -> ()
      scf.parallel (%i) = (%c0) to (%c4) step (%c1) {{
        %m = memref.alloca() : {M}  "my.use"(%m) : ({M}) -> () }} }} }}"""
    ir = rewritten(around(["i1"], body), patterns("canonicalization"))
    assert ir.index("scf.parallel") < ir.index("memref.alloca()")


@pytest.mark.parametrize("element", ["f8E4M3FN", "f4E2M1FN"])
def test_partial_maxima_start_from_a_number_that_their_type_has(element):
    body = f"""{{ ^bb0(%x: {element}, %o: {element}):
      %s = arith.maximumf %x, %o : {element}  linalg.yield %s : {element} }}"""
    payload = payloads.function(generic_op(1, [[0], []]), [[8], []], element, body=body)
    steps = LINALG_OPS + step("structured.split_reduction {} {split_factor = 2}", 4)
    least = {"f8E4M3FN": "-4.480000e+02", "f4E2M1FN": "-6.000000e+00"}[element]
    assert f"arith.constant {least}" in rewritten(payload, steps)


def test_a_pair_that_feeds_an_unknown_op_leaves_the_whole_nest_once_it_is_trusted():
    body = f"""{NUMBERS} scf.for %i = %c0 to %a1 step %c1 {{ scf.for %j = %c0 to %a1 step %c1 {{
      %v = vector.transfer_read %a0[%a1], %z : {M}, {V}  %w = "my.op"(%v) : ({V}) -> {V}
      vector.transfer_write %w, %a0[%a1] : {V}, {M} }} }}"""
    payload, steps = around([M, "index"], body), match("%op", "func.func")
    hoist = "structured.hoist_redundant_vector_transfers {}"
    assert answer(payload, steps + step(hoist)) == "unverified"
    ir = rewritten(payload, steps + step(hoist + " {transformd.trusted}"))
    assert ir.index("vector.transfer_read") < ir.index("scf.for")
