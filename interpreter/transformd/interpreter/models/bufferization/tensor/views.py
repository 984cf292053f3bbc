"""The ops that give a tensor another type, and leave its elements where they are."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.build.casts import cast_if_needed
from transformd.interpreter.transforms.bufferization.buffer_types import (
    BufferTypes,
    any_layout,
    memref_like,
)
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow
from transformd.interpreter.transforms.bufferization.interface import (
    READS,
    Access,
    Alias,
    Bufferizable,
    BufferType,
)
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.interpreter.transforms.bufferization.reasons import Reason
from transformd.ir.core import DYNAMIC, MemRefType, Operation, Type, Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import memref, tensor
from transformd.ir.dialects.layouts import is_plain, strided_layout, times


def _ranked(type: Type) -> MemRefType:
    assert isinstance(type, MemRefType)
    return type


def _plain_copy(b: Bufferizer, op: Operation, source: Value) -> Value:
    """The tensor in a new buffer with the identity layout."""
    plain = memref_like(source.type, None, b.types.of(source).memory_space)
    return b.to_buffer(b.new_tensor(source, Reason("layout", op), copies=True), plain)


class _View(Bufferizable):
    may_copy = False

    def access(self, position: int, flow: Dataflow) -> Access:
        return Access(self.may_copy, False, (Alias(self.op.results[0]),))

    def type_sources(self, value: Value) -> Sequence[Value]:
        return self.op.operands[:1]


@model_for(tensor.Cast)
class Cast(_View):
    def buffer_type(
        self, value: Value, sources: Sequence[BufferType], types: BufferTypes
    ) -> BufferType:
        source = sources[0]
        if isinstance(source, MemRefType):
            return memref_like(value.type, source.layout, source.memory_space)
        return any_layout(value.type, source.memory_space)

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        source = b.buffer(op.operands[0])
        b.replace(op, [cast_if_needed(b.rewriter, source, b.types.of(op.results[0]))])


@model_for(tensor.ExpandShape)
class ExpandShape(_View):
    op: tensor.ExpandShape

    def buffer_type(
        self, value: Value, sources: Sequence[BufferType], types: BufferTypes
    ) -> BufferType:
        op = self.op
        return memref.ExpandShape.expanded_type(
            _ranked(sources[0]), op.result.type.shape, op.reassociation
        )

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        type, source = b.types.of(op.result), b.buffer(op.src)
        new = b.rewriter.create(
            memref.ExpandShape,
            src=source,
            reassociation=op.reassociation,
            output_shape=op.output_shape,
            result=type,
        )
        b.replace(op, new.results)


@model_for(tensor.CollapseShape)
class CollapseShape(_View):
    op: tensor.CollapseShape
    may_copy = True

    def _is_contiguous(self, source: MemRefType) -> bool:
        """Whether the axes of each group are sure to follow one another in memory."""
        if is_plain(source):
            return True
        if (layout := strided_layout(source)) is None:
            return False
        for group in self.op.reassociation:
            spread = [axis for axis in group if source.shape[axis] != 1] or [group[-1]]
            running = layout.strides[spread[-1]]
            for axis in reversed(group[1:]):
                running, outer = times(running, source.shape[axis]), layout.strides[axis - 1]
                if source.shape[axis - 1] != 1 and DYNAMIC in (running, outer):
                    return False
        return memref.CollapseShape.collapsed_type(source, self.op.reassociation) is not None

    def buffer_type(
        self, value: Value, sources: Sequence[BufferType], types: BufferTypes
    ) -> BufferType:
        source, groups = _ranked(sources[0]), self.op.reassociation
        viewed = self._is_contiguous(source) and memref.CollapseShape.collapsed_type(source, groups)
        return viewed or memref_like(value.type, None, source.memory_space)

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        source = b.buffer(op.src)
        if not self._is_contiguous(_ranked(source.type)):
            source = _plain_copy(b, op, op.src)
        type = memref.CollapseShape.collapsed_type(_ranked(source.type), op.reassociation)
        new = b.rewriter.create(
            memref.CollapseShape, src=source, reassociation=op.reassociation, result=type
        )
        b.replace(op, new.results)


@model_for(tensor.Reshape)
class Reshape(_View):
    op: tensor.Reshape

    def access(self, position: int, flow: Dataflow) -> Access:
        return READS if position else super().access(position, flow)

    def buffer_type(
        self, value: Value, sources: Sequence[BufferType], types: BufferTypes
    ) -> BufferType:
        return memref_like(value.type, None, sources[0].memory_space)

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        source, shape, type = b.buffer(op.source), b.buffer(op.shape), b.types.of(op.result)
        if isinstance(source.type, MemRefType) and not is_plain(source.type):
            source = _plain_copy(b, op, op.source)
        b.replace(op, b.rewriter.insert(memref.Reshape([source, shape], [type])).results)
