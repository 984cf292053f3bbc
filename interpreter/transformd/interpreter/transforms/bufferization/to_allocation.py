"""Bufferizes one op into an allocation of its own, and leaves the ops around it on tensors."""

from __future__ import annotations

from dataclasses import dataclass

from transformd.interpreter.analysis.aliases import passes_on, tensor_users
from transformd.interpreter.build.shapes import sizes_of, slice_of
from transformd.interpreter.build.slices import all_equal
from transformd.interpreter.legality.conditions import PROVED, Condition, Verdict, unverified
from transformd.interpreter.legality.facts import Facts
from transformd.interpreter.legality.judge import require
from transformd.interpreter.transforms.bufferization.buffer_types import any_layout, memref_like
from transformd.interpreter.transforms.bufferization.copies import sizes_for_allocation
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow, Program
from transformd.interpreter.transforms.bufferization.interface import (
    Bufferizable,
    is_tensor,
    touches_tensors,
)
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.interpreter.transforms.bufferization.options import Options
from transformd.interpreter.transforms.bufferization.reasons import Reason
from transformd.interpreter.transforms.destinations import copy_into, fill_with_padding
from transformd.interpreter.transforms.errors import CannotApply
from transformd.ir.core import UNIT, Attribute, Operation, RankedTensorType, Value
from transformd.ir.core.traits import AllocationScope, Isolated
from transformd.ir.dialects import bufferization, memref, tensor, vector
from transformd.ir.rewrite import Point, Rewriter


@dataclass(frozen=True)
class AllocationOptions:
    memory_space: Attribute | None
    memcpy_op: str
    uses_stack: bool
    is_destination_only: bool
    emits_dealloc: bool


class _DiesInTime(Condition):
    """A dealloc ends the op's block, and a stack buffer ends with its allocation scope."""

    kind = "undefined_behavior"

    def __init__(self, op: Operation, *, uses_stack: bool) -> None:
        super().__init__(op, "its result is not used after the end of its buffer")
        self.uses_stack = uses_stack
        argument = "`alloc_op` and `emit_dealloc`" if uses_stack else "`emit_dealloc`"
        self.way_out = f"leave out {argument}, and run buffer-deallocation-pipeline at the end"

    def decide(self, facts: Facts) -> Verdict:
        home = self.op
        while self.uses_stack and home.parent and AllocationScope not in home.parent.traits:
            home = home.parent
        block = home.block
        for user in tensor_users(self.op) if block else ():
            is_elsewhere = not (self.uses_stack or (block and block.ancestor_of(user)))
            if is_elsewhere or passes_on(user, block):
                notes = [("the op that takes it", user.location)]
                return unverified(f"the tensor lives on through '{user.name}'", notes)
        return PROVED


class Allocator:
    def __init__(self, rewriter: Rewriter, options: AllocationOptions) -> None:
        self._rewriter = rewriter
        self._options = options
        self._program = Program(Options())
        self._bufferizer = Bufferizer(rewriter, self._program)
        self._flows: dict[Operation, Dataflow] = {}
        self.reasons = self._bufferizer.reasons

    def bufferize(self, op: Operation) -> Value:
        """Returns the allocation."""
        self._rewriter.set_before(op)
        if self._options.uses_stack or self._options.emits_dealloc:
            require(self._rewriter, _DiesInTime(op, uses_stack=self._options.uses_stack))
        if isinstance(op, tensor.Pad):
            return self._pad(op)
        if isinstance(op, bufferization.AllocTensor):
            buffer = self._allocate(op, op.result)
            if op.copy:
                self._copy(op, op.copy, buffer)
            self._rewriter.replace(op, [self._as_tensor(buffer, op.result)])
            return buffer
        writer = op.masked if isinstance(op, vector.Mask) else op
        if writer is None:
            raise CannotApply("the mask holds no op")
        if not self._options.is_destination_only and any(map(touches_tensors, writer.walk()[:-1])):
            raise CannotApply("it holds ops on tensors: set `bufferize_destination_only`")
        buffer = self._move_destination(writer)
        if not self._options.is_destination_only:
            self._rewrite(op)
        return buffer

    def _move_destination(self, op: Operation) -> Value:
        root = next((each for each in op.ancestors() if Isolated in each.traits), op)
        if root not in self._flows or op not in self._flows[root].models:
            self._flows[root] = Dataflow(root, self._program)
        flow = self._flows[root]
        results = list(filter(is_tensor, op.results))
        uses = list(dict.fromkeys(use for result in results for use in flow.sources(result)))
        if flow.models.get(op) is None or len(uses) != 1 or uses[0].op is not op:
            raise CannotApply(
                "it takes a tensor.pad, a vector.mask, a bufferization.alloc_tensor, or an op "
                "whose tensor results all live in one of its operands"
            )
        dest = op.operands[uses[0].position]
        if not all(isinstance(each.type, RankedTensorType) for each in (dest, *results)):
            raise CannotApply("its tensors must have a rank")
        buffer = self._allocate(op, dest)
        if flow.definitions(dest):
            self._copy(op, dest, buffer)
        is_final = self._options.is_destination_only
        self._rewriter.set_operand(op, uses[0].position, self._as_tensor(buffer, dest, is_final))
        return buffer

    def _rewrite(self, op: Operation) -> None:
        rewriter = self._rewriter
        places = [
            (user, at)
            for result in filter(is_tensor, op.results)
            for user in result.users
            for at, operand in enumerate(user.operands)
            if operand is result
        ]
        for each in op.walk() if isinstance(op, vector.Mask) else [op]:
            if (model := Bufferizable.of(each)) and model.has_tensors():
                rewriter.set_before(each)
                model.bufferize(self._bufferizer)
        for user, at in places:
            if maker := user.operands[at].defined_by(bufferization.ToTensor):
                rewriter.set_attribute(maker, "restrict", UNIT)
                rewriter.set_attribute(maker, "writable", UNIT)

    def _pad(self, op: tensor.Pad) -> Value:
        rewriter, buffer = self._rewriter, self._allocate(op, op.result)
        if not all_equal([*op.low, *op.high], 0):
            fill_with_padding(rewriter, op, buffer)
        self._copy(op, op.source, slice_of(rewriter, buffer, op.low, sizes_of(rewriter, op.source)))
        rewriter.replace(op, [self._as_tensor(buffer, op.result)])
        return buffer

    def _allocate(self, op: Operation, like: Value) -> Value:
        rewriter, options = self._rewriter, self._options
        assert isinstance(like.type, RankedTensorType)
        sizes = [] if like.type.is_static else sizes_for_allocation(rewriter, like)
        kind = memref.Alloca if options.uses_stack else memref.Alloc
        type = memref_like(like.type, None, options.memory_space)
        new = rewriter.create(kind, dynamic_sizes=sizes, memref=type)
        self.reasons[new] = Reason("requested", op)
        if options.emits_dealloc and not options.uses_stack:
            with rewriter.at(Point.before(rewriter.point.block.terminator)):
                rewriter.create(memref.Dealloc, memref=new.memref)
        return new.memref

    def _copy(self, op: Operation, source: Value, target: Value) -> None:
        rewriter, name = self._rewriter, self._options.memcpy_op
        new: Operation
        if name == bufferization.MaterializeInDestination.name:
            kind = bufferization.MaterializeInDestination
            new = rewriter.create(kind, source=source, dest=target, writable=True)
        else:
            held = rewriter.create(
                bufferization.ToBuffer,
                tensor=source,
                read_only=True,
                buffer=any_layout(source.type, None),
            ).buffer
            if name == memref.Copy.name:
                new = rewriter.create(memref.Copy, source=held, target=target)
            else:
                new = copy_into(rewriter, held, target)
        self.reasons[new] = Reason("requested", op)

    def _as_tensor(self, buffer: Value, like: Value, is_final: bool = True) -> Value:
        return self._rewriter.create(
            bufferization.ToTensor,
            buffer=buffer,
            restrict=is_final,
            writable=is_final,
            result=like.type,
        ).result
