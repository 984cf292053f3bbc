"""One run across two engines: what crosses, what comes back, and what is said about it."""

import re
import subprocess

import pytest

from crossings import (
    FUNCTIONS,
    KEEPING_HANDLES,
    ONE,
    TO_LLVM,
    TOSA,
    TWO_FUNCTIONS,
    applying,
    matching,
    outcomes,
    said,
    script,
)
from servers import PAYLOAD, SCRIPT
from transformd.interpreter.crossing.writing import write_generic
from transformd.interpreter.passes.registered.cse import CSE
from transformd.ir.core import Limits, Unsupported
from transformd.ir.text import parse
from transformd.service.delegation import process


def test_passes_that_end_a_run_cross_once_and_give_mlir_opts_text(run, calls):
    report = run(passes=TO_LLVM, strict=True)
    assert (report.status, len(calls), report.tool.major) == ("ok", 1, 22)
    assert outcomes(report) == [(name, "assumed") for name in TO_LLVM[1:]]
    assert report.ir == run(passes=TO_LLVM, engine="mlir-opt", check="off").ir


def test_steps_that_end_a_script_cross_once(run, calls):
    text = script(
        FUNCTIONS,
        applying("convert-scf-to-cf"),
        "transform.apply_conversion_patterns to %g {",
        'transform.apply_conversion_patterns.dialect_to_llvm "arith"',
        "} with type_converter {",
        "transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter",
        '} {legal_dialects = ["llvm"], partial_conversion} : !op',
        applying("convert-to-llvm", "%root", "%done"),
    )
    report = run(script=text, strict=True)
    assert (report.status, len(calls)) == ("ok", 1)
    assert report.ir == run(script=text, engine="mlir-opt", check="off").ir


def test_a_trace_has_every_step_with_its_engine_and_its_diff(run):
    report = run(passes=TO_LLVM[:2], trace=True)
    steps = [(step.name, step.engine) for step in report.trace.steps]
    assert steps == [("convert-scf-to-cf", "builtin"), ("convert-to-llvm", "mlir-opt")]
    assert re.search(r'^\+.*"llvm.fadd"', report.trace.steps[1].diff, re.MULTILINE)
    assert report.ir == run(passes=TO_LLVM[:2]).ir


def test_a_diff_shows_only_what_the_other_tool_changed(run):
    text = script(FUNCTIONS, applying("scf-for-to-while"))
    diff = run(script=text, trace=True).trace.steps[-1].diff
    assert "scf.while" in diff
    assert not re.search(r"^[+-].*(constant|func\.func)", diff, re.MULTILINE)


def test_knobs_targets_and_hints_outlive_a_crossing(run):
    text = script(
        FUNCTIONS,
        matching("scf.fro", "%none"),
        "transform.loop.unroll %none {factor = 2} : !op",
        '%bits = transform.tune.knob<"bits"> options = [32, 64] -> !transform.any_param',
        '%g = transform.apply_registered_pass "convert-arith-to-llvm" with options = '
        '{"index-bitwidth" = %bits} to %f : (!op, !transform.any_param) -> !op',
    )
    report = run(script=text, knobs={"bits": 32})
    assert "llvm.mlir.constant(8 : index) : i32" in report.ir
    assert [hint.location.position.line for hint in report.hints] == [4]
    assert run(script=text, knobs={"bits": 64}, strict=True).status == "failed"


def test_a_params_text_cannot_add_an_option(run):
    text = script(
        '%p = transform.param.constant "1 default-pipeline=cse" -> !transform.any_param',
        '%g = transform.apply_registered_pass "affine-loop-tile" with options = '
        '{"tile-size" = %p} to %root : (!op, !transform.any_param) -> !op',
    )
    report = run(script=text)
    assert (report.status, said(report)[0][1]) == ("unsupported", 4)


def test_tosa_is_lowered_there_and_tiled_here(run):
    text = script(
        FUNCTIONS,
        applying("tosa-to-linalg"),
        matching("linalg.generic", "%generics", "%g"),
        "%tiled, %loop = transform.structured.tile_using_for %generics tile_sizes [4]"
        " : (!op) -> (!op, !op)",
    )
    report = run(TOSA, text, trace=True)
    assert [step.engine for step in report.trace.steps] == ["builtin", "mlir-opt", *["builtin"] * 2]
    assert [hint.code for hint in report.hints] == ["unchecked-crossing"]
    assert report.ir == run(TOSA, text, "mlir-opt").ir
    assert run(TOSA, text, strict=True).status == "failed"


@pytest.mark.parametrize(
    "fields",
    [{"passes": ["cse"]}, {"script": script(FUNCTIONS, "transform.apply_dce to %f : !op")}],
)
def test_a_cleanup_of_opaque_ops_crosses(run, fields):
    report = run(TOSA, **fields)
    assert "tosa.add %arg0, %arg1" in report.ir
    assert "tosa.abs" not in report.ir


def test_an_invalid_op_of_the_other_tool_is_invalid_input(run):
    report = run(TOSA.replace("-> tensor<16x32xf32>\n  return", "-> tensor<3xf32>\n  return"))
    assert (report.status, said(report)[0][1]) == ("invalid", 4)


def test_alternatives_undo_a_crossing_and_go_past_its_failure(run):
    text = script(
        FUNCTIONS.replace(" in ", ' attributes {sym_name = "sum"} in '),
        "transform.alternatives %f : !op { ^bb0(%s: !op):",
        applying("scf-for-to-while", "%s"),
        "transform.apply_conversion_patterns to %g {",
        'transform.apply_conversion_patterns.dialect_to_llvm "arith" } with type_converter {',
        "transform.apply_conversion_patterns.memref.memref_to_llvm_type_converter",
        '} {legal_dialects = ["llvm"]} : !op',
        "}, { ^bb0(%s: !op):",
        matching("scf.for", "%loops", "%s"),
        "transform.loop.unroll %loops {factor = 2} : !op }",
    )
    report = run(script=text)
    assert report.status == "ok"
    assert ("scf.while" in report.ir, report.ir.count("memref.load")) == (False, 2)


def test_a_failure_there_keeps_its_lines(run):
    text = script(
        FUNCTIONS, applying("convert-to-llvm", "%root"), applying("tosa-validate", "%f", "%h")
    )
    ours, theirs = run(script=text), run(script=text, engine="mlir-opt")
    assert (ours.status, said(ours)) == ("failed", said(theirs))


def test_only_the_match_of_a_pdl_script_crosses(run):
    constants = "".join(f"%k{n} = arith.constant {n} : i32\n" for n in range(20))
    text = script(
        "transform.with_pdl_patterns %root : !op { ^bb0(%scope: !op):",
        "pdl.pattern @constants : benefit(1) { %types = pdl.types",
        '%0 = pdl.operation "arith.constant" -> (%types : !pdl.range<type>)',
        'pdl.rewrite %0 with "transform.dialect" }',
        "sequence %scope : !op failures(propagate) { ^bb0(%in: !op):",
        f"%found = pdl_match @constants in %in : {ONE}",
        'transform.debug.emit_remark_at %found, "found" : !op } }',
    )
    report = run(f"func.func @f() {{\n{constants}return }}", text, trace=True, strict=True)
    assert [line for _, line, _ in said(report)] == [*range(2, 22)]
    (match,) = [step for step in report.trace.steps if step.engine == "mlir-opt"]
    assert (match.name, match.location.position.line) == ("transform.pdl_match", 8)
    assert [(each.name, each.count) for each in match.results] == [("%found", 20)]


def test_a_step_that_gives_up_half_way_runs_again_there(run, monkeypatch):
    def giving_up(self, step, op):
        step.rewriter.erase(op.walk()[0].parent)
        raise Unsupported("that is not built", op.location)

    expected = run(PAYLOAD, SCRIPT, passes=["cse"]).ir
    monkeypatch.setattr(CSE, "run", giving_up)
    report = run(PAYLOAD, SCRIPT, passes=["cse"], trace=True)
    assert (report.ir, report.trace.steps[-1].engine) == (expected, "mlir-opt")


@pytest.mark.parametrize("name", ["{}/secret", "../..{}/secret"])
def test_a_crossing_opens_no_file_that_a_location_names(run, tmp_path, name):
    (tmp_path / "secret").write_text("classified\n")
    secret = name.format(tmp_path)
    op = f'"tosa.abs"() {{x.y = #x.y<"s">}} : () -> () loc("{secret}":1:1)'
    for payload in (op, op.replace('"s"', "s")):
        (error,) = run(payload, passes=["tosa-to-arith"]).diagnostics
        assert error.location.position == (secret, 1, 1)
        assert "classified" not in error.message


@pytest.mark.parametrize(
    ("op", "has_raw_strings"),
    [
        ('"a.b"() {k = "s", l = #x.y<s>} : () -> ()', False),
        ('"a.b"() <{k = [#x.y<"s">]}> : () -> ()', True),
        ('"a.b"() ({ ^bb0(%t: tensor<!x.y<"s">>): }) : () -> ()', True),
        ('"a.b"() : () -> () loc(fused<#x.y<"s">>["f":1:1])', True),
    ],
)
def test_a_string_that_only_the_tool_can_delimit_is_found(op, has_raw_strings):
    assert write_generic(parse(op), Limits()).has_raw_strings == has_raw_strings


def test_an_embedded_script_stays_where_it_was(run, llvm_tool):
    body = script(FUNCTIONS, applying("scf-for-to-while")).partition("\n")[2]
    first, second = TWO_FUNCTIONS.split("func.func @clear")
    module = f"module attributes {{transform.with_named_sequence}} {{{body}}}"
    text = f"!op = !transform.any_op{first}{module}\nfunc.func @clear{second}"
    report = run(text, entry_point="__transform_main", keep_script=True)
    command = [llvm_tool("mlir-opt"), "-transform-interpreter"]
    assert report.ir + "\n" == subprocess.check_output(command, input=text, text=True)


def test_navigation_sees_what_only_the_other_tool_knows(run):
    text = script(
        applying("convert-func-to-llvm", "%root"),
        matching("memref.load", "%load", "%g"),
        f"%parent = transform.get_parent_op %load {{isolated_from_above}} : {ONE}",
        f'%named = transform.structured.match attributes {{sym_name = "clear"}} in %g : {ONE}',
        "%both = transform.merge_handles %parent, %named : !op",
        'transform.debug.emit_remark_at %both, "function" : !op',
    )
    assert [line for _, line, _ in said(run(script=text))] == [2, 14]


def test_what_all_crossings_print_counts_against_one_limit(run, monkeypatch):
    real = process.run
    monkeypatch.setattr(process, "run", lambda *given: real(*given)._replace(output="x" * 6000))
    text = script(FUNCTIONS, KEEPING_HANDLES, matching("scf.for", "%loops"), KEEPING_HANDLES)
    statuses = [run(script=text, limits=Limits(output_bytes=n)).status for n in (10_000, 20_000)]
    assert statuses == ["limit", "ok"]


def test_the_whole_engine_refuses_to_pin(run):
    assert run(script=script(), engine="mlir-opt", pin=True).status == "unsupported"
