"""Choosing where single tensors are allocated, ahead of bufferization."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence

from transformd.interpreter.engine import (
    EachOp,
    OpHandle,
    Silenceable,
    Step,
    StrictTracking,
    TransformOp,
    ValueHandle,
    consumes,
    produces,
    reads,
)
from transformd.interpreter.engine.handles import ANY_OP, ValueHandleType, handle_to
from transformd.interpreter.passes.buffer_reports import report_buffers
from transformd.interpreter.transforms.bufferization import empty_tensors
from transformd.interpreter.transforms.bufferization.to_allocation import (
    AllocationOptions,
    Allocator,
)
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import InvalidIR, Operation
from transformd.ir.define import attribute, flag, optional_attribute
from transformd.ir.define.kinds import AnyAttr, String
from transformd.ir.dialects import tensor
from transformd.ir.rewrite import Listener, Rewriter
from transformd.ir.text import Draft, Parser, Printer

_MATERIALIZE = "bufferization.materialize_in_destination"


class _Eliminating(TransformOp):
    target = reads(OpHandle)
    syntax = "target attributes ':' type(target)"

    def eliminate(
        self, step: Step, run: Callable[[Rewriter, Operation], None], failure: str
    ) -> None:
        for target in step.ops(self.target):
            try:
                run(step.rewriter, target)
            except InvalidIR as error:
                for diagnostic in error.diagnostics:
                    step.emit(diagnostic)
                raise Silenceable(failure, target.location) from None


class EliminateEmptyTensors(_Eliminating, name="transform.bufferization.eliminate_empty_tensors"):
    """Computes a tensor that starts empty, and is then inserted, in the place that it goes to."""

    def apply(self, step: Step) -> None:
        self.eliminate(
            step, empty_tensors.eliminate_before_insertions, "empty tensor elimination failed"
        )


class EliminateLinalgEmptyTensors(
    _Eliminating, name="transform.structured.eliminate_empty_tensors"
):
    """Computes an input that starts empty in an init that its elementwise user does not read."""

    def apply(self, step: Step) -> None:
        self.eliminate(step, empty_tensors.eliminate_before_linalg_ops, "failed to analyze op")


class EmptyTensorToAllocTensor(EachOp, name="transform.bufferization.empty_tensor_to_alloc_tensor"):
    """Turns each `tensor.empty` into a `bufferization.alloc_tensor`."""

    accepts = tensor.Empty
    target = consumes(handle_to("tensor.empty"))
    transformed = produces(handle_to("bufferization.alloc_tensor"))
    syntax = "target attributes ':' functional(operands, results)"

    def apply_to(self, step: Step, target: tensor.Empty) -> Sequence[Operation]:
        return [empty_tensors.to_alloc_tensor(target, step.rewriter)]


class _NewOps(Listener):
    def __init__(self) -> None:
        self.ops: dict[Operation, None] = {}

    def inserted(self, op: Operation) -> None:
        self.ops[op] = None

    def erasing(self, op: Operation) -> None:
        self.ops.pop(op, None)


class BufferizeToAllocation(
    TransformOp, name="transform.structured.bufferize_to_allocation", traits=(StrictTracking,)
):
    """Has each target write into a new allocation, and leaves the ops around it on tensors."""

    target = consumes(OpHandle)
    memory_space = optional_attribute(AnyAttr)
    memcpy_op = attribute(String, default=_MATERIALIZE)
    alloc_op = attribute(String, default="memref.alloc")
    bufferize_destination_only = flag()
    emit_dealloc = flag()
    allocated_buffer = produces(ValueHandle)
    new_ops = produces(OpHandle)
    syntax = "target attributes ':' type(target) <result_types>"

    @classmethod
    def parse_result_types(cls, p: Parser, draft: Draft) -> None:
        draft.types["allocated_buffer"], draft.types["new_ops"] = [ValueHandleType()], [ANY_OP]

    def print_result_types(self, p: Printer) -> str:
        return ""

    def result_names(self) -> Sequence[str]:
        return ("allocated_buffer", "new_ops")

    def consumed_positions(self) -> Collection[int]:
        return () if self.bufferize_destination_only else (0,)

    def verify(self) -> None:
        if self.memcpy_op not in (_MATERIALIZE, "memref.copy", "linalg.copy"):
            raise self.error("unsupported memcpy op")
        if self.alloc_op not in ("memref.alloc", "memref.alloca"):
            raise self.error("unsupported alloc op")

    def apply(self, step: Step) -> None:
        options = AllocationOptions(
            memory_space=self.memory_space,
            memcpy_op=self.memcpy_op,
            uses_stack=self.alloc_op == "memref.alloca",
            is_destination_only=self.bufferize_destination_only,
            emits_dealloc=self.emit_dealloc,
        )
        allocator, new, buffers = Allocator(step.rewriter, options), _NewOps(), []
        with step.rewriter.listening(new):
            for target in step.ops(self.target):
                try:
                    buffers.append(allocator.bufferize(target))
                except CannotApply as reason:
                    raise step.fail("failed to bufferize operation", str(reason)).note(
                        "target payload op", target.location
                    ) from None
        step.bind(self.allocated_buffer, buffers)
        step.bind(self.new_ops, new.ops)
        report_buffers(step, allocator.reasons)
