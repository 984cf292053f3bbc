"""Whole files: wrong schedules, right ones at real sizes, and common mistakes.

Comments in each give its `status`, and may give the `right value` of @main, or `shapes` that suit
its first function. The expectations are model-labelled.
"""

import re
from pathlib import Path

import pytest

from transformd.interpreter import api
from transformd.interpreter.executor.execution import execute
from transformd.ir.core import Symbols

FILES = sorted(Path(__file__).parent.glob("*/*.mlir"))


def stated(text, key):
    return re.findall(rf"// {key}: (.*\S)", text)


def shapes_of(text):
    return {
        re.search(r"func.func @(\w+)", text)[1]: [[*map(int, n.split("x"))] for n in row.split()]
        for row in stated(text, "shapes")
    }


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_file_gets_its_answer_and_keeps_its_numbers(path):
    text = path.read_bytes().decode(errors="replace")
    report = api.run(api.Request(text))
    assert [report.status] == stated(text, "status"), report.diagnostics
    if report.status != "ok":
        assert report.ir is None
        assert any(
            each.severity == "error" and each.location.position for each in report.diagnostics
        )
        return
    result = api.read(report.ir, "result")
    assert report.ir == api.run(api.Request(text, check="off")).ir
    if path.parent.name == "sound":
        assert {each.outcome for each in report.legality} <= {"proved"}
        assert not [each for each in report.hints if each.code == "left-in-place"]
    elif values := stated(text, "right value"):
        outputs = execute(Symbols().lookup(result, "main"))
        assert [float(each) for each in outputs.values()] == [*map(float, values)]
    else:
        check = api.compare(api.CompareRequest(text, report.ir, shapes_of(text))).check
        assert check.verdict != "different", check
