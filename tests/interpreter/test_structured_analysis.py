import pytest

from transformd.interpreter.analysis import structured
from transformd.ir.define import verify
from transformd.ir.dialects import linalg
from transformd.ir.text import parse, print_ir


def read(op, ranks, suffix=""):
    """`op` on dynamic buffers of the given ranks, the last of which is its init."""
    types = [f"memref<{'?x' * rank}f32>" if rank is not None else "f32" for rank in ranks]
    names = [f"%a{number}" for number in range(len(types))]
    module = parse(
        f"func.func @f({', '.join(map(': '.join, zip(names, types, strict=True)))}) {{"
        f"{op} ins({', '.join(names[:-1])} : {', '.join(types[:-1])}) "
        f"outs({names[-1]} : {types[-1]}) {suffix}\n return }}"
    )
    verify(module)
    return next(each for each in module.walk() if isinstance(each, linalg.Structured))


def generic(maps, iterators, body):
    loops = ", ".join("ijkl"[: len(iterators)])
    listed = ", ".join(f"affine_map<({loops}) -> ({each})>" for each in maps)
    kinds = ", ".join('"parallel"' if each == "p" else '"reduction"' for each in iterators)
    arguments = ", ".join(f"%{name}: f32" for name in [*"xy"[: len(maps) - 1], "out"])
    return read(
        f"linalg.generic {{indexing_maps = [{listed}], iterator_types = [{kinds}]}}",
        [len(each.split(",")) if each else None for each in maps],
        f"{{ ^bb0({arguments}): {body} }}",
    )


def two_steps(first, second):
    return (
        f"%0 = arith.{first} %y, %x : f32 %1 = arith.{second} %0, %out : f32 linalg.yield %1 : f32"
    )


def test_a_named_op_has_no_body_until_one_is_asked_for():
    op = read("linalg.matmul", [2, 2, 2])
    print_ir(op)
    assert not op.body.blocks
    assert [inner.name for inner in op.payload] == ["arith.mulf", "arith.addf", "linalg.yield"]


def test_contraction_dims():
    op = read("linalg.batch_mmt4d", [5, 5, 5])
    assert structured.contraction_dims(op) == ((0,), (1, 4), (2, 5), (3, 6))


@pytest.mark.parametrize(("second", "expected"), [("addf", True), ("maximumf", False)])
def test_a_contraction_multiplies_and_adds(second, expected):
    op = generic(["k, i", "k, j", "i, j"], "ppr", two_steps("mulf", second))
    assert structured.is_contraction(op) is expected
    assert structured.reduction_combiner(op).name == f"arith.{second}"


def test_convolution_dims():
    steps = "{strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[4, 5]> : tensor<2xi64>}"
    op = read(f"linalg.conv_2d_ngchw_gfchw {steps}", [5, 5, 5])
    assert structured.convolution_dims(op) == (
        (0,), (3, 4), (2,), (6, 7), (5,), (1,), (2, 3), (4, 5),
    )  # fmt: skip


@pytest.mark.parametrize(
    ("op", "ranks", "kinds"),
    [
        ("linalg.matvec", [2, 1, 1], {"contraction"}),
        ("linalg.conv_1d", [1, 1, 1], set()),
        ("linalg.add", [1, 1, 1], {"elementwise"}),
        ("linalg.copy", [2, 2], {"elementwise", "copy"}),
        ("linalg.fill", [None, 2], {"elementwise"}),
    ],
)
def test_kinds(op, ranks, kinds):
    found = read(op, ranks)
    every = ["contraction", "elementwise", "copy"]
    assert {kind for kind in every if getattr(structured, f"is_{kind}")(found)} == kinds


def test_a_generic_fill():
    op = generic(["", "i"], "p", "linalg.yield %x : f32")
    assert structured.fill_value(op) is op.operands[0]


def test_an_accumulator_that_is_read_twice_has_no_combiner():
    body = "%0 = arith.mulf %x, %out : f32 %1 = arith.addf %0, %out : f32 linalg.yield %1 : f32"
    assert structured.reduction_combiner(generic(["i, j", "i"], "pr", body)) is None
