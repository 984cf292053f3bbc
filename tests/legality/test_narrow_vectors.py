"""LLVM packs a vector of `i1` into bits, so one that a step made may not be lowered unawares."""

import subprocess

import pytest

from scripts import LINALG_OPS, match, patterns, schedule
from transformd.interpreter import api
from transformd.service.delegation import engines

VECTORIZE = LINALG_OPS + "transform.structured.vectorize %op : !op\n"
CHILDREN = (
    match("%f", "func.func")
    + "transform.structured.vectorize_children_and_apply_patterns %f : (!op) -> !op\n"
)
COPY = "linalg.copy ins(%a : !m) outs(%b : !m)"
CONVERT = """transform.apply_conversion_patterns to %f {
  transform.apply_conversion_patterns.vector.vector_to_llvm } with type_converter {
  transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter
} {legal_dialects = ["llvm"], partial_conversion MARK} : !op"""
LOOK_UP = """func.func @f(%table: tensor<8xi1>, %r: tensor<8xi32>) -> tensor<8xi32> {
  %s = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%r : tensor<8xi32>) { ^bb0(%old: i32):
    %i = linalg.index 0 : index
    %bit = tensor.extract %table[%i] : tensor<8xi1>
    %wide = arith.extui %bit : i1 to i32
    linalg.yield %wide : i32 } -> tensor<8xi32>
  return %s : tensor<8xi32> }"""
PADDED = """func.func @f(%a: tensor<3xi1>, %b: tensor<8xi1>, %v: i1) -> tensor<8xi1> {
  %p = tensor.pad %a low[0] high[1] { ^bb0(%i: index): tensor.yield %v : i1 }
    : tensor<3xi1> to tensor<4xi1>
  %r = tensor.insert_slice %p into %b[0] [4] [1] : tensor<4xi1> into tensor<8xi1>
  return %r : tensor<8xi1> }"""
BY_HAND = """%c0 = arith.constant 0 : index
  %v = vector.load %a[%c0] : !m, vector<8xi1>
  vector.store %v, %b[%c0] : !m, vector<8xi1>"""
SECOND_BIT = """!m = memref<8xi1>
memref.global @bits : !m = dense<[false, true, false, false, true, true, false, true]>
func.func @main() -> i32 {
  %a = memref.get_global @bits : !m
  %b = memref.alloca() : !m
  %false = arith.constant false
  affine.store %false, %b[1] : !m
  linalg.copy ins(%a : !m) outs(%b : !m)
  %bit = affine.load %b[1] : !m
  %wide = arith.extui %bit : i1 to i32
  return %wide : i32 }"""


def function(body=COPY, type="8xi1"):
    return f"!m = memref<{type}>\nfunc.func @f(%a: !m, %b: !m) {{\n{body}\nreturn }}"


def assumptions(report):
    return [each.condition for each in report.legality if each.outcome == "assumed"]


@pytest.fixture
def lower(llvm_tool):
    def run(payload, steps=VECTORIZE, passes=("test-lower-to-llvm",), **fields):
        request = api.Request(payload, schedule(steps), passes=[*passes], **fields)
        return engines.run(request, "auto", llvm_tool("mlir-opt"))

    return run


@pytest.mark.parametrize(
    ("payload", "steps", "element"),
    [
        (function(), VECTORIZE, "i1"),
        (function(type="2x8xi4"), CHILDREN, "i4"),
        (function(type="8xi24"), VECTORIZE, "i24"),
        (function(type="8xf80"), VECTORIZE, "f80"),
        (function(type="?xi1"), VECTORIZE.replace(" : !op\n", " vector_sizes [[8]] : !op"), "i1"),
        (function("memref.copy %a, %b : !m to !m"), CHILDREN, "i1"),
        (LOOK_UP, VECTORIZE.replace(" : !op\n", " {vectorize_nd_extract} : !op"), "i1"),
        (PADDED, patterns("linalg.pad_vectorization"), "i1"),
    ],
)
def test_a_step_that_makes_such_an_access_lists_its_assumption(payload, steps, element):
    shapes = {"f": [[8], [8]]} if "?" in payload else {}
    report = api.run(api.Request(payload, schedule(steps), shapes=shapes, strict=True))
    assert report.status == "ok"
    assert assumptions(report) == [
        f"vectors of {element} go to and from memory an element at a time"
    ]


@pytest.mark.parametrize("type", ["8xi8", "8xbf16", "8xindex", "1x1xi1", "i1"])
def test_whole_bytes_and_single_elements_need_none(type):
    report = api.run(api.Request(function(type=type), schedule(VECTORIZE)))
    assert (report.status, assumptions(report)) == ("ok", [])


def test_the_lowering_that_is_refused_is_the_one_that_gives_wrong_numbers(lower, llvm_tool):
    def result(report):
        command = [llvm_tool("mlir-runner"), "-entry-point-result=i32"]
        return int(subprocess.check_output(command, input=report.ir, text=True))

    assert result(lower(SECOND_BIT, "")) == 1
    assert result(lower(SECOND_BIT, check="off")) == 0
    refused = lower(SECOND_BIT)
    assert (refused.status, refused.ir) == ("unverified", None)
    assert "transformd compile" in refused.diagnostics[-1].help


def test_the_pass_that_lowers_the_access_is_named(lower):
    passes = ["convert-func-to-llvm", "convert-vector-to-llvm", "convert-arith-to-llvm"]
    report = lower(function(), passes=passes)
    assert [each.step for each in report.legality if each.forbids] == [passes[1]]
    assert lower(function(), passes=passes[::2]).status == "ok"


@pytest.mark.parametrize(("mark", "status"), [("", "unverified"), (", transformd.trusted", "ok")])
def test_only_the_step_that_lowers_can_be_trusted(lower, mark, status):
    steps = VECTORIZE.replace(" : !op\n", " {transformd.trusted} : !op\n")
    steps += patterns("vector.lower_transfer") + CONVERT.replace("MARK", mark)
    assert lower(function(), steps, passes=()).status == status


def test_the_payloads_own_accesses_are_its_own_affair(lower):
    assert lower(function(BY_HAND)).status == "ok"


def test_a_gather_of_bits_does_not_become_a_load():
    gather = """%c0 = arith.constant 0 : index
      %lanes = vector.step : vector<8xindex>
      %on = "my.mask"() : () -> vector<8xi1>
      %v = vector.gather %a[%c0] [%lanes], %on, %on
        : !m, vector<8xindex>, vector<8xi1>, vector<8xi1> into vector<8xi1>
      "my.use"(%v) : (vector<8xi1>) -> ()"""
    report = api.run(api.Request(function(gather), schedule(""), passes=["canonicalize"]))
    assert "vector.gather" in report.ir
