"""What the other tool does not track is followed across a crossing, or its loss is an error."""

import re

import pytest

from scripts import ALIASES, main, match, sequence
from transformd.interpreter import api
from transformd.service.delegation import engines

LOOP = """func.func @f(%m: memref<8xf32>, %x: f32) {
  %first = arith.negf %x {name = "first"} : f32 AT
  affine.for %i = 0 to 8 {
    %moved = arith.negf %first {name = "second"} : f32 AT
    %old = affine.load %m[%i] : memref<8xf32> AT
    %stays = arith.negf %old {name = "third"} : f32 AT
    %sum = arith.addf %moved, %stays : f32 AT
    affine.store %sum, %m[%i] : memref<8xf32> AT
  } AT
  return
}"""
BRANCH = """func.func @f(%x: i32, %m: memref<?xi32>, %n: index) -> i32 {
  %true = arith.constant true AT
  %zero = arith.constant 0 : i32 AT
  %r = scf.if %true -> i32 {
    %a, %b = arith.mului_extended %x, %x : i32 AT
    %same = arith.addi %a, %zero : i32 AT
    %seven = arith.constant 7 : i32 AT
    affine.for %i = 0 to %n {
      memref.store %seven, %m[%i] : memref<?xi32> AT
    } AT
    %c = arith.xori %same, %b : i32 AT
    scf.yield %c : i32 AT
  } else {
    scf.yield %x : i32 AT
  } AT
  return %r : i32
}"""
HOIST, UNROLL = "affine-loop-invariant-code-motion", "affine-loop-unroll"
VALUE = "!transform.any_value"
# A set for a target makes the whole step cross.
CANONICALIZE = """transform.apply_patterns to %f {
  transform.apply_patterns.canonicalization
  transform.apply_patterns.x86vector.sink_vector_producer_ops } : !op
"""


def visit(name):
    """Marks %one, and runs a pass on its function."""
    return f"""transform.annotate %one "visited" : !op
    %f = transform.get_parent_op %one {{op_name = "func.func"}} : (!op) -> !op
    transform.apply_registered_pass "{name}" to %f : (!op) -> !op
    """


def foreach(body, results=""):
    end = "transform.yield %root : !op" if results else ""
    head = f"transform.foreach %all : !op {results} {{ ^bb0(%one: !op):"
    return main(f"{match('%all', 'arith.negf')}{head}\n{body}{end} }}")


def foreach_match(body):
    one = "%one: !op {transform.readonly}"
    is_negation = 'transform.match.operation_name %one ["arith.negf"] : !op'
    return (
        main("transform.foreach_match in %root @is -> @do : (!op) -> !op", arguments="%root: !op")
        + sequence("is", is_negation, arguments=one, yields="%one")
        + sequence("do", body, arguments=one)
    )


def holding(name, how):
    """Takes a value, canonicalizes there, and says what the value has become."""
    return main(
        f"""{match("%f", "func.func")}{match("%op", name)}
        %value = transform.{how} : (!op) -> {VALUE}
        {CANONICALIZE}
        transform.debug.emit_remark_at %value, "here" : {VALUE}"""
    )


@pytest.fixture(params=["", "loc(unknown)"], ids=["own locations", "one location"])
def run(request, llvm_tool):
    def either(payload, script, engine="auto"):
        job = api.Request(payload.replace("AT", request.param), ALIASES + script, check="off")
        return engines.run(job, engine, llvm_tool("mlir-opt"))

    return either


def said(report):
    return [(each.message, [note.message for note in each.notes]) for each in report.diagnostics]


WALKS = [foreach, lambda body: foreach(body, "-> !op"), foreach_match]


@pytest.mark.parametrize("walk", WALKS)
def test_a_walk_visits_an_op_that_has_moved(run, walk):
    report = run(LOOP, walk(visit(HOIST)))
    assert re.findall(r'"(\w+)", visited|(affine.for)', report.ir) == [
        ("first", ""),
        ("second", ""),
        ("", "affine.for"),
        ("third", ""),
    ]


@pytest.mark.parametrize("walk", WALKS)
def test_a_walk_takes_no_copy_for_the_op(run, walk):
    report = run(LOOP, walk(visit(UNROLL)))
    assert report.status == "unsupported"
    assert "the other tool copied this" in report.diagnostics[-1].message


def test_a_copy_of_an_op_that_was_visited_does_no_harm(run):
    payload = LOOP.replace("arith.negf %x", "math.exp %x").replace("arith.negf %f", "math.exp %f")
    script = foreach(visit(UNROLL))
    assert run(payload, script).ir == run(payload, script, "mlir-opt").ir


@pytest.mark.parametrize(
    ("name", "how"),
    [
        ("arith.mului_extended", "get_result %op[1]"),
        ("memref.store", "get_operand %op[0]"),
        ("memref.store", "get_operand %op[2]"),
    ],
    ids=["a result", "a constant", "a block argument"],
)
def test_a_value_handle_follows_its_op_to_another_block(run, name, how):
    ours, theirs = (run(BRANCH, holding(name, how), each) for each in ("auto", "mlir-opt"))
    assert "scf.if" not in ours.ir
    assert (ours.ir, said(ours)) == (theirs.ir, said(theirs))
    assert len(said(ours)) == 1


def test_a_value_handle_whose_op_was_replaced_is_an_error(run):
    report = run(BRANCH, holding("arith.addi", "get_result %op[0]"))
    assert report.status == "unsupported"
    assert "replaced or erased this 'arith.addi'" in report.diagnostics[-1].message


def test_a_handle_into_several_functions_is_tracked_in_the_one_that_crosses(run):
    body = """(%x: i32) -> i32 {
      %one = arith.constant 1 : i32 AT
      %two = arith.addi %one, %one : i32 AT
      return %two : i32 }
    """
    script = main(
        f"""{match("%both", "func.func")}{match("%sums", "arith.addi")}
        %f, %g = transform.split_handle %both : (!op) -> (!op, !op)
        {CANONICALIZE}
        transform.annotate %sums "held" : !op"""
    )
    payload = f"func.func @f{body}func.func @g{body}"
    ours = run(payload, script)
    assert (ours.ir, ours.ir.count("held")) == (run(payload, script, "mlir-opt").ir, 2)
