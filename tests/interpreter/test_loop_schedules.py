"""Random loop transforms on awkward ranges compute the same, or are refused."""

import random

import pytest

import scripts
from payloads import assert_same, function
from transformd.interpreter.api import Request, run

ROUNDS = 12


def script_for(match, step, handle="!op"):
    """`step` finds what was matched in %t."""
    find = f"%t = transform.structured.match {match} in %root : (!op) -> {handle}\n"
    return '!loop = !transform.op<"scf.for">\n' + scripts.schedule(find + step)


def unroll(rng):
    return f"transform.loop.unroll %t {{factor = {rng.randint(1, 5)}}} : HANDLE"


def jam(rng):
    return f"transform.loop.unroll_and_jam %t {{factor = {rng.randint(1, 4)}}} : HANDLE"


def peel(rng):
    front = rng.choice(["true", "false"])
    return f"transform.loop.peel %t {{peel_front = {front}}} : (!loop) -> (!op, !op)"


def pipeline(rng):
    options = f"iteration_interval = {rng.randint(1, 3)}, read_latency = {rng.randint(0, 4)}"
    return f"transform.loop.pipeline %t {{{options}}} : (!loop) -> !op"


def coalesce(rng):
    return "transform.loop.coalesce %t : (HANDLE) -> !op"


def outline(rng):
    return 'transform.loop.outline %t {func_name = "g"} : (HANDLE) -> (!op, !op)'


def promote(rng):
    return "transform.loop.promote_if_one_iteration %t : HANDLE"


def hoist(rng):
    return "transform.loop.hoist_loop_invariant_subsets %t : HANDLE"


def simplify(rng):
    return """%f = transform.get_parent_op %t : (HANDLE) -> !op
    transform.apply_patterns to %f { transform.apply_patterns.scf.for_loop_canonicalization } : !op
    """


def constants(type="index"):
    return "\n".join(f"%c{n} = arith.constant {n} : {type}" for n in range(32))


def a_range(rng, dynamic=0.0):
    """Often empty, and sometimes backwards."""
    drawn = {"lo": rng.randint(0, 5), "hi": rng.randint(0, 15), "st": rng.randint(1, 4)}
    names = [f"%{name}" if rng.random() < dynamic else f"%c{n}" for name, n in drawn.items()]
    return names, [[n] for n in drawn.values()]


def hashing_nest(rng):
    """The result depends on every point, and on their order."""
    type, sign = rng.choice([("index", ""), ("index", ""), ("i32", ""), ("i32", "unsigned")])
    (lo, hi, st), shapes = a_range(rng, dynamic=0.4)
    (start, end, step), _ = a_range(rng)
    size = f"affine.min affine_map<(i)[hi, st] -> (st, hi - i)>(%i)[{hi}, {st}]"
    return (
        shapes,
        f"""
    func.func @f(%lo: {type}, %hi: {type}, %st: {type}) -> {type} {{
      {constants(type)}
      %r = scf.for {sign} %i = {lo} to {hi} step {st} iter_args(%a = %c1) -> {type} : {type} {{
        %s = scf.for %j = {start} to {end} step {step} iter_args(%b = %a) -> {type} : {type} {{
          %size = {size if type == "index" else "arith.addi %j, %c1 : i32"}
          %0 = arith.muli %b, %c31 : {type}
          %1 = arith.addi %0, %i : {type}
          %2 = arith.muli %1, %size : {type}
          %3 = arith.addi %2, %j : {type}
          scf.yield %3 : {type}
        }}
        scf.yield %s : {type}
      }} {{target}}
      return %r : {type}
    }}""",
    )


def affine_nest(rng):
    (lo, hi, _), shapes = a_range(rng, dynamic=0.3)
    lo, hi = (bound.removeprefix("%c") for bound in (lo, hi))
    combine = rng.choice(["addi", "muli", "maxsi"])
    return (
        shapes,
        f"""
    func.func @f(%lo: index, %hi: index, %st: index) -> index {{
      %r = affine.for %i = {lo} to {hi} step {shapes[2][0]} iter_args(%a = %st) -> index {{
        %s = affine.for %j = 1 to 4 iter_args(%b = %i) -> index {{
          %0 = arith.muli %b, %j : index
          %1 = arith.addi %0, %st : index
          affine.yield %1 : index
        }}
        %t = arith.{combine} %a, %s : index
        affine.yield %t : index
      }} {{target}}
      return %r : index
    }}""",
    )


def affine_stores(rng):
    rows, columns = rng.randint(0, 6), rng.randint(0, 4)
    return (
        [[6, 4], [rows]],
        f"""
    func.func @f(%m: memref<6x4xf32>, %n: index) {{
      affine.for %i = 0 to {rng.choice([rows, "%n"])} {{
        affine.for %j = 0 to {columns} {{
          %0 = affine.load %m[%i, %j] : memref<6x4xf32>
          %1 = arith.addf %0, %0 : f32
          affine.store %1, %m[%i, %j] : memref<6x4xf32>
        }}
      }} {{target}}
      return
    }}""",
    )


def row_sums(rng):
    (lo, hi, st), _ = a_range(rng)
    return (
        [[16, 3], [16]],
        f"""
    func.func @f(%m: memref<16x3xf32>, %o: memref<16xf32>) {{
      {constants()}
      scf.for %i = {lo} to {hi} step {st} {{
        %init = memref.load %o[%i] : memref<16xf32>
        %s = scf.for %j = %c0 to %c3 step %c1 iter_args(%a = %init) -> f32 {{
          %0 = memref.load %m[%i, %j] : memref<16x3xf32>
          %1 = arith.addf %a, %0 : f32
          scf.yield %1 : f32
        }}
        memref.store %s, %o[%i] : memref<16xf32>
      }} {{target}}
      return
    }}""",
    )


def recurrences(rng):
    """A random graph over a load and two carried values."""
    (lo, hi, st), _ = a_range(rng)
    values, lines = ["%a", "%b", "%v", "%v", "%i"], []
    for n in range(rng.randint(2, 5)):
        lhs, rhs = rng.choices(values, k=2)
        lines.append(f"%{n} = arith.{rng.choice(['addi', 'subi', 'xori'])} {lhs}, {rhs} : index")
        values.append(f"%{n}")
    return (
        [[16], [16]],
        f"""
    func.func @f(%m: memref<16xindex>, %o: memref<16xindex>) -> (index, index) {{
      {constants()}
      %r:2 = scf.for %i = {lo} to {hi} step {st} iter_args(%a = %c3, %b = %c7) -> (index, index) {{
        %v = memref.load %m[%i] : memref<16xindex>
        {" ".join(lines)}
        memref.store {values[-1]}, %o[%i] : memref<16xindex>
        scf.yield {", ".join(rng.choices(values[5:], k=2))} : index, index
      }} {{target}}
      return %r#0, %r#1 : index, index
    }}""",
    )


def slices(rng):
    """Reads and writes of parts that may overlap, in any order."""
    (lo, hi, st), _ = a_range(rng)
    lines, whole = [], "%a"
    for n in range(rng.randint(1, 3)):
        read = rng.choice([0, 1, 2, 4, 6])
        write, source = rng.choice([read, read, 3]), rng.choice([whole, "%a"])
        lines += [
            f"%x{n} = tensor.extract_slice {source}[{read}] [2] [1] : !whole to tensor<2xf32>",
            f"%y{n} = arith.addf %x{n}, %u : tensor<2xf32>",
            f"%z{n} = tensor.insert_slice %y{n} into {whole}[{write}] [2] [1]",
            ": tensor<2xf32> into !whole",
        ]
        whole = f"%z{n}"
    return (
        [[8], [2]],
        f"""
    !whole = tensor<8xf32>
    func.func @f(%t: !whole, %u: tensor<2xf32>) -> !whole {{
      {constants()}
      %r = scf.for %i = {lo} to {hi} step {st} iter_args(%a = %t) -> !whole {{
        {" ".join(lines)}
        scf.yield {whole} : !whole
      }} {{target}}
      return %r : !whole
    }}""",
    )


STEPS = {
    hashing_nest: [unroll, peel, coalesce, outline, promote, simplify],
    affine_nest: [unroll, jam, outline],
    affine_stores: [unroll, jam, coalesce],
    row_sums: [jam, pipeline],
    recurrences: [pipeline, unroll],
    slices: [hoist],
}


def verdict_of(payload, shapes, script):
    report = assert_same(payload, script, shapes, or_refused=True, or_idle=True)
    if report.status == "failed":
        assert "failed to" in report.diagnostics[0].message, f"{payload}\n{script}"
        return "refused"
    return report.check.verdict


@pytest.mark.parametrize(
    ("payload_of", "step_of"), [(each, step) for each, steps in STEPS.items() for step in steps]
)
def test_a_loop_transform_keeps_the_numbers(payload_of, step_of):
    verdicts = []
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        shapes, payload = payload_of(rng)
        handle = "!op" if "affine.for" in payload else "!loop"
        step = step_of(rng).replace("HANDLE", handle)
        script = script_for("attributes {target}", step, handle)
        verdicts.append(verdict_of(payload, shapes, script))
    assert "same" in verdicts


NAMED = [
    ("matmul {cast = #linalg.type_fn<cast_unsigned>}", "i8 i8 i32", [[3, 5], [5, 2], [3, 2]]),
    ("batch_matmul", "f32 f32 f32", [[2, 3, 1], [2, 1, 5], [2, 3, 5]]),
    ("sub", "f32 f32 f32", [[3, 2]] * 3),
    (
        "conv_1d_ncw_fcw {dilations = dense<2> : tensor<1xi64>}",
        "i8 i8 i32",
        [[1, 2, 7], [3, 2, 3], [1, 3, 3]],
    ),
    (
        "pooling_nwc_max_unsigned {strides = dense<2> : tensor<1xi64>}",
        "i32 i32 i32",
        [[1, 7, 2], [3], [1, 3, 2]],
    ),
]


@pytest.mark.parametrize("last", ["specialize", "convert_to_loops"])
@pytest.mark.parametrize(("op", "elements", "shapes"), NAMED)
def test_an_interchanged_generic_keeps_the_numbers(op, elements, shapes, last):
    payload = function(op, [["?"] * len(shape) for shape in shapes], elements, "memref")
    rank = {"mat": 3, "bat": 4, "sub": 2, "con": 5, "poo": 4}[op[:3]]
    verdicts = []
    for seed in range(5):
        order = random.Random(seed).sample(range(rank), rank)
        step = f"""%g = transform.structured.generalize %t : (!op) -> !op
        %i = transform.structured.interchange %g iterator_interchange = {order} : (!op) -> !op
        transform.structured.{last} %i : (!op) -> !op"""
        script = script_for("interface {LinalgOp}", step)
        verdicts.append(verdict_of(payload, shapes, script))
    assert "same" in verdicts


@pytest.mark.parametrize(("shape", "axis"), [([5], 0), ([3, 1], 1), ([2, 7, 3], 1)])
def test_a_decomposed_softmax_keeps_the_numbers(shape, axis):
    payload = function(f"softmax dimension({axis})", [["?"] * len(shape)] * 2)
    step = "transform.structured.decompose_interface %t : (!op) -> !op"
    script = script_for('ops{["linalg.softmax"]}', step)
    assert verdict_of(payload, [shape, shape], script) == "same"


def test_the_default_check_catches_a_jam_across_a_diagonal_dependence():
    payload = f"""func.func @f(%m: memref<5x5xf32>) {{
      {constants()}
      scf.for %i = %c0 to %c4 step %c1 {{
        scf.for %j = %c0 to %c4 step %c1 {{
          %below = arith.addi %i, %c1 : index
          %right = arith.addi %j, %c1 : index
          %0 = memref.load %m[%i, %right] : memref<5x5xf32>
          memref.store %0, %m[%below, %j] : memref<5x5xf32>
        }}
      }} {{target}}
      return
    }}"""
    step = "transform.loop.unroll_and_jam %t {factor = 2} : !op"
    script = script_for("attributes {target}", step)
    assert run(Request(payload, script)).status == "mismatch"


@pytest.mark.parametrize(("bounds", "status"), [([[2], [5]], "ok"), ([[5], [2]], "mismatch")])
def test_the_default_check_catches_coalescing_two_backward_ranges(bounds, status):
    payload = f"""func.func @f(%lo: index, %hi: index) -> index {{
      {constants()}
      %r = scf.for %i = %lo to %hi step %c1 iter_args(%a = %c0) -> index {{
        %s = scf.for %j = %lo to %hi step %c1 iter_args(%b = %a) -> index {{
          %0 = arith.addi %b, %c1 : index
          scf.yield %0 : index
        }}
        scf.yield %s : index
      }} {{target}}
      return %r : index
    }}"""
    step = "transform.loop.coalesce %t : (!op) -> !op"
    script = script_for("attributes {target}", step)
    assert run(Request(payload, script, shapes={"f": bounds})).status == status


@pytest.mark.parametrize(("bound", "is_hoisted"), [("%n", False), ("%c3", True)])
def test_a_remainder_leaves_only_a_loop_that_is_sure_to_run(bound, is_hoisted):
    payload = f"""func.func @f(%m: memref<4xindex>, %n: index) {{
      {constants()}
      scf.for %i = %c0 to {bound} step %c1 {{
        %j = arith.remui %c3, %n : index
        memref.store %i, %m[%j] : memref<4xindex>
      }}
      return
    }}"""
    script = script_for('ops{["scf.for"]}', "transform.apply_licm to %t : !op")
    text = assert_same(payload, script).ir
    assert (text.index("arith.remui") < text.index("scf.for")) == is_hoisted
