"""Each kind of condition, on both sides of the line that it draws."""

import pytest

import payloads
import scripts
from payloads import around, generic_op
from scripts import LINALG_OPS, answer, match, step
from transformd.interpreter import api

NEGATIVE_INFINITY = "0xFF800000"


def reduced(body, element="f32", before=""):
    """Over rows of 13, with a second input for each row."""
    head = f"^bb0(%x: {element}, %y: {element}, %o: {element}):"
    types = [payloads.shaped(shape, element) for shape in ([5, 13], [5], [5])]
    region = f"{{ {head}\n{body}\nlinalg.yield %s : {element} }}"
    return payloads.structured(generic_op(2, [[0, 1], [0], [0]]), types, region, before=before)


def pad(value, element="f32", multiples=(1, 8)):
    values = ", ".join([value if value.startswith("#") else f"{value} : {element}"] * 3)
    options = f"{{padding_values = [{values}], padding_dimensions = [0, 1]}}"
    return match("%op", "linalg.generic") + step(
        f"structured.pad {{}} pad_to_multiple_of {list(multiples)} {options}", 3
    )


SUM = "%s = arith.addf %t, %o : f32"
SELECT = "%c = arith.cmpf ogt, %x, %o : f32  %s = arith.select %c, %x, %o : f32"
IF_POSITIVE = """%zero = arith.constant 0.0 : f32  %c = arith.cmpf ogt, %x, %zero : f32
  %s = scf.if %c -> f32 { %t = arith.addf %o, %y : f32  scf.yield %t : f32 }
    else { scf.yield %o : f32 }"""
MASKED = f"""%i = linalg.index 1 : index  %n = arith.constant 13 : index
  %in = arith.cmpi ult, %i, %n : index  %zero = arith.constant 0.0 : f32
  %e = math.exp %x : f32  %t = arith.select %in, %e, %zero : f32  {SUM}"""


@pytest.mark.parametrize(
    ("body", "value", "expected"),
    [
        (f"%t = arith.mulf %x, %y : f32  {SUM}", "0.0", "proved"),
        (f"%t = arith.mulf %x, %y : f32  {SUM}", "#ub.poison", "mismatch"),
        ("%s = math.fma %x, %y, %o : f32", "-0.0", "proved"),
        ("%s = arith.subf %o, %x : f32", "0.0", "proved"),
        ("%s = arith.subf %x, %o : f32", "0.0", "mismatch"),
        (f"%t = arith.divf %x, %y : f32  {SUM}", "0.0", "mismatch"),
        (
            f"%d = arith.subf %x, %y : f32  %t = math.exp %d : f32  {SUM}",
            NEGATIVE_INFINITY,
            "mismatch",
        ),
        ("%s = arith.mulf %x, %o : f32", "1.0", "proved"),
        ("%s = arith.maximumf %x, %o : f32", "-3.40282347E+38", "mismatch"),
        ("%s = arith.minnumf %x, %o : f32", "0x7F800000", "proved"),
        (SELECT, NEGATIVE_INFINITY, "proved"),
        (SELECT, "0.0", "mismatch"),
        ("%t = math.absf %x : f32  %s = arith.maximumf %t, %o : f32", "0.0", "proved"),
        (MASKED, "7.0", "proved"),
        (f"%k = arith.constant 2 : i32  %t = math.fpowi %x, %k : f32, i32  {SUM}", "0.0", "proved"),
        (f"%t = math.rsqrt %x : f32  {SUM}", "0x7F800000", "proved"),
        (IF_POSITIVE, "0.0", "proved"),
        (IF_POSITIVE, "1.0", "unverified"),
        (MASKED.replace("13", "14"), "7.0", "mismatch"),
        (f'%t = "my.pure"(%x) : (f32) -> f32  {SUM}', "0.0", "unverified"),
    ],
)
def test_padding_is_judged_by_the_scalar_body(body, value, expected):
    assert answer(reduced(body), pad(value)) == expected


@pytest.mark.parametrize(
    ("width", "windows", "expected"), [(7, 1, "proved"), (8, 1, "mismatch"), (8, 2, "mismatch")]
)
def test_a_window_may_grow_where_its_image_ends_with_it(width, windows, expected):
    op = payloads.windowed("pooling_nwc_sum", [1], [1])
    options = "{padding_values = [0.0 : f32, 0.0 : f32, 0.0 : f32], padding_dimensions = [3]}"
    steps = LINALG_OPS + step(f"structured.pad {{}} pad_to_multiple_of [8] {options}", 3)
    assert answer(payloads.function(op, [[1, width, 4], [7], [1, windows, 4]]), steps) == expected


@pytest.mark.parametrize(("start", "expected"), [("0.0", "proved"), ("-5.0", "mismatch")])
def test_a_maximum_that_starts_from_the_padding_value_ignores_it(start, expected):
    fill = f"""%k = arith.constant {start} : f32
      %f = linalg.fill ins(%k : f32) outs(%a2 : tensor<5xf32>) -> tensor<5xf32>"""
    payload = reduced("%s = arith.maximumf %x, %o : f32", before=fill)
    payload = payload.replace("outs(%a2 : tensor<5xf32>) {", "outs(%f : tensor<5xf32>) {")
    assert answer(payload, pad("0.0")) == expected


@pytest.mark.parametrize(
    ("operands", "multiples", "value", "expected"),
    [
        ("%x, %y", (1, 8), "0", "proved"),
        ("%x, %y", (8, 1), "0", "mismatch"),
        ("%x, %y", (8, 1), "1", "proved"),
        ("%y, %x", (1, 8), "0", "mismatch"),
    ],
)
def test_padding_must_not_become_a_divisor_of_zero(operands, multiples, value, expected):
    body = f"%t = arith.divsi {operands} : i32  %s = arith.addi %t, %o : i32"
    assert answer(reduced(body, "i32"), pad(value, "i32", multiples)) == expected


@pytest.mark.parametrize(("size", "expected"), [("?", "assumed"), (13, "mismatch")])
def test_an_assumption_is_believed_unless_it_is_provably_wrong(size, expected):
    steps = LINALG_OPS + step("structured.tile_using_for {} tile_sizes [8]", 2)
    steps += "transform.structured.vectorize %x#0 vector_sizes [8]"
    steps += " {assume_dynamic_dims_match_vec_sizes} : !op"
    assert answer(payloads.function("add", [[size]] * 3), steps) == expected


M = "memref<8xf32>"
THREADS = LINALG_OPS + step("structured.tile_using_forall {} num_threads [2]", 2)


@pytest.mark.parametrize(
    ("index", "expected"),
    [
        ("linalg.index 0 : index", "proved"),
        ("arith.constant 0 : index", "mismatch"),
        ("arith.index_cast %k : i32 to index", "assumed"),
    ],
    ids=["own element", "one element", "scatter"],
)
def test_a_parallel_loop_is_believed_unless_it_is_provably_not_one(index, expected):
    body = f"""{{ ^bb0(%k: i32, %o: f32):  %i = {index}
      memref.store %o, %a2[%i] : {M}  linalg.yield %o : f32 }}"""
    payload = payloads.structured(generic_op(1, [[0], [0]]), ["memref<8xi32>", M], body, [M])
    assert answer(payload, THREADS) == expected


@pytest.mark.parametrize(("kind", "expected"), [("memref", "proved"), ("tensor", "mismatch")])
def test_threads_on_a_tensor_put_back_whole_boxes(kind, expected):
    maps = "affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i + 2 * j)>"
    op = f'generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel"]}}'
    body = "{ ^bb0(%x: f32, %o: f32): linalg.yield %x : f32 }"
    assert answer(payloads.function(op, [[2, 4], [8]], kind=kind, body=body), THREADS) == expected


@pytest.mark.parametrize(
    ("passed", "expected"),
    [
        ("%a, %b", "proved"),
        ("%a, %a", "mismatch"),
        ("%a, %made", "proved"),
        ("%a, %same", "unverified"),
    ],
)
def test_arguments_overlap_only_where_a_call_shows_it(passed, expected):
    m = "memref<4x4xf32>"
    payload = f"""func.func @f(%x: {m}, %y: {m}) {{
      linalg.transpose ins(%x : {m}) outs(%y : {m}) permutation = [1, 0]  return }}
    func.func @make() -> {m} {{ %m = memref.alloc() : {m}  return %m : {m} }}
    func.func @pass(%m: {m}) -> {m} {{ return %m : {m} }}
    func.func @g(%a: {m}, %b: {m}) {{
      %made = call @make() : () -> {m}  %same = call @pass(%a) : ({m}) -> {m}
      call @f({passed}) : ({m}, {m}) -> ()  return }}"""
    assert answer(payload, THREADS) == expected


def transposing(source, target, types=("memref<4x4xf32>",) * 2):
    operands = f"ins({source} : {types[0]}) outs({target} : {types[1]})"
    return f"linalg.transpose {operands} permutation = [1, 0]"


@pytest.mark.parametrize(("shift", "expected"), [(64, "proved"), (60, "mismatch")])
@pytest.mark.parametrize("kind", ["view", "reinterpret_cast"])
def test_two_views_of_one_allocation_meet_where_their_bytes_do(kind, shift, expected):
    types = ["memref<4x4xf32>"] * 2
    if kind == "view":
        whole = "memref<128xi8>"
        places = [f"%a0[%at{n}][]" for n in (0, shift)]
    else:
        whole, types[1] = (
            "memref<32xf32>",
            f"memref<4x4xf32, strided<[4, 1], offset: {shift // 4}>>",
        )
        places = [f"%a0 to offset: [{n // 4}], sizes: [4, 4], strides: [4, 1]" for n in (0, shift)]
    body = " ".join(f"%at{n} = arith.constant {n} : index" for n in (0, shift))
    for name, place, type in zip("xy", places, types, strict=True):
        body += f" %{name} = memref.{kind} {place} : {whole} to {type}\n"
    assert answer(around([whole], body + transposing("%x", "%y", types)), THREADS) == expected


@pytest.mark.parametrize(
    ("inits", "yielded", "expected"),
    [
        ("%a0, %q = %a1", "%q, %p", "proved"),
        ("%a0, %q = %a1", "%q, %q", "unverified"),
        ("%a0, %q = %a1", "%q, %a1", "unverified"),
        ("%a0, %q = %a0", "%q, %p", "unverified"),
    ],
)
def test_two_buffers_that_a_loop_swaps_stay_apart(inits, yielded, expected):
    m = "memref<4x4xf32>"
    body = f"""%l:2 = scf.for %i = %a2 to %a3 step %a2 iter_args(%p = {inits}) -> ({m}, {m}) {{
      {transposing("%p", "%q")}  scf.yield {yielded} : {m}, {m} }}"""
    assert answer(around([m, m, "index", "index"], body), THREADS) == expected


@pytest.mark.parametrize(("kind", "expected"), [("addf", "proved"), ("assign", "mismatch")])
def test_threads_may_share_an_atomic_sum(kind, expected):
    body = f"""{{ ^bb0(%o: f32):
      %old = memref.atomic_rmw {kind} %o, %a1[] : (f32, memref<f32>) -> f32
      linalg.yield %o : f32 }}"""
    payload = payloads.structured(generic_op(1, [[0]]), [M], body, ["memref<f32>"])
    assert answer(payload, THREADS) == expected


@pytest.mark.parametrize(("value", "expected"), [("0", "proved"), ("9", "mismatch")])
def test_padding_must_pass_an_assertion_in_the_body(value, expected):
    body = """%k = arith.constant 9 : i32  %ok = arith.cmpi ult, %x, %k : i32  cf.assert %ok, "id"
      %s = arith.addi %x, %o : i32"""
    assert answer(reduced(body, "i32"), pad(value, "i32", (8, 1))) == expected


@pytest.mark.parametrize(("update", "expected"), [("addf", "proved"), ("divf", "mismatch")])
def test_jamming_may_regroup_a_sum_in_memory(update, expected):
    nest = f"""affine.for %i = 0 to 4 {{ affine.for %j = 0 to 4 {{
      %x = affine.load %a0[%i, %j] : memref<4x4xf32>  %o = affine.load %a1[] : memref<f32>
      %s = arith.{update} %x, %o : f32  affine.store %s, %a1[] : memref<f32> }} }} {{outer}}"""
    steps = "%l = transform.structured.match attributes {outer} in %root : (!op) -> !op\n"
    steps += "transform.loop.unroll_and_jam %l {factor = 2} : !op"
    assert answer(around(["memref<4x4xf32>", "memref<f32>"], nest), steps) == expected


def test_a_maximum_by_select_may_be_reordered():
    payload = payloads.function(
        generic_op(2, [[0, 1], []]),
        [[3, 4], []],
        body=f"{{ ^bb0(%x: f32, %o: f32): {SELECT}  linalg.yield %s : f32 }}",
    )
    steps = LINALG_OPS + step("structured.interchange {} iterator_interchange = [1, 0]")
    assert answer(payload, steps) == "proved"


DYNAMIC = "tensor<?x?xf32>"
FILLED_PRODUCT = around(
    [DYNAMIC] * 3,
    f"""%zero = arith.constant 0.0 : f32
    %f = linalg.fill ins(%zero : f32) outs(%a2 : {DYNAMIC}) -> {DYNAMIC}
    %r = linalg.matmul ins(%a0, %a1 : {DYNAMIC}, {DYNAMIC}) outs(%f : {DYNAMIC}) -> {DYNAMIC}""",
    DYNAMIC,
)


@pytest.mark.parametrize("how", ["tile_sizes [8, 16]", "num_threads [3, 4]"])
def test_a_fill_fuses_into_dynamic_tiles(how):
    steps = match("%op", "linalg.matmul") + match("%fill", "linalg.fill")
    steps += step(f"structured.tile_using_forall {{}} {how}", 2)
    steps += (
        "transform.structured.fuse_into_containing_op %fill into %x#1 : (!op, !op) -> (!op, !op)"
    )
    assert answer(FILLED_PRODUCT, steps) == "proved"


def test_an_accumulator_leaves_the_loop_of_a_wholly_dynamic_matmul():
    steps = match("%op", "linalg.matmul") + step(
        "structured.tile_using_for {} tile_sizes [8, 8, 1]", 4
    )
    steps += "transform.apply_licm to %x#3 : !op\n"
    steps += "transform.loop.hoist_loop_invariant_subsets %x#3 : !op"
    report = api.run(api.Request(FILLED_PRODUCT, scripts.schedule(steps), strict=True))
    innermost = report.ir.rpartition("scf.for")[2].partition("scf.yield")[0]
    assert "insert_slice" not in innermost


@pytest.mark.parametrize(
    ("end", "op", "is_hoisted"),
    [
        ("%a1", "tensor.extract %a0[%c1] : tensor<?xindex>", False),
        ("%n", "tensor.extract %a0[%c0] : tensor<?xindex>", False),
        ("%c1", "tensor.extract %a0[%c1] : tensor<?xindex>", True),
        ("%a1", "affine.apply affine_map<()[s] -> (64 floordiv s)>()[%a1]", False),
        ("%a1", "affine.apply affine_map<()[s] -> (s floordiv 64)>()[%a1]", True),
        ("%a1", "arith.floordivsi %n, %a1 : index", False),
        ("%a1", "arith.remsi %n, %more : index", True),
    ],
)
def test_what_may_trap_stays_in_a_loop_that_may_be_empty(end, op, is_hoisted):
    body = f"""%c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index
      %n = tensor.dim %a0, %c0 : tensor<?xindex>  %more = arith.addi %n, %c1 : index
      %r = scf.for %i = %c0 to {end} step %c1 iter_args(%sum = %c0) -> index {{
        %v = {op}  %next = arith.addi %sum, %v : index  scf.yield %next : index }}"""
    payload = around(["tensor<?xindex>", "index"], body, "index")
    script = scripts.schedule(match("%l", "scf.for") + "transform.apply_licm to %l : !op")
    for options in ({}, {"check": "off"}, {"shapes": {"f": [[4], [4]]}}):
        report = api.run(api.Request(payload, script, **options))
        assert (report.ir.index(op.split()[0]) < report.ir.index("scf.for")) == is_hoisted
        assert [each.code for each in report.hints] == ["left-in-place"] * (not is_hoisted)


@pytest.mark.parametrize(("size", "expected"), [(18, "proved"), (7, "proved"), ("?", "unverified")])
def test_an_idle_thread_must_not_compute_a_window_past_the_end(size, expected):
    image, out = f"tensor<{size}xf32>", f"tensor<{'?' if size == '?' else size - 2}xf32>"
    body = f"""%p = linalg.abs ins(%a0 : {image}) outs(%a0 : {image}) -> {image}
      %r = linalg.conv_1d ins(%p, %a1 : {image}, tensor<3xf32>) outs(%a2 : {out}) -> {out}"""
    steps = match("%op", "linalg.conv_1d") + match("%p", "linalg.abs")
    steps += step("structured.tile_using_forall {} num_threads [4]", 2)
    steps += "transform.structured.fuse_into_containing_op %p into %x#1 : (!op, !op) -> (!op, !op)"
    assert answer(around([image, "tensor<3xf32>", out], body, out), steps) == expected
