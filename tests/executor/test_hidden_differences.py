"""Differences that small exact inputs, a look at the results alone, or the budget would hide."""

import tracemalloc

import pytest

from transformd.interpreter import api
from transformd.interpreter.executor import check


def compare(before, after):
    report = api.compare(api.CompareRequest(before, after))
    assert report.status in ("ok", "mismatch"), report.diagnostics
    return report.check


def reduction(combiner, element, start=0, length=3000):
    whole, part, one = (f"tensor<{size}{element}>" for size in ("3000x", f"{length}x", ""))
    return f"""func.func @f(%x: {whole}) -> {one} {{
      %z = arith.constant dense<{NEUTRAL[combiner]}> : {one}
      %s = tensor.extract_slice %x[{start}] [{length}] [1] : {whole} to {part}
      %r = linalg.reduce {{ arith.{combiner} }} ins(%s : {part}) outs(%z : {one}) dimensions = [0]
      return %r : {one}
    }}"""


NEUTRAL = {"maximumf": -9.0, "minnumf": 9.0, "maxsi": -128, "mulf": 1.0, "muli": 1, "ori": "false"}


@pytest.mark.parametrize("start", [0, 32])
@pytest.mark.parametrize(
    ("combiner", "element"),
    [
        *(("maximumf", "f32"), ("minnumf", "bf16"), ("maxsi", "i32")),
        *(("mulf", "f32"), ("muli", "i32")),
    ],
)
def test_a_long_reduction_that_saturates_still_shows_a_lost_tile(combiner, element, start):
    found = compare(reduction(combiner, element), reduction(combiner, element, start, 2968))
    assert found.kind == "values"


def test_a_long_disjunction_shows_a_lost_tail():
    assert compare(reduction("ori", "i1"), reduction("ori", "i1", 0, 2968)).kind == "values"


def unary(body, element):
    text = f"func.func @f(%x: !t) -> !t {{ {body}\n return %r : !t }}"
    return text.replace("!t", f"tensor<64x{element}>")


@pytest.mark.parametrize(
    ("element", "body"),
    [
        ("f32", "%n = arith.truncf %x : !t to !n<bf16>\n%r = arith.extf %n : !n<bf16> to !t"),
        ("i32", "%n = arith.trunci %x : !t to !n<i16>\n%r = arith.extsi %n : !n<i16> to !t"),
        ("f32", "%six = arith.constant dense<6.0> : !t\n%r = arith.minimumf %x, %six : !t"),
    ],
)
def test_lost_bits_and_a_clamp_show(element, body):
    changes = unary(body.replace("!n<", "tensor<64x"), element)
    keeps = unary("%r = tensor.cast %x : !t to !t", element)
    assert [compare(*pair).kind for pair in ((changes, keeps), (keeps, changes))] == ["values"] * 2


def with_global(body):
    return f"""memref.global @g : memref<f32> = dense<0.0>
    func.func @f(%x: f32, %m: memref<f32>) {{ {body}\n return }}"""


def test_a_global_counts_even_if_only_one_side_touches_it():
    idle = with_global("")
    reads = with_global("%g = memref.get_global @g : memref<f32>")
    writes = reads.replace("return", "memref.store %x, %g[] : memref<f32>\nreturn")
    assert compare(idle, reads).verdict == compare(reads, idle).verdict == "same"
    assert compare(idle, writes).example.output == "global @g"
    assert compare(writes, idle).example.output == "global @g"


def test_freeing_an_argument_is_a_difference():
    found = compare(with_global(""), with_global("memref.dealloc %m : memref<f32>"))
    assert found.reason == "frees argument 1"


def test_a_buffer_cannot_become_a_tensor():
    writes = with_global("memref.store %x, %m[] : memref<f32>")
    found = compare(writes, with_global("").replace("%m: memref", "%m: tensor"))
    assert "its type changed" in found.reason


def test_payloads_with_nothing_in_common_are_not_the_same():
    assert compare("", with_global("")).verdict == "not_checked"
    assert compare(with_global("").replace("@f", "private @f"), "").verdict == "not_checked"


def test_weights_that_differ_only_in_their_resource():
    def model(blob):
        return f"""func.func @f() -> tensor<2xi8> {{
          %r = arith.constant dense_resource<w> : tensor<2xi8>
          return %r : tensor<2xi8>
        }}
        {{-# dialect_resources: {{ builtin: {{ w: "0x01000000{blob}" }} }} #-}}"""

    assert compare(model("0102"), model("0103")).example.index == [1]


ROW_MAXIMA = """func.func @f(%x: !x, %y: !y) RESULT {
  ASSIGN linalg.reduce { arith.maximumf } ins(%x : !x) outs(%y : !y) dimensions = [2]
  return RETURNED
}"""


def row_maxima(kind):
    parts = ("-> !y", "%r =", "%r : !y") if kind == "tensor" else ("", "", "")
    text = ROW_MAXIMA
    for old, new in zip(("RESULT", "ASSIGN", "RETURNED"), parts, strict=True):
        text = text.replace(old, new)
    return text.replace("!x", f"{kind}<301x302x5xf32>").replace("!y", f"{kind}<301x302xf32>")


def run(payload, steps, check="on"):
    script = f"""!op = !transform.any_op
    transform.named_sequence @__transform_main(%root: !op) {{
      %op = transform.structured.match interface{{LinalgOp}} in %root : (!op) -> !op
      {steps}
      transform.yield
    }}"""
    return api.run(api.Request(payload, script, check=check))


SAMPLED = "same: long loops ran only their first and last tiles"
TILINGS = [
    "%t, %l:2 = transform.structured.tile_using_for %op tile_sizes [1, 2]"
    " : (!op) -> (!op, !op, !op)",
    "%t, %l = transform.structured.tile_using_forall %op tile_sizes [2, 1] : (!op) -> (!op, !op)",
]


@pytest.mark.parametrize("tiling", TILINGS)
def test_too_many_tiles_are_sampled(tiling):
    def padded(value):
        pad = f"""%p:3 = transform.structured.pad %t pad_to_multiple_of [8]
          {{padding_values = [{value} : f32, {value} : f32], padding_dimensions = [2]}}
          : (!op) -> (!op, !op, !op)"""
        return run(row_maxima("tensor"), f"{tiling}\n{pad}").check

    wrong, right = padded("0.0"), padded("0xFF800000")
    assert wrong.first_bad_step.name == "transform.structured.pad"
    assert "sampled elements" in wrong.reason
    assert str(right) == SAMPLED


@pytest.mark.parametrize("tiling", TILINGS)
def test_tiles_of_a_buffer_are_sampled(tiling):
    payload = row_maxima("memref")
    tiled = run(payload, tiling, "off").ir

    def verdict(after):
        return check.compare(api.read(payload, "a"), api.read(after, "b")).check

    assert str(verdict(tiled)) == SAMPLED
    assert verdict(tiled.replace("maximumf", "minimumf")).kind == "values"


def test_a_loop_whose_iterations_overlap_is_not_sampled():
    def smear(width):
        return f"""!t = tensor<400002xf32>
        func.func @f(%x: tensor<{width}xf32>, %y: !t) -> !t {{
          %r = affine.for %i = 0 to 400000 iter_args(%t = %y) -> !t {{
            %u = tensor.insert_slice %x into %t[%i] [{width}] [1] : tensor<{width}xf32> into !t
            affine.yield %u : !t
          }}
          return %r : !t
        }}"""

    def reason(width):
        changed = smear(width).replace("return %r", "%v = tensor.cast %r : !t to !t\nreturn %v")
        changed = changed.replace("affine.yield", "%n = arith.addi %i, %i : index\naffine.yield")
        return check.compare(api.read(smear(width), "a"), api.read(changed, "b")).check.reason

    assert reason(1).endswith("last tiles")
    assert reason(2).endswith("budget allows")


def test_runs_that_look_for_sizes_do_not_pile_up_in_memory():
    loads = "\n".join(f"affine.load %x[{250_000 + n}] : memref<?xf32>" for n in range(30))
    text = f"func.func @f(%x: memref<?xf32>) {{ {loads}\n return }}"
    (function,) = api.read(text, "a").body.entry
    tracemalloc.start()
    try:
        assert check.compare_function(function, function, work=10**10).verdict == "same"
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 15 * 2**20


def windows(maps, types):
    return f"""func.func @f(%x: {types[0]}, %w: {types[1]}, %y: {types[2]}) -> {types[2]} {{
      %r = linalg.generic {{
        indexing_maps = [{", ".join(f"affine_map<(i, j) -> ({each})>" for each in maps)}],
        iterator_types = ["parallel", "reduction"]
      }} ins(%x, %w : {types[0]}, {types[1]}) outs(%y : {types[2]}) {{
      ^bb0(%a: f32, %b: f32, %sum: f32):
        %p = arith.mulf %a, %b : f32
        %s = arith.addf %p, %sum : f32
        linalg.yield %s : f32
      }} -> {types[2]}
      return %r : {types[2]}
    }}"""


def test_a_size_that_a_static_operand_bounds_is_not_chased_upwards():
    types = ("tensor<40xf32>", "tensor<?xf32>", "tensor<?xf32>")
    payload = windows(("i * 2 + j", "j", "i"), types)
    tile = "%t:2 = transform.structured.tile_using_for %op tile_sizes [32] : (!op) -> (!op, !op)"
    assert str(compare(payload, run(payload, tile, "off").ir)) == "same"


def test_threads_whose_outputs_overlap_are_checked_unasked():
    types = ("tensor<8xf32>", "tensor<4xf32>", "tensor<11xf32>")
    tile = "%t:2 = transform.structured.tile_using_forall %op tile_sizes [2] : (!op) -> (!op, !op)"
    assert run(windows(("i", "j", "i + j"), types), tile).check.kind == "race"


def test_a_kernel_on_bare_pointers_gets_room_for_its_offsets():
    def kernel(op):
        return f"""!v = memref<64xf32, strided<[1], offset: ?>>
        func.func @f(%p: memref<*xf32>, %id: i32) {{
          %n = arith.index_cast %id : i32 to index
          affine.for %i = 0 to 64 {{
            %at = affine.apply affine_map<(i)[n] -> (i * 64 + n * 65536)>(%i)[%n]
            %v = memref.reinterpret_cast %p to offset: [%at], sizes: [64], strides: [1]
              : memref<*xf32> to !v
            linalg.{op} ins(%v : !v) outs(%v : !v)
          }}
          return
        }}"""

    assert compare(kernel("abs"), kernel("negf")).kind == "values"
