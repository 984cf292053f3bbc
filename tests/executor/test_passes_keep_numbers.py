"""No pass changes what a function of tests/cases/passes/ computes."""

import subprocess
from pathlib import Path

import pytest

from test_cases import flags_of
from transformd.interpreter import api
from transformd.interpreter.executor.check import compare_function
from transformd.interpreter.executor.pairing import Payload

CASES = sorted((Path(__file__).parent.parent / "cases" / "passes").glob("*.mlir"))
NOT_RUNNABLE = {"casts", "columns", "print"}


def verdicts(before, after):
    old, new = (Payload(api.read(text, "case")).functions for text in (before, after))
    return {
        function.sym_name: compare_function(old[key], function, work=30_000_000).verdict
        for key, function in new.items()
        if function.sym_name not in NOT_RUNNABLE
    }


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_the_stored_output_computes_the_same(path):
    found = verdicts(path.read_text(), path.with_suffix(".expected").read_text())
    # No input reaches the deepest copies of a cycle, so the check does not vouch for those.
    allowed = {"same", "not_checked"} if path.stem == "inline-cycle" else {"same"}
    assert found
    assert set(found.values()) <= allowed, found


@pytest.mark.parametrize(
    "path", [path for path in CASES if path.stem.endswith("safely")], ids=lambda path: path.stem
)
def test_mlir_opt_gets_these_wrong(path, llvm_tool):
    command = [llvm_tool("mlir-opt"), *flags_of(path), path]
    theirs = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "same" not in verdicts(path.read_text(), theirs).values()
