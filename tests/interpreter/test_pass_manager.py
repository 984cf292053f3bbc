"""Declaring, scheduling and running passes."""

from typing import Literal

import pytest

from transformd.interpreter import api
from transformd.interpreter.passes.catalog import find_pass, pass_names, upstream_passes
from transformd.interpreter.passes.declare import Pass, Pipeline
from transformd.interpreter.passes.manager import PassInstrumentation, PassManager
from transformd.interpreter.passes.pipeline import parse_pipeline
from transformd.interpreter.passes.scheduling import print_pipeline, schedule
from transformd.ir.core import InvalidIR, StringAttr
from transformd.ir.define import registry
from transformd.ir.dialects.function_like import FunctionLike

PAYLOAD = """
func.func @f() -> i32 {
  %0 = arith.constant 1 : i32
  %1 = arith.addi %0, %0 : i32
  return %1 : i32
}
func.func @g() { return }
"""


@pytest.fixture(autouse=True)
def declared(monkeypatch):
    for name in pass_names():
        find_pass(name)
    monkeypatch.setattr(registry, "passes", dict(registry.passes))

    class Mark(Pass, name="test-mark", anchor="func.func"):
        sizes: tuple[int, ...] = ()
        mode: Literal["fast", "slow"] = "fast"
        most: int | None = None

        def run(self, step, op):
            step.rewriter.set_attribute(op, "test.mark", StringAttr(f"{self.sizes} {self.mode}"))
            step.remark("marked", op.location)

    class Break(Pass, name="test-break", anchor=FunctionLike):
        def run(self, step, op):
            step.rewriter.erase(op.body.entry.terminator)

    class Tidy(Pipeline, name="test-tidy"):
        mode: Literal["fast", "slow"] = "fast"

        def passes(self):
            return [Mark(mode=self.mode), "func.func(cse)", "symbol-dce"]


def run(*passes, **fields):
    return api.run(api.Request(PAYLOAD, passes=passes, **{"entry_point": None} | fields))


def test_each_module_declares_the_pass_that_it_is_named_for():
    for name in pass_names():
        kind = find_pass(name)
        assert kind.name == name
        if name in upstream_passes():
            ours = {"explain"} if name == "one-shot-bufferize" else set()
            assert set(kind.option_types()) - ours <= set(upstream_passes()[name]), name


def test_options_are_typed_and_a_pass_nests_by_itself():
    report = run("test-mark{sizes=1,2 mode=slow}")
    assert report.ir.count('test.mark = "(1, 2) slow"') == 2
    assert [each.message for each in report.diagnostics] == ["marked"] * 2


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("test-mark{mode=quick}", "invalid", "expected fast or slow"),
        ("test-mark{sizes=1,a}", "invalid", "expected an integer"),
        ("test-mark{size=1}", "unsupported", "the option 'size'"),
        ("builtin.module(test-mark)", "invalid", "restricted to 'func.func'"),
        ("test-break", "invalid", "unable to schedule pass 'Break'"),
    ],
)
def test_a_wrong_pipeline_is_refused(text, status, message):
    report = run(text)
    assert report.status == status and message in report.diagnostics[0].message


def test_a_printed_pipeline_reads_back():
    text = print_pipeline(schedule(parse_pipeline("test-mark{sizes=1,2},test-tidy{mode=slow}")))
    assert text == (
        "builtin.module(func.func(test-mark{mode=fast sizes={1,2}},test-mark{mode=slow},cse),"
        "symbol-dce)"
    )
    assert print_pipeline(schedule(parse_pipeline(text))) == text


def test_the_ir_is_verified_after_each_pass_and_each_function_reports():
    report = run("func.func(test-break)", "canonicalize")
    assert report.status == "failed" and len(report.diagnostics) == 2
    assert "after the pass 'test-break'" in report.diagnostics[0].help


def test_each_pass_is_a_step_of_the_trace():
    steps = run("canonicalize", "func.func(cse)", trace=True).trace.steps
    assert [step.name for step in steps] == ["canonicalize", "cse", "cse"]
    assert "arith.constant 2" in steps[0].diff and steps[1].diff is None
    assert [step.operands[0].targets[0].line for step in steps] == [1, 2, 6]


def test_instrumentation_hears_of_each_pass():
    heard = []

    class Recorder(PassInstrumentation):
        def after_pass(self, each, op, has_changed):
            heard.append((each.name, has_changed))

        def after_pass_failed(self, each, op, error):
            heard.append((each.name, op.sym_name))

    interpreter = api.start(api.Request(PAYLOAD))
    passes = schedule(parse_pipeline("canonicalize,cse,func.func(test-break)"))
    with pytest.raises(InvalidIR):
        PassManager(interpreter, [Recorder()]).run(passes, interpreter.root)
    assert heard == [
        ("canonicalize", True),
        ("cse", False),
        ("test-break", "f"),
        ("test-break", "g"),
    ]


def applying(name):
    script = f"""transform.named_sequence @__transform_main(%root: !transform.any_op) {{
      %0 = transform.apply_registered_pass "{name}" to %root
        : (!transform.any_op) -> !transform.any_op
      transform.yield
    }}"""
    script = f"module attributes {{transform.with_named_sequence}} {{ {script} }}"
    return api.run(api.Request(PAYLOAD, script, trace=True))


def test_a_script_applies_a_pass_only_to_its_anchor():
    messages = [each.message for each in applying("test-mark").diagnostics]
    assert "trying to schedule pass 'Mark' on an unsupported operation" in messages[0]
    assert messages[1] == "pass pipeline failed"


def test_a_script_applies_a_pipeline():
    report = applying("test-tidy")
    assert report.ir.count("test.mark") == 2
    assert [(step.name, step.depth) for step in report.trace.steps][:3] == [
        ("transform.apply_registered_pass", 0),
        ("test-mark", 1),
        ("cse", 1),
    ]


def test_a_name_twice_is_an_error():
    with pytest.raises(registry.NameTaken, match="the pass 'cse' is already declared"):

        class Again(Pass, name="cse"):
            pass
