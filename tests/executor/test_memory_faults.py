"""Faults that show only in how memory is laid out or ends, or at sizes that nearly agree.

The expectations are model-labelled.
"""

import pytest

import native_runs
from native_runs import Argument
from payloads import around
from transformd.interpreter import api


def compare(before, after):
    report = api.compare(api.CompareRequest(before, after))
    assert report.status in ("ok", "mismatch"), report.diagnostics
    return report.check


CONSTANTS = """%c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index
  %z = arith.constant 0.5 : f32\n"""
PAIR = "vector<2xf32>"


def first_column(types, setup, type, step=None):
    """Reads %s[0, 0] and %s[1, 0]: by a gather whose indices are `step` apart, if that is given."""
    if step is None:
        read = f"""%r = vector.transfer_read %s[%c0, %c0], %z
          {{permutation_map = affine_map<(i, j) -> (i)>}} : {type}, {PAIR}"""
    else:
        read = f"""%at = arith.constant dense<[0, {step}]> : vector<2xindex>
          %all = arith.constant dense<true> : vector<2xi1>  %no = ub.poison : {PAIR}
          %r = vector.gather %s[%c0, %c0] [%at], %all, %no
            : {type}, vector<2xindex>, vector<2xi1>, {PAIR} into {PAIR}"""
    return around(types, f"{CONSTANTS} {setup} {read}", PAIR)


ROWS = "tensor<2x3xf32>"


def cut(whole, box, name="%s"):
    return f"{name} = tensor.extract_slice %a0{box} : {whole} to {ROWS}\n"


NARROW = cut("tensor<2x4xf32>", "[0, 0] [2, 3] [1, 1]", "%n")


@pytest.mark.parametrize(
    ("whole", "setup", "kind"),
    [
        ("2x4", cut("!w", "[0, 0] [2, 3] [1, 1]"), "out_of_bounds"),
        ("4x3", cut("!w", "[0, 0] [2, 3] [2, 1]"), "out_of_bounds"),
        ("2x2x3", cut("!w", "[0, 1, 0] [2, 1, 3] [1, 1, 1]"), "out_of_bounds"),
        ("2x4", NARROW + "%s = linalg.abs ins(%n : !r) outs(%n : !r) -> !r", "out_of_bounds"),
        ("2x4", NARROW + "%s = bufferization.alloc_tensor() copy(%n) : !r", None),
        ("4x3", cut("!w", "[1, 0] [2, 3] [1, 1]"), None),
        ("2x2x3", cut("!w", "[1, 0, 0] [1, 2, 3] [1, 1, 1]"), None),
    ],
)
def test_a_gather_may_cross_the_rows_of_a_slice_only_if_they_have_no_gaps(whole, setup, kind):
    whole = f"tensor<{whole}xf32>"
    parts = [whole], setup.replace("!w", whole).replace("!r", ROWS), ROWS
    found = compare(first_column(*parts), first_column(*parts, step=3))
    assert (found.verdict, found.kind) == ("different" if kind else "same", kind)


def test_a_gather_that_the_original_has_too_is_no_difference():
    parts = ["tensor<2x4xf32>"], NARROW.replace("%n", "%s"), ROWS
    gathers = first_column(*parts, step=3)
    other = gathers.replace("ub.poison :", "vector.broadcast %z : f32 to")
    assert compare(gathers, other).verdict == "same"
    assert compare(gathers, first_column(*parts)).verdict == "same"


@pytest.mark.parametrize(("step", "verdict"), [(3, "different"), (4, "same")])
def test_a_gather_from_a_buffer_counts_the_gaps(step, verdict):
    whole, view = "memref<2x4xf32>", "memref<2x3xf32, strided<[4, 1]>>"
    parts = [whole], f"%s = memref.subview %a0[0, 0] [2, 3] [1, 1] : {whole} to {view}", view
    assert compare(first_column(*parts), first_column(*parts, step)).verdict == verdict


def test_an_argument_with_an_open_stride_is_tried_with_gaps():
    type = "memref<2x3xf32, strided<[?, 1]>>"
    parts = [type], f"%s = memref.cast %a0 : {type} to {type}", type
    assert compare(first_column(*parts), first_column(*parts, 3)).reason.endswith("their rows")


def through_a_cast(shape, element="f32"):
    """Two versions of a copy, of which the second loads its source as one vector."""
    buffer, vector = f"memref<{shape}x{element}>", f"vector<{shape}x{element}>"
    cast = f"""%c = vector.type_cast %a0 : {buffer} to memref<{vector}>
      %v = memref.load %c[] : memref<{vector}>  %c0 = arith.constant 0 : index
      vector.transfer_write %v, %a1[%c0, %c0] : {vector}, {buffer}"""
    copy = f"memref.copy %a0, %a1 : {buffer} to {buffer}"
    return around([buffer] * 2, copy), around([buffer] * 2, cast)


@pytest.mark.parametrize(
    ("shape", "element", "kind"),
    [
        ("4x3", "f32", "out_of_bounds"),
        ("2x8", "i1", "undefined_contents"),
        ("3x4", "f32", None),
        ("1x3", "f32", None),
    ],
)
def test_the_rows_of_a_vector_in_memory_are_rounded_up(shape, element, kind):
    found = compare(*through_a_cast(shape, element))
    assert (found.verdict, found.kind) == ("different" if kind else "same", kind)


def test_llvm_rounds_up_the_rows_of_a_vector(llvm_tool):
    given = [Argument("memref<2x3xf32>", [2, 3], values) for values in ([*range(6)], [9] * 6)]
    ir = f"module {{\n{through_a_cast('2x3')[1]}\n}}"
    [found] = native_runs.run_all(llvm_tool, [(ir, given)])
    assert found[6:11] == [0, 1, 2, 4, 5]


def test_a_branch_for_a_partial_vector_is_tried_on_each_small_size():
    buffer, vector = "memref<?xf32>", "vector<3xf32>"

    def write(at):
        return f"vector.transfer_write %a0, %a1[{at}] : {vector}, {buffer}"

    def split(at):
        body = f"""{CONSTANTS} %n = memref.dim %a1, %c0 : {buffer}  %two = arith.constant 2 : index
          %is_two = arith.cmpi eq, %n, %two : index  %is_few = arith.cmpi sle, %n, %two : index
          %at = arith.select %is_two, {at}, %c1 : index
          scf.if %is_few {{ {write("%at")} }} else {{ {write("%c1")} }}"""
        return around([vector, buffer], body)

    whole = around([vector, buffer], CONSTANTS + write("%c1"))
    assert [compare(whole, split(at)).verdict for at in ("%c1", "%c0")] == ["same", "different"]


@pytest.mark.parametrize(
    ("rank", "tiles", "packed"), [(1, [4], "2x4"), (1, [4], "100x4"), (2, [16, 8], "3x2x16x8")]
)
def test_an_unpack_may_be_shorter_than_what_was_packed(rank, tiles, packed):
    plain, packed = f"tensor<{'?x' * rank}f32>", f"tensor<{packed}xf32>"
    layout = f"inner_dims_pos = {[*range(rank)]} inner_tiles = {tiles}"
    body = f"""%e = tensor.empty() : {packed}
      %p = linalg.pack %a0 {layout} into %e : {plain} -> {packed}
      %r = linalg.unpack %p {layout} into %a1 : {packed} -> {plain}"""
    both = around([plain, plain], body, plain)
    folded = around([plain, plain], f"%r = tensor.cast %a0 : {plain} to {plain}", plain)
    assert compare(both, folded).kind == "shape"
    assert compare(both.replace("into %a1", "into %a0"), folded).verdict == "same"


M, T = "memref<8xf32>", "tensor<8xf32>"
FREE = f"memref.dealloc %b : {M}"


def lent(use, end="", allocate="alloc", flags="restrict writable"):
    """%t is made from the buffer %b. `use` has a `;` where `end` goes."""
    body = f"""{CONSTANTS} %b = memref.{allocate}() : {M}  linalg.fill ins(%z : f32) outs(%b : {M})
      %t = bufferization.to_tensor %b {flags} : {M} to {T}  {use.replace(";", f" {end} ")}"""
    callee = f"func.func private @same(%x: {T}) -> {T} {{ return %x : {T} }}"
    return around([T, "i1"], body, T) + callee


def exp(source, init, name="%r"):
    return f"{name} = linalg.exp ins({source} : {T}) outs({init} : {T}) -> {T}\n"


INSERT = f"%r = tensor.insert %x into %a0[%c0] : {T}"
HALF = "tensor<4xf32>"


@pytest.mark.parametrize(
    ("use", "dangles"),
    [
        (";" + exp("%t", "%a0"), True),
        (exp("%t", "%a0") + ";", False),
        (exp("%a0", "%t") + ";", True),
        (exp("%a0", "%t", "%u") + ";" + exp("%u", "%a0"), True),
        # %t is read after it is overwritten, so %r is made in a buffer of its own.
        (exp("%a0", "%t") + exp("%t", "%a0", "%unused") + ";", False),
        (f"%r = tensor.cast %t : {T} to {T};", True),
        (f"%r = bufferization.alloc_tensor() copy(%t) : {T};", False),
        (f"%r = func.call @same(%t) : ({T}) -> {T};", True),
        (f"%r = scf.if %a1 -> {T} {{ scf.yield %t : {T} }} else {{ scf.yield %a0 : {T} }};", True),
        (
            f"""%r = scf.for %i = %c0 to %c1 step %c1 iter_args(%u = %t) -> {T} {{
              {exp("%a0", "%u", "%v")} scf.yield %v : {T} }};""",
            True,
        ),
        (
            f"""%h = tensor.extract_slice %t[4] [4] [1] : {T} to {HALF};
              %x = tensor.extract %h[%c0] : {HALF}  {INSERT}""",
            True,
        ),
        (
            f"""%m = bufferization.to_buffer %t read_only : {T} to {M};
              %x = memref.load %m[%c0] : {M}  {INSERT}""",
            True,
        ),
        (f"; %n = tensor.dim %t, %c0 : {T}  %r = tensor.cast %a0 : {T} to {T}", False),
    ],
)
def test_a_tensor_needs_the_buffer_that_it_lies_in(use, dangles):
    found = compare(lent(use), lent(use, FREE))
    assert found.verdict == ("different" if dangles else "same"), found
    assert not dangles or found.reason.endswith("memory that was freed")


def test_a_tensor_that_is_not_writable_is_not_overwritten_in_its_buffer():
    use = exp("%t", "%t") + ";"
    assert compare(lent(use, flags=""), lent(use, FREE, flags="")).verdict == "same"
    assert compare(lent(use, flags="restrict"), lent(use, FREE, flags="restrict")).verdict == "same"


@pytest.mark.parametrize(("init", "verdict"), [("%t", "different"), ("%a0", "same")])
def test_a_tensor_on_the_stack_cannot_be_returned(init, verdict):
    use = exp("%t", init)
    assert compare(lent(use), lent(use, allocate="alloca")).verdict == verdict


@pytest.mark.parametrize("is_scoped", [False, True])
def test_stack_memory_ends_with_its_scope(is_scoped):
    def version(allocate):
        make = f"%b = memref.{allocate}() : {M}  memref.copy %a0, %b : {M} to {M}"
        if not is_scoped:
            return around([M], make.replace("%b", "%r"), M)
        scope = f"%s = memref.alloca_scope -> {M} {{ {make}  memref.alloca_scope.return %b : {M} }}"
        return around([M], f"{scope}  memref.copy %s, %a0 : {M} to {M}")

    assert compare(version("alloc"), version("alloca")).reason.endswith("scope has ended")
