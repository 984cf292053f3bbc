"""The inputs of tests/cases/ exercise every fold and pattern. None may change a result."""

import re
from pathlib import Path

import pytest

from transformd.interpreter import api
from transformd.interpreter.executor.check import compare_function
from transformd.interpreter.executor.pairing import Payload
from transformd.ir.text import PrintOptions, print_ir

CASES = Path(__file__).parent.parent / "cases"
WORK_PER_FUNCTION = 30_000_000


def changed_functions(path):
    for text in re.split(r"^// -----\n", path.read_text(), flags=re.MULTILINE):
        request = api.Request(text, entry_point=None, passes=["canonicalize"], check="off")
        if "expected-error" not in text and (ir := api.run(request).ir):
            before, after = Payload(api.read(text, "before")), Payload(api.read(ir, "after"))
            for key, function in after.functions.items():
                if print_ir(before.functions[key], PrintOptions()) != print_ir(
                    function, PrintOptions()
                ):
                    yield before.functions[key], function


@pytest.mark.parametrize("area", sorted(path.name for path in CASES.iterdir() if path.is_dir()))
def test_canonicalization_keeps_the_numbers(area):
    compared, wrong = 0, []
    for path in sorted((CASES / area).rglob("*.mlir")):
        for before, after in changed_functions(path):
            found = compare_function(before, after, work=WORK_PER_FUNCTION)
            compared += found.verdict != "not_checked"
            if found.verdict == "different":
                wrong.append(f"{path.name} @{before.sym_name} {found.shapes}: {found}")
    assert not wrong, "\n".join(wrong)
    if not compared:
        pytest.skip("canonicalization changes no runnable function here")
