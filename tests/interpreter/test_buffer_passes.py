"""Deallocation and the placement of buffers keep the numbers, and free each buffer once."""

import re

import pytest

from buffer_programs import M, program
from transformd.interpreter import api
from transformd.interpreter.executor.inputs import Trial
from transformd.interpreter.executor.meter import Meter
from transformd.interpreter.executor.outputs import run_trial

PIPELINE = "buffer-deallocation-pipeline"
OWNERSHIP = "ownership-based-buffer-deallocation"
LOWERING = "bufferization-lower-deallocations"
OUT_PARAMS = "buffer-results-to-out-params"
CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(4))


def report(text, *passes, check="off"):
    return api.run(api.Request(text, passes=passes, entry_point=None, check=check))


def after(text, *passes):
    found = report(text, *passes)
    assert found.status == "ok", found.diagnostics[0].message
    return found.ir


def behaviour(text):
    """What @main computes for several values of %bits, and how many buffers it leaks."""
    main = next(op for op in api.read(text, "test").regions[0].entry if op.sym_name == "main")
    trials = [Trial(((4,), (4,), (bits,))) for bits in (0, 3, 6, 9, 15)]
    runs = [run_trial(main, trial, Meter(10**9)) for trial in trials]
    numbers = [{name: each.value.tolist() for name, each in run.outputs.items()} for run in runs]
    return numbers, sum(len(run.leaks) for run in runs)


def main(body, others=""):
    head = f"func.func @main(%a: {M}, %b: {M}, %bits: index)"
    odd = "%low = arith.andi %bits, %c1 : index\n%odd = arith.cmpi ne, %low, %c0 : index"
    return f"{others}\n{head} {{\n{CONSTANTS}{odd}\n{body}\nreturn\n}}".replace("!m", M)


SCHEDULES = [
    [PIPELINE],
    [f"{PIPELINE}{{private-function-dynamic-ownership}}", "convert-bufferization-to-memref"],
    [OWNERSHIP, LOWERING],
    ["buffer-hoisting", "buffer-loop-hoisting", "promote-buffers-to-stack", PIPELINE],
    [PIPELINE, "buffer-hoisting", "buffer-loop-hoisting", "promote-buffers-to-stack"],
    [PIPELINE, "optimize-allocation-liveness"],
]


@pytest.mark.parametrize("seed", range(24))
def test_random_programs_keep_their_numbers_and_leak_nothing(seed):
    text = program(seed)
    numbers, _ = behaviour(text)
    assert behaviour(after(text, *SCHEDULES[seed % len(SCHEDULES)])) == (numbers, 0)


@pytest.mark.parametrize("seed", range(6))
def test_the_pipeline_gives_what_its_parts_give_one_by_one(seed):
    """Its clean-ups look only at what deallocation changed. Lowering alone guards addresses."""
    text = program(seed)
    parts = [OWNERSHIP, "canonicalize", "buffer-deallocation-simplification", LOWERING, "cse"]
    one_by_one, whole = after(text, "canonicalize", *parts, "canonicalize"), after(text, PIPELINE)
    for name in ("memref.dealloc", "bufferization.clone", "call @dealloc_helper"):
        assert whole.count(name) == one_by_one.count(name)


def test_the_random_programs_leak_to_begin_with():
    assert behaviour(program(0))[1]


def test_an_affine_loop_may_carry_a_buffer():
    text = main("""
        %r = affine.for %i = 0 to 3 iter_args(%old = %a) -> !m {
          %new = memref.alloc() : !m
          memref.copy %old, %new : !m to !m
          affine.yield %new : !m
        }
        memref.copy %r, %b : !m to !m""")
    assert behaviour(after(text, PIPELINE)) == (behaviour(text)[0], 0)


def test_an_entry_that_does_not_hold_cannot_hide_a_later_one():
    text = main("""
        %new = memref.alloc() : !m
        %either = arith.select %odd, %new, %a : !m
        %no = arith.constant false
        %yes = arith.constant true
        bufferization.dealloc (%either, %new : !m, !m) if (%no, %yes)""")
    assert behaviour(after(text, LOWERING))[1] == 0


def test_a_buffer_loaded_from_memory_is_copied_before_it_is_returned():
    text = f"""func.func @first(%a: {M}) -> {M} {{
        %list = memref.alloc() : memref<{M}>
        memref.store %a, %list[] : memref<{M}>
        %0 = memref.load %list[] : memref<{M}>
        return %0 : {M} }}"""
    assert "bufferization.clone" in after(text, PIPELINE)


def test_freeing_a_buffer_that_is_stored_in_memory_is_not_trusted():
    text = f"""func.func @keep(%list: memref<{M}>) {{
        %0 = memref.alloc() : {M}
        memref.store %0, %list[] : memref<{M}>
        return }}"""
    found = report(text, PIPELINE, check="auto")
    assert "not used once it is freed" in found.diagnostics[0].message


def test_a_function_that_is_used_as_a_value_keeps_its_type():
    callee = "func.func private @make() -> !m { %0 = memref.alloc() : !m\nreturn %0 : !m }"
    text = main(
        "%f = func.constant @make : () -> !m\n%0 = func.call_indirect %f() : () -> !m", callee
    )
    for name in (f"{OWNERSHIP}{{private-function-dynamic-ownership}}", OUT_PARAMS):
        assert f"@make() -> {M} {{" in after(text, name)


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("memref.dealloc %a : !m", "memory free side-effect on MemRef value not supported!"),
        ('"some.op"(%a) : (!m) -> ()', "ops with unknown memory side effects are not supported"),
        ("bufferization.dealloc (%a : !m) if (%odd)", "No deallocation operations must be present"),
    ],
)
def test_deallocation_refuses_what_it_cannot_follow(body, message):
    assert message in report(main(body), OWNERSHIP).diagnostics[0].message


FREED_IN_LOOP = main("""
    scf.for %i = %c0 to %c3 step %c1 {
      %0 = memref.alloc() : !m
      memref.copy %a, %0 : !m to !m
      memref.copy %0, %b : !m to !m
      %view = memref.cast %0 : !m to memref<?xf32>
      memref.dealloc %view : memref<?xf32>
    }""")
CARRIED_BY_BRANCHES = main("""
    cf.cond_br %odd, ^head(%c0, %a : index, !m), ^done(%a : !m)
  ^head(%i: index, %old: !m):
    %0 = memref.alloc() : !m
    memref.copy %b, %0 : !m to !m
    %x = memref.load %old[%c0] : !m
    %y = arith.addf %x, %x : f32
    memref.store %y, %0[%c0] : !m
    %next = arith.addi %i, %c1 : index
    %more = arith.cmpi ult, %i, %c2 : index
    cf.cond_br %more, ^head(%next, %0 : index, !m), ^done(%0 : !m)
  ^done(%last: !m):
    memref.copy %last, %b : !m to !m""")
LEAVES_ITS_SCOPE = main("""
    %r = memref.alloca_scope -> !m {
      %0 = memref.alloc() : !m
      memref.copy %a, %0 : !m to !m
      memref.alloca_scope.return %0 : !m
    }
    memref.copy %r, %b : !m to !m""")
FREED_BY_CALLEE = main(
    "%0 = memref.alloc() : !m\nfunc.call @end(%0) : (!m) -> ()",
    "func.func private @end(%a: !m) { memref.dealloc %a : !m\nreturn }",
)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (FREED_IN_LOOP, "buffer-loop-hoisting"),
        (FREED_IN_LOOP, "promote-buffers-to-stack"),
        (CARRIED_BY_BRANCHES, "buffer-hoisting"),
        (LEAVES_ITS_SCOPE, "promote-buffers-to-stack"),
        (FREED_BY_CALLEE, "promote-buffers-to-stack"),
    ],
    ids=["freed", "freed through a view", "carried", "leaves its scope", "freed by a callee"],
)
def test_a_buffer_stays_where_moving_it_would_be_wrong(text, name):
    assert after(text, name) == after(text)


def test_a_buffer_that_stays_in_its_loop_gets_a_hint():
    hints = report(FREED_IN_LOOP, "buffer-loop-hoisting").hints
    assert any("is not hoisted" in hint.message for hint in hints)


@pytest.mark.parametrize("options", ["", "{hoist-static-allocs}"])
@pytest.mark.parametrize(
    "callee",
    [
        "%0 = bufferization.clone %a : !m to !m\nreturn %0 : !m",
        """%0 = memref.alloc() : !m
        %1 = memref.alloc() : !m
        memref.copy %a, %0 : !m to !m
        memref.copy %b, %1 : !m to !m
        cf.cond_br %odd, ^first, ^second
      ^first:
        memref.dealloc %1 : !m
        return %0 : !m
      ^second:
        memref.dealloc %0 : !m
        return %1 : !m""",
    ],
    ids=["clone", "one of two"],
)
def test_out_params_keep_the_numbers_of_a_program_that_frees_its_buffers(callee, options):
    text = main(
        """%r = func.call @make(%a, %b, %odd) : (!m, !m, i1) -> !m
        memref.copy %r, %b : !m to !m
        memref.dealloc %r : !m""",
        f"func.func private @make(%a: !m, %b: !m, %odd: i1) -> !m {{\n{callee}\n}}",
    )
    changed = after(text, OUT_PARAMS + options)
    assert re.search(r"@make\(.*\) \{", changed)
    assert behaviour(changed) == (behaviour(text)[0], 0)


def test_out_params_leak_nothing_through_a_function_that_passes_a_result_on():
    text = main(
        "%r = func.call @outer(%a) : (!m) -> !m\nmemref.dealloc %r : !m",
        """func.func private @inner(%a: !m) -> !m {
          %0 = bufferization.clone %a : !m to !m
          return %0 : !m }
        func.func private @outer(%a: !m) -> !m {
          %0 = func.call @inner(%a) : (!m) -> !m
          return %0 : !m }""",
    )
    assert behaviour(after(text, OUT_PARAMS))[1] == 0


def test_a_launch_frees_what_its_threads_allocate_and_not_its_shared_memory():
    text = main("""
        gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1)
                   threads(%i, %j, %k) in (%sx = %c1, %sy = %c1, %sz = %c1)
                   workgroup(%shared : memref<4xf32, 3>) {
          %0 = memref.alloc() : !m
          memref.copy %a, %0 : !m to !m
          memref.copy %0, %shared : !m to memref<4xf32, 3>
          gpu.barrier
          gpu.terminator
        }""")
    assert re.findall(r"memref.dealloc %(\w+)", after(text, PIPELINE)) == ["alloc"]


@pytest.mark.parametrize(("use", "status"), [("%r, %b", "ok"), ("%b, %r", "unverified")])
def test_a_result_that_is_an_argument_may_be_copied_only_if_nothing_writes_it(use, status):
    text = main(
        f"%r = func.call @same(%a) : (!m) -> !m\nmemref.copy {use} : !m to !m",
        "func.func private @same(%a: !m) -> !m { return %a : !m }",
    )
    assert (report(text, OUT_PARAMS, check="auto").status == "ok") == (status == "ok")
