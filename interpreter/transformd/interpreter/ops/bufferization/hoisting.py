"""Taking allocations out of loops, and making their sizes allow it."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.engine import EachOp, OpHandle, Step, consumes, produces, reads
from transformd.interpreter.transforms.buffers import loop_independence
from transformd.interpreter.transforms.buffers.hoisting import hoist_out_of_loops
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import Operation, Value
from transformd.ir.define import attribute
from transformd.ir.define.kinds import Int64
from transformd.ir.dialects import memref, scf, tensor
from transformd.ir.rewrite import Rewriter


class BufferLoopHoisting(EachOp, name="transform.bufferization.buffer_loop_hoisting"):
    """Moves the allocations in each target out of the loops that do not carry them."""

    target = reads(OpHandle)
    syntax = "target attributes ':' type(target)"

    def apply_to(self, step: Step, target: Operation) -> Sequence[Operation]:
        hoist_out_of_loops(step.rewriter, target)
        return []


class _MakeLoopIndependent(EachOp):
    target = consumes(OpHandle)
    num_loops = attribute(Int64)
    transformed = produces(OpHandle)
    syntax = "target attributes ':' functional(operands, results)"

    def grow(self, rewriter: Rewriter, op: Operation, variables: list[Value]) -> Operation | None:
        """None for an op of the wrong kind."""
        raise NotImplementedError

    def apply_to(self, step: Step, target: Operation) -> Sequence[Operation]:
        loops = [op for op in target.ancestors() if isinstance(op, scf.For)]
        variables = [loop.induction_variable for loop in loops[: max(self.num_loops, 0)]]
        try:
            if len(loops) < self.num_loops:
                failure = step.fail(f"could not find {len(loops)}-th enclosing loop")
            elif grown := self.grow(step.rewriter, target, variables):
                return [grown]
            else:
                failure = step.fail("unsupported target op")
        except CannotApply as reason:
            failure = step.fail("could not make target op loop-independent", str(reason))
        raise failure.note("target op", target.location)


class MakeBufferLoopIndependent(
    _MakeLoopIndependent, name="transform.memref.make_loop_independent"
):
    """Replaces each `memref.alloca` by a view of one whose size `num_loops` loops do not change."""

    def grow(self, rewriter: Rewriter, op: Operation, variables: list[Value]) -> Operation | None:
        if isinstance(op, memref.Alloca):
            return loop_independence.grow_alloca(rewriter, op, variables)
        return None


class MakeTensorLoopIndependent(
    _MakeLoopIndependent, name="transform.tensor.make_loop_independent"
):
    """Replaces each pad or empty tensor by a slice of one whose size some loops do not change."""

    def grow(self, rewriter: Rewriter, op: Operation, variables: list[Value]) -> Operation | None:
        if isinstance(op, tensor.Pad):
            return loop_independence.grow_pad(rewriter, op, variables)
        if isinstance(op, tensor.Empty):
            return loop_independence.grow_empty(rewriter, op, variables)
        return None
