"""The ops that make a tensor, read or write one element, or ask for a size."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from transformd.interpreter.analysis.constants import as_mixed
from transformd.interpreter.build.indices import affine_apply, as_value, index_constant
from transformd.interpreter.build.shapes import dim, sizes_of
from transformd.interpreter.transforms.bufferization.buffer_types import BufferTypes, memref_like
from transformd.interpreter.transforms.bufferization.dataflow import Dataflow
from transformd.interpreter.transforms.bufferization.interface import (
    IGNORES,
    Access,
    Bufferizable,
    BufferType,
    WritesInits,
)
from transformd.interpreter.transforms.bufferization.lowering import Bufferizer
from transformd.interpreter.transforms.bufferization.reasons import Reason
from transformd.ir.core import (
    DYNAMIC,
    INDEX,
    AffineMap,
    Block,
    MemRefType,
    Region,
    ShapedType,
    Value,
)
from transformd.ir.core.affine_expr import Symbol
from transformd.ir.define import OpFoldResult
from transformd.ir.define.interface import model_for
from transformd.ir.dialects import affine, linalg, memref, tensor
from transformd.ir.dialects.slicing import new_slice
from transformd.ir.rewrite import Point, Rewriter


@model_for(tensor.Dim, tensor.Rank)
class ShapeQuery(Bufferizable):
    def access(self, position: int, flow: Dataflow) -> Access:
        return IGNORES

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        kind = memref.Dim if isinstance(op, tensor.Dim) else memref.Rank
        operands = [b.buffer(value) for value in op.operands]
        b.replace(op, b.rewriter.insert(kind(operands, [INDEX])).results)


@model_for(tensor.Extract)
class Extract(Bufferizable):
    op: tensor.Extract

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        load = b.rewriter.create(memref.Load, memref=b.buffer(op.tensor), indices=op.indices)
        b.replace(op, load.results)


@model_for(tensor.Insert)
class Insert(WritesInits):
    op: tensor.Insert

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        buffer = b.buffer(op.dest)
        b.rewriter.create(memref.Store, value=op.scalar, memref=buffer, indices=op.indices)
        b.replace(op, [buffer])


class _Allocating(Bufferizable):
    def new_tensor(self, b: Bufferizer) -> Value:
        return b.new_tensor(self.op.results[0], Reason("new-tensor", self.op))

    def new_buffer(self, b: Bufferizer) -> Value:
        new = self.new_tensor(b)
        return b.to_buffer(new, b.types.of(new))

    def repeats(self, region: Region) -> bool:
        return True


@model_for(tensor.Empty)
class Empty(_Allocating):
    def is_initialized(self, result: Value) -> bool:
        return False

    def bufferize(self, b: Bufferizer) -> None:
        if self.op.is_used:
            b.rewriter.replace(self.op, [self.new_tensor(b)])
        else:
            b.rewriter.erase(self.op)


@model_for(tensor.FromElements)
class FromElements(_Allocating):
    op: tensor.FromElements

    def bufferize(self, b: Bufferizer) -> None:
        op, rewriter, shape = self.op, b.rewriter, self.op.result.type.shape
        buffer = self.new_buffer(b)
        if op.elements:
            indices = [index_constant(rewriter, n) for n in range(max(shape, default=0))]
            places = itertools.product(*(indices[:size] for size in shape))
            for element, place in zip(op.elements, places, strict=True):
                rewriter.create(memref.Store, value=element, memref=buffer, indices=place)
        b.replace(op, [buffer])


def _map_into(rewriter: Rewriter, init: Value, element: Block | Value) -> Value:
    """Fills `init` with one value, or with what a block yields for each element's indices."""
    assert isinstance(init.type, ShapedType)
    body = Block([init.type.element], rewriter.location)
    filled = rewriter.create(linalg.Map, inputs=[], init=init, body=Region([body]))
    with rewriter.at(Point.end(body)):
        if isinstance(element, Value):
            rewriter.create(linalg.Yield, values=[element])
        else:
            end, axes = element.terminator, range(init.type.rank)
            indices = [rewriter.create(linalg.Index, dim=axis).result for axis in axes]
            rewriter.inline_block(element, Point.end(body), indices)
            rewriter.replace_with(end, linalg.Yield, values=end.operands)
    return filled.results[0]


@model_for(tensor.Generate)
class Generate(_Allocating):
    op: tensor.Generate

    def bufferize(self, b: Bufferizer) -> None:
        op = self.op
        b.rewriter.replace(op, [_map_into(b.rewriter, self.new_tensor(b), op.body.entry)])


@model_for(tensor.Splat)
class Splat(_Allocating):
    op: tensor.Splat

    def bufferize(self, b: Bufferizer) -> None:
        b.rewriter.replace(self.op, [_map_into(b.rewriter, self.new_tensor(b), self.op.input)])


@model_for(tensor.Pad)
class Pad(_Allocating):
    op: tensor.Pad

    def type_sources(self, value: Value) -> Sequence[Value]:
        return [self.op.source]

    def buffer_type(
        self, value: Value, sources: Sequence[BufferType], types: BufferTypes
    ) -> BufferType:
        return memref_like(value.type, None, sources[0].memory_space)

    def bufferize(self, b: Bufferizer) -> None:
        op, rewriter, type = self.op, b.rewriter, self.op.result.type
        # mlir-opt computes the padded sizes twice, and leaves the first unused.
        total = AffineMap(0, 3, (Symbol(0) + Symbol(1) + Symbol(2),))
        for axis, size in enumerate(type.shape):
            if size == DYNAMIC:
                index = index_constant(rewriter, axis)
                extent = rewriter.create(tensor.Dim, source=op.source, index=index).result
                ends = [as_value(rewriter, as_mixed(each[axis])) for each in (op.low, op.high)]
                rewriter.insert(affine.Apply([extent, *ends], [INDEX], {"map": total}))
        filled = _map_into(rewriter, self.new_tensor(b), op.body.entry)
        box = [*map(as_mixed, op.low)], sizes_of(rewriter, op.source), [1] * type.rank
        new = rewriter.insert(new_slice(tensor.InsertSlice, [op.source, filled], box, [type]))
        b.reasons[new] = Reason("new-tensor", op)
        rewriter.replace(op, new.results)


@model_for(tensor.Concat)
class Concat(_Allocating):
    op: tensor.Concat

    def bufferize(self, b: Bufferizer) -> None:
        op, rewriter, axis = self.op, b.rewriter, self.op.dim
        whole = self.new_buffer(b)
        assert isinstance(whole.type, MemRefType)
        sizes, strides = sizes_of(rewriter, whole), [1] * whole.type.rank
        offsets: list[OpFoldResult] = [0] * whole.type.rank
        for value in op.inputs:
            source = b.buffer(value)
            sizes[axis] = dim(rewriter, source, axis)
            type = memref.SubView.view_type(whole.type, offsets, sizes, strides)
            part = rewriter.insert(
                new_slice(memref.SubView, [whole], (offsets, sizes, strides), [type])
            )
            b.copy(source, part.results[0], Reason("new-tensor", op))
            offsets[axis] = affine_apply(
                rewriter, Symbol(0) + Symbol(1), [offsets[axis], sizes[axis]]
            )
        b.replace(op, [whole])
