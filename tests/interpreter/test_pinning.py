"""A pinned script does what its original did, with no request, in either engine."""

import json
import subprocess

import pytest

from linalg_kernels import matmul
from scripts import ALIASES, LINALG_OPS, main, sequence
from servers import EXAMPLES
from transformd.interpreter import api

TWO = matmul(8, 8, 8, name="small") + matmul(24, 8, 8, name="large") + matmul(7, 8, 8, name="odd")
MATMULS = '%op = transform.structured.match ops{["linalg.matmul"]} in %root : (!op) -> !op\n'
HALVE = sequence(
    "halve",
    """%rows = transform.match.structured %op : (!op) -> !int {
    ^bb0(%it: !op):
      %n = transform.match.structured.dim %it[0] : (!op) -> !int
      transform.match.structured.yield %n : !int
    }
    %half = transform.smt.constrain_params(%rows) : (!int) -> !int {
    ^bb0(%n: !smt.int):
      %two = smt.int.constant 2
      %zero = smt.int.constant 0
      %rest = smt.int.mod %n, %two
      %is_even = smt.eq %rest, %zero : !smt.int
      smt.assert %is_even
      %h = smt.int.div %n, %two
      smt.yield %h : !smt.int
    }
    %t, %l = transform.structured.tile_using_for %op tile_sizes [%half] : (!op, !int) -> (!op, !op)
    """,
    arguments="%op: !op {transform.consumed}",
)


def halving(handle):
    """Where the assertion fails, the op is left alone."""
    return f"""transform.sequence {handle} : !op failures(suppress) {{
    ^bb0(%one: !op):
      transform.include @halve failures(propagate) (%one) : (!op) -> ()
    }}\n"""


CASES = {
    "knobs": api.Request((EXAMPLES / "knobs.mlir").read_text(), knobs={"m": 16, "k": 64}),
    "a target and smt": api.Request(
        (EXAMPLES / "cache-blocking.mlir").read_text(),
        target=json.loads((EXAMPLES / "targets/laptop.json").read_text()),
    ),
    "one sequence for several callers": api.Request(
        TWO,
        ALIASES
        + HALVE
        + main(
            MATMULS
            + "%m:3 = transform.split_handle %op : (!op) -> (!op, !op, !op)\n"
            + "".join(halving(f"%m#{n}") for n in range(3))
        ),
    ),
    "params that vary in a loop": api.Request(
        TWO,
        ALIASES
        + HALVE
        + main(f"{MATMULS}transform.foreach %op : !op {{\n^bb0(%m: !op):\n{halving('%m')}}}\n"),
    ),
    "alternatives": api.Request(
        TWO,
        ALIASES
        + main(
            LINALG_OPS
            + """transform.tune.alternatives<"how"> selected_region = 0 { }, {
              %g = transform.structured.generalize %op : (!op) -> !op
            }\n"""
        ),
        knobs={"how": 1},
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_pinned_script_gives_the_same_ir(name, llvm_tool, tmp_path):
    request = CASES[name]
    first = api.run(api.Request(**vars(request) | {"pin": True}))
    plain = api.run(api.Request(request.payload, entry_point=None)).ir
    assert first.status == "ok" and first.ir != plain
    for word in ("tune.", "dlti.query", "smt."):
        assert word not in first.pinned_script
    assert api.run(api.Request(plain, first.pinned_script)).ir == first.ir

    (tmp_path / "s.mlir").write_text(first.pinned_script)
    preload = f"--transform-preload-library=transform-library-paths={tmp_path / 's.mlir'}"
    command = [llvm_tool("mlir-opt"), preload, "--transform-interpreter"]
    done = subprocess.run(command, input=plain, capture_output=True, text=True)
    assert (done.stderr, done.stdout.strip()) == ("", first.ir.strip())


def test_each_caller_gets_its_own_constants():
    ir = api.run(CASES["params that vary in a loop"]).ir
    assert "tensor<4x8xf32>" in ir and "tensor<12x8xf32>" in ir and ir.count("scf.for") == 2


def test_nothing_is_pinned_unless_asked_or_after_a_failure():
    assert api.run(CASES["knobs"]).pinned_script is None
    failing = (
        ALIASES
        + HALVE
        + main(MATMULS + "transform.include @halve failures(propagate) (%op) : (!op) -> ()\n")
    )
    report = api.run(api.Request(matmul(7, 8, 8), failing, pin=True))
    assert (report.status, report.pinned_script) == ("failed", None)
