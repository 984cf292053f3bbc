"""The inline pass."""

from __future__ import annotations

from transformd.interpreter.engine import Step
from transformd.interpreter.passes.declare import Pass
from transformd.interpreter.passes.manager import PassManager
from transformd.interpreter.passes.opaque import hint_opaque_ops
from transformd.interpreter.passes.pipeline import parse_pipeline
from transformd.interpreter.passes.scheduling import Schedule, schedule
from transformd.interpreter.transforms.inlining.inliner import NO_THRESHOLD, CallInliner
from transformd.ir.core import Operation
from transformd.ir.core.traits import SymbolTable
from transformd.ir.dialects import func


class Inliner(Pass, name="inline"):
    """Replaces calls by the bodies of their callees, cleaning up as it goes."""

    is_cleanup = True

    default_pipeline: str = "canonicalize"
    op_pipelines: tuple[str, ...] = ()
    max_iterations: int = 4
    inlining_threshold: int = NO_THRESHOLD

    def run(self, step: Step, op: Operation) -> None:
        if SymbolTable not in op.traits:
            raise op.error(
                " was scheduled to run under the inliner, but does not define a symbol table"
            )
        passes, manager = self._passes(), PassManager(step.interpreter, author=step)

        def optimize(function: func.Func) -> None:
            manager.run(passes, function)

        inliner = CallInliner(step.rewriter, op, optimize, self.inlining_threshold)
        inliner.run(self.max_iterations)
        obstacles = [each for call, each in inliner.obstacles.items() if call.block]
        hint_opaque_ops(step, obstacles, "some calls are not inlined")
        if any(call.block for call in inliner.keep_frames):
            step.hint(
                "left-in-place",
                "a call in a loop is not inlined, since its callee's 'memref.alloca' would take "
                "more stack in each iteration",
                "pass the buffer in as an argument",
            )

    def _passes(self) -> Schedule:
        stages = [stage for text in self.op_pipelines for stage in parse_pipeline(text)]
        own = [stage.inner for stage in stages if stage.name == func.Func.name]
        if own:
            return schedule(own[-1] or (), func.Func.name)
        text = self.default_pipeline
        return schedule(parse_pipeline(text) if text.strip() else (), func.Func.name)
