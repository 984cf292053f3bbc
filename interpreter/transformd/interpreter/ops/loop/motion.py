"""The ops that move work into, out of and across loops and branches."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.regions import replace_by_block
from transformd.interpreter.engine import (
    EachOp,
    Entity,
    OpHandle,
    Silenceable,
    Step,
    StrictTracking,
    TransformOp,
    consumes,
    produces,
    reads,
)
from transformd.interpreter.legality.extents import Believed
from transformd.interpreter.legality.questions import entering
from transformd.interpreter.ops.loop.iterations import FUNCTIONAL, WITHOUT_RESULTS, ForHandle
from transformd.interpreter.transforms.errors import CannotApply
from transformd.interpreter.transforms.licm import is_loop
from transformd.interpreter.transforms.loops import siblings
from transformd.interpreter.transforms.loops.outlining import Outliner
from transformd.interpreter.transforms.loops.pipelining import Pipeline
from transformd.interpreter.transforms.loops.subsets import hoist_subsets
from transformd.ir.core import Operation
from transformd.ir.define import attribute, flag
from transformd.ir.define.kinds import Int64, String
from transformd.ir.define.mixed import constant_int
from transformd.ir.dialects import scf
from transformd.ir.interfaces.loop_like import ForLoop


class FuseSibling(TransformOp, name="transform.loop.fuse_sibling"):
    """Merges two independent loops over one range, in the place of `source`."""

    target = consumes(OpHandle)
    source = consumes(OpHandle)
    fused_loop = produces(OpHandle)
    syntax = "target 'into' source attributes ':' functional(operands, results)"

    def apply(self, step: Step) -> None:
        targets, sources = step.ops(self.target), step.ops(self.source)
        if (len(targets), len(sources)) != (1, 1):
            raise step.abort(
                f"requires exactly one target handle (got {len(targets)}) and exactly one "
                f"source handle (got {len(sources)})"
            )
        [target], [source] = targets, sources
        if obstacle := siblings.obstacle_to_fusing(target, source):
            raise Silenceable(obstacle.message, obstacle.op.location, obstacle.help)
        assert isinstance(target, scf.CountedLoop) and isinstance(source, scf.CountedLoop)
        step.bind(self.fused_loop, [siblings.fuse_siblings(step.rewriter, target, source)])


class Outline(TransformOp, name="transform.loop.outline"):
    """Moves each loop into a new function, and calls that in its place."""

    target = consumes(OpHandle)
    func_name = attribute(String)
    function = produces(OpHandle)
    call = produces(OpHandle)
    syntax = FUNCTIONAL

    def result_names(self) -> Sequence[str]:
        return "function", "call"

    def apply(self, step: Step) -> None:
        outliner, rows = Outliner(step.rewriter, self.func_name), []
        for target in step.ops(self.target):
            step.require_outside(target)
            try:
                rows.append(outliner.outline(target))
            except CannotApply as reason:
                raise step.fail("failed to outline", str(reason)).note(
                    "target op", target.location
                ) from None
        step.bind_columns(self.results, rows)


class PipelineLoop(EachOp, name="transform.loop.pipeline"):
    """Overlaps the iterations of each loop, so that its reads start ahead of their uses."""

    target = consumes(ForHandle)
    iteration_interval = attribute(Int64, default=1)
    read_latency = attribute(Int64, default=10)
    transformed = produces(OpHandle)
    syntax = FUNCTIONAL

    def apply_to(self, step: Step, target: scf.For) -> Sequence[Entity]:
        pipeline = Pipeline(target, self.iteration_interval, self.read_latency)
        return [pipeline.build(step.rewriter)]


class HoistSubsets(
    EachOp, name="transform.loop.hoist_loop_invariant_subsets", traits=(StrictTracking,)
):
    """Moves each read and write of a fixed part of a carried tensor out of the loop."""

    target = reads(OpHandle)
    syntax = WITHOUT_RESULTS

    def apply_to(self, step: Step, target: Operation) -> Sequence[Entity]:
        if not is_loop(target):
            raise step.wrong_kind(target)
        if isinstance(target, ForLoop):
            hoist_subsets(step.rewriter, target)
        return ()


class TakeAssumedBranch(EachOp, name="transform.scf.take_assumed_branch"):
    """Replaces each scf.if by one of its branches."""

    target = reads(OpHandle)
    take_else_branch = flag()
    syntax = """
        target ['take_else_branch' take_else_branch] attributes ':' functional(operands, results)
    """
    accepts = scf.If

    def apply_to(self, step: Step, target: scf.If) -> Sequence[Entity]:
        which = "else" if self.take_else_branch else "then"
        region, known = target.regions[self.take_else_branch], constant_int(target.condition)
        if not region.blocks:
            raise step.abort(f"requires an scf.if op with a single-block `{which}` region")
        if known is None:
            claim = f"the scf.if always takes its `{which}` branch"
            step.require(
                Believed(
                    target,
                    claim,
                    lambda reader: (entering(reader, target, region), ()),
                    "it takes the other branch",
                )
            )
        elif bool(known) == self.take_else_branch:
            raise CannotApply(f"the condition is a constant that never takes the `{which}` branch")
        replace_by_block(step.rewriter, target, region.entry)
        return ()
