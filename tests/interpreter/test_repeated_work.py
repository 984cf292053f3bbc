"""The short cuts that speed rests on give what the long way gives. Work is counted, never timed."""

import ast
import gc
import random
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from scripts import match, schedule, step
from transformd.interpreter import api
from transformd.interpreter.analysis import buffer_flow
from transformd.interpreter.analysis.subsets import Neighbours, Span, are_disjoint
from transformd.interpreter.analysis.value_bounds import BoundsReader
from transformd.interpreter.ops.core import printing
from transformd.interpreter.transforms.loops import parts
from transformd.ir.define import registry
from transformd.ir.dialects import vector
from transformd.ir.text import PrintOptions, parse, print_ir

TILE = """
transform.named_sequence @__transform_main(%root: !transform.any_op {transform.readonly}) {
  %ops = transform.structured.match interface{LinalgOp} in %root
    : (!transform.any_op) -> !transform.any_op
  %op, %loops:2 = transform.structured.tile_using_for %ops tile_sizes [4, 3] interchange = [1, 0]
    : (!transform.any_op) -> (!transform.any_op, !transform.any_op, !transform.any_op)
  transform.yield
}"""
T = "tensor<10x10xf32>"


def matmul(name, a, b, c):
    return f"""func.func @{name}(%a: {T}, %b: {T}, %c: {T}) -> {T} {{
      %r = linalg.matmul ins(%{a}, %{b} : {T}, {T}) outs(%{c} : {T}) -> {T}
      return %r : {T}
    }}"""


def generic(name, op):
    return f"""func.func @{name}(%a: {T}, %c: {T}) -> {T} {{
      %r = linalg.generic {{iterator_types = ["parallel", "parallel"],
          indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>]}}
          ins(%a : {T}) outs(%c : {T}) {{
      ^bb0(%x: f32, %y: f32):
        %z = {op} %x, %y : f32
        linalg.yield %z : f32
      }} -> {T}
      return %r : {T}
    }}"""


def ran(payload, **fields):
    report = api.run(api.Request(payload, **fields))
    assert report.status == "ok", report.diagnostics
    return report.ir


@pytest.mark.parametrize("passes", [[], ["canonicalize"]])
def test_repeated_layers_come_out_as_each_does_alone(passes):
    orders = ["abc", "abc", "bac", "aac", "bbc", "abb", "cab"]
    functions = [matmul(f"m{n}", *order) for n, order in enumerate(orders)]
    functions += [generic("add", "arith.addf"), generic("mul", "arith.mulf")]
    options = {"script": TILE, "passes": passes, "printing": PrintOptions(local_scope=True)}
    alone = [line for each in functions for line in ran(each, **options).splitlines()[1:-1]]
    assert ran("\n".join(functions), **options).splitlines()[1:-1] == alone


def test_an_op_that_starts_like_an_earlier_one_is_read_to_its_own_end():
    lines = [
        "%0 = arith.addf %arg0, %arg1 : f32",
        "%1 = arith.addf %arg1, %arg0 : f32",
        "%2 = arith.addf %1, %1 : f32",
        "%3 = arith.addf %2, %0 fastmath<nnan> : f32",
        "%4 = arith.addf %3, %2 {tag} : f32",
        "%5 = tensor.empty() : tensor<2xf32>",
        "%6 = linalg.fill ins(%4 : f32) outs(%5 : tensor<2xf32>) -> tensor<2xf32>",
        "%7 = linalg.fill ins(%3 : f32) outs(%6 : tensor<2xf32>) -> tensor<2xf32>",
        "%8 = linalg.fill ins(%2 : f32) outs(%7 : tensor<2xf32>) -> tensor<2xf32>",
        "return",
    ]
    text = "func.func @f(%arg0: f32, %arg1: f32) {\n" + "\n".join(lines) + "\n}"
    assert [line.strip() for line in print_ir(parse(text)).splitlines()[2:-2]] == lines


def test_a_repeated_op_is_still_checked_against_its_operands():
    payload = """func.func @f(%a: f32, %b: i32) {
      %0 = arith.negf %a : f32
      %1 = arith.negf %b : f32
      %2 = arith.negf %a : f32
      return
    }"""
    (error,) = api.run(api.Request(payload, entry_point=None)).diagnostics
    assert "expects different type" in error.message and error.location.position.line == 3


def transfers(places):
    t, v = "tensor<4096xf32>", "vector<4xf32>"
    body = [f"%i{at} = arith.constant {at} : index" for at in sorted(set(places))]
    for n, at in enumerate(places):
        body += [
            f"%r{n} = vector.transfer_read %t{n}[%i{at}], %x : {t}, {v}",
            f"%a{n} = arith.addf %r{n}, %r{n} : {v}",
            f"%t{n + 1} = vector.transfer_write %a{n}, %t{n}[%i{at}] : {v}, {t}",
        ]
    body.append(f"return %t{len(places)} : {t}")
    return f"func.func @f(%t0: {t}, %x: f32) -> {t} {{\n" + "\n".join(body) + "\n}"


def test_a_read_finds_its_write_far_back_in_a_chain():
    text = ran(transfers([*range(0, 200, 4), 0]), entry_point=None, passes=["canonicalize"])
    assert text.count("transfer_read") == 50


def test_a_chain_of_transfers_costs_as_its_length_does(monkeypatch):
    reads, getter = [], vector.TransferWrite.base.fget
    counted = property(lambda op: reads.append(op) or getter(op))
    monkeypatch.setattr(vector.TransferWrite, "base", counted)
    counts = []
    for length in (20, 200):
        reads.clear()
        ran(transfers(range(0, 4 * length, 4)), entry_point=None, passes=["canonicalize"])
        counts.append(len(reads))
    assert counts[1] < 12 * counts[0]


@pytest.mark.parametrize("seed", range(5))
def test_an_extract_gets_the_newest_insert_of_a_long_and_branching_chain(seed):
    rng, v, count = random.Random(seed), "vector<64xi32>", 120
    arguments = "".join(f", %arg{n + 1}: i32" for n in range(count))
    body, contents, wanted = [], [{}], []
    for n in range(count):
        before, row = n if rng.random() < 0.9 else rng.randrange(n + 1), rng.randrange(30)
        dest = f"%v{before}" if before else "%arg0"
        body.append(f"%v{n + 1} = vector.insert %arg{n + 1}, {dest}[{row}] : i32 into {v}")
        contents.append(contents[before] | {row: f"%arg{n + 1}"})
        asked = rng.choice(list(contents[-1]))
        body.append(f"%e{n} = vector.extract %v{n + 1}[{asked}] : i32 from {v}")
        wanted.append(contents[-1][asked])
    types, results = ", ".join(["i32"] * count), ", ".join(f"%e{n}" for n in range(count))
    body.append(f"return {results} : {types}")
    payload = f"func.func @f(%arg0: {v}{arguments}) -> ({types}) {{\n" + "\n".join(body) + "}"
    text = ran(payload, entry_point=None, passes=["canonicalize"])
    assert f"return {', '.join(wanted)} :" in text


def test_neighbours_hold_every_box_that_may_meet_and_few_others():
    rng = random.Random(0)
    boxes = [[Span.fixed(rng.randrange(-40, 40), size) for size in (4, 3)] for _ in range(150)]
    boxes.append([Span.fixed(0, 9), Span.fixed(0, 9)])
    neighbours = Neighbours(boxes)
    for box in boxes:
        meeting = {n for n, other in enumerate(boxes) if not are_disjoint(box, other)}
        assert meeting <= set(neighbours.of(box))
    assert max(len(neighbours.of(box)) for box in boxes[:-1]) < 15


def test_a_small_job_loads_no_more_than_it_needs(tmp_path):
    (tmp_path / "in.mlir").write_text(
        f"module attributes {{transform.with_named_sequence}} {{{matmul('f', *'abc')}{TILE}}}"
    )
    program = "import sys; from transformd.service import cli; cli.script(); print(*sys.modules)"
    flags = ["opt", "--transform-interpreter", "--canonicalize", "in.mlir", "-o", "out.mlir"]
    done = subprocess.run(
        [sys.executable, "-c", program, *flags], cwd=tmp_path, capture_output=True, check=True
    )
    assert "scf.for" in (tmp_path / "out.mlir").read_text()
    unwanted = {f"transformd.ir.dialects.{name}" for name in ("vector", "gpu", "cf", "smt")}
    unwanted |= {"transformd.interpreter.legality.solver", "argparse", "json", "lark", "numpy"}
    assert not unwanted & set(done.stdout.decode().split())


def test_no_compiled_function_can_take_a_field_for_its_own_parameter():
    """mypyc binds `kind=` to a positional-only `kind`, and the op would lose that field."""
    root = Path(__file__).parents[2]
    wheel = tomllib.loads((root / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    fields = {name for kind in registry.all_ops().values() for name in kind.schema.fields}
    for module in wheel["targets"]["wheel"]["hooks"]["custom"]["modules"]:
        parts = module.split(".")
        text = root.joinpath(parts[0], "transformd", *parts).with_suffix(".py").read_text()
        for node in ast.walk(ast.parse(text)) if "**" in text else ():
            if isinstance(node, ast.arguments) and node.kwarg:
                assert not fields & {each.arg for each in node.posonlyargs}, module


def updates_in_a_nest(count, *, on_tensor):
    t, v = f"{'tensor' if on_tensor else 'memref'}<4096xf32>", "vector<4xf32>"
    numbers = [f"%i{at} = arith.constant {at} : index" for at in range(0, 4 * count + 12, 4)]
    body = []
    for n in range(count):
        place = f"%t{n if on_tensor else ''}[%i{4 * n}]"
        written = f"%t{n + 1} = " * on_tensor
        body += [
            f"%r{n} = vector.transfer_read {place}, %x {{in_bounds = [true]}} : {t}, {v}",
            f"%a{n} = arith.addf %r{n}, %r{n} : {v}",
            f"{written}vector.transfer_write %a{n}, {place} {{in_bounds = [true]}} : {v}, {t}",
        ]
    trips = "= %i0 to %i8 step %i4"
    if on_tensor:
        body = [f"scf.for %k {trips} iter_args(%t0 = %t) -> {t} {{", *body]
        body.append(f"scf.yield %t{count} : {t} }}")
    else:
        body = [f"scf.for %j {trips} {{ scf.for %k {trips} {{", *body, "} }"]
    return "\n".join([f"func.func @f(%t: {t}, %x: f32) {{", *numbers, *body, "return }"])


HOIST_SUBSETS = match("%op", "scf.for") + "transform.loop.hoist_loop_invariant_subsets %op : !op"
HOIST_TRANSFERS = match("%op", "func.func") + step("structured.hoist_redundant_vector_transfers {}")


@pytest.mark.parametrize(("steps", "loops"), [(HOIST_SUBSETS, 1), (HOIST_TRANSFERS, 2)])
def test_a_loop_is_rebuilt_once_for_all_that_leaves_it(steps, loops, monkeypatch):
    rebuilt, rebuild = [], parts.with_results
    monkeypatch.setattr(parts, "with_results", lambda *given: rebuilt.append(1) or rebuild(*given))
    text = ran(updates_in_a_nest(30, on_tensor=steps is HOIST_SUBSETS), script=schedule(steps))
    inside = text[text.index("scf.for") : text.rindex("scf.yield")]
    assert "transfer" not in inside and len(rebuilt) == loops


def test_a_read_stays_in_the_loop_that_comes_to_carry_its_mask():
    payload = """func.func @f(%masks: memref<4xi1>, %m: memref<4xf32>, %x: f32, %b: i1) {
      %c0 = arith.constant 0 : index
      affine.for %i = 0 to 8 {
        %mask = vector.transfer_read %masks[%c0], %b : memref<4xi1>, vector<4xi1>
        %v = vector.transfer_read %m[%c0], %x, %mask : memref<4xf32>, vector<4xf32>
        %next = arith.cmpf olt, %v, %v : vector<4xf32>
        vector.transfer_write %next, %masks[%c0] : vector<4xi1>, memref<4xi1>
      }
      return
    }"""
    before, inside = ran(payload, script=schedule(HOIST_TRANSFERS)).split("affine.for")
    assert before.count("transfer_read") == inside.count("transfer_read") == 1


def test_many_prints_name_the_values_once(monkeypatch):
    made, start = [], printing._Dump.__init__
    monkeypatch.setattr(printing._Dump, "__init__", lambda *given: made.append(1) or start(*given))
    prints = "transform.print %op : !op\ntransform.print %op {skip_regions} : !op\n"
    ran(generic("f", "arith.addf"), script=schedule(match("%op", "linalg.generic") + prints * 5))
    assert len(made) == 2


def test_buffers_that_share_their_later_names_are_followed_once(monkeypatch):
    followed, follow = [], buffer_flow._next_names
    monkeypatch.setattr(buffer_flow, "_next_names", lambda *at: followed.append(1) or follow(*at))
    m, count = "memref<4xf32>", 100
    branches = "".join(
        f"""%r{n + 1} = scf.if %c -> {m} {{ %a = memref.alloc() : {m} scf.yield %a : {m} }}
          else {{ scf.yield %r{n} : {m} }}\n"""
        for n in range(count)
    )
    payload = f"func.func @f(%r0: {m}, %c: i1) -> {m} {{ {branches} return %r{count} : {m} }}"
    text = ran(payload, entry_point=None, passes=["func.func(buffer-hoisting)"])
    assert text.count("\n    %alloc") == count and len(followed) < 10 * count


def test_a_chain_of_loops_does_not_double_the_reading_of_bounds(monkeypatch):
    loops = "".join(
        f"""%r{n + 1} = scf.for %i = %c0 to %r0 step %r0 iter_args(%a = %c0) -> index {{
          %b = arith.addi %r{n}, %a : index  %c = arith.addi %b, %r{max(n - 1, 0)} : index
          scf.yield %c : index }}\n"""
        for n in range(12)
    )
    head = "func.func @f(%r0: index) -> index { %c0 = arith.constant 0 : index"
    end = parse(f"{head} {loops} return %r12 : index }}").walk()[-3]
    reads, read = [], BoundsReader._read
    monkeypatch.setattr(BoundsReader, "_read", lambda *given: reads.append(1) or read(*given))
    BoundsReader().form(end.operands[0])
    assert len(reads) < 300


def test_a_run_leaves_the_collector_as_it_found_it():
    before = gc.get_threshold()
    assert api.run(api.Request("", entry_point=None)).status == "ok"
    assert gc.get_threshold() == before
