import json
import subprocess
from dataclasses import astuple
from pathlib import Path

import pytest

import scripts
from transformd.interpreter import api
from transformd.interpreter.trace.snapshots import Camera

EXAMPLES = Path(__file__).parents[2] / "examples"
PAYLOAD = (EXAMPLES / "matmul.mlir").read_text()
SCRIPT = (EXAMPLES / "tile-by-query.mlir").read_text()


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
    report = traced(script=scripts.ALIASES + callee + scripts.main(body))
    trace = report.trace
    assert len(report.tilings) == (fallback == TRY_TILING)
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
    assert any("%b[0, 0]" in line for line in last - result)
    assert any("tensor.insert_slice" in line for line in last & result)


def test_a_tiling_tells_an_exact_extent_from_a_bound():
    tilings = traced((EXAMPLES / "fuse-matmul-bias-relu.mlir").read_text(), None).tilings
    assert [each.is_static for each in tilings] == [[True, True], [False, True, True]]


def lines_from(number, text, runs):
    origins = [op for op, count in zip(runs[::2], runs[1::2], strict=True) for _ in range(count)]
    return [line for op, line in zip(origins, text.splitlines(), strict=True) if op == number]


def test_an_op_is_followed_from_the_input_to_what_it_became():
    report = traced(with_functions(3).replace("%0", "%product"))
    trace, (match, _, tile) = report.trace, report.trace.steps
    matmuls = [at for at, op in enumerate(trace.input_ops) if op.name == "linalg.matmul"]
    second = trace.input_ops[matmuls[1]]
    assert (second.label, trace.input_ops[second.parent].label) == ("%product", "@f1")
    assert [each.input_op for each in match.results[0].targets] == matmuls
    assert [each.input_op for each in report.tilings] == matmuls
    (before,) = lines_from(matmuls[1], trace.ir_before, trace.origins_before)
    after = lines_from(matmuls[1], tile.ir, tile.origins)
    assert "%product = linalg.matmul ins(%a, %b" in before
    assert sum("%product = scf.for" in line for line in after) == 1
    assert [astuple(each) for each in tile.changes] == [(at, len(after), 1) for at in matmuls]
    assert lines_from(matmuls[1], trace.ir_after, trace.origins_after) == after


@pytest.mark.parametrize("lesson", json.loads((EXAMPLES / "course.json").read_text()))
def test_the_lines_that_are_kept_are_those_of_a_fresh_print(lesson, monkeypatch):
    text = (EXAMPLES / lesson["file"]).read_text()
    request = api.Request(text, passes=["canonicalize", "cse"], trace=True)
    kept, take = api.run(request).trace, Camera.take
    monkeypatch.setattr(Camera, "take", lambda camera: camera.forget_lines() or take(camera))
    fresh = api.run(request).trace
    assert [(s.ir, s.origins) for s in kept.steps] == [(s.ir, s.origins) for s in fresh.steps]
    assert api.run(api.Request(kept.ir_after or kept.ir_before, entry_point=None)).status == "ok"


def tilings_of(step, results):
    payload = """func.func @f(%a: tensor<100x100xf32>) -> tensor<100x100xf32> {
      %0 = linalg.matmul ins(%a, %a : tensor<100x100xf32>, tensor<100x100xf32>)
        outs(%a : tensor<100x100xf32>) -> tensor<100x100xf32>
      return %0 : tensor<100x100xf32>
    }"""
    body = scripts.match("%op", "linalg.matmul") + "\n" + scripts.step(step, results, "%op")
    return traced(payload, scripts.ALIASES + scripts.main(body)).tilings


def test_a_scalable_tile_has_no_exact_size():
    (tiling,) = tilings_of("structured.tile_using_for {} tile_sizes [32, [4], 0]", 3)
    assert (tiling.sizes, tiling.tile_bytes) == ([32, None, 100], None)
    loops = [(loop.step, loop.is_scalable, loop.trips) for loop in tiling.loops]
    assert loops == [(32, False, 4), (4, True, None)]


def test_a_step_past_the_extent_is_as_the_ir_has_it():
    (tiling,) = tilings_of("structured.tile_using_for {} tile_sizes [128]", 2)
    assert (tiling.sizes[0], tiling.loops[0].step, tiling.loops[0].trips) == (100, 128, 1)


def test_idle_threads_are_counted():
    step = "structured.tile_using_forall {} num_threads [48, 4]"
    (tiling,) = tilings_of(step + " (mapping = [#gpu.thread<y>, #gpu.thread<x>])", 2)
    loops = [(loop.trips, loop.idle, loop.mapping) for loop in tiling.loops]
    assert loops == [(48, 14, "#gpu.thread<y>"), (4, 0, "#gpu.thread<x>")]


def test_a_tiling_names_its_step_after_matchers_were_left_out():
    test = 'transform.match.operation_name %root ["linalg.matmul"] : !op'
    walk = "%found = transform.collect_matching @wanted in %root : (!op) -> !op\n"
    main = scripts.main(walk + TILE.replace("%root", "%found"))
    report = traced(
        script=scripts.ALIASES + scripts.sequence("wanted", test, yields="%root") + main
    )
    assert [each.step for each in report.tilings] == [len(report.trace.steps) - 1]


def test_a_name_that_spells_one_kind_of_op_does_not_pass_to_another():
    trace = traced((EXAMPLES / "fuse-matmul-bias-relu.mlir").read_text(), None).trace
    slices = [
        line for line in trace.ir_after.splitlines() if line.lstrip().startswith("%extracted")
    ]
    assert slices
    assert all("= tensor.extract_slice" in line for line in slices)


NAMES_MEET = """func.func @f(%x: i32) -> (i32, i32) {
  %true = arith.constant true
  %a = scf.if %true -> i32 {
    %y = arith.muli %x, %x : i32
    scf.yield %y : i32
  } else {
    scf.yield %x : i32
  }
  %y = arith.addi %a, %x : i32
  return %a, %y : i32, i32
}"""
LOOP_GAINS_A_RESULT = """func.func @f(%n: index, %start: memref<2xf32>, %out: memref<2xf32>) {
  %last = scf.for %i = %n to %n step %n iter_args(%old = %start) -> memref<2xf32> {
    %new = memref.alloc() : memref<2xf32>
    scf.yield %new : memref<2xf32>
  }
  memref.copy %last, %out : memref<2xf32> to memref<2xf32>
  return
}"""


@pytest.mark.parametrize(
    ("payload", "name"),
    [
        (NAMES_MEET, "canonicalize"),
        (LOOP_GAINS_A_RESULT, "ownership-based-buffer-deallocation"),
        (PAYLOAD, "linalg-generalize-named-ops"),
    ],
    ids=["moved", "more-results", "implied-body"],
)
def test_the_authors_names_give_way_where_they_would_not_parse(payload, name):
    trace = api.run(api.Request(payload, entry_point=None, passes=[name], trace=True)).trace
    assert trace.ir_after != trace.ir_before
    assert api.run(api.Request(trace.ir_after, entry_point=None)).status == "ok"
