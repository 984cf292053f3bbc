"""The memref transform ops, where they must differ from mlir-opt to stay right."""

import pytest

from scripts import match, patterns, schedule
from transformd.interpreter import api

CONSTANTS = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(5))
PAD = "%pad = arith.constant 0.0 : f32\n"


def function(body, arguments="", results=""):
    head = f"func.func @f(%a: !m, %b: !m, %v: !v, %w: !v, %c: i1{arguments}) {results}"
    end = "" if results else "return"
    return f"!m = memref<4xf32>\n!v = vector<4xf32>\n{head} {{\n{CONSTANTS}{PAD}{body}\n{end}\n}}"


def run(payload, body, check="on"):
    return api.run(api.Request(payload, schedule(body), check=check))


def on(name, op, results="!op"):
    kind = f'!transform.op<"{name}">'
    found = f'%x = transform.structured.match ops{{["{name}"]}} in %root : (!op) -> {kind}\n'
    return f"{found}transform.{op.replace('{}', '%x')} : ({kind}) -> ({results})"


def write(value, buffer):
    return f"vector.transfer_write {value}, {buffer}[%c0] {{in_bounds = [true]}} : !v, !m\n"


def read(buffer, name="%r"):
    return f"{name} = vector.transfer_read {buffer}[%c0], %pad {{in_bounds = [true]}} : !m, !v\n"


ERASE = match("%f", "func.func") + "transform.memref.erase_dead_alloc_and_stores %f : (!op) -> ()"
EITHER = "%e = arith.select %c, %a, %b : !m\n"
LOOP = "scf.for %i = %c0 to %c3 step %c1 {\n"


@pytest.mark.parametrize(
    ("body", "reads", "writes"),
    [
        (write("%v", "%a") + read("%a") + write("%r", "%b"), 0, 2),
        (write("%v", "%a") + write("%w", "%a"), 0, 1),
        (EITHER + write("%v", "%a") + write("%w", "%e") + read("%a") + write("%r", "%b"), 1, 3),
        (EITHER + write("%v", "%a") + read("%e") + write("%w", "%a") + write("%r", "%b"), 1, 3),
        (
            write("%v", "%a")
            + LOOP
            + read("%a")
            + "%s = arith.addf %r, %w : !v\n"
            + write("%s", "%a")
            + "}",
            1,
            2,
        ),
        (write("%v", "%a") + "scf.if %c {" + write("%w", "%a") + "}", 0, 2),
    ],
    ids=["forwarded", "overwritten", "written by alias", "read by alias", "in a loop", "maybe"],
)
def test_transfers_go_only_where_nothing_can_tell(body, reads, writes):
    found = run(function(body), ERASE)
    assert found.check.verdict == "same"
    assert (found.ir.count("transfer_read"), found.ir.count("transfer_write")) == (reads, writes)


def test_a_buffer_that_is_stored_in_memory_is_not_dead():
    body = "%0 = memref.alloc() : !m\nmemref.store %0, %list[] : memref<!m>"
    assert "memref.alloc" in run(function(body, ", %list: memref<!m>"), ERASE, "off").ir


TO_GLOBAL = on("memref.alloca", "memref.alloca_to_global {}", "!op, !op")
SCRATCH = "%0 = memref.alloca() : !m\nmemref.copy %a, %0 : !m to !m\n"
USE = "%x = memref.load %0[%i] : !m\nmemref.store %x, %b[%i] : !m\n"
AGAIN = """scf.if %c { %no = arith.constant false
    func.call @f(%b, %a, %v, %w, %no) : (!m, !m, !v, !v, i1) -> () }
"""


@pytest.mark.parametrize(
    ("body", "why"),
    [
        (LOOP + SCRATCH + USE + "}", None),
        ("scf.forall (%i) in (4) {" + SCRATCH + USE + "}", "threads would share it"),
        (LOOP + SCRATCH + AGAIN + USE + "}", "its function is recursive"),
    ],
    ids=["loop", "threads", "recursion"],
)
def test_a_global_stands_for_a_stack_buffer_only_if_it_is_never_shared(body, why):
    found = run(function(body), TO_GLOBAL, "auto")
    assert (found.status == "ok") == (why is None)
    assert why is None or why in found.diagnostics[0].help.lower()


MULTIBUFFER = on("memref.alloc", "memref.multibuffer {} {factor = 2}")


def test_multibuffering_keeps_dynamic_sizes_and_retypes_views():
    body = f"""%0 = memref.alloc(%c4) : memref<?xf32>
        {LOOP} memref.copy %a, %0 : !m to memref<?xf32>
          %half = memref.subview %0[1] [3] [1]
            : memref<?xf32> to memref<3xf32, strided<[1], offset: 1>>
          %x = memref.load %half[%i] : memref<3xf32, strided<[1], offset: 1>>
          memref.store %x, %b[%i] : !m }}
        memref.dealloc %0 : memref<?xf32>"""
    found = run(function(body), MULTIBUFFER)
    assert found.check.verdict == "same"
    assert "memref<2x?xf32>" in found.ir


def test_multibuffering_refuses_a_user_that_would_ignore_the_offset():
    body = f"""%0 = memref.alloc() : !m
        {LOOP} memref.copy %a, %0 : !m to !m
          %1 = memref.reinterpret_cast %0 to offset: [0], sizes: [4], strides: [1] : !m to !m
          memref.copy %1, %b : !m to !m }}"""
    error = run(function(body), MULTIBUFFER).diagnostics[0]
    assert error.message == "op failed to multibuffer"
    assert "memref.reinterpret_cast" in error.help


def test_multibuffering_refuses_a_user_that_needs_the_old_strides():
    columns, rows = "memref<4x4xf32, strided<[1, 4]>>", "memref<4x4xf32>"
    body = f"""%0 = memref.alloc() : {columns}
        {LOOP} memref.copy %m, %0 : {rows} to {columns}
          %1 = memref.transpose %0 (i, j) -> (j, i) : {columns} to {rows}
          %2 = vector.load %1[%i, %c0] : {rows}, !v
          vector.store %2, %b[%c0] : !m, !v }}"""
    error = run(function(body, f", %m: {rows}"), MULTIBUFFER).diagnostics[0]
    assert error.message == "op failed to multibuffer"
    assert "'vector.load' cannot take" in error.help


def test_multibuffering_keeps_a_cast_that_fits_any_copy():
    any_row = "memref<?xf32, strided<[?], offset: ?>>"
    body = f"""%0 = memref.alloc() : !m
        {LOOP} memref.copy %a, %0 : !m to !m
          %1 = memref.cast %0 : !m to {any_row}
          func.call @g(%1, %b) : ({any_row}, !m) -> () }}"""
    callee = (
        f"func.func @g(%a: {any_row}, %b: !m) {{ memref.copy %a, %b : {any_row} to !m return }}"
    )
    assert run(function(body) + callee, MULTIBUFFER).check.verdict == "same"


def test_a_stack_buffer_keeps_an_alignment_that_is_counted_on():
    body = """%0 = memref.alloc() {alignment = 64} : !m
        vector.store %v, %0[%c0] {alignment = 64} : !m, !v
        memref.copy %0, %a : !m to !m
        memref.dealloc %0 : !m"""
    assert (
        "memref.alloca() {alignment = 64"
        in run(function(body), patterns("memref.alloc_to_alloca")).ir
    )


@pytest.mark.parametrize("size", ["(d0)[s0] -> (s0 - d0)", "(d0)[s0] -> (d0 floordiv 2 + 1)"])
@pytest.mark.parametrize("end", ["%c4", "%n"])
def test_a_grown_pad_keeps_its_numbers(size, end):
    body = f"""%n = tensor.dim %t, %c0 : tensor<?xf32>
        %r = scf.for %i = %c0 to {end} step %c1 iter_args(%sum = %pad) -> f32 {{
          %low = affine.apply affine_map<{size}>(%i)[{end}]
          %p = tensor.pad %t low[%low] high[%i] {{ ^bb0(%at: index): tensor.yield %sum : f32 }}
            : tensor<?xf32> to tensor<?xf32>
          %x = tensor.extract %p[%i] : tensor<?xf32>
          %next = arith.addf %x, %sum : f32
          scf.yield %next : f32 }}
        return %r : f32"""
    grow = on("tensor.pad", "tensor.make_loop_independent {} {num_loops = 1}")
    found = run(function(body, ", %t: tensor<?xf32>", "-> f32"), grow)
    assert found.check.verdict == "same"
    assert "extract_slice" in found.ir
