"""What the builtin passes refuse or hint at, and their table in the docs."""

from dataclasses import fields
from inspect import cleandoc
from pathlib import Path

import pytest

from transformd.interpreter import api
from transformd.interpreter.passes import options, registered
from transformd.interpreter.passes.catalog import find_pass, pass_names

PAGE = Path(__file__).parents[2] / "docs" / "passes.md"
RULE = "|---|---|---|---|\n"


def builtin_passes():
    kinds = map(find_pass, sorted(pass_names()))
    return [kind for kind in kinds if kind.__module__.startswith(registered.__name__)]


def row(kind):
    anchor = getattr(kind, "anchor", None)
    where = f"`{anchor}`" if isinstance(anchor, str) else "a function" if anchor else ""
    summary = " ".join(cleandoc(kind.__doc__).partition("\n\n")[0].split())
    listed = [
        f"`{field.name.replace('_', '-')}{'' if is_unset else '=' + options.spell(field.default)}`"
        for field in fields(kind)
        for is_unset in [field.default in (None, (), "")]
    ]
    return f"| `{kind.name}` | {where} | {summary} | {', '.join(listed)} |\n"


def test_the_table_in_the_docs_is_current(request):
    text = PAGE.read_text().partition(RULE)[0] + RULE + "".join(map(row, builtin_passes()))
    if request.config.getoption("--refresh"):
        PAGE.write_text(text)
    assert PAGE.read_text() == text, "run `make refresh`"


def run(payload, *passes):
    return api.run(api.Request(payload, entry_point=None, passes=passes))


SHARED_OUTPUT = """
func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {
  %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> { scf.forall.in_parallel {} }
  return %r : tensor<4xf32>
}"""


@pytest.mark.parametrize(
    "name", ["convert-scf-to-cf", "scf-forall-to-for", "scf-forall-to-parallel"]
)
def test_a_loop_on_tensors_must_be_bufferized_first(name):
    report = run(SHARED_OUTPUT, name)
    assert report.status == "failed"
    assert "bufferize" in report.diagnostics[0].help
    assert report.diagnostics[0].location.position.line == 3


@pytest.mark.parametrize("given", ["block-factors=4,4", "block-factors=4,0,4", "mnk-order=0,0,1"])
def test_block_packing_refuses_options_that_cannot_work(given):
    report = run(SHARED_OUTPUT, f"linalg-block-pack-matmul{{{given}}}")
    assert report.status == "invalid"
    assert given.partition("=")[0] in report.diagnostics[0].message


@pytest.mark.parametrize(("dialect", "hints"), [("tosa", ["opaque-op"]), ("mine", [])])
@pytest.mark.parametrize("name", ["inline", "resolve-shaped-type-result-dims"])
def test_an_op_that_mlir_opt_would_see_through_gets_a_hint(name, dialect, hints):
    payload = f"""
    func.func private @size(%t: tensor<?xf32>, %i: index) -> index {{
      %0 = "{dialect}.abs"(%t) : (tensor<?xf32>) -> tensor<?xf32>
      %1 = tensor.dim %0, %i : tensor<?xf32>
      return %1 : index
    }}
    func.func @f(%t: tensor<?xf32>, %i: index) -> index {{
      %0 = call @size(%t, %i) : (tensor<?xf32>, index) -> index
      return %0 : index
    }}"""
    report = run(payload, name)
    assert "call @size" in report.ir
    assert [hint.code for hint in report.hints] == hints


def test_a_mask_that_is_longer_than_its_vector_writes_no_further():
    payload = """
    func.func @f(%v: vector<2x[4]xf32>, %m: memref<64x2xf32>) {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %c60 = arith.constant 60 : index
      %t = vector.transpose %v, [1, 0] : vector<2x[4]xf32> to vector<[4]x2xf32>
      %mask = vector.create_mask %c60, %c2 : vector<[4]x2xi1>
      vector.transfer_write %t, %m[%c0, %c0], %mask {in_bounds = [true, true]}
          : vector<[4]x2xf32>, memref<64x2xf32>
      return
    }"""
    passes = ["convert-vector-to-scf{lower-scalable}"]
    report = api.run(api.Request(payload, entry_point=None, passes=passes, check="on"))
    assert "vector.transpose" not in report.ir
    assert report.check.verdict == "same"


def test_a_division_by_a_negative_number_cannot_be_lowered():
    payload = """
    func.func @f(%n: index) -> index {
      %0 = affine.apply affine_map<(i) -> (i floordiv -2)>(%n)
      return %0 : index
    }"""
    [error] = run(payload, "lower-affine").diagnostics
    assert error.message == "division by non-positive value is not supported"
