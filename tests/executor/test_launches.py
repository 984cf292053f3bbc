"""Hand-written kernels, each compared with loops that do the same on the host."""

import pytest

from kernels import SHARED, TYPE, add, copy, function, launch, twice
from transformd.interpreter.executor.check import compare
from transformd.ir.text import parse

BARRIER = "gpu.barrier\n"
WITH_SHARED = f"workgroup(%shared : {SHARED})"
GLOBAL = f'memref.global "private" @g : {SHARED}\n'
REVERSED = function(
    "scf.for %i = %c0 to %c64 step %c1 {\n"
    f"%shared = memref.alloca() : {SHARED}\n"
    + add("%shared", "%a", "d0 floordiv 8 * 8 + 7 - d0 mod 8")
    + add("%b", "%shared")
    + "}\n"
)


def reversing(wait=BARRIER):
    """Each block turns its eight elements round, through shared memory."""
    return (
        "%i = gpu.global_id x\n"
        + add("%shared", "%a", write="d0 mod 8")
        + wait
        + add("%b", "%shared", "7 - d0 mod 8")
    )


def kernel(body):
    return function(launch(body, 8, 8, WITH_SHARED))


def check(after, before=REVERSED):
    return compare(parse(before), parse(after)).check


def if_below(count, then, otherwise=""):
    test = f"%low = arith.cmpi ult, %tx, %c{count} : index\n"
    return f"{test}scf.if %low {{\n{then}}} else {{\n{otherwise}}}\n"


WHILE = """scf.while (%n = %c0) : (index) -> index {
  %more = arith.cmpi ult, %n, %c2 : index
  scf.condition(%more) %n : index
} do {
^bb0(%m: index):
  gpu.barrier
  %next = arith.addi %m, %c1 : index
  scf.yield %next : index
}
"""


@pytest.mark.parametrize(
    "wait",
    [
        BARRIER,
        twice(BARRIER),
        if_below(8, BARRIER),
        WHILE,
        f"affine.for %k = 0 to 2 {{\n{BARRIER}}}\n",
        f"scf.index_switch %c1 case 1 {{\n{BARRIER}scf.yield\n}} default {{\nscf.yield\n}}\n",
        f"cf.br ^wait\n^wait:\n{BARRIER}",
        "func.call @wait() : () -> ()\n",
    ],
)
def test_threads_meet_at_a_barrier(wait):
    helper = f"func.func private @wait() {{\n{BARRIER}return\n}}\n"
    found = check(helper + kernel(reversing(wait)), helper + REVERSED)
    assert found.verdict == "same", found.reason


@pytest.mark.parametrize(
    "payload",
    [
        function(launch(f"%shared = memref.alloc() : {SHARED}\n" + reversing(), 8, 8)),
        function(f"%shared = memref.alloca() : {SHARED}\n" + launch(reversing(), 8, 8)),
        GLOBAL
        + function(launch(f"%shared = memref.get_global @g : {SHARED}\n" + reversing(), 8, 8)),
        function(
            "%bytes = arith.constant 256 : i32\n"
            + launch(
                "%raw = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>\n"
                "%shared = memref.view %raw[%c0][] : "
                f"memref<?xi8, #gpu.address_space<workgroup>> to {SHARED}\n" + reversing(),
                8,
                8,
                "dynamic_shared_memory_size %bytes",
            )
        ),
    ],
    ids=["allocated inside", "allocated outside", "a global", "dynamic"],
)
def test_each_block_has_its_own_shared_memory(payload):
    found = check(payload)
    assert found.verdict == "same", found.reason


@pytest.mark.parametrize(
    ("body", "kind", "reason"),
    [
        (reversing(""), "race", "thread (3, 0, 0) reads, with no barrier in between"),
        (reversing() + add("%shared", "%b", write="d0 mod 8"), "race", "no barrier"),
        (reversing() + add("%b", "%a", write="0"), "race", "in thread (1, 0, 0) writes"),
        (add("%b", "%a", "d0", "0", "%bx"), "race", "in block (1, 0, 0) writes"),
        (reversing(if_below(4, BARRIER)), "undefined_behavior", "ends without it"),
        (reversing(if_below(4, BARRIER, BARRIER)), "undefined_behavior", "thread (4, 0, 0) waits"),
    ],
)
def test_a_fault_is_found(body, kind, reason):
    found = check(kernel(body))
    assert (found.verdict, found.kind) == ("different", kind), found.reason
    assert reason in found.reason


def test_an_allocation_in_a_launch_is_each_threads_own():
    body = f"%shared = memref.alloca() : {SHARED}\n" + reversing()
    found = check(function(launch(body, 8, 8)).replace(SHARED, TYPE))
    assert (found.verdict, found.kind) == ("different", "undefined_contents")


def test_threads_may_all_write_the_same():
    found = check(kernel(copy("%b", "%a")), function(copy("%b", "%a")))
    assert found.verdict == "same", found.reason
