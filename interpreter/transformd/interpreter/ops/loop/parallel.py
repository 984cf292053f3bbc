"""The ops that convert parallel loops."""

from __future__ import annotations

from typing import TypeVar

from transformd.interpreter.engine import OpHandle, Step, TransformOp, consumes, produces_many
from transformd.interpreter.ops.loop.iterations import FUNCTIONAL
from transformd.interpreter.transforms.loops.parallel import forall_to_parallel, to_nested_fors
from transformd.ir.dialects import scf

LoopT = TypeVar("LoopT", scf.Forall, scf.Parallel)


class _Conversion(TransformOp):
    target = consumes(OpHandle)
    transformed = produces_many(OpHandle)
    syntax = FUNCTIONAL

    def only_loop(self, step: Step, kind: type[LoopT]) -> LoopT:
        targets = step.ops(self.target)
        if len(targets) != 1:
            raise step.fail(
                "expected a single payload op",
                f"the handle holds {len(targets)}: `transform.foreach` takes them one at a time",
            )
        [loop] = targets
        if not isinstance(loop, kind):
            raise step.fail(f"expected the payload to be {kind.name}").note(
                "payload op", loop.location
            )
        if isinstance(loop, scf.Forall) and loop.results:
            raise step.fail("unsupported shared outputs (didn't bufferize?)")
        return loop

    def require_one_result(self, step: Step, loop: scf.CountedLoop) -> None:
        if len(self.results) != 1:
            raise step.fail(f"op expects one result, given {len(self.results)}").note(
                "payload op", loop.location
            )


class ForallToFor(_Conversion, name="transform.loop.forall_to_for"):
    """Turns an scf.forall with no shared outputs into a nest of scf.for loops."""

    def apply(self, step: Step) -> None:
        loop = self.only_loop(step, scf.Forall)
        if len(self.results) != loop.rank:
            raise step.fail(
                f"op expects as many results ({len(self.results)}) as payload has induction "
                f"variables ({loop.rank})"
            ).note("payload op", loop.location)
        step.bind_columns(self.results, [to_nested_fors(step.rewriter, loop)])


class ForallToParallel(_Conversion, name="transform.loop.forall_to_parallel"):
    """Turns an scf.forall with no shared outputs into an scf.parallel."""

    def apply(self, step: Step) -> None:
        loop = self.only_loop(step, scf.Forall)
        self.require_one_result(step, loop)
        if not loop.rank:
            raise step.fail("failed to convert forall into parallel", "the loop has no dimension")
        step.bind(self.results[0], [forall_to_parallel(step.rewriter, loop)])


class ParallelToFors(_Conversion, name="transform.loop.parallel_for_to_nested_fors"):
    """Turns an scf.parallel with no reductions into a nest of scf.for, and gives the outermost."""

    def apply(self, step: Step) -> None:
        loop = self.only_loop(step, scf.Parallel)
        self.require_one_result(step, loop)
        if loop.results:
            raise step.fail("failed to convert parallel into nested fors", "the loop reduces")
        step.bind(self.results[0], to_nested_fors(step.rewriter, loop)[:1])
