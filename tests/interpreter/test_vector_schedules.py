"""Vectorization keeps the numbers on awkward shapes, or is refused with a reason."""

import random

import pytest

import payloads
import scripts
from payloads import around, blurred, generic_op, structured, windowed
from transformd.interpreter.api import Request, run

ROUNDS = 15
PATTERNS = ("transfer_permutation_patterns", "reduction_to_contract", "sink_ops")


def shaped(rng, shape, element, kind="tensor", dynamic=0.0):
    return payloads.shaped(blurred(rng, shape, dynamic), element, kind)


def roomy(rng, extents):
    return [extent + rng.choice((0, 0, 1, 3)) for extent in extents]


def generic(rng, dynamic):
    loops = range(rng.randint(1, 3))
    extents = [rng.randint(1, 4) for _ in loops]
    kept = rng.sample(loops, rng.randint(0, len(loops)))
    second = rng.sample(loops, rng.randint(0, len(loops)))
    if len(second) < len(loops) and rng.random() < 0.3:
        second.insert(rng.randint(0, len(second)), None)
    maps = [rng.sample(loops, len(loops)), second, kept]
    shapes = [[1 if loop is None else extents[loop] for loop in map] for map in maps]
    kind = rng.choice(("tensor", "memref"))
    term = rng.choice(
        ["muli %x, %y", "subi %x, %n", "addi %n, %n", "divui %x, %odd", "muli %k, %k"]
    )
    body = f"""{{
    ^bb0(%x: i32, %y: i32, %o: i32):
      %k = arith.constant 3 : i32
      %i = linalg.index {rng.choice(loops)} : index
      %j = affine.apply affine_map<(i) -> ((i * 5 - 7) {rng.choice(("mod", "floordiv", "ceildiv"))} 3)>(%i)
      %n = arith.index_cast %j : index to i32
      %odd = arith.ori %y, %k : i32
      %m = arith.{term} : i32
      %s = arith.{rng.choice(("addi", "addi", "maxsi", "minui", "xori", "muli"))} %o, %m : i32
      linalg.yield %s : i32
    }}"""  # noqa: E501
    op = generic_op(len(loops), maps)
    types = [shaped(rng, shape, "i32", kind, dynamic) for shape in shapes]
    return structured(op, types, body), "linalg.generic", shapes, roomy(rng, extents)


def product(rng, dynamic):
    name, layouts, loops = rng.choice(
        [
            ("matmul", "mk,kn,mn", "mnk"),
            ("matmul {cast = #linalg.type_fn<cast_unsigned>}", "mk,kn,mn", "mnk"),
            ("batch_matmul", "bmk,bkn,bmn", "bmnk"),
            ("vecmat", "k,kn,n", "nk"),
            ("dot", "k,k,", "k"),
        ]
    )
    extents = {loop: rng.randint(1, 4) for loop in loops}
    shapes = [[extents[loop] for loop in layout] for layout in layouts.split(",")]
    elements = rng.choice(["f32 f32 f32", "i8 i8 i32", "i8 f16 f32", "i1 i1 i1"]).split()
    types = [shaped(rng, *pair, dynamic=dynamic) for pair in zip(shapes, elements, strict=True)]
    return (
        structured(name, types),
        f"linalg.{name.split()[0]}",
        shapes,
        roomy(rng, extents.values()),
    )


def window(rng, dynamic):
    name, layouts, loops = rng.choice(
        [
            ("conv_1d", "i,k,w", "wk"),
            ("conv_1d_nwc_wcf", "nic,kcf,nwf", "nwfkc"),
            ("conv_1d_ncw_fcw", "nci,fck,nfw", "nfwck"),
            *[("depthwise_conv_1d_nwc_wc", "nic,kc,nwc", "nwck")] * 2,
            ("pooling_nwc_sum", "nic,k,nwc", "nwck"),
            ("pooling_nwc_min", "nic,k,nwc", "nwck"),
            ("pooling_ncw_max", "nci,k,ncw", "ncwk"),
        ]
    )
    size = {loop: rng.randint(1, 3) for loop in loops}
    op, stride, dilation = name, 1, 1
    if name != "conv_1d":
        stride, dilation = rng.randint(1, 3), rng.randint(1, 2)
        op = windowed(name, [stride], [dilation])
    sizes = roomy(rng, size.values())
    size["i"] = (size["w"] - 1) * stride + (size["k"] - 1) * dilation + rng.randint(1, 2)
    shapes = [[size[loop] for loop in layout] for layout in layouts.split(",")]
    stated = [[*shape[:-1], "?"] for shape in shapes] if dynamic and "depth" in name else shapes
    elements = rng.choice(["f32 f32 f32", "i8 i8 i32", "i8 f16 f32"]).split()
    types = [shaped(rng, *pair) for pair in zip(stated, elements, strict=True)]
    return structured(op, types), f"linalg.{name}", shapes, sizes


def extract(rng, dynamic):
    extents = [rng.choice((1, 1, 3)) for _ in range(rng.randint(1, 3))]
    loops, source = range(len(extents)), [9] * rng.randint(1, 3)
    choices = ["%c2", "%twice", "%back", "%shifted", "%shifted", *(f"%i{n}" for n in loops)]
    table = shaped(rng, source, "f32", dynamic=dynamic)
    numbers = "\n".join(f"%i{n} = linalg.index {n} : index" for n in loops)
    body = f"""{{
    ^bb0(%o: f32):
      {numbers}
      %twice = arith.addi %i{loops[-1]}, %i{loops[-1]} : index
      %back = arith.subi %c2, %i{loops[-1]} : index
      %shifted = arith.addi %c2, %i{loops[-1]} : index
      %x = tensor.extract %a1[{", ".join(rng.choice(choices) for _ in source)}] : {table}
      linalg.yield %x : f32
    }}"""
    op = generic_op(len(loops), [loops])
    types = [shaped(rng, extents, "f32", dynamic=dynamic)]
    payload = structured(op, types, body, [table], "%c2 = arith.constant 2 : index")
    return payload, "linalg.generic", [extents, source], roomy(rng, extents)


def relayout(rng, dynamic):
    plain = [rng.randint(1, 6) for _ in range(rng.randint(1, 3))]
    order = rng.sample(range(len(plain)), len(plain))
    tiles = {axis: rng.randint(1, 3) for axis in rng.sample(order, rng.randint(1, len(plain)))}
    outer = [-(-plain[axis] // tiles.get(axis, 1)) for axis in order]
    inner = list(tiles.values())
    layout = f"outer_dims_perm = {order} inner_dims_pos = {list(tiles)} inner_tiles = {inner}"
    shapes = [plain, outer + inner]
    stated = [["?"] * len(plain), ["?"] * len(plain) + inner] if dynamic else shapes
    types = [shaped(rng, shape, "f32") for shape in stated]
    name, padding = rng.choice([("pack", "padding_value(%p : f32)"), ("unpack", "")])
    if name == "unpack":
        types, shapes = types[::-1], shapes[::-1]
    body = f"""%p = arith.constant 5.0 : f32
      %r = linalg.{name} %a0 {padding} {layout} into %a1 : {types[0]} -> {types[1]}"""
    return around(types, body, types[1]), f"linalg.{name}", shapes, roomy(rng, outer + inner)


def pad(rng, dynamic):
    shape = [rng.randint(1, 4) for _ in range(2)]
    low, high = [rng.choice((0, 0, 0, 1)), 0], [rng.randint(0, 2) for _ in shape]
    padded = list(map(sum, zip(low, shape, high, strict=True)))
    source, result = shaped(rng, shape, "f32", dynamic=dynamic), shaped(rng, padded, "f32")
    body = f"""%r = tensor.pad %a0 low{low} high{high} {{
    ^bb0(%i: index, %j: index):
      %p = arith.constant 5.0 : f32
      tensor.yield %p : f32
    }} : {source} to {result}"""
    return around([source], body, result), "tensor.pad", [shape], roomy(rng, padded)


def insertion(rng, dynamic):
    sizes = [rng.choice((1, 2, 3)) for _ in range(3)]
    offsets = [rng.choice((0, 0, 2)) for _ in sizes]
    whole = roomy(rng, map(sum, zip(offsets, sizes, strict=True)))
    part = [size for size in sizes[:-1] if size != 1 or rng.random() < 0.5] + sizes[-1:]
    last = "?" if dynamic else sizes[-1]
    types = [shaped(rng, [*part[:-1], last], "f32"), shaped(rng, whole, "f32", dynamic=dynamic / 2)]
    body = f"""%axis = arith.constant {len(part) - 1} : index
      %n = tensor.dim %a0, %axis : {types[0]}
      %p = arith.constant 5.0 : f32
      %filled = linalg.fill ins(%p : f32) outs(%a1 : {types[1]}) -> {types[1]}
      %r = tensor.insert_slice %a0 into {rng.choice(("%a1", "%filled"))}{offsets}
        [{sizes[0]}, {sizes[1]}, {"%n" if dynamic else last}] [1, 1, 1] : {" into ".join(types)}"""
    return around(types, body, types[1]), "tensor.insert_slice", [part, whole], roomy(rng, part)


def script(name, steps):
    return scripts.ALIASES + scripts.main(
        f"""%op = transform.structured.match ops{{["{name}"]}} in %root : (!op) -> !op
        %f = transform.get_parent_op %op {{isolated_from_above}} : (!op) -> !op
        {steps}"""
    )


def some(rng, options):
    return [option for option in options if rng.random() < 0.5]


def one_op(rng, sizes):
    if rng.random() < 0.15:
        sizes = [*sizes[:-1], sizes[-1:]]
    flags = ", ".join(["vectorize_nd_extract", *some(rng, ["create_named_contraction"])])
    given = f"vector_sizes {sizes}" * (rng.random() < 0.75)
    steps = f"transform.structured.vectorize %op {given} {{{flags}}} : !op\n"
    if sets := " ".join(f"transform.apply_patterns.vector.{n}" for n in some(rng, PATTERNS)):
        steps += f"transform.apply_patterns to %f {{ {sets} }} : !op"
    return steps


def children(rng, sizes):
    options = [
        "fold_type_extensions_into_contract",
        "flatten_1d_depthwise_conv",
        "disable_multi_reduction_to_contract_patterns",
        "disable_transfer_permutation_map_lowering_patterns",
    ]
    flags = ", ".join(["vectorize_nd_extract", "vectorize_padding", *some(rng, options)])
    return f"%g = transform.structured.vectorize_children_and_apply_patterns %f {{{flags}}} : (!op) -> !op"  # noqa: E501


@pytest.mark.parametrize("schedule", [one_op, children])
@pytest.mark.parametrize("problem", [generic, product, window, extract, relayout, pad, insertion])
def test_vectorization_keeps_the_numbers(problem, schedule):
    rng, applied = random.Random(problem.__name__ + schedule.__name__), 0
    for _ in range(10 * ROUNDS):
        payload, name, shapes, sizes = problem(rng, rng.choice((0, 0, 0.6)))
        text = script(name, schedule(rng, sizes))
        report = run(Request(payload, text, check="on", shapes={"f": shapes}))
        story = f"{payload}\n{text}\n{shapes}\n{report.diagnostics}\n{report.check}"
        if report.status == "failed":
            assert report.diagnostics[0].message == "Attempted to vectorize, but failed", story
            assert report.diagnostics[0].help, story
            continue
        assert (report.status, report.check.verdict) == ("ok", "same"), story
        applied += "vector." in report.ir
        if applied == ROUNDS:
            return
    pytest.fail(f"only {applied} of the problems were vectorized")


def added(extent, steps, **fields):
    payload = structured("add", [f"tensor<{extent}xf32>"] * 3)
    return run(Request(payload, script("linalg.add", steps), **fields))


def test_a_vector_that_is_known_to_be_too_short_is_refused():
    report = added(13, "transform.structured.vectorize %op vector_sizes [8] : !op")
    assert report.status == "failed"
    assert "loop 0 has 13 elements" in report.diagnostics[0].help


@pytest.mark.parametrize(("extent", "status"), [(5, "ok"), (8, "ok"), (13, "mismatch")])
def test_a_vector_that_may_be_too_short_is_checked(extent, status):
    steps = "transform.structured.vectorize %op vector_sizes [8] : !op"
    assert added("?", steps, shapes={"f": [[extent]] * 3}).status == status


def test_a_tile_that_fits_its_vector_needs_no_check():
    steps = """%tile, %loop = transform.structured.tile_using_for %op tile_sizes [8] : (!op) -> (!op, !op)
      transform.structured.vectorize %tile vector_sizes [8] : !op"""  # noqa: E501
    report = added("?", steps)
    assert (report.status, report.check.verdict) == ("ok", "not_checked")


@pytest.mark.parametrize("size", [8, 512])
def test_an_extent_with_no_bound_is_unverified(size):
    steps = f"transform.structured.vectorize %op vector_sizes [{size}] : !op"
    assert added("?", steps).status == "unverified"


@pytest.mark.parametrize(("extent", "codes"), [("?", ["not-vectorized"]), (8, [])])
def test_an_op_that_stays_gets_a_hint(extent, codes):
    steps = "%g = transform.structured.vectorize_children_and_apply_patterns %f : (!op) -> !op"
    hints = added(extent, steps).hints
    assert [hint.code for hint in hints] == codes
    assert all("'linalg.add' at payload:2" in hint.message for hint in hints)
    assert all("loop 0 is dynamic" in hint.help for hint in hints)


PACK = """func.func @f(%a: tensor<7xf32>, %b: tensor<2x4xf32>, %p: f32) -> tensor<2x4xf32> {
  %r = linalg.pack %a padding_value(%p : f32) inner_dims_pos = [0] inner_tiles = [4] into %b
    : tensor<7xf32> -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}"""
RAMP = """func.func @f(%a: tensor<3xindex>) -> tensor<5xindex> {
  %r = tensor.pad %a low[0] high[2] {
  ^bb0(%i: index):
    %twice = arith.addi %i, %i : index
    tensor.yield %twice : index
  } : tensor<3xindex> to tensor<5xindex>
  return %r : tensor<5xindex>
}"""
STRIDED = """func.func @f(%a: tensor<3xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %r = tensor.insert_slice %a into %b[1] [3] [2] : tensor<3xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}"""
LOWER_PACK = """%pack = transform.cast %op : !op to !transform.op<"linalg.pack">
  %made:3 = transform.structured.lower_pack %pack : (!transform.op<"linalg.pack">)
    -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">,
        !transform.op<"linalg.transpose">)
  transform.structured.vectorize %made#0 vector_sizes [8] : !transform.op<"tensor.pad">"""


def then_vectorize(remedy):
    return f"""%made = transform.structured.{remedy} %op : (!op) -> !op
      %new = transform.structured.match interface{{LinalgOp}} in %f : (!op) -> !op
      transform.structured.vectorize %new : !op"""


@pytest.mark.parametrize(
    ("payload", "name", "remedy"),
    [
        (PACK, "linalg.pack", "lower_pack"),
        (RAMP, "tensor.pad", "rewrite_in_destination_passing_style"),
        (STRIDED, "tensor.insert_slice", "insert_slice_to_copy"),
    ],
    ids=["pack", "pad", "insertion"],
)
def test_the_transform_that_help_names_meets_the_precondition(payload, name, remedy):
    refused = run(Request(payload, script(name, "transform.structured.vectorize %op : !op")))
    assert f"transform.structured.{remedy}" in refused.diagnostics[0].help
    steps = LOWER_PACK if remedy == "lower_pack" else then_vectorize(remedy)
    report = run(Request(payload, script(name, steps), check="on"))
    assert (report.status, report.check.verdict) == ("ok", "same"), report.diagnostics
    assert "vector.transfer_write" in report.ir
