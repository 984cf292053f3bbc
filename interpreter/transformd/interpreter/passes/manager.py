"""The pass manager. Each pass is a step, which the trace and the check see as they see any."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import Silenceable, Step, TransformOp
from transformd.interpreter.engine.interpreter import Interpreter
from transformd.interpreter.passes.declare import Nest, Pass
from transformd.interpreter.passes.scheduling import ANY
from transformd.ir.core import DiagnosticError, InvalidIR, Operation, UnknownOp
from transformd.ir.core.traits import Isolated
from transformd.ir.define import verify
from transformd.ir.rewrite import Point

PASS_FAILURES = (InvalidIR, Silenceable)
"""A pass has failed on one op. Any other error ends the run at once."""


class PassInstrumentation:
    """Hears of each run of a pass on an op."""

    def before_pass(self, each: Pass, op: Operation) -> None:
        pass

    def after_pass(self, each: Pass, op: Operation, has_changed: bool) -> None:
        """The IR has been verified. `has_changed`: the rewriter was used, if only to undo."""

    def after_pass_failed(self, each: Pass, op: Operation, error: DiagnosticError) -> None:
        """The IR may be invalid."""


class PassManager:
    """`author` is the transform op that asked for the passes. They stand in its place."""

    def __init__(
        self,
        interpreter: Interpreter,
        instrumentations: Sequence[PassInstrumentation] = (),
        author: Step | None = None,
    ) -> None:
        self.interpreter = interpreter
        self.instrumentations = instrumentations
        self.author = author
        self._verified: tuple[Operation, int] | None = None
        self._suspects: dict[str, None] = {}
        """The passes that have changed the IR since it was last verified."""

    def run(self, passes: Sequence[Pass | Nest], op: Operation) -> None:
        for each in passes:
            if isinstance(each, Nest):
                self._run_nested(each, op)
            elif self.author and len(passes) == 1 and self.interpreter.steps[-1] is self.author:
                self.run_pass(self.author, each, op)
            else:
                self.interpreter.execute(PassStep(self, each, op))

    def _run_nested(self, nest: Nest, op: Operation) -> None:
        """Ops that are isolated stand alone, so each reports its own failure."""
        failures: list[DiagnosticError] = []
        for child in [each for region in op.regions for block in region.blocks for each in block]:
            if child.name == nest.anchor or (nest.anchor == ANY and _takes(child, nest.inner)):
                try:
                    self.run(nest.inner, child)
                except PASS_FAILURES as failure:
                    failures.append(failure)
        if failures:
            failures[0].diagnostics += [each for f in failures[1:] for each in f.diagnostics]
            raise failures[0]

    def run_pass(self, step: Step, each: Pass, op: Operation) -> None:
        _require_runnable(each, op)
        rewriter = step.rewriter
        before = rewriter.changes
        for instrumentation in self.instrumentations:
            instrumentation.before_pass(each, op)
        try:
            with rewriter.at(Point.before(op) if op.block else rewriter.point, op.location):
                each.run(step, op)
            if rewriter.changes != before:
                self._suspects[each.name] = None
                was_valid = self._verified is not None and self._verified[0] is op
                if not (was_valid and each.keeps_valid):
                    self.verify(op)
        except DiagnosticError as error:
            for instrumentation in self.instrumentations:
                instrumentation.after_pass_failed(each, op, error)
            raise
        for instrumentation in self.instrumentations:
            instrumentation.after_pass(each, op, rewriter.changes != before)

    def verify(self, op: Operation) -> None:
        """Does nothing if `op` was the last to be verified, and nothing has changed since."""
        rewriter = self.interpreter.rewriter
        if self._verified == (op, rewriter.changes):
            return
        try:
            verify(op, rewriter.budget, symbol_uses=op.parent is None)
        except InvalidIR as error:
            if names := " or ".join(f"'{name}'" for name in self._suspects):
                blame = f"the IR does not verify after the pass {names}"
                error.diagnostic.help = error.diagnostic.help or blame
            raise
        self._verified, self._suspects = (op, rewriter.changes), {}


class PassStep(TransformOp):
    """One run of a pass on `target`, in the form that the interpreter runs. It is in no script."""

    name: str  # type: ignore[misc]

    def __init__(self, manager: PassManager, each: Pass, target: Operation) -> None:
        author = manager.author and manager.author.op
        super().__init__(
            attributes={k: v for k, v in author.discardable.items() if "." in k} if author else {},
            location=(author or target).location,
        )
        self.name, self.manager, self.each, self.target = each.name, manager, each, target

    def apply(self, step: Step) -> None:
        self.manager.run_pass(step, self.each, self.target)


def _takes(op: Operation, passes: Sequence[Pass | Nest]) -> bool:
    return Isolated in op.traits and all(isinstance(p, Nest) or p.can_run_on(op) for p in passes)


def _require_runnable(each: Pass, op: Operation) -> None:
    if Isolated not in op.traits and not isinstance(op, UnknownOp):
        raise op.error(
            "trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'",
            "a pass runs on a function or a module",
        )
    if not each.can_run_on(op):
        anchor = f"'{each.anchor}'" if isinstance(each.anchor, str) else "another kind of op"
        raise op.error(
            f"trying to schedule pass '{type(each).__name__}' on an unsupported operation",
            f"{each.name} runs on {anchor}",
        )
