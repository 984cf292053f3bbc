"""Changed ops are compared apart from the rest, and agreement must rest on something."""

import random
import sys
from pathlib import Path

import pytest

import scripts
from transformd.interpreter import api
from transformd.interpreter.executor import pieces
from transformd.interpreter.executor.fingerprints import Fingerprints

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
import check_faults


def compare(before, after):
    report = api.compare(api.CompareRequest(before, after))
    assert report.status in ("ok", "mismatch"), report.diagnostics
    return report.check


def transformed(payload, steps, passes=()):
    script = scripts.schedule(scripts.match("%op", "linalg.matmul") + steps)
    report = api.run(api.Request(payload, script, check="off", passes=passes))
    assert report.status == "ok", report.diagnostics
    return report.ir


def tiling(*sizes):
    count = sum(map(bool, sizes))
    return scripts.step(f"structured.tile_using_for {{}} tile_sizes {list(sizes)}", count + 1)


def network(layers, weight="dense<-0.5>", skipped=(), between=""):
    """Its second layer gets only zeros from the first, so its result ignores its argument."""
    lines = [
        f"""%m{n} = linalg.matmul ins(%x{n}, %w : !t, !t) outs(%init : !t) -> !t
        %x{n + 1} = linalg.max ins({"%init" if n in skipped else f"%m{n}"}, %init : !t, !t)
          outs(%e : !t) -> !t
        {between.replace("%x", f"%x{n + 1}")}"""
        for n in range(layers)
    ]
    return f"""!t = tensor<10x10xf32>
    func.func private @log(!t)
    func.func @f(%x0: !t) -> !t {{
      %w = arith.constant {weight} : !t
      %zero = arith.constant 0.0 : f32
      %e = tensor.empty() : !t
      %init = linalg.fill ins(%zero : f32) outs(%e : !t) -> !t
      {"".join(lines)}
      return %x{layers} : !t
    }}"""


SURROUNDINGS = [
    {},
    {"weight": "dense_resource<__elided__>"},
    {"between": '"my.op"(%x) : (!t) -> ()\n'},
    {"between": "func.call @log(%x) : (!t) -> ()\n"},
]


@pytest.mark.parametrize("how", SURROUNDINGS)
@pytest.mark.parametrize("skipped", [[3], range(7)])
def test_a_deleted_layer_shows_though_the_result_ignores_it(how, skipped):
    found = compare(network(7, **how), network(7, skipped=skipped, **how))
    assert found.verdict == "different"


@pytest.mark.parametrize("how", SURROUNDINGS)
def test_no_seeded_fault_passes(how):
    payload = network(3, **how)
    tiled = transformed(payload, tiling(4, 0, 6), ["canonicalize"])
    assert compare(payload, tiled).verdict == "same"
    found = [(kind, check.verdict) for kind, _, check in check_faults.verdicts(payload, tiled, 1)]
    assert set(found) == {(kind, "different") for kind in check_faults.KINDS}


def test_the_step_that_broke_one_layer_is_named():
    pad = "structured.pad {} pad_to_multiple_of [4] {padding_values = [1.0 : f32, 1.0 : f32, "
    pad += "0.0 : f32], padding_dimensions = [2], transformd.trusted}"
    layer = "%all:4 = transform.split_handle %op : (!op) -> (!op, !op, !op, !op)\n"
    steps = layer + scripts.step(pad, 3, "%all#2", "%p")
    script = scripts.schedule(scripts.match("%op", "linalg.matmul") + steps)
    found = api.run(api.Request(network(4), script, check="on")).check
    assert "'linalg.matmul' at line" in found.reason
    assert found.first_bad_step.name == "transform.structured.pad"


def test_a_model_on_buffers_whose_result_ignores_its_layers_is_not_the_same():
    def on_buffers(second):
        return f"""!m = memref<4x4xi32>
        func.func @f(%x: !m, %y: !m) {{
          %t = memref.alloca() : !m
          %zero = arith.constant 0 : i32
          linalg.{second} ins(%x, %y : !m, !m) outs(%t : !m)
          linalg.fill ins(%zero : i32) outs(%y : !m)
          linalg.mul ins(%t, %y : !m, !m) outs(%y : !m)
          return
        }}"""

    found = compare(on_buffers("add"), on_buffers("sub"))
    assert found.verdict == "not_checked"
    assert "'linalg.add' at line 5 changed, and what it computes reaches no output" in found.reason


def scalar(body):
    return f"""func.func @f(%x: f32, %y: f32) -> f32 {{
      %key = arith.constant 1234.5 : f32
      %rare = arith.cmpf oeq, %x, %key : f32
      %never = arith.constant false
      {body}
      return %r : f32
    }}"""


BRANCH = """%r = scf.if WHEN -> f32 {
  %s = arith.addf %x, %y : f32
  scf.yield %s : f32
} else { scf.yield %y : f32 }"""


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        (BRANCH.replace("WHEN", "%rare"), "not_checked"),
        (BRANCH.replace("WHEN", "%never"), "same"),
        ("%s = arith.addf %x, %y : f32\n%r = arith.select %rare, %s, %y : f32", "not_checked"),
    ],
)
def test_a_change_that_no_input_reached_is_not_the_same_unless_none_can(body, verdict):
    assert compare(scalar(body), scalar(body.replace("addf", "subf"))).verdict == verdict


def straight_line(rng):
    """Random elementwise ops, each on two earlier values."""
    names = ["%a", "%b"]
    ops = []
    for n in range(12):
        ops.append((f"%v{n}", rng.choice(("addf", "mulf", "maximumf")), *rng.sample(names[-4:], 2)))
        names.append(f"%v{n}")
    return ops


def spelled(ops, result):
    body = "\n".join(f"{name} = arith.{op} {x}, {y} : !t" for name, op, x, y in ops)
    text = f"func.func @f(%a: !t, %b: !t) -> !t {{\n{body}\nreturn {result} : !t }}"
    return text.replace("!t", "tensor<32xf32>")


@pytest.mark.parametrize("seed", range(12))
def test_reordering_and_commuting_mislead_no_match(seed):
    rng = random.Random(seed)
    ops = straight_line(rng)
    waiting, done, shuffled = list(ops), {"%a", "%b"}, []
    while waiting:
        op = rng.choice([each for each in waiting if done >= set(each[2:])])
        waiting.remove(op)
        done.add(op[0])
        shuffled.append((*op[:2], *rng.sample(op[2:], 2)))
    assert compare(spelled(ops, "%v11"), spelled(shuffled, "%v11")).verdict == "same"


def test_a_difference_that_the_next_op_discards_is_none():
    def cropped(filler):
        return f"""func.func @f(%x: tensor<5xf32>) -> tensor<5xf32> {{
          %v = arith.constant {filler} : f32
          %p = tensor.pad %x low[0] high[3] {{ ^bb0(%i: index): tensor.yield %v : f32 }}
            : tensor<5xf32> to tensor<8xf32>
          %n = arith.negf %p : tensor<8xf32>
          %r = tensor.extract_slice %n[0] [5] [1] : tensor<8xf32> to tensor<5xf32>
          return %r : tensor<5xf32>
        }}"""

    assert compare(cropped(0.0), cropped(7.0)).verdict == "same"


def matmul(m, n, k):
    a, b, c = (f"tensor<{x}x{y}xf32>" for x, y in ((m, k), (k, n), (m, n)))
    return f"""func.func @f(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
      %r = linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
      return %r : {c}
    }}"""


PACKING = scripts.step(
    "structured.pack {} packed_sizes = [32, 16, 8]", 1, name="%p"
) + scripts.step("structured.tile_using_for {} tile_sizes [1, 1, 1]", 4, "%p")


@pytest.mark.parametrize(
    ("sizes", "steps", "note"),
    [
        ((515, 520, 130), tiling(8, 8, 64), "first and last tiles"),
        ((512, 512, 256), PACKING, "first and last tiles"),
        ((65539, 40000, 8195), tiling(32, 16, 32), "shrunk"),
        ((4096, 4096, 4096), PACKING, "shrunk"),
    ],
)
def test_large_sizes_get_a_verdict(sizes, steps, note):
    payload = matmul(*sizes)
    tiled = transformed(payload, steps, ["canonicalize"])
    found = compare(payload, tiled)
    assert (found.verdict, note in found.reason) == ("same", True)
    faults = check_faults.verdicts(payload, tiled, 1)
    assert {check.verdict for _, _, check in faults} == {"different"}


def test_a_lost_tile_of_an_empty_tensor_is_not_taken_for_one_left_out():
    def copy(end):
        return f"""!t = tensor<400000xf32>
        func.func @f(%x: !t) -> !t {{
          %e = tensor.empty() : !t
          %r = affine.for %i = 0 to {end} iter_args(%t = %e) -> !t {{
            %v = tensor.extract %x[%i] : !t
            %u = tensor.insert %v into %t[%i] : !t
            affine.yield %u : !t
          }}
          return %r : !t
        }}"""

    assert compare(copy(400_000), copy(399_999)).example.index == [399_999]


def test_a_rewrite_may_rely_on_what_a_chain_of_insertions_left_alone():
    def filled(last):
        inserts = "\n".join(
            f"%t{n + 1} = tensor.insert_slice %x into %t{n}[{2 * n}] [2] [1] : !x into !t"
            for n in range(5)
        )
        return f"""!x = tensor<2xf32>
        !t = tensor<30xf32>
        func.func @f(%x: !x) -> !t {{
          %zero = arith.constant 0.0 : f32
          %t0 = tensor.splat %zero : !t
          {inserts}
          {last}
          return %r : !t
        }}"""

    assert (
        compare(
            filled(
                "%r = tensor.insert %zero into %t5[%at] : !t".replace(
                    "%r", "%at = arith.constant 20 : index\n%r"
                )
            ),
            filled("%r = tensor.cast %t5 : !t to !t"),
        ).verdict
        == "same"
    )


def test_loops_that_carry_a_buffer_along_are_sampled():
    payload = matmul(515, 520, 130)
    bufferize = "one-shot-bufferize{bufferize-function-boundaries}"
    found = compare(payload, transformed(payload, tiling(2, 2, 64), [bufferize]))
    assert str(found) == "same: long loops ran only their first and last tiles"


def test_layers_that_are_computed_again_are_no_difference(monkeypatch):
    """As after fusion deep in a model, where the whole is too dear to have the last word."""
    monkeypatch.setattr(pieces, "_MOST_CONTEXT", 1)
    monkeypatch.setattr(pieces, "_UNCUT_RUN", 1)

    def chain(name, count):
        ins = ["%x", *(f"%{name}{n}" for n in range(count - 1))]
        return "\n".join(
            f"%{name}{n} = linalg.add ins({each}, %x : !t, !t) outs(%e : !t) -> !t"
            for n, each in enumerate(ins)
        )

    def function(again, last):
        return f"""!t = tensor<4xf32>
        func.func @f(%x: !t) -> (!t, !t) {{
          %e = tensor.empty() : !t
          {chain("a", 5)}
          {again}
          %r = linalg.mul ins({last}, %x : !t, !t) outs(%e : !t) -> !t
          return %a4, %r : !t, !t
        }}"""

    again = f"%b = scf.execute_region -> !t {{ {chain('b', 5)}  scf.yield %b4 : !t }}"
    assert compare(function("", "%a4"), function(again, "%b")).verdict == "same"
    assert compare(function("", "%a4"), function("", "%a3")).verdict == "different"


@pytest.mark.parametrize("inner", ["memref<?xi8>", "memref<4xi8>"])
def test_a_buffer_of_buffers_is_refused_by_name(inner):
    store = f"memref.store %m, %holder[] : memref<{inner}>"
    function = f"func.func @f(%m: {inner}, %holder: memref<{inner}>) {{{{ {{}}  return }}}}"
    check = compare(function.format(store), function.format(f"{store}  {store}"))
    assert (check.verdict, "buffer of buffers" in check.reason) == ("not_checked", True)


def chain(*names):
    """Elementwise ops, each on the result of the one before."""
    lines = [
        f"%x{n + 1} = linalg.{name} ins(%x{n} : !t) outs(%e : !t) -> !t\n"
        for n, name in enumerate(names)
    ]
    return f"""!t = tensor<10x10xf32>
    func.func @f(%x0: !t) -> !t {{
      %e = tensor.empty() : !t
      {"".join(lines)}
      return %x{len(names)} : !t
    }}"""


def test_a_piece_that_is_right_only_in_context_brings_it_along(monkeypatch):
    """Each `abs` is needless, since what it is given is positive."""
    monkeypatch.setattr(pieces, "_UNCUT_RUN", 0)  # as in a model that is too large to run whole
    before = chain("exp", "abs", "tanh", "abs", "erf", "negf", "exp")
    assert compare(before, chain("exp", "tanh", "erf", "negf", "exp")).verdict == "same"
    assert compare(before, chain("exp", "tanh", "erf", "negf", "tanh")).verdict == "different"


def test_a_tensor_that_is_gone_is_not_taken_for_a_later_one():
    def function(text):
        return api.read(text, "payload").body.entry.first

    fused = """%x1 = linalg.map ins(%x0 : !t) outs(%e : !t) (%x: f32, %o: f32) {
      %y = math.tanh %x : f32  %z = math.tanh %y : f32  linalg.yield %z : f32 }"""
    one = chain("tanh", "negf")
    after = function(one.replace("%x1 = linalg.tanh ins(%x0 : !t) outs(%e : !t) -> !t", fused))
    before = function(chain("tanh", "tanh", "negf"))
    cuts = pieces.Pieces(before, after, Fingerprints(), set()).cuts
    assert [cut.old.op for cut in cuts] == [*before.body.entry][2:4]
