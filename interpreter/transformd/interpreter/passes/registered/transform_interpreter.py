"""The transform-interpreter pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.engine.entry import DEFAULT_ENTRY_POINT, run_script
from transformd.interpreter.passes.declare import Pass
from transformd.ir.core import Operation


class InterpreterPass(Pass, name="transform-interpreter"):
    """Runs the script that the module holds, or that a library does."""

    entry_point: str = DEFAULT_ENTRY_POINT
    debug_payload_root_tag: str = ""
    debug_bind_trailing_args: tuple[str, ...] = ()
    disable_expensive_checks: bool = False  # accepted, yet the checks stay on

    def run(self, step: Step, op: Operation) -> None:
        step.rewriter.budget.check_nesting(step.interpreter.forks, op.location)
        run_script(
            step.interpreter.fork(op),
            self.entry_point,
            self.debug_payload_root_tag,
            self.debug_bind_trailing_args,
        )
