"""The ops that ask for a buffer, or stand between tensors and buffers."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.buffer_flow import frees, names_of
from transformd.interpreter.transforms.bufferization.buffer_types import BufferTypes, memref_like
from transformd.interpreter.transforms.bufferization.copies import dynamic_sizes
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow
from transformd.interpreter.transforms.bufferization.interface import (
    IGNORES,
    Access,
    Alias,
    Bufferizable,
    BufferType,
    Insertion,
)
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.interpreter.transforms.bufferization.reasons import Reason
from transformd.ir.core import Operation, ShapedType, Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import bufferization, memref
from transformd.ir.rewrite import Rewriter


@model_for(bufferization.AllocTensor)
class AllocTensor(Bufferizable):
    op: bufferization.AllocTensor

    def is_initialized(self, result: Value) -> bool:
        return self.op.copy is not None

    def type_sources(self, value: Value) -> Sequence[Value]:
        op = self.op
        return [op.copy] if op.copy and op.memory_space is None else []

    def buffer_type(
        self, value: Value, sources: Sequence[BufferType], types: BufferTypes
    ) -> BufferType:
        space = self.op.memory_space
        if space is None:
            space = sources[0].memory_space if sources else types.default_space(value.type, self.op)
        return memref_like(value.type, None, space)

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        if not op.is_used:
            b.rewriter.erase(op)
            return
        source = b.buffer(op.copy) if op.copy else None
        type = b.types.of(op.result)
        sizes = dynamic_sizes(b.rewriter, source, type) if source else op.dynamic_sizes
        reason = b.reasons.get(op) or Reason("requested" if source else "new-tensor", op)
        new = b.allocate(type, sizes, reason)
        if source:
            b.copy(source, new, reason)
        b.replace(op, [new])


@model_for(bufferization.DeallocTensor)
class DeallocTensor(Bufferizable):
    def access(self, position: int, flow: Dataflow) -> Access:
        return IGNORES

    def bufferize(self, b: Bufferizer) -> None:
        b.rewriter.create(memref.Dealloc, memref=b.buffer(self.op.operands[0]))
        b.rewriter.erase(self.op)


@model_for(bufferization.ToTensor)
class ToTensor(Bufferizable):
    op: bufferization.ToTensor

    def is_writable(self, value: Value, flow: Dataflow) -> bool:
        return self.op.writable

    def bufferize(self, b: Bufferizer) -> None:
        pass


@model_for(bufferization.ToBuffer)
class ToBuffer(Bufferizable):
    op: bufferization.ToBuffer

    def access(self, position: int, flow: Dataflow) -> Access:
        return Access(reads=True, writes=not self.op.read_only)

    def later_readers(self) -> Sequence[tuple[Operation, int]]:
        return [
            (user, user.operands.index(name))
            for name in names_of(self.op.results[0])
            for user in name.uses
            if not frees(user, name)
        ]

    def bufferize(self, b: Bufferizer) -> None:
        b.skip_round_trip(self.op)


@model_for(bufferization.MaterializeInDestination)
class MaterializeInDestination(Bufferizable):
    op: bufferization.MaterializeInDestination

    def access(self, position: int, flow: Dataflow) -> Access:
        if position == 0:
            return Access(reads=True, must_be_in_place=True)
        return Access(writes=True, aliases=(Alias(self.op.results[0]),), must_be_in_place=True)

    def is_elementwise(self, read: int, write: int) -> bool:
        return True

    def insertion(self) -> Insertion:
        return Insertion(self.op) if self.op.results else _IntoBuffer(self.op)

    def type_sources(self, value: Value) -> Sequence[Value]:
        return [self.op.dest]

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        dest = b.buffer(op.dest)
        b.copy(b.buffer(op.source), dest, Reason("insertion", op))
        b.replace(op, [dest] * len(op.results))


class _IntoBuffer(Insertion):
    op: bufferization.MaterializeInDestination

    def extract_part(self, rewriter: Rewriter) -> Value | None:
        """Only one op may call a buffer `restrict`, so the new op takes that over."""
        op = self.op
        if not op.restrict:
            return None
        rewriter.set_attribute(op, "restrict", None)
        type = op.source.type
        if isinstance(type, ShapedType) and isinstance(op.dest.type, ShapedType):
            type = type.with_shape(op.dest.type.shape)
        kind = bufferization.ToTensor
        return rewriter.create(
            kind, buffer=op.dest, restrict=True, writable=True, result=type
        ).result
