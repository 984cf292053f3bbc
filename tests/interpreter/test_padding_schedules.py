"""Padding, promotion and the changes of layout keep the numbers, or say what they take on trust."""

import random
import re
from pathlib import Path

import pytest

import scripts
from payloads import assert_same, blurred, function, generic_op, windowed
from transformd.interpreter.api import Request, run

CASES = Path(__file__).parents[1] / "cases" / "layout"
RUNNABLE = [
    "copies",
    "decompose",
    "destination_style",
    "flatten",
    "hoist_pad",
    "img2col",
    "pad",
    "pad_domain",
    "padding_mended",
    "promote",
    "promote_tensor",
    "transpose_conv2d",
    "transpose_matmul",
]


def script(*steps):
    """A step is `(text, number of results)`. The payload's linalg ops are `%op`."""
    lines = [
        f"{text} : (!op) -> ({', '.join(['!op'] * count)})" if count else f"{text} : !op"
        for text, count in steps
    ]
    lines = [line.replace("-> (!op)", "-> !op") for line in lines]
    return scripts.schedule(scripts.LINALG_OPS + "\n".join(lines))


def hidden(rng, shapes):
    """The shapes, with some sizes made dynamic."""
    return [blurred(rng, shape, 0.3) for shape in shapes]


def tiled(sizes):
    loops = sum(size != 0 for size in sizes)
    return f"%t, %l:{loops} = transform.structured.tile_using_for %op tile_sizes {sizes}", loops + 1


def matmul_shapes(rng):
    m, n, k = (rng.randint(1, 9) for _ in range(3))
    return [[m, k], [k, n], [m, n]]


def convolution(rng, name, height=None, dilations=None):
    """The op and its shapes. The image may be larger than the windows reach."""
    strides = [rng.randint(1, 3) for _ in range(2)]
    dilations = dilations or [rng.randint(1, 2) for _ in range(2)]
    sizes = {letter: rng.randint(1, 3) for letter in "ncfhwHW"}
    sizes |= {"h": height, "H": height} if height else {}
    image = dict(sizes)
    for axis, stride, dilation in zip("hw", strides, dilations, strict=True):
        reach = (sizes[axis] - 1) * stride + (sizes[axis.upper()] - 1) * dilation + 1
        image[axis] = reach + rng.randrange(stride)
    *_, layout, filter = name.split("_")
    shapes = [
        [image[axis] for axis in layout],
        [sizes[axis.upper() if axis in "hw" else axis] for axis in filter],
        [sizes[axis] for axis in layout.replace("c", "f")],
    ]
    return windowed(name, strides, dilations), shapes


@pytest.mark.parametrize("name", RUNNABLE)
def test_the_stored_cases_keep_their_numbers(name):
    for payload in (CASES / f"{name}.mlir").read_text().split("// -----"):
        assert_same(payload)


@pytest.mark.parametrize("seed", range(30))
def test_padded_and_hoisted_tiles(seed):
    rng = random.Random(seed)
    shapes, operand = matmul_shapes(rng), rng.randrange(2)
    copy = rng.choice(["none", "linalg.copy", "bufferization.materialize_in_destination"])
    pad = (
        f"%p:3 = transform.structured.pad %t pad_to_multiple_of "
        f"{[rng.randint(1, 3) for _ in range(3)]} {{padding_dimensions = [0, 1, 2], "
        f'nofold_flags = [1, 1], copy_back_op = "{copy}"}}'
    )
    how = f"{rng.randint(1, 4)} loops{rng.choice(['', ', transpose by [1, 0]'])}"
    schedule = script(
        tiled([rng.randint(1, 5) for _ in range(3)]),
        (pad, 3),
        (f"%pad = transform.get_producer_of_operand %p#0[{operand}]", 1),
        (f"%h = transform.structured.hoist_pad %pad by {how}", 1),
    )
    assert_same(function("matmul", hidden(rng, shapes)), schedule, shapes)


@pytest.mark.parametrize("seed", range(10))
def test_pads_hoisted_from_two_levels_of_tiles(seed):
    rng = random.Random(seed)
    shapes, inner = matmul_shapes(rng), [rng.randint(1, 3) for _ in range(3)]
    schedule = script(
        tiled([rng.randint(3, 6) for _ in range(3)]),
        (f"%u, %m:3 = transform.structured.tile_using_for %t tile_sizes {inner}", 4),
        ("%p:3 = transform.structured.pad %u {padding_dimensions=[0,1,2], nofold_flags=[1]}", 3),
        ("%pad = transform.get_producer_of_operand %p#0[0]", 1),
        (f"%h = transform.structured.hoist_pad %pad by {rng.randint(1, 3)} loops", 1),
    )
    assert_same(function("matmul", hidden(rng, shapes)), schedule, shapes)


@pytest.mark.parametrize("seed", range(20))
def test_padded_domains(seed):
    rng = random.Random(seed)
    op, shapes = convolution(rng, "conv_2d_nhwc_hwcf")
    sizes = [rng.choice([0, 0, 1, 2, 4]) for _ in range(7)]
    pad = f"%p:2 = transform.structured.pad_tiling_interface %op to padding_sizes {sizes}"
    schedule = script((f"{pad} pad_to_multiple_of", 2))
    assert_same(function(op, hidden(rng, shapes), "i32"), schedule, shapes)


@pytest.mark.parametrize("seed", range(20))
def test_promoted_tiles(seed):
    rng = random.Random(seed)
    shapes = matmul_shapes(rng)
    options = rng.choice(
        [
            "use_full_tiles_by_default",
            "use_alloca, operands_to_promote = [1, 2]",
            "use_original_subview_size",
            "alignment = 64",
        ]
    )
    schedule = script(
        tiled([rng.randint(1, 5) for _ in range(3)]),
        (f"%p = transform.structured.promote %t {{{options}}}", 1),
    )
    element = rng.choice(["f32", "f64", "i16"])
    assert_same(function("matmul", hidden(rng, shapes), element, "memref"), schedule, shapes)


@pytest.mark.parametrize("options", ["[0]", "[1], use_full_tiles_by_default"])
@pytest.mark.parametrize(
    "op",
    [
        "reduce {arith.addf} ins(%a : !wide) outs(%row : !row) dimensions = [1]",
        "broadcast ins(%row : !row) outs(%a : !wide) dimensions = [1]",
        "transpose ins(%a : !wide) outs(%b : !wide) permutation = [1, 0]",
        "map {arith.negf} ins(%a : !wide) outs(%b : !wide)",
    ],
)
def test_one_promoted_operand_of_an_op_whose_shapes_must_be_equal(op, options):
    payload = f"""!wide = memref<4x4xf32>  !row = memref<4xf32>
    func.func @f(%a: !wide, %b: !wide, %row: !row) {{ linalg.{op}  return }}"""
    promote = f"%p = transform.structured.promote %t {{operands_to_promote = {options}}}"
    for passes in ([], ["canonicalize"]):
        assert_same(payload, script(tiled([2, 2]), (promote, 1)), passes=passes)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    "transform", ["convert_conv2d_to_img2col", "decompose", "transpose_conv2d"]
)
def test_rewritten_convolutions(transform, seed):
    rng = random.Random(seed)
    results = 1
    if transform == "decompose":
        op, shapes = convolution(rng, rng.choice(["conv_2d_nhwc_hwcf", "conv_2d_nchw_fchw"]), 1)
    elif transform == "transpose_conv2d":
        op, shapes = convolution(rng, "conv_2d_nhwc_fhwc")
    else:
        name = rng.choice(["conv_2d_nhwc_hwcf", "conv_2d_nhwc_fhwc", "conv_2d_nchw_fchw"])
        (op, shapes), results = convolution(rng, name, dilations=[1, 1]), 2
    stated = hidden(rng, shapes) if transform == "transpose_conv2d" else shapes
    schedule = script((f"%r:{results} = transform.structured.{transform} %op", results))
    assert_same(function(op, stated), schedule, shapes)


def padded_reduction(body, element, filler):
    maps = "affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>"
    op = f'generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "reduction"]}}'
    typed = re.sub(r";|$", f" : {element}\n", f"{body}; linalg.yield %y")
    payload = function(
        op, [[3, 5], [3]], element, body=f"{{^bb0(%x: {element}, %o: {element}): {typed}}}"
    )
    values = f"padding_values = [{filler} : {element}], padding_dimensions = [1]"
    pad = f"%p:3 = transform.structured.pad %op pad_to_multiple_of [4] {{{values}}}"
    return run(Request(payload, script((pad, 3))))


@pytest.mark.parametrize(
    ("body", "element", "filler"),
    [
        ("%y = arith.addf %x, %o", "f32", "0.0"),
        ("%y = arith.mulf %o, %x", "f32", "1.0"),
        ("%y = arith.maximumf %x, %o", "f32", "0xFF800000"),
        ("%e = arith.mulf %x, %x; %y = arith.addf %e, %o", "f32", "0.0"),
        ("%y = arith.minsi %x, %o", "i8", "127"),
        ("%y = arith.andi %x, %o", "i8", "-1"),
    ],
)
def test_neutral_padding_needs_no_check(body, element, filler):
    report = padded_reduction(body, element, filler)
    assert (report.status, report.check.verdict) == ("ok", "not_checked")


@pytest.mark.parametrize(
    ("body", "element", "filler"),
    [
        ("%y = arith.addf %x, %o", "f32", "1.0"),
        ("%y = arith.maximumf %x, %o", "f32", "0.0"),
        ("%e = math.exp %x; %y = arith.addf %e, %o", "f32", "0.0"),
        ("%y = arith.subf %x, %o", "f32", "0.0"),
        ("%y = arith.muli %x, %o", "i32", "0"),
    ],
)
def test_padding_that_changes_a_reduction_is_caught(body, element, filler):
    report = padded_reduction(body, element, filler)
    assert report.status == "mismatch"
    assert "each iteration added to loop 1" in report.diagnostics[0].message


def test_a_dynamic_image_that_outreaches_its_padded_windows_is_kept_whole():
    payload = function("conv_1d", [["?"], [3], ["?"]])
    pad = "%p:2 = transform.structured.pad_tiling_interface %op to padding_sizes [4]"
    schedule = script((f"{pad} pad_to_multiple_of", 2))
    assert_same(payload, schedule, [[7], [3], [5]])
    assert_same(payload, schedule, [[20], [3], [5]])
    assert run(Request(payload, schedule, strict=True)).status == "ok"


@pytest.mark.parametrize("name", ["divsi", "remsi", "remui"])
def test_padding_a_divisor_with_zero_is_caught(name):
    body = f"{{ ^bb0(%x: i32, %y: i32, %o: i32): %q = arith.{name} %x, %y : i32 "
    body += "linalg.yield %q : i32 }"
    payload = function(generic_op(1, [[0]] * 3), [[3]] * 3, "i32", body=body)
    pad = "%p:3 = transform.structured.pad %op pad_to_multiple_of [4] {padding_dimensions = [0]}"
    report = run(Request(payload, script((pad, 3))))
    assert report.status == "mismatch"


@pytest.mark.parametrize(("value", "status"), [("1.0", "ok"), ("2.0", "mismatch")])
def test_a_replacement_is_checked(value, status):
    payload = "func.func @f() -> f32 { %0 = arith.constant 1.0 : f32 return %0 : f32 }"
    replace = f"structured.replace {{}} {{ %0 = arith.constant {value} : f32 }}"
    steps = scripts.match("%op", "arith.constant") + scripts.step(replace)
    assert run(Request(payload, scripts.schedule(steps))).status == status


def test_the_columns_of_a_unit_filter_leave_out_a_spare_row():
    payload = function("conv_2d_nchw_fchw", [(3, 1, 2, 1), (1, 1, 1, 1), (3, 1, 1, 1)])
    steps = scripts.match("%op", "linalg.conv_2d_nchw_fchw")
    steps += "%a, %b = transform.structured.convert_conv2d_to_img2col %op : (!op) -> (!op, !op)"
    assert_same(payload, scripts.schedule(steps))
