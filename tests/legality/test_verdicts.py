"""What a run makes of a condition: the statuses, the ways out, and the list in the answer."""

import subprocess
import sys

import pytest

import payloads
import scripts
from scripts import LINALG_OPS, match, step
from transformd.interpreter import api

ADD = payloads.function("add", [["?"]] * 3)
VECTORIZE = "transform.structured.vectorize %op vector_sizes [8] MARK : !op\n"
NARROW = LINALG_OPS + VECTORIZE.replace("MARK", "")
MATMUL = payloads.function("matmul", [[4, 6], [6, 4], [4, 4]])
RACE = step("structured.tile_using_forall {} num_threads [0, 0, 2]", 2)
FAIL = 'transform.match.operation_name %scope ["no.such_op"] : !op\n'


def run(payload, steps, **fields):
    return api.run(api.Request(payload, scripts.schedule(steps), **fields))


def outcomes(report):
    return [each.outcome for each in report.legality]


def test_an_unverified_step_names_the_condition_the_op_and_each_way_out():
    report = run(ADD, NARROW)
    assert (report.status, report.ir, outcomes(report)) == ("unverified", None, ["unverified"])
    [error] = report.diagnostics
    assert "'linalg.add'" in error.message
    assert "loop 0 has at most 8 elements" in error.message
    assert error.location.position.file == "script"
    assert error.notes[0].location.position.file == "payload"
    for way_out in ("ile the op first", "cf.assert", "`shapes`", "transformd.trusted"):
        assert way_out in error.help


@pytest.mark.parametrize(
    ("shapes", "status"),
    [
        ([[8], [8], [8]], "ok"),
        ([[], [5], []], "ok"),
        ([[9], [9], [9]], "mismatch"),
        ([[8, 8], [8], [8]], "unverified"),
        ([[8]], "unverified"),
    ],
)
def test_shapes_decide_a_bound_unless_they_do_not_fit_the_function(shapes, status):
    report = run(ADD, NARROW, shapes={"f": shapes})
    assert report.status == status
    assert status != "ok" or report.legality[0].detail == "for the sizes in `shapes`"


def test_trust_covers_one_step_and_changes_no_ir():
    trusted = LINALG_OPS + VECTORIZE.replace("MARK", "{transformd.trusted}")
    report, unchecked = run(ADD, trusted, strict=True), run(ADD, NARROW, check="off")
    assert (report.status, outcomes(report), outcomes(unchecked)) == (
        "ok",
        ["trusted"],
        ["trusted"],
    )
    assert report.ir == unchecked.ir
    around = "transform.sequence %root : !op failures(propagate) attributes {transformd.trusted}"
    assert run(ADD, f"{around} {{\n^bb0(%r: !op):\n{NARROW}}}").status == "unverified"


def test_a_refutation_is_also_told_in_the_check():
    report = run(MATMUL, LINALG_OPS + RACE)
    check = report.check
    assert (report.status, check.verdict, check.kind) == ("mismatch", "different", "race")
    assert (check.function, check.first_bad_step.name) == ("f", report.legality[0].step)


@pytest.mark.parametrize("failures", ["suppress", "propagate"])
def test_no_failure_mode_silences_a_refutation(failures):
    body = f"^bb0(%r: !op):\n{LINALG_OPS}{RACE}"
    steps = f"transform.sequence %root : !op failures({failures}) {{\n{body}}}"
    assert run(MATMUL, steps).status == "mismatch"


@pytest.mark.parametrize(("ending", "status"), [(FAIL, "ok"), ("", "mismatch")])
def test_only_the_alternative_that_stays_is_judged(ending, status):
    first = f"^bb0(%scope: !op):\n{LINALG_OPS.replace('%root', '%scope')}{RACE}{ending}"
    steps = f"transform.alternatives %f : !op {{\n{first}}}, {{\n^bb0(%scope: !op):\n}}"
    report = run(MATMUL, match("%f", "func.func") + steps)
    assert (report.status, outcomes(report)) == (status, ["refuted"] * (status != "ok"))


def test_a_step_that_declines_is_not_judged():
    payload = payloads.function("conv_1d", [[6], [3], [4]])
    body = LINALG_OPS + step("structured.tile_using_forall {} num_threads [0, 3, 2]", 2)
    assert run(payload, body).status == "failed"


def test_the_trace_has_each_steps_own_findings():
    steps = LINALG_OPS + step("structured.tile_using_for {} tile_sizes [8]", 2)
    steps += VECTORIZE.replace("%op", "%x#0").replace("MARK", "")
    report = run(ADD, steps, trace=True)
    found = [[each.outcome for each in record.legality] for record in report.trace.steps]
    assert (report.status, found) == ("ok", [[], [], ["proved"]])


@pytest.mark.parametrize(("payload", "steps"), [(ADD, NARROW), (MATMUL, LINALG_OPS + RACE)])
def test_a_second_opinion_clears_no_step(payload, steps):
    assert run(payload, steps, check="on").status in ("mismatch", "unverified")


def test_plain_proofs_load_neither_numpy_nor_the_solver():
    steps = LINALG_OPS + step("structured.tile_using_forall {} tile_sizes [3, 3]", 2)
    steps += step("structured.pad {} {padding_dimensions = [0, 1, 2]}", 3, "%x#0", "%p")
    program = f"""import sys
from transformd.interpreter import api
report = api.run(api.Request({MATMUL!r}, {scripts.schedule(steps)!r}))
print(report.status, len(report.legality), "numpy" in sys.modules, "z3" in sys.modules)"""
    assert (
        subprocess.check_output([sys.executable, "-c", program], text=True) == "ok 2 False False\n"
    )
