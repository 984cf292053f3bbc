"""Handles keep their ops across a crossing."""

import pytest

from crossings import (
    FUNCTIONS,
    KEEPING_HANDLES,
    ONE,
    SUNK,
    applying,
    matching,
    said,
    script,
)
from transformd.interpreter.crossing.merging import Merge
from transformd.ir.text import parse


def test_handles_keep_their_order_and_their_repeats(run):
    text = script(
        FUNCTIONS,
        matching("memref.load", "%load"),
        matching("memref.store", "%store"),
        "%both = transform.merge_handles %store, %load, %store : !op",
        KEEPING_HANDLES,
        'transform.debug.emit_remark_at %both, "here" : !op',
    )
    assert [line for _, line, _ in said(run(script=text))] == [20, 8, 20]


def test_a_handle_that_a_crossing_invalidates_fails_at_its_use(run):
    text = script(
        FUNCTIONS,
        matching("memref.load", "%load"),
        KEEPING_HANDLES,
        applying("scf-for-to-while"),
        'transform.debug.emit_remark_at %g, "first" : !op',
        'transform.debug.emit_remark_at %load, "stale" : !op',
    )
    ours, theirs = run(script=text), run(script=text, engine="mlir-opt")
    assert (ours.status, said(ours)) == ("failed", said(theirs))


def test_a_foreach_sends_one_function_at_a_time(run, calls):
    text = script(
        FUNCTIONS,
        "%all = transform.foreach %f : !op -> !op { ^bb0(%one: !op):",
        "%new = transform.include @lower failures(propagate) (%one) : (!op) -> !op",
        "transform.yield %new : !op }",
        'transform.debug.emit_remark_at %all, "done" : !op',
        after="transform.named_sequence @lower(%f: !op {transform.consumed}) -> !op {"
        f"{applying('scf-for-to-while')}\ntransform.yield %g : !op }}",
    )
    ours = run(script=text)
    assert {each.count('"scf.for"') for each in calls} == {1}
    assert [(each.outcome, each.count) for each in ours.legality] == [("tested", 2)]
    theirs = run(script=text, engine="mlir-opt", check="off")
    assert (ours.ir, said(ours)) == (theirs.ir, said(theirs))


def test_a_walk_over_ops_that_share_a_location_misses_none(run):
    matmul = """linalg.matmul ins(%a, %b : memref<16x4xf32>, memref<4x8xf32>)
      outs(%c : memref<16x8xf32>) loc(unknown)\n"""
    arguments = "%a: memref<16x4xf32>, %b: memref<4x8xf32>, %c: memref<16x8xf32>"
    payload = f"func.func @f({arguments}) {{\n{matmul * 3}return }}"
    text = script(
        matching("linalg.matmul", "%all"),
        "transform.foreach %all : !op { ^bb0(%one: !op):",
        "transform.nvgpu.rewrite_matmul_as_mma_sync %one : (!op) -> () }",
    )
    assert run(payload, text, check="off").ir == run(payload, text, "mlir-opt", check="off").ir


@pytest.mark.parametrize(
    ("old", "new", "target", "pairs"),
    [
        ("aab", "ab", None, [0, 2]),
        ("abb", "bb", None, [1, 2]),
        ("aaa", "aa", 1, [0, 2]),
        ("ab", "bab", None, [None, 0, 1]),
        ("aaa", "aaaa", 1, [0, None, 1, 2]),
    ],
)
def test_ops_that_look_alike_are_told_apart(old, new, target, pairs):
    def module(operands):
        ops = "".join(f'"my.use"(%{each}) : (i1) -> () loc(unknown)\n' for each in operands)
        root = parse(f"func.func @f(%a: i1, %b: i1) {{\n{ops}return }}")
        return root, [op for op in root.walk() if op.name == "my.use"]

    (before, was), (after, now) = module(old), module(new)
    merge = Merge(before, after, [] if target is None else [was[target]])
    assert [was.index(merge.kept[op]) if op in merge.kept else None for op in now] == pairs


@pytest.mark.parametrize(
    "lines",
    [
        [
            "transform.foreach %loads : !op { ^bb0(%one: !op):",
            f"%user = transform.get_consumers_of_result %one[0] : {ONE}",
            'transform.debug.emit_remark_at %user, "uses it" : !op',
            f"{KEEPING_HANDLES} }}",
        ],
        [
            "%x, %y = transform.split_handle %loads : (!op) -> (!op, !op)",
            "%value = transform.get_result %x[0] : (!op) -> !transform.any_value",
            KEEPING_HANDLES,
            "%one = transform.get_defining_op %value : (!transform.any_value) -> !op",
            f"%user = transform.get_consumers_of_result %one[0] : {ONE}",
            'transform.debug.emit_remark_at %user, "uses it" : !op',
        ],
    ],
)
def test_ops_that_share_a_location_keep_their_handles_as_they_change_places(run, lines):
    text = script(FUNCTIONS, matching("vector.load", "%loads"), *lines)
    ours, theirs = run(SUNK, text), run(SUNK, text, "mlir-opt")
    assert ours.ir.index("[%c8]") < ours.ir.index("[%c0]")
    assert (ours.ir, said(ours)) == (theirs.ir, said(theirs))
