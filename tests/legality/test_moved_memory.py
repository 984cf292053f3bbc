"""Steps that give data a new buffer, or move its accesses. The expectations are model-labelled."""

import pytest

import kernels
import scripts
from payloads import around, assert_same, function
from scripts import LINALG_OPS, answer, match, step
from transformd.interpreter import api

NUMBERS = " ".join(f"%c{n} = arith.constant {n} : index" for n in (0, 1, 2, 3, 4))
NUMBERS += " %z = arith.constant 0 : i32\n"
T, M, V = "tensor<8xi32>", "memref<8xi32>", "vector<4xi32>"


def result(payload, steps):
    report = api.run(api.Request(payload, scripts.schedule(steps)))
    assert report.status == "ok", report.diagnostics
    return report.ir


def keeps_values(payload, steps, shapes=None):
    return assert_same(payload, scripts.schedule(steps), shapes).ir


def generic(maps, ins, outs, body):
    """`ins` and `outs` are pairs of a name and a type. There is one loop, `i`."""
    spelled = ", ".join(f"affine_map<(i) -> ({each})>" for each in maps)
    groups = [
        f"{word}({', '.join(n for n, _ in pairs)} : {', '.join(t for _, t in pairs)})"
        for word, pairs in (("ins", ins), ("outs", outs))
        if pairs
    ]
    head = f'linalg.generic {{indexing_maps = [{spelled}], iterator_types = ["parallel"]}}'
    return f"{head} {' '.join(groups)} {{ {body} }}"


DOUBLE = f"%v = linalg.add ins(%a0, %a0 : {T}, {T}) outs(%a0 : {T}) -> {T}\n"
COPY = f"linalg.copy ins(%v : {T}) outs(%a0 : {T}) -> {T}"
BRANCH = (
    f"scf.if %a1 -> {T} {{ {DOUBLE} scf.yield %v : {T} }} else {{ scf.yield %a0 : {T} }}\n"
    f"%r = {COPY.replace('%v', '%w')}"
)
LOOP = (
    f"scf.for %i = %c0 to %c2 step %c1 iter_args(%t = %a0) -> {T} {{"
    f"{DOUBLE.replace('%a0', '%t')} scf.yield %v : {T} }} %r = {COPY.replace('%v', '%w')}"
)


@pytest.mark.parametrize(
    ("body", "on_heap", "on_stack"),
    [
        (f"{DOUBLE} %r = {COPY}", "proved", "proved"),
        (f"{DOUBLE} %r = tensor.cast %v : {T} to {T}", "unverified", "unverified"),
        (f"{DOUBLE} cf.br ^next  ^next: %r = {COPY}", "unverified", "proved"),
        (f"%w = {BRANCH}", "unverified", "proved"),
        (f"%w = {LOOP}", "unverified", "unverified"),
    ],
    ids=["copied", "returned", "in the next block", "out of a branch", "carried"],
)
def test_a_requested_buffer_lasts_as_long_as_its_tensor(body, on_heap, on_stack):
    payload = around([T, "i1"], NUMBERS + body, T)
    for how, expected in (("emit_dealloc", on_heap), ('alloc_op = "memref.alloca"', on_stack)):
        steps = match("%op", "linalg.add") + "%b, %n = transform.structured.bufferize_to_allocation"
        steps += f" %op {{{how}, bufferize_destination_only}} : !op"
        assert answer(payload, steps) == expected
        assert answer(payload, steps, check="off") == "trusted"


def test_a_thread_frees_its_padded_tile_after_it_has_put_it_back():
    steps = LINALG_OPS + step("structured.tile_using_forall {} tile_sizes [3]", 2)
    padding = 'pad_to_multiple_of [4] {padding_dimensions = [0], copy_back_op = "none"}'
    steps += step(f"structured.pad {{}} {padding}", 3, "%x#0", "%p")
    steps += "%b, %n = transform.structured.bufferize_to_allocation %p#1 {emit_dealloc} : !op\n"
    steps += match("%f", "func.func") + step("bufferization.one_shot_bufferize {}", 1, "%f", "%m")
    keeps_values(function("add", [[6]] * 3, "i32"), steps)


def promote(options="", target="%op"):
    return step(f"structured.promote {{}} {{ {options} }}", 1, target, "%p")


def to_gpu(memory, target="%x#0"):
    mapping = f"mapping = [#gpu.memory_space<{memory}>]"
    return promote(f"operands_to_promote = [0], {mapping}", target)


def spread(level, target="%op", name="%x"):
    how = f"num_threads [4] (mapping = [#gpu.{level}<x>])"
    return step(f"structured.tile_using_forall {{}} {how}", 2, target, name)


KERNEL = kernels.function(kernels.launch(kernels.double("%a")))
THREADS = match("%l", "gpu.launch") + step(
    "gpu.map_nested_forall_to_threads {} block_dims = [4, 1, 1]", 1, "%l", "%k"
)
BLOCKS = match("%g", "gpu.launch") + step(
    "gpu.map_forall_to_blocks {} grid_dims = [4, 1, 1]", 1, "%g", "%h"
)
AGAIN = match("%add", "linalg.add")


@pytest.mark.parametrize("memory", ["private", "workgroup"])
def test_each_parallel_iteration_promotes_into_a_buffer_of_its_own(memory):
    steps = LINALG_OPS + spread("block") + to_gpu(memory)
    text = keeps_values(kernels.function(kernels.double("%a")), steps)
    assert text.index("scf.forall") < text.index("memref.alloc")


@pytest.mark.parametrize(
    "steps",
    [
        spread("thread") + to_gpu("private") + THREADS,
        spread("thread") + THREADS + AGAIN + to_gpu("private", "%add"),
        spread("block") + to_gpu("workgroup") + spread("thread", "%p", "%y") + BLOCKS + THREADS,
    ],
    ids=["private", "private once mapped", "for each block"],
)
def test_a_kernel_may_promote(steps):
    keeps_values(KERNEL, LINALG_OPS + steps)


@pytest.mark.parametrize(
    "steps",
    [
        to_gpu("workgroup") + THREADS,
        THREADS + AGAIN + to_gpu("workgroup", "%add"),
        THREADS + AGAIN + promote("memory_space = 3", "%add"),
    ],
)
def test_threads_do_not_promote_their_tiles_into_one_buffer(steps):
    assert answer(KERNEL, LINALG_OPS + spread("thread") + steps) == "unverified"


def view(name, offset, size, stride=1):
    type = f"memref<{size}xi32, strided<[{stride}], offset: {offset}>>"
    return f"{name} = memref.subview %a1[{offset}][{size}][{stride}] : {M} to {type}\n", type


@pytest.mark.parametrize(
    ("first", "second", "maps", "promoted", "is_right"),
    [
        ((1, 4, 2), (0, 7), ["i", "2 * i"], [1, 2], False),
        ((1, 4, 2), (0, 7), ["i", "2 * i"], [1], True),
        ((0, 8), (0, 8), ["2 * i", "2 * i + 1"], [1, 2], False),
        ((0, 8), (0, 8), ["2 * i", "2 * i + 1"], [1], False),
        ((0, 4), (0, 4), ["i", "i"], [1], False),
        ((0, 4), (0, 4), ["i", "i"], [2], True),
        ((0, 4), (0, 4), ["i", "i"], [1, 2], True),
        ((0, 4), (4, 4), ["i", "i"], [1], True),
    ],
)
def test_copying_an_output_back_spares_the_others(first, second, maps, promoted, is_right):
    (one, one_type), (other, other_type) = view("%u", *first), view("%v", *second)
    body = "^bb0(%x: i32, %p: i32, %q: i32): %s = arith.muli %x, %x : i32"
    outs, source = [("%u", one_type), ("%v", other_type)], "memref<4xi32>"
    op = generic(["i", *maps], [("%a0", source)], outs, f"{body} linalg.yield %x, %s : i32, i32")
    payload = around([source, M], one + other + op)
    steps = LINALG_OPS + promote(f"operands_to_promote = {promoted}")
    if is_right:
        keeps_values(payload, steps)
    else:
        assert answer(payload, steps) == "unverified"


@pytest.mark.parametrize(("apart", "expected"), [(1, "unverified"), (3, "proved")])
def test_copying_an_output_back_spares_other_threads(apart, expected):
    part, source = "memref<3xi32, strided<[1], offset: ?>>", "memref<2xi32>"
    body = "^bb0(%x: i32, %p: i32): linalg.yield %x : i32"
    loop = f"""scf.forall (%t) in (2) {{ %at = affine.apply affine_map<(t) -> (t * {apart})>(%t)
      %v = memref.subview %a1[%at][3][1] : {M} to {part}
      {generic(["i", "2 * i"], [("%a0", source)], [("%v", part)], body)} }}"""
    assert answer(around([source, M], loop), LINALG_OPS + promote()) == expected


@pytest.mark.parametrize(
    ("element", "options", "alignment"),
    [
        ("vector<8xf32>", "", 32),
        ("vector<2x6xf32>", "alignment = 8", 32),
        ("vector<8xf32>", "alignment = 64", 64),
        ("vector<4xf32>", "", None),
        ("vector<4xf32>", "use_alloca", 16),
        ("i128", "use_alloca", 16),
        ("f32", "use_alloca", None),
    ],
)
def test_a_promoted_buffer_is_aligned_for_its_elements(element, options, alignment):
    whole, part = f"memref<4x{element}>", f"memref<2x{element}, strided<[1]>>"
    op = generic(["i"], [], [("%v", part)], f"^bb0(%x: {element}): linalg.yield %x : {element}")
    payload = around([whole], f"%v = memref.subview %a0[0][2][1] : {whole} to {part}  {op}")
    text = result(payload, LINALG_OPS + promote(options))
    assert f"alignment = {alignment} " in text if alignment else "alignment" not in text


def hoist_pad(depth):
    return match("%op", "tensor.pad") + step(f"structured.hoist_pad {{}} by {depth} loops")


def padded_sum(filler, at):
    half = "tensor<4xi32>"
    return f"""{filler}  %e = tensor.extract_slice %a0[{at}][2][1] : {T} to tensor<2xi32>
      %p = tensor.pad %e low[0] high[2] {{ ^bb0(%n: index): tensor.yield %f : i32 }}
        : tensor<2xi32> to {half}
      %m = linalg.mul ins(%t, %p : {half}, {half}) outs(%t : {half}) -> {half}
      %v = linalg.add ins(%m, %p : {half}, {half}) outs(%m : {half}) -> {half}
      scf.yield %v : {half}"""


@pytest.mark.parametrize(("end", "is_inside"), [("%a2", True), ("%c4", False)])
def test_a_padding_value_that_may_trap_stays_behind_a_loop_that_may_be_empty(end, is_inside):
    half = "tensor<4xi32>"
    loop = f"""%r = scf.for %i = %c0 to {end} step %c2 iter_args(%t = %a1) -> {half} {{
      {padded_sum(f"%f = tensor.extract %a0[%a3] : {T}", "%i")} }}"""
    text = result(around([T, half, "index", "index"], NUMBERS + loop, half), hoist_pad(1))
    assert (text.index("scf.for") < text.index("tensor.extract ")) == is_inside


def test_a_padding_value_from_the_inner_loop_keeps_the_order_of_the_loops():
    half = "tensor<4xi32>"
    loops = f"""%r = scf.for %i = %c0 to %c2 step %c1 iter_args(%s = %a1) -> {half} {{
      %w = scf.for %j = %c0 to %c3 step %c1 iter_args(%t = %s) -> {half} {{
        {padded_sum("%f = arith.index_cast %j : index to i32", "%i")} }}
      scf.yield %w : {half} }}"""
    keeps_values(around([T, half], NUMBERS + loops, half), hoist_pad(2))


@pytest.mark.parametrize(
    ("update", "expected"),
    [
        ("%y = arith.divui %k, %x : i32", "unverified"),
        ("vector.print %x : i32  %y = arith.addi %x, %k : i32", "unverified"),
        ("%y = arith.divsi %x, %k : i32", "proved"),
        ("%y = arith.divui %x, %a1 : i32", "proved"),
    ],
)
def test_a_hoisted_accumulator_keeps_what_it_computed_in_its_padding(update, expected):
    part, padded = "tensor<3xi32>", "tensor<4xi32>"
    op = generic(["i"], [], [("%p", padded)], f"^bb0(%x: i32): {update} linalg.yield %y : i32")
    loop = f"""%k = arith.constant 7 : i32
      %r = scf.for %i = %c0 to %c3 step %c1 iter_args(%t = %a0) -> {T} {{
      %e = tensor.extract_slice %t[0][3][1] : {T} to {part}
      %p = tensor.pad %e low[0] high[1] {{ ^bb0(%j: index): tensor.yield %k : i32 }}
        : {part} to {padded}
      %v = {op} -> {padded}  %cut = tensor.extract_slice %v[0][3][1] : {padded} to {part}
      %u = tensor.insert_slice %cut into %t[0][3][1] : {part} into {T}  scf.yield %u : {T} }}"""
    assert answer(around([T, "i32"], NUMBERS + loop, T), hoist_pad(1)) == expected


def through(choice):
    passing = kernels.forall(8, kernels.add("%t", "%a"))
    passing += kernels.forall(8, kernels.add("%a", "%t", "7 - d0"))
    return kernels.function(kernels.launch(kernels.allocate("%own") + choice + passing))


def test_threads_share_a_buffer_that_may_be_their_own():
    choice = "%yes = arith.cmpi ult, %c0, %c1 : index  %t = arith.select %yes, %own, %b : {}\n"
    text = keeps_values(through(choice.format(kernels.TYPE)), kernels.to_threads())
    assert "workgroup(" in text


def test_threads_do_not_pass_data_through_their_own_buffer_under_a_hidden_name():
    box = f"memref<{kernels.TYPE}>"
    choice = f"""%box = memref.alloca() : {box}  memref.store %own, %box[] : {box}
      %t = memref.load %box[] : {box}\n"""
    report = kernels.run(through(choice), kernels.to_threads())
    assert report.status == "unverified" or "workgroup(" in report.ir


SLIDING = "memref<2x4xi32, strided<[1, 1]>>"
WINDOWS = (
    f"%w = memref.reinterpret_cast %a0 to offset: [0], sizes: [2, 4], strides: [1, 1] : {M} "
    f"to {SLIDING}\n"
)
HOIST = match("%op", "func.func") + step("structured.hoist_redundant_vector_transfers {}")


def read(name, place, type, vector=V):
    bounds = ", ".join(["true"] * vector.count("x"))
    return (
        f"{name} = vector.transfer_read {place}, %z {{in_bounds = [{bounds}]}} : {type}, {vector}\n"
    )


def write(name, place, type, vector=V):
    bounds = ", ".join(["true"] * vector.count("x"))
    return f"vector.transfer_write {name}, {place} {{in_bounds = [{bounds}]}} : {vector}, {type}\n"


def doubling(place, type, end, rest=""):
    update = f"{read('%v', place, type)} %s = arith.addi %v, %v : {V} {write('%s', place, type)}"
    return f"scf.for %i = %c0 to {end} step %c1 {{ {update} {rest} }}\n"


TOP, BOTTOM, ROWS = "%w[%c0, %c0]", "%w[%c1, %c0]", "vector<2x4xi32>"


@pytest.mark.parametrize(
    ("body", "type"),
    [
        (write("%a1", TOP, SLIDING) + write("%a2", BOTTOM, SLIDING) + read("%r", TOP, SLIDING), V),
        (write("%a1", TOP, SLIDING) + read("%r", BOTTOM, SLIDING) + write("%a2", TOP, SLIDING), V),
        (write("%a3", TOP, SLIDING, ROWS) + read("%r", TOP, SLIDING, ROWS), ROWS),
    ],
    ids=["overwritten", "read in between", "by its own lanes"],
)
def test_transfers_on_overlapping_rows_are_not_dead(body, type):
    payload = around([M, V, V, ROWS], NUMBERS + WINDOWS + body, type)
    steps = match("%f", "func.func")
    steps += "transform.memref.erase_dead_alloc_and_stores %f : (!op) -> ()"
    assert result(payload, steps).count("vector.transfer") == body.count("vector.transfer")


def test_transfers_on_overlapping_rows_stay_in_their_loop():
    rest = read("%u", "%a0[%c1, %c0]", SLIDING) + f"vector.print %u : {V}"
    body = NUMBERS + doubling("%a0[%c0, %c0]", SLIDING, "%c2", rest)
    assert "iter_args" not in result(around([SLIDING], body), HOIST)


@pytest.mark.parametrize("kind", ["constant", ""])
@pytest.mark.parametrize("is_passed", [False, True])
@pytest.mark.parametrize("end", ["%n", "%c2"])
def test_an_empty_loop_stores_nothing_in_a_constant(kind, is_passed, end):
    loop = NUMBERS + doubling("%g[%c0]", M, end)
    payload = f"""memref.global {kind} @g : {M} = dense<1>
      func.func private @callee(%g: {M}, %n: index) {{ {loop * is_passed} return }}
      func.func @f(%n: index) {{ %g = memref.get_global @g : {M}
        {f"call @callee(%g, %n) : ({M}, index) -> ()" if is_passed else loop} return }}"""
    assert ("iter_args" in result(payload, HOIST)) == (not kind or end == "%c2")


@pytest.mark.parametrize(("apart", "is_hoisted"), [(0, False), (4, True)])
def test_an_empty_loop_stores_nothing_where_another_thread_writes(apart, is_hoisted):
    body = f"""scf.forall (%t) in (2) {{ %at = affine.apply affine_map<(t) -> (t * {apart})>(%t)
      {doubling("%a0[%at]", M, "%t")} }}"""
    assert ("iter_args" in result(around([M], NUMBERS + body), HOIST)) == is_hoisted


@pytest.mark.parametrize("how", ["tile_using_forall", "tile_using_for"])
@pytest.mark.parametrize(("row", "expected"), [(0, "proved"), (1, "unverified"), (4, "proved")])
def test_the_tiles_of_a_softmax_keep_to_their_own_rows(how, row, expected):
    whole = "memref<8x4xf32>"
    source, dest = (f"memref<4x4xf32, strided<[4, 1], offset: {4 * n}>>" for n in (0, row))
    body = f"""%u = memref.subview %a0[0, 0][4, 4][1, 1] : {whole} to {source}
      %v = memref.subview %a0[{row}, 0][4, 4][1, 1] : {whole} to {dest}
      linalg.softmax dimension(1) ins(%u : {source}) outs(%v : {dest})"""
    steps = match("%op", "linalg.softmax") + step(f"structured.{how} {{}} tile_sizes [1]", 2)
    assert answer(around([whole], body), steps) == expected
