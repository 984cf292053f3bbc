"""As `api.run`, with another tool to take the steps that are not built in."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from transformd.interpreter import api, checking
from transformd.interpreter.crossing.engines import Engines, Reroute, StepKey
from transformd.interpreter.crossing.link import Link
from transformd.interpreter.crossing.pipelines import Passes, outline, plan
from transformd.interpreter.crossing.tool import Tool
from transformd.interpreter.engine.interpreter import Interpreter
from transformd.interpreter.executor.verdicts import Check
from transformd.interpreter.passes.manager import PassManager
from transformd.interpreter.passes.pipeline import Stage
from transformd.ir.core import Budget, Operation


def run(request: api.Request, tool: Tool) -> api.Report:
    """The report's `engine` is "mlir-opt" if the tool had any part in the run."""
    rerouted: set[StepKey] = set()
    while True:
        job = _Job(request, tool, rerouted)
        try:
            report = api.report_of(job)
        except Reroute as step:
            rerouted.add(step.key)
        else:
            was_used = job.link.was_used
            return replace(report, engine="mlir-opt", tool=tool.release) if was_used else report


class _Job(api.Job):
    def __init__(
        self,
        request: api.Request,
        tool: Tool,
        rerouted: Collection[StepKey],
        probe: checking.Probe | None = None,
    ) -> None:
        super().__init__(request, probe)
        self.link = Link(tool, request, self.log, self.judge, is_replay=probe is not None)
        self.engines = Engines(self.link, rerouted)
        self._early_check: Check | None = None

    def again(self, request: api.Request, probe: checking.Probe) -> api.Job:
        return _Job(request, self.link.tool, self.engines.rerouted, probe)

    def parse(self, text: str, name: str, budget: Budget, first_line: int = 1) -> Operation:
        return self.link.parse(text, name, budget, first_line)

    def print(self, root: Operation) -> str:
        return self.link.print(root)

    def schedule(self, stages: Sequence[Stage]) -> Callable[[PassManager, Operation], None]:
        leaves = plan(stages, self.link.tool)
        self.debugger.scheduled(outline(leaves))
        self.engines.is_ending = not leaves
        return lambda manager, root: Passes(self.engines, manager, leaves).run()

    def prepare(self, *, may_change: bool, preloaded: Iterable[str] = ()) -> Interpreter:
        interpreter = super().prepare(may_change=may_change, preloaded=preloaded)
        root = self.engines.root = interpreter.root
        self.link.libraries = self.libraries
        self.is_transforming = False
        self.link.verify_input(root)
        self.is_transforming = True
        self.link.before_conversion = lambda: self._check_before_conversion(root)
        interpreter.dispatch = self.engines.apply
        return interpreter

    def _check_before_conversion(self, root: Operation) -> None:
        """The executor runs no target dialect, so this is the last time that the check can run."""
        if self.request.check == "on" and self._early_check is None:
            self._early_check = super().compare_with_original(root)

    def compare_with_original(self, root: Operation) -> Check:
        early = self._early_check
        if early and early.verdict == "different":
            return early
        found = super().compare_with_original(root)
        if early and early.verdict == "same" and found.verdict == "not_checked":
            reason = "the same up to the conversion to a target dialect, which cannot be run"
            return replace(found, reason=reason)
        return found

    def run(self) -> str | None:
        text = super().run()
        outcomes = {each.outcome for each in self.judge.findings} - {"proved"}
        if self.request.check == "auto" and self.link.was_used and outcomes == {"tested"}:
            self.check = Check("same", "each step that the other tool took was tested")
        return text
