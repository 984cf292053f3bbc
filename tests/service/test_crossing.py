"""One run across two engines: what crosses, what comes back, and what is said about it."""

import re
import subprocess

import pytest

from servers import EXAMPLES, PAYLOAD, SCRIPT
from transformd.interpreter import api
from transformd.interpreter.crossing import pipelines
from transformd.interpreter.crossing.merging import Merge
from transformd.interpreter.crossing.writing import write_generic
from transformd.interpreter.passes.registered.cse import CSE
from transformd.ir.core import Limits, Unsupported
from transformd.ir.text import parse
from transformd.service.delegation import engines, process

TWO_FUNCTIONS = """
func.func @sum(%m: memref<8xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  %r = scf.for %i = %c0 to %c8 step %c1 iter_args(%s = %zero) -> f32 {
    %x = memref.load %m[%i] : memref<8xf32>
    %t = arith.addf %s, %x : f32
    scf.yield %t : f32
  }
  return %r : f32
}
func.func @clear(%m: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %c8 step %c1 {
    memref.store %zero, %m[%i] : memref<8xf32>
  }
  return
}
"""
# mlir-opt's fusion overlooks the write through the view, and gives 3 for 31.
FUSED_WRONGLY = """
func.func private @elsewhere()
func.func @main() -> i32 {
  %k1 = arith.constant 1 : i32
  %k2 = arith.constant 2 : i32
  %k30 = arith.constant 30 : i32
  %m = memref.alloc() : memref<8xi32>
  %o = memref.alloc() : memref<8xi32>
  // NEARBY
  affine.for %i = 0 to 8 {
    affine.store %k2, %m[%i] : memref<8xi32>
  }
  %v = memref.subview %m[2] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1], offset: 2>>
  affine.for %i = 0 to 4 {
    affine.store %k30, %v[%i] : memref<4xi32, strided<[1], offset: 2>>
  }
  affine.for %i = 0 to 8 {
    %x = affine.load %m[%i] : memref<8xi32>
    %y = arith.addi %x, %k1 : i32
    affine.store %y, %o[%i] : memref<8xi32>
  }
  %r = affine.load %o[3] : memref<8xi32>
  return %r : i32
}
"""
TOSA = """
func.func @add(%a: tensor<16x32xf32>, %b: tensor<16x32xf32>) -> tensor<16x32xf32> {
  %0 = tosa.add %a, %b : (tensor<16x32xf32>, tensor<16x32xf32>) -> tensor<16x32xf32>
  %unused = tosa.abs %a : (tensor<16x32xf32>) -> tensor<16x32xf32>
  return %0 : tensor<16x32xf32>
}
"""
TO_LLVM = ["convert-scf-to-cf", "convert-to-llvm", "canonicalize", "reconcile-unrealized-casts"]
ONE = "(!op) -> !op"
FUNCTIONS = f'%f = transform.structured.match ops{{["func.func"]}} in %root : {ONE}'
KEEPING_HANDLES = """transform.apply_patterns to %f {
  transform.apply_patterns.x86vector.sink_vector_producer_ops } : !op"""


def script(*lines, after=""):
    """The first of `lines` is line 3."""
    head = "!op = !transform.any_op\ntransform.named_sequence @__transform_main(%root: !op) {"
    return "\n".join([head, *lines, "transform.yield }", after])


def applying(name, source="%f", result="%g", attributes=""):
    return f'{result} = transform.apply_registered_pass "{name}" to {source} {attributes} : {ONE}'


def matching(name, result, source="%root"):
    return f'{result} = transform.structured.match ops{{["{name}"]}} in {source} : {ONE}'


@pytest.fixture
def calls(monkeypatch):
    """The text that each run of the tool was given."""
    texts, real = [], process.run

    def recording(program, text, *rest):
        texts.append(text)
        return real(program, text, *rest)

    monkeypatch.setattr(process, "run", recording)
    return texts


@pytest.fixture
def run(llvm_tool):
    def both(payload=TWO_FUNCTIONS, script=None, engine="auto", **fields):
        fields.setdefault("entry_point", "__transform_main" if script else None)
        return engines.run(api.Request(payload, script, **fields), engine, llvm_tool("mlir-opt"))

    return both


def said(report):
    return [(d.severity, d.location.position.line, d.message) for d in report.diagnostics]


def outcomes(report):
    return [(each.step, each.outcome) for each in report.legality]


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


def test_a_miscompile_here_is_one_whatever_follows(run):
    wrong = (EXAMPLES / "miscompile.mlir").read_text()
    for check in ("auto", "on"):
        report = run(wrong, entry_point="__transform_main", passes=["convert-to-llvm"], check=check)
        assert (report.status, report.ir) == ("mismatch", None)


@pytest.mark.parametrize("nearby", ["", "call @elsewhere() : () -> ()", '"my.op"() : () -> ()'])
def test_a_miscompile_there_is_caught_and_laid_at_its_step(run, nearby):
    payload = FUSED_WRONGLY.replace("// NEARBY", nearby)
    passes = ["affine-simplify-structures", "affine-loop-fusion", "sccp", "convert-to-llvm"]
    report = run(payload, passes=passes)
    assert (report.status, report.check.first_bad_step.name) == ("mismatch", "affine-loop-fusion")


def test_the_wrong_step_of_a_script_keeps_its_line_and_can_be_trusted(run):
    def fusing(attributes):
        first = applying("affine-simplify-structures")
        return script(FUNCTIONS, first, applying("affine-loop-fusion", "%g", "%h", attributes))

    report = run(FUSED_WRONGLY, fusing(""))
    assert (report.status, said(report)[0][1]) == ("mismatch", 5)
    report = run(FUSED_WRONGLY, fusing("{transformd.trusted}"), strict=True)
    assert (report.status, outcomes(report)[-1][1]) == ("ok", "trusted")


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


def test_handles_keep_their_order_and_their_repeats(run):
    text = script(
        FUNCTIONS,
        matching("memref.load", "%load"),
        matching("memref.store", "%store"),
        "%both = transform.merge_handles %store, %load, %store : !op",
        KEEPING_HANDLES,
        'transform.debug.emit_remark_at %both, "here" : !op',
    )
    assert [line for _, line, _ in said(run(script=text))] == [20, 8, 20]


def test_a_handle_that_a_crossing_invalidates_fails_at_its_use(run):
    text = script(
        FUNCTIONS,
        matching("memref.load", "%load"),
        KEEPING_HANDLES,
        applying("scf-for-to-while"),
        'transform.debug.emit_remark_at %g, "first" : !op',
        'transform.debug.emit_remark_at %load, "stale" : !op',
    )
    ours, theirs = run(script=text), run(script=text, engine="mlir-opt")
    assert (ours.status, said(ours)) == ("failed", said(theirs))


def test_a_foreach_sends_one_function_at_a_time(run, calls):
    text = script(
        FUNCTIONS,
        "%all = transform.foreach %f : !op -> !op { ^bb0(%one: !op):",
        "%new = transform.include @lower failures(propagate) (%one) : (!op) -> !op",
        "transform.yield %new : !op }",
        'transform.debug.emit_remark_at %all, "done" : !op',
        after="transform.named_sequence @lower(%f: !op {transform.consumed}) -> !op {"
        f"{applying('scf-for-to-while')}\ntransform.yield %g : !op }}",
    )
    ours = run(script=text)
    assert {each.count('"scf.for"') for each in calls} == {1}
    assert [(each.outcome, each.count) for each in ours.legality] == [("tested", 2)]
    theirs = run(script=text, engine="mlir-opt", check="off")
    assert (ours.ir, said(ours)) == (theirs.ir, said(theirs))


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


def test_a_neighbour_that_turns_out_to_convert_hides_no_miscompile(run):
    vector = "vector<8x8xf32>"
    payload = FUSED_WRONGLY.replace(
        "@main()", f"@main(%z: {vector}, %q: memref<{vector}>)"
    ).replace(
        "// NEARBY",
        f"%t = vector.transpose %z, [1, 0] : {vector} to {vector}\n"
        f"memref.store %t, %q[] : memref<{vector}>",
    )
    for_avx = """transform.apply_patterns to %g {
      transform.apply_patterns.vector.lower_transpose avx2_lowering_strategy = true } : !op"""
    report = run(payload, script(FUNCTIONS, applying("affine-loop-fusion"), for_avx))
    assert (report.status, said(report)[0][1]) == ("mismatch", 4)
    report = run(
        payload, script(FUNCTIONS, applying("affine-loop-normalize"), for_avx), strict=True
    )
    assert (report.status, "llvm.inline_asm" in report.ir) == ("ok", True)


def test_a_pass_that_turns_out_to_convert_hides_no_miscompile(run, monkeypatch):
    monkeypatch.setattr(pipelines, "is_conversion", lambda name: False)  # as for a project's own
    report = run(FUSED_WRONGLY, passes=["affine-loop-fusion", "convert-arith-to-llvm"])
    assert (report.status, report.check.first_bad_step.name) == ("mismatch", "affine-loop-fusion")
    report = run(passes=["scf-for-to-while", "convert-arith-to-llvm"], strict=True)
    assert [outcome for _, outcome in outcomes(report)] == ["tested", "assumed"]


def test_target_code_elsewhere_excuses_no_untested_function(run):
    report = run(TOSA + "llvm.func @done() { llvm.return }", passes=["canonicalize"])
    assert [hint.code for hint in report.hints] == ["unchecked-crossing"]


def test_a_walk_over_ops_that_share_a_location_misses_none(run):
    matmul = """linalg.matmul ins(%a, %b : memref<16x4xf32>, memref<4x8xf32>)
      outs(%c : memref<16x8xf32>) loc(unknown)\n"""
    arguments = "%a: memref<16x4xf32>, %b: memref<4x8xf32>, %c: memref<16x8xf32>"
    payload = f"func.func @f({arguments}) {{\n{matmul * 3}return }}"
    text = script(
        matching("linalg.matmul", "%all"),
        "transform.foreach %all : !op { ^bb0(%one: !op):",
        "transform.nvgpu.rewrite_matmul_as_mma_sync %one : (!op) -> () }",
    )
    assert run(payload, text, check="off").ir == run(payload, text, "mlir-opt", check="off").ir


@pytest.mark.parametrize(
    ("old", "new", "target", "pairs"),
    [
        ("aab", "ab", None, [0, 2]),
        ("abb", "bb", None, [1, 2]),
        ("aaa", "aa", 1, [0, 2]),
        ("ab", "bab", None, [None, 0, 1]),
        ("aaa", "aaaa", 1, [0, None, 1, 2]),
    ],
)
def test_ops_that_look_alike_are_told_apart(old, new, target, pairs):
    def module(operands):
        ops = "".join(f'"my.use"(%{each}) : (i1) -> () loc(unknown)\n' for each in operands)
        root = parse(f"func.func @f(%a: i1, %b: i1) {{\n{ops}return }}")
        return root, [op for op in root.walk() if op.name == "my.use"]

    (before, was), (after, now) = module(old), module(new)
    merge = Merge(before, after, [] if target is None else [was[target]])
    assert [was.index(merge.kept[op]) if op in merge.kept else None for op in now] == pairs


def test_what_all_crossings_print_counts_against_one_limit(run, monkeypatch):
    real = process.run
    monkeypatch.setattr(process, "run", lambda *given: real(*given)._replace(output="x" * 6000))
    text = script(FUNCTIONS, KEEPING_HANDLES, matching("scf.for", "%loops"), KEEPING_HANDLES)
    statuses = [run(script=text, limits=Limits(output_bytes=n)).status for n in (10_000, 20_000)]
    assert statuses == ["limit", "ok"]


def test_the_whole_engine_refuses_to_pin(run):
    assert run(script=script(), engine="mlir-opt", pin=True).status == "unsupported"


def test_a_later_step_that_cannot_be_tested_hides_no_miscompile(run):
    loop = """%c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c8 = arith.constant 8 : index
    scf.parallel (%p) = (%c0) to (%c8) step (%c1) { memref.store %k1, %o[%p] : memref<8xi32> }
    return"""
    payload = FUSED_WRONGLY.replace("return", loop)
    later = "async-parallel-for{min-task-size=1 num-workers=4}"
    assert [each.code for each in run(payload, passes=[later]).hints] == ["unchecked-crossing"]
    report = run(payload, passes=["affine-loop-fusion", later])
    assert (report.status, report.check.first_bad_step.name) == ("mismatch", "affine-loop-fusion")


SUNK = """func.func @f(%a: vector<8xf32>, %m: memref<64xf32>) -> vector<8xf32> {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %x = vector.load %m[%c0] : memref<64xf32>, vector<8xf32> loc(unknown)
  %y = vector.load %m[%c8] : memref<64xf32>, vector<8xf32> loc(unknown)
  %p = vector.fma %y, %a, %a : vector<8xf32>
  %q = vector.fma %x, %p, %p : vector<8xf32>
  return %q : vector<8xf32>
}"""


@pytest.mark.parametrize(
    "lines",
    [
        [
            "transform.foreach %loads : !op { ^bb0(%one: !op):",
            f"%user = transform.get_consumers_of_result %one[0] : {ONE}",
            'transform.debug.emit_remark_at %user, "uses it" : !op',
            f"{KEEPING_HANDLES} }}",
        ],
        [
            "%x, %y = transform.split_handle %loads : (!op) -> (!op, !op)",
            "%value = transform.get_result %x[0] : (!op) -> !transform.any_value",
            KEEPING_HANDLES,
            "%one = transform.get_defining_op %value : (!transform.any_value) -> !op",
            f"%user = transform.get_consumers_of_result %one[0] : {ONE}",
            'transform.debug.emit_remark_at %user, "uses it" : !op',
        ],
    ],
)
def test_ops_that_share_a_location_keep_their_handles_as_they_change_places(run, lines):
    text = script(FUNCTIONS, matching("vector.load", "%loads"), *lines)
    ours, theirs = run(SUNK, text), run(SUNK, text, "mlir-opt")
    assert ours.ir.index("[%c8]") < ours.ir.index("[%c0]")
    assert (ours.ir, said(ours)) == (theirs.ir, said(theirs))


def test_patterns_beside_those_for_a_target_are_not_excused(run):
    vector = "vector<8x8xf32>"
    payload = f"""func.func @f(%z: {vector}) -> {vector} {{
      %t = vector.transpose %z, [1, 0] : {vector} to {vector}
      return %t : {vector} }}"""
    for_avx = "transform.apply_patterns.vector.lower_transpose avx2_lowering_strategy = true"
    ordinary = "transform.apply_patterns.canonicalization"

    def hints(*groups):
        steps = (f"transform.apply_patterns to %f {{ {each} }} : !op" for each in groups)
        return [hint.code for hint in run(payload, script(FUNCTIONS, *steps)).hints]

    assert hints(f"{ordinary}\n{for_avx}") == ["unchecked-crossing"]
    assert hints(ordinary, for_avx) == []
