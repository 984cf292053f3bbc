"""A fused producer may work in a loop's output only where no other iteration does.

Such a fault shows only on buffers, so each result is bufferized. The expectations are
model-labelled.
"""

import numpy as np
import pytest

from payloads import around
from scripts import match, schedule
from transformd.interpreter import api
from transformd.interpreter.executor.execution import execute, find_function

T, PART = "tensor<4x4xi32>", "tensor<2x4xi32>"
BUFFERIZE = ["one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops}"]
ALL = "affine_map<(i, j) -> (i, j)>"
NUMBERS = " ".join(f"%c{n} = arith.constant {n} : index" for n in (0, 2, 4))
TILE = match("%last", "linalg.add") + (
    "%tile, %loop = transform.structured.tile_using_forall %last tile_sizes [2, 0]"
    " : (!op) -> (!op, !op)\n"
)


def producer(init, second="%x"):
    return f"""%p = linalg.generic {{indexing_maps = [{ALL}, {ALL}],
        iterator_types = ["parallel", "parallel"]}} ins(%a0 : {T}) outs({init} : {T}) {{
      ^bb0(%x: i32, %old: i32): %y = arith.muli %x, {second} : i32  linalg.yield %y : i32
    }} -> {T}\n"""


def fuse(*names):
    return "".join(
        match(f"%op{n}", name)
        + f"%fused{n}, %again{n} = transform.structured.fuse_into_containing_op %op{n} into %loop"
        " : (!op, !op) -> (!op, !op)\n"
        for n, name in enumerate(names)
    )


def assert_keeps_numbers(payload, steps):
    report = api.run(api.Request(payload, schedule(steps), passes=BUFFERIZE))
    assert report.status == "ok", report.diagnostics
    old, new = (find_function(api.read(each, "payload"), "f") for each in (payload, report.ir))
    random = np.random.default_rng(0)
    given = [random.integers(1, 9, each.shape, "i4") for each in old.function_type.inputs]
    expected, found = execute(old, given), execute(new, [each.copy() for each in given])
    assert expected["result 0"].tolist() == found["result 0"].tolist()


def test_a_producer_of_columns_does_not_work_in_an_output_of_rows():
    body = f"""%e = tensor.empty() : {T}  %other = tensor.empty() : {T}  {producer("%e")}
      %q = linalg.transpose ins(%p : {T}) outs(%other : {T}) permutation = [1, 0]
      %r = linalg.add ins(%q, %a0 : {T}, {T}) outs(%e : {T}) -> {T}"""
    assert_keeps_numbers(around([T], body, T), TILE + fuse("linalg.transpose", "linalg.generic"))


def test_a_producer_of_the_same_rows_works_in_the_output():
    body = f"""%e = tensor.empty() : {T}  {producer("%e")}
      %r = linalg.add ins(%p, %a0 : {T}, {T}) outs(%e : {T}) -> {T}"""
    payload, steps = around([T], body, T), TILE + fuse("linalg.generic")
    assert_keeps_numbers(payload, steps)
    root = api.read(api.run(api.Request(payload, schedule(steps))).ir, "result")
    tile = next(op for op in root.walk() if op.name == "linalg.generic" and op.parent.results)
    assert tile.inits[0].op.source in tile.parent.iter_args


def test_a_new_output_is_no_scratch_for_the_other_users_of_its_empty_tensor():
    body = f"""%e = tensor.empty() : {T}  %out = tensor.empty() : {T}  {producer("%e")}
      %k = arith.constant 100 : i32
      %sum = scf.forall (%i) = (0) to (4) step (2) shared_outs(%o = %out) -> {T} {{
        %rows = tensor.extract_slice %p[%i, 0] [2, 4] [1, 1] : {T} to {PART}
        %first = tensor.extract_slice %e[0, 0] [2, 4] [1, 1] : {T} to {PART}
        %filled = linalg.fill ins(%k : i32) outs(%first : {PART}) -> {PART}
        %own = tensor.extract_slice %o[%i, 0] [2, 4] [1, 1] : {T} to {PART}
        %v = linalg.add ins(%rows, %filled : {PART}, {PART}) outs(%own : {PART}) -> {PART}
        scf.forall.in_parallel {{
          tensor.parallel_insert_slice %v into %o[%i, 0] [2, 4] [1, 1] : {PART} into {T}
        }} }}
      %r = linalg.sub ins(%sum, %p : {T}, {T}) outs(%sum : {T}) -> {T}"""
    assert_keeps_numbers(
        around([T], body, T), match("%loop", "scf.forall") + fuse("linalg.generic")
    )


@pytest.mark.parametrize("yielded", ["%inserted", "%doubled"])
def test_a_producer_reads_a_carried_tensor_only_where_that_is_still_its_init(yielded):
    body = f"""{NUMBERS} {producer("%a1", "%old")}
      %r = scf.for %i = %c0 to %c4 step %c2 iter_args(%t = %a1) -> {T} {{
        %rows = tensor.extract_slice %p[%i, 0] [2, 4] [1, 1] : {T} to {PART}
        %inserted = tensor.insert_slice %rows into %t[%i, 0] [2, 4] [1, 1] : {PART} into {T}
        %doubled = arith.addi %inserted, %inserted : {T}
        scf.yield {yielded} : {T} }}"""
    payload, steps = around([T, T], body, T), match("%loop", "scf.for") + fuse("linalg.generic")
    report = api.run(api.Request(payload, schedule(steps), check="on"))
    assert (report.status, report.check.verdict) == ("ok", "same")


@pytest.mark.parametrize(
    "how",
    [
        "%t, %l = transform.structured.tile_using_for %op tile_sizes [2, 0] : (!op) -> (!op, !op)",
        "%t, %l = transform.structured.tile_using_forall %op num_threads [2] : (!op) -> (!op, !op)",
        "%parts = transform.structured.split %op after 1 {dimension = 0} : !op",
    ],
)
def test_the_printed_tiles_of_a_random_fill_keep_their_places(how):
    type = "tensor<4x4xf32>"
    body = f"""%low = arith.constant 0.0 : f64  %high = arith.constant 9.0 : f64
      %seed = arith.constant 7 : i32
      %r = linalg.fill_rng_2d ins(%low, %high, %seed : f64, f64, i32)
        outs(%a0 : {type}) -> {type}"""
    payload = around([type], body, type)
    ir = api.run(api.Request(payload, schedule(match("%op", "linalg.fill_rng_2d") + how))).ir
    assert api.compare(api.CompareRequest(payload, ir)).check.verdict == "same"


SWAPPED, MARKED = "memref<4x4xf32, affine_map<(i, j) -> (j, i)>>", 'tensor<4x4xf32, "e">'


@pytest.mark.parametrize(
    ("type", "name", "rest", "cause"),
    [
        (SWAPPED, "linalg.copy", f"ins(%a0 : {SWAPPED}) outs(%a1 : {SWAPPED})", "not strided"),
        (
            SWAPPED,
            "linalg.softmax",
            f"dimension(1) ins(%a0 : {SWAPPED}) outs(%a1 : {SWAPPED})",
            "not strided",
        ),
        (
            MARKED,
            "tensor.pad",
            "%a0 low[0, 0] high[0, 0] { ^bb0(%i: index, %j: index): tensor.yield %a2 : f32 }"
            f" : {MARKED} to {MARKED}",
            "has an encoding",
        ),
    ],
)
def test_a_type_that_has_no_tiles_is_refused_by_name(type, name, rest, cause):
    payload = around([type, type, "f32"], f"{name} {rest}")
    how = "%t, %l = transform.structured.tile_using_for %op tile_sizes [2] : (!op) -> (!op, !op)"
    report = api.run(api.Request(payload, schedule(match("%op", name) + how)))
    assert (report.status, cause in report.diagnostics[0].message) == ("failed", True)
