"""A crossing's result is tested, and nothing beside it hides a miscompile."""

import pytest

from crossings import (
    FUNCTIONS,
    FUSED_WRONGLY,
    TOSA,
    applying,
    outcomes,
    said,
    script,
)
from servers import EXAMPLES
from transformd.interpreter.crossing import pipelines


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
