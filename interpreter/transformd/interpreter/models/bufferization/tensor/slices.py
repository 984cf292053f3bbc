"""Slices become subviews."""

from __future__ import annotations

from collections.abc import Sequence

from transformd.interpreter.analysis.buffer_flow import names_of
from transformd.interpreter.build.slices import StridedBox, all_equal
from transformd.interpreter.models.bufferization.boxes import IntoBox
from transformd.interpreter.transforms.bufferization.buffer_types import BufferTypes
from transformd.interpreter.transforms.bufferization.copies import Copier
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow
from transformd.interpreter.transforms.bufferization.interface import (
    READS,
    Access,
    Alias,
    Bufferizable,
    BufferType,
    Insertion,
)
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.interpreter.transforms.bufferization.reasons import Operand, Reason
from transformd.ir.core import MemRefType, Type, Value
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import bufferization, memref, tensor
from transformd.ir.dialects.layouts import strided_layout
from transformd.ir.dialects.slicing import new_slice, rank_reduction, static_shape
from transformd.ir.dialects.tensor.slices import Slice
from transformd.ir.rewrite import Point, Rewriter


def _view_type(op: Slice, whole: Type) -> MemRefType:
    assert isinstance(whole, MemRefType)
    if strided_layout(whole) is None:
        raise op.error(f"cannot take a slice of '{whole}', which has no strides")
    sizes = op.sizes
    dropped = rank_reduction(static_shape(sizes), op.part.shape) or ()
    return memref.SubView.view_type(whole, op.offsets, sizes, op.strides, dropped)


def _subview(b: Bufferizer, op: Slice, whole: Value) -> Value:
    box, type = StridedBox.of(op), _view_type(op, whole.type)
    return b.rewriter.insert(new_slice(memref.SubView, [whole], box, [type])).results[0]


@model_for(tensor.ExtractSlice)
class ExtractSlice(Bufferizable):
    op: tensor.ExtractSlice

    def access(self, position: int, flow: Dataflow) -> Access:
        return Access(aliases=(Alias(self.op.results[0], "overlap"),))

    def type_sources(self, value: Value) -> Sequence[Value]:
        return self.op.operands[:1]

    def buffer_type(
        self, value: Value, sources: Sequence[BufferType], types: BufferTypes
    ) -> BufferType:
        return _view_type(self.op, sources[0])

    def bufferize(self, b: Bufferizer) -> None:
        b.replace(self.op, [_subview(b, self.op, b.buffer(self.op.source))])


class _IntoSlice(IntoBox):
    op: tensor.InsertSlice | tensor.ParallelInsertSlice

    def extract_part(self, rewriter: Rewriter) -> Value:
        op = self.op
        part = new_slice(tensor.ExtractSlice, [op.dest], StridedBox.of(op), [op.source.type])
        return rewriter.insert(part).results[0]


class _Inserting(Bufferizable):
    op: tensor.InsertSlice | tensor.ParallelInsertSlice

    def insertion(self) -> Insertion:
        return _IntoSlice(self.op)

    def copy_in(self, b: Bufferizer, whole: Value) -> None:
        part = _subview(b, self.op, whole)
        b.copy(
            b.buffer(self.op.source), part, b.reasons.get(self.op) or Reason("insertion", self.op)
        )


@model_for(tensor.InsertSlice)
class InsertSlice(_Inserting):
    def access(self, position: int, flow: Dataflow) -> Access:
        op = self.op
        if position == 0:
            return READS
        is_whole = op.whole.is_static and StridedBox.of(op).is_all_of(op.whole.shape)
        return Access(not is_whole, True, (Alias(op.results[0]),))

    def type_sources(self, value: Value) -> Sequence[Value]:
        return [self.op.dest]

    def bufferize(self, b: Bufferizer) -> None:
        whole = b.buffer(self.op.dest)
        self.copy_in(b, whole)
        b.replace(self.op, [whole])


@model_for(tensor.ParallelInsertSlice)
class ParallelInsertSlice(_Inserting):
    def access(self, position: int, flow: Dataflow) -> Access:
        return READS if position == 0 else Access(writes=True, goes_first=True)

    def is_elementwise(self, read: int, write: int) -> bool:
        return all_equal(self.op.strides, 1)

    def add_copies(self, copier: Copier) -> None:
        """Its destination is the loop's result, so it is the source that may need a copy."""
        op, earlier = self.op, self.op.previous
        while earlier and op.source not in earlier.operands[1:2]:
            earlier = earlier.previous
        if earlier and op.parent:
            reason = Reason("conflict", op, Operand(earlier, 1), Operand(op, 0), op.source)
            copier.copy_operand(op, 0, reason, before=op.parent)

    def bufferize(self, b: Bufferizer) -> None:
        op, rewriter = self.op, b.rewriter
        assert op.parent
        rewriter.point = Point.before(op.parent)
        self.copy_in(b, b.buffer(op.dest))
        source = op.source.op
        if isinstance(source, bufferization.ToTensor) and op.parent.block:
            # The copy reads the source, which may be a view of a buffer that the body frees.
            for each in [each for each in op.parent.block if isinstance(each, memref.Dealloc)]:
                if source.buffer in names_of(each.memref):
                    rewriter.move(each, rewriter.point)
        rewriter.erase(op)
