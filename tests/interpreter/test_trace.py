import subprocess
from pathlib import Path

import pytest

import scripts
from transformd.interpreter import api

EXAMPLES = Path(__file__).parents[2] / "examples"
PAYLOAD = (EXAMPLES / "matmul.mlir").read_text()
SCRIPT = (EXAMPLES / "tile.mlir").read_text()


def traced(payload=PAYLOAD, script=SCRIPT):
    return api.run(api.Request(payload, script, trace=True))


def with_functions(count):
    head, *function, tail = PAYLOAD.splitlines(keepends=True)
    return (
        head + "".join("".join(function).replace("@matmul", f"@f{n}") for n in range(count)) + tail
    )


def test_each_step_names_its_handles_and_what_they_point_at():
    match, query, tile = traced().trace.steps
    assert [(each.name, each.count) for each in match.results] == [("%matmul", 1)]
    assert match.results[0].targets[0].origin.position.line == 3
    assert query.results[0].targets[0].text == "32 : i64"
    assert (match.diff, query.diff, tile.consumed) == (None, None, ["%matmul"])
    lines = tile.ir.splitlines()
    for handle, name in zip(tile.results, ("linalg.matmul", "scf.for"), strict=True):
        assert name in lines[handle.targets[0].line - 1]


def test_a_diff_leaves_out_the_lines_that_did_not_change():
    removed = [line for line in traced().trace.steps[-1].diff.splitlines() if line.startswith("- ")]
    assert len(removed) == 1
    assert "linalg.matmul" in removed[0]


@pytest.mark.parametrize("functions", [2, 150])
def test_a_diff_applies_to_the_payload_before_it(functions, tmp_path):
    trace = traced(with_functions(functions)).trace
    file = tmp_path / "payload"
    file.write_text(trace.ir_before)
    subprocess.run(["patch", "-s", file], input=trace.steps[-1].diff, text=True, check=True)
    assert file.read_text() == trace.steps[-1].ir
    assert api.run(api.Request(file.read_text(), entry_point=None)).status == "ok"


def test_a_failed_run_gives_the_steps_so_far_and_the_payload_then():
    again = '%late = transform.dlti.query ["absent"] at %tiled : (!op) -> !size\n  transform.yield'
    report = traced(script=SCRIPT.replace("transform.yield", again))
    assert [step.outcome for step in report.trace.steps] == ["ok"] * 3 + ["silenceable_failure"]
    assert (report.status, report.ir) == ("failed", None)
    assert "scf.for" in report.trace.ir_at_failure


def test_a_long_run_is_cut_short_and_says_so():
    steps = "transform.param.constant 1 -> !size\n" * 2100
    trace = traced(script=SCRIPT.replace("transform.yield", f"{steps}transform.yield")).trace
    assert len(trace.steps) == 2000
    assert trace.trace_omits == ["steps after the first 2,000"]


def test_tracing_does_not_change_the_result():
    assert traced().ir == api.run(api.Request(PAYLOAD, SCRIPT)).ir


TILE = scripts.step("structured.tile_using_for {} tile_sizes [4]", 2, "%root")
TRY_TILING = f"""
^bb0(%scope: !op):
  {scripts.match("%op", "linalg.matmul", "%scope")}
  {scripts.include("tile", "%op")}
"""
GIVE_UP = 'transform.match.operation_name %scope ["scf.for"] : !op'


@pytest.mark.parametrize("fallback", ["^bb0(%scope: !op):", TRY_TILING])
def test_the_diffs_chain_through_an_alternative_that_is_undone(fallback, tmp_path):
    body = f"""{scripts.match("%functions", "func.func")}
    transform.foreach %functions : !op {{
    ^bb0(%function: !op):
      transform.alternatives %function : !op {{ {TRY_TILING} {GIVE_UP} }}, {{ {fallback} }}
    }}"""
    callee = scripts.sequence("tile", TILE, arguments="%root: !op {transform.consumed}")
    trace = traced(script=scripts.ALIASES + callee + scripts.main(body)).trace
    assert [step.depth for step in trace.steps[:7]] == [0, 0, 1, 2, 2, 3, 2]
    assert trace.steps[6].message == "wrong operation name; the region's changes are undone"
    file = tmp_path / "payload"
    file.write_text(trace.ir_before)
    for step in trace.steps:
        if step.diff:
            subprocess.run(["patch", "-s", file], input=step.diff, text=True, check=True)
            assert file.read_text() == step.ir
    assert ("scf.for" in file.read_text()) == (fallback == TRY_TILING)


def test_a_matcher_that_misses_at_once_leaves_room_for_the_other_steps():
    test = 'transform.match.operation_name %root ["linalg.matmul"] : !op'
    walk = scripts.step("collect_matching @wanted in {}", 1, "%root")
    script = scripts.ALIASES + scripts.sequence("wanted", test, yields="%root") + scripts.main(walk)
    trace = traced(with_functions(3), script).trace
    assert [step.outcome for step in trace.steps] == ["ok"] * 4
    assert trace.trace_omits == ["the tries of a matcher that failed at its first op"]


def test_operands_point_into_the_payload_before_the_step():
    trace = traced().trace
    matmul, size = trace.steps[-1].operands
    assert "linalg.matmul" in trace.ir_before.splitlines()[matmul.targets[0].line - 1]
    assert (matmul.name, size.name, size.targets[0].text) == ("%matmul", "%size", "32 : i64")


def test_an_operand_that_was_consumed_says_so():
    steps = traced((EXAMPLES / "consumed-handle.mlir").read_text(), None).trace.steps
    assert [step.operands[0].is_invalidated for step in steps] == [False, False, True]


def test_the_result_keeps_the_names_of_the_steps_through_the_passes():
    trace = api.run(api.Request(PAYLOAD, SCRIPT, passes=["canonicalize"], trace=True)).trace
    last, result = (set(text.splitlines()) for text in (trace.steps[-2].ir, trace.ir_after))
    assert any("%arg1[0, 0]" in line for line in last - result)
    assert any("tensor.insert_slice" in line for line in last & result)


def test_a_tiling_tells_an_exact_extent_from_a_bound():
    tilings = traced((EXAMPLES / "fuse-matmul-bias-relu.mlir").read_text(), None).tilings
    assert [each.is_static for each in tilings] == [[True, True], [False, True, True]]
