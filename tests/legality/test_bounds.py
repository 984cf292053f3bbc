"""The ways in which a payload can bound a size, and look as if it did."""

import pytest

from scripts import LINALG_OPS, answer, step

T = "tensor<?xf32>"
ADD = f"linalg.add ins(%x, %x : {T}, {T}) outs(%x : {T}) -> {T}"
LENGTH = (
    f"%c0 = arith.constant 0 : index  %c8 = arith.constant 8 : index  %n = tensor.dim %x, %c0 : {T}"
)
VECTORIZE = LINALG_OPS + "transform.structured.vectorize %op vector_sizes [8] : !op"


def kernel(body, visibility=""):
    return f"func.func {visibility} @f(%x: {T}) -> {T} {{\n{LENGTH}\n{body}\nreturn %r : {T}\n}}\n"


def guarded(test):
    branches = f"{{ %s = {ADD}  scf.yield %s : {T} }} else {{ scf.yield %x : {T} }}"
    return kernel(f"%ok = arith.cmpi {test} : index  %r = scf.if %ok -> {T} {branches}")


def caller(size, name):
    return f"""func.func @{name}(%s: tensor<{size}xf32>) -> {T} {{
      %x = tensor.cast %s : tensor<{size}xf32> to {T}
      %r = func.call @f(%x) : ({T}) -> {T}
      return %r : {T} }}"""


JUMP = f"""%ok = arith.cmpi sgt, %n, %c8 : index  cf.cond_br %ok, ^long, ^short
  ^long: return %x : {T}  ^short: %r = {ADD}"""
ADDRESS = f"func.func @h() {{ %p = func.constant @f : ({T}) -> {T}  return }}"


@pytest.mark.parametrize(
    ("payload", "expected"),
    [
        (guarded("ule, %n, %c8"), "proved"),
        (guarded("sgt, %c8, %n"), "proved"),
        (guarded("ne, %n, %c8"), "unverified"),
        (kernel(JUMP), "proved"),
        (kernel(f"%r = {ADD}", "private") + caller(8, "g") + caller(3, "h"), "proved"),
        (kernel(f"%r = {ADD}", "private") + caller(8, "g") + caller(9, "h"), "mismatch"),
        (kernel(f"%r = {ADD}") + caller(8, "g"), "unverified"),
        (kernel(f"%r = {ADD}", "private") + caller(8, "g") + ADDRESS, "unverified"),
    ],
    ids=["if", "if, turned", "no bound", "jump", "calls", "a long call", "public", "address taken"],
)
def test_an_extent_is_bounded_by_what_leads_to_the_op(payload, expected):
    assert answer(payload, VECTORIZE) == expected


@pytest.mark.parametrize(("lanes", "expected"), [("[4]", "proved"), ("4", "unverified")])
def test_a_scalable_tile_needs_a_scalable_vector(lanes, expected):
    steps = LINALG_OPS + step("structured.tile_using_for {} tile_sizes [[4]]", 2)
    steps += f"transform.structured.vectorize %x#0 vector_sizes [{lanes}] : !op"
    assert answer(kernel(f"%r = {ADD}"), steps) == expected


NUMBERS = " ".join(f"%c{n} = arith.constant {n} : index" for n in (1, 3, 7, 9, 100))
ASSERT = '\ncf.assert %ok, "short"\n'
SHORT = "%ok = arith.cmpi sle, %n, %c8 : index"
CHECKER = f"""func.func private @check(%n: index) {{ %c8 = arith.constant 8 : index
  {SHORT} {ASSERT} return }}"""
DIAMOND = "%one = arith.cmpi eq, %n, %c1 : index  cf.cond_br %one, ^a, ^b\n^a: {} cf.br ^b\n^b:"


def narrowed(cast, type):
    test = f"%k = arith.constant 8 : {type}  %ok = arith.cmpi ule, %m, %k : {type}"
    return f"%m = {cast} %n : index to {type}  {test} {ASSERT}"


def failing_above(limit):
    return f"""%long = arith.cmpi sgt, %n, {limit} : index
      scf.if %long {{ %ok = arith.constant false {ASSERT} }}"""


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        (narrowed("arith.index_cast", "i64"), "proved"),
        (narrowed("index.castu", "i64"), "proved"),
        (narrowed("arith.index_castui", "i32"), "unverified"),
        (f"%m = index.divu %n, %c9  %ok = index.cmp eq(%m, %c0) {ASSERT}", "proved"),
        (failing_above("%c8"), "proved"),
        (failing_above("%c9"), "unverified"),
        (SHORT + ASSERT + DIAMOND.format(""), "proved"),
        (SHORT + DIAMOND.format(ASSERT), "unverified"),
        (f"{SHORT} scf.for %i = %n to %c1 step %c1 {{ {ASSERT} }}", "unverified"),
        (
            f"{SHORT} cf.cond_br %ok, ^s, ^l\n^l: return %x : {T}\n^s: {DIAMOND.format('')}",
            "proved",
        ),
        ("func.call @check(%n) : (index) -> ()", "proved"),
        ("func.call @check(%c1) : (index) -> ()", "unverified"),
    ],
)
def test_an_assertion_counts_if_control_has_passed_it(before, expected):
    assert answer(kernel(f"{NUMBERS} {before} %r = {ADD}") + CHECKER, VECTORIZE) == expected


def choice(test, yes, no):
    arms = f"{{ {yes} scf.yield %v : index }} else {{ scf.yield {no} : index }}"
    return f"%t = arith.cmpi {test} : index  %m = scf.if %t -> index {arms}"


@pytest.mark.parametrize(
    ("size", "is_short"),
    [
        ("%m = arith.andi %a, %c7 : index", True),
        ("%m = arith.andi %a, %c9 : index", False),
        ("%m = arith.remsi %a, %c9 : index", True),
        ("%m = index.remu %a, %c9", True),
        ("%m = index.minu %a, %c8", True),
        ("%m = index.maxu %a, %c8", False),
        ("%q = index.shru %n, %c3  %w = index.shl %q, %c3  %m = index.sub %n, %w", True),
        ("%q = index.divs %a, %c8  %w = index.mul %q, %c8  %m = index.sub %a, %w", True),
        ("%k = index.constant -8  %w = index.and %n, %k  %m = index.sub %n, %w", True),
        ("%q = index.sub %c0, %n  %m = index.shru %q, %c3", False),
        ("%q = index.sub %c0, %n  %m = index.divu %q, %c3", False),
        (choice("slt, %a, %c8", "%v = index.add %a, %c1", "%c8"), True),
        (choice("sle, %a, %c8", "%v = index.add %a, %c1", "%c8"), False),
        (
            choice("sgt, %n, %c0", "%v = affine.apply affine_map<()[s] -> (4 mod s)>()[%n]", "%c9"),
            False,
        ),
    ],
)
def test_a_size_is_bounded_by_how_it_was_computed(size, is_short):
    part = f"%s = tensor.extract_slice %x[0][%m][1] : {T} to {T}  %r = {ADD.replace('%x', '%s')}"
    payload = kernel(f"{NUMBERS} {size} {part}").replace("@f(", "@f(%a: index, ")
    assert (answer(payload, VECTORIZE) == "proved") == is_short


@pytest.mark.parametrize("op", ["xori", "andi"])
def test_a_long_chain_of_tests_does_not_grow_at_each_link(op):
    start = " ".join(f"%b{n} = arith.cmpi ne, %n, %c{n} : index" for n in (0, 1))
    links = "\n".join(f"%b{n} = arith.{op} %b{n - 1}, %b{n - 2} : i1" for n in range(2, 38))
    last = f"%short = arith.cmpi sle, %n, %c8 : index  %ok = arith.andi %short, %b37 : i1 {ASSERT}"
    assert answer(kernel(f"{NUMBERS} {start} {links} {last} %r = {ADD}"), VECTORIZE) == "proved"
